"""What every layer needs: errors, checks of parameters, compilation, threads and files."""
