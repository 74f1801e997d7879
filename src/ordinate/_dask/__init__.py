"""Work on a Dask cluster. Dask is optional, so it is imported only inside functions."""
