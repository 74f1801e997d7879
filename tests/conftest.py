import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

# Between them they use every library, so that they can also try its lowest declared version.
QUICK = (
    "io/test_features.py",
    "io/test_anndata.py",
    "integrations/test_scanpy.py",
    "report/test_widget.py::test_the_selection",
    "io/test_formats.py",
    "io/test_records.py",
    "io/test_sparse.py",
    "io/test_matrix_layouts.py",
    "io/test_metadata.py",
    "io/test_writing.py",
    "io/test_columns.py",
    "inputs/test_roles.py",
    "metrics/test_choice.py",
    "metrics/test_texts.py",
    "test_prepare.py",
    "models/test_frames.py",
    "models/test_contract.py::test_saved_and_pickled_maps_place_the_same[ra",
    "models/test_contract.py::test_saved_and_pickled_maps_place_the_same[ordinal",
    "models/test_contract.py::test_saved_and_pickled_maps_place_the_same[isomap",
    "map/test_kneighbors.py::test_the_index_finds_slightly_changed_objects[str",
    "optimize/test_contract.py",
    "diagnostics/ecology/test_dissimilarities.py",
    "scaling/test_network.py",
    "scaling/test_dask.py::test_one_file_is_dealt_out_for_any_model",
    "plot/test_saving.py",
    "cli/test_inputs.py",
    "cli/test_subjects.py::test_the_weights_are_drawn_and_reported",
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(QUICK):
            item.add_marker(pytest.mark.quick)


def _fail_if_skipped(report):
    """In CI, only a test that says it is optional may be skipped."""
    is_skipped = report.skipped and not hasattr(report, "wasxfail")
    # scikit-learn skips its own check of the array API, which the models do not claim.
    is_allowed = any(mark in str(report.longrepr) for mark in ("optional:", "SCIPY_ARRAY_API"))
    if os.environ.get("CI") and is_skipped and not is_allowed:
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped((yield))


@pytest.fixture(scope="session")
def shared():
    """Other people's data, which lie beside the checkout and are not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("optional: the folder of outside data is absent")
    return SHARED


@pytest.fixture
def model(request):
    """A fresh copy of the model of `zoo` that a test is parametrised with."""
    from zoo import make

    return make(request.param)


@pytest.fixture
def cases():
    """Small made-up files in the shapes that other tools write."""
    return Path(__file__).parent / "cases"
