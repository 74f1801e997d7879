"""Refusing input that is too large, before its memory is taken."""

from ordinate._core import limits
from ordinate._core.errors import InputError
from ordinate._core.memory import check_memory


def check_objects(n: int) -> None:
    if n > limits.MAX_OBJECTS:
        raise InputError(f"It holds {n:,} objects or more. The limit is {limits.MAX_OBJECTS:,}.")


def check_matrix(n: int) -> None:
    if n > limits.MAX_MATRIX_OBJECTS:
        raise InputError(
            f"It describes a matrix of {n:,} objects. The limit is {limits.MAX_MATRIX_OBJECTS:,}."
        )


def check_string(length: int, where: str) -> None:
    if length > limits.MAX_STRING_LENGTH:
        raise InputError(
            f"The string on {where} is over the limit of {limits.MAX_STRING_LENGTH:,} characters."
        )


def check_unpacked(size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"It unpacks to {size:,} bytes or more. "
            f"The limit is {limits.MAX_UNPACKED_BYTES / 2**30:g} GiB."
        )


def check_claim(size: int, file_size: int) -> None:
    """`size` is what a header says that the data take."""
    check_unpacked(size)
    if size > limits.most_unpacked(file_size):
        raise InputError(
            f"It claims {size:,} bytes, over the limit of {limits.MAX_EXPANSION} times its size."
        )
    check_memory(size, "It")


def check_repeated_text(length: int, file_size: int) -> None:
    """Workbooks and Parquet store a string once, however many cells hold it."""
    if length > limits.most_unpacked(file_size):
        raise InputError(
            f"Its cells hold {length:,} characters or more, which is over the limit of "
            f"{limits.MAX_EXPANSION} times its size. Leave out the long text that they repeat."
        )
