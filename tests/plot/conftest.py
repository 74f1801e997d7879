import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ordinate import MDS

AWKWARD = ["</script><b>x", "$a_b$", r"$\frac{$", "_first", "50% & more"]


@pytest.fixture
def ax():
    figure = Figure(layout="constrained")
    FigureCanvasAgg(figure)
    return figure.subplots()


@pytest.fixture(scope="session")
def awkward():
    return AWKWARD


@pytest.fixture(scope="session")
def table():
    ids = [*AWKWARD, *(f"site {i}" for i in range(16))]
    return pd.DataFrame(np.random.default_rng(0).normal(size=(21, 4)) * [4, 2, 1, 1], ids)


@pytest.fixture(scope="session")
def model(table):
    return MDS().fit(table)
