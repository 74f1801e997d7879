import pandas as pd
import pytest


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, and return its path."""

    def save(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def formats(cases):
    return cases / "formats"


@pytest.fixture
def table(formats):
    """The 12 × 4 values that every file in `formats` holds."""
    return pd.read_csv(formats / "table.csv", index_col=0)
