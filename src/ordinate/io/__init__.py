"""Reading data as other tools wrote it, and writing coordinates."""

from ordinate._inputs.dataset import Dataset
from ordinate.io._metadata import read_metadata
from ordinate.io._reading import read
from ordinate.io._subjects import read_subjects
from ordinate.io._weights import read_start, read_weights
from ordinate.io._writing import write

__all__ = [
    "Dataset",
    "read",
    "read_metadata",
    "read_start",
    "read_subjects",
    "read_weights",
    "write",
]
