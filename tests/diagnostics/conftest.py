import numpy as np
import pandas as pd
import pytest

from ordinate import MDS


@pytest.fixture
def table():
    """Twenty labelled objects near a plane in five dimensions."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(20, 2)) @ rng.normal(size=(2, 5)) + 0.3 * rng.normal(size=(20, 5))
    return pd.DataFrame(values, [f"s{i}" for i in range(20)], list("abcde"))


@pytest.fixture
def model(table):
    return MDS().fit(table)
