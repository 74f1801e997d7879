"""Limits on input, set well above real use. Input past them is refused before memory is taken."""

MAX_OBJECTS = 200_000_000
MAX_MATRIX_OBJECTS = 100_000
MAX_STRING_LENGTH = 1_000_000
MAX_UNPACKED_BYTES = 16 * 2**30
# Real tables shrink by a factor of 3 to 100. Far beyond that, a small file can fill the memory.
MAX_EXPANSION = 500
ANY_EXPANSION_BYTES = 2**27


def most_unpacked(packed_size: int) -> int:
    """The most bytes that a file of this size may stand for."""
    return max(ANY_EXPANSION_BYTES, MAX_EXPANSION * packed_size)
