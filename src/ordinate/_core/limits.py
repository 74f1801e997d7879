"""Limits on input, set well above real use. Input past them is refused before memory is taken."""

MAX_OBJECTS = 200_000_000
MAX_MATRIX_OBJECTS = 100_000
MAX_STRING_LENGTH = 1_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
