"""What users pass in, taken apart: ids and columns."""
