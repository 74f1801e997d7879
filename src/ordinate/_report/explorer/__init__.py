"""The data of the interactive map."""
