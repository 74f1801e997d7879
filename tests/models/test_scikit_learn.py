from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils import estimator_checks, get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from zoo import cloud, gap

import ordinate
from ordinate import MDS, STOPS, LandmarkMDS, _models, diagnostics

ESTIMATORS = [getattr(ordinate, name)() for name in _models.__all__]
ESTIMATORS += [MDS(level="ordinal"), MDS(metric="precomputed")]
ESTIMATORS += [STOPS(MDS(), structures=["inequality"], optimizer="random", n_trials=3)]


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize("estimator", [*ESTIMATORS, LandmarkMDS(MDS())], ids=repr)
def test_the_checks_of_column_names(estimator, monkeypatch):
    name, raises = type(estimator).__name__, estimator_checks.raises
    estimator_checks.check_transformer_get_feature_names_out(name, estimator)
    estimator_checks.check_transformer_get_feature_names_out_pandas(name, estimator)

    def unless_reordered(error, match, **options):
        """Columns in another order are matched by name, on purpose."""
        is_reordered = "same order" in match.replace("\\", "")
        return nullcontext() if is_reordered else raises(error, match=match, **options)

    monkeypatch.setattr(estimator_checks, "raises", unless_reordered)
    estimator_checks.check_dataframe_column_names_consistency(name, estimator)


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize(
    "run",
    [
        MDS(init="random").fit_transform,
        LandmarkMDS(MDS(), n_reference=12, n_landmarks=6).fit_transform,
        lambda X: clone(ESTIMATORS[-1]).fit(X).trials_.select_dtypes(float).drop(columns="seconds"),
        lambda X: [diagnostics.permanova(X, np.arange(len(X)) % k).p_value for k in (2, 3, 4)],
    ],
    ids=["starts", "landmarks", "search", "permutations"],
)
def test_numpys_global_seed_repeats_a_run(run):
    def seeded(seed):
        np.random.seed(seed)  # noqa: NPY002
        return pd.DataFrame(np.atleast_2d(run(cloud())))

    assert seeded(1).equals(seeded(1))
    assert not seeded(1).equals(seeded(2))


def test_a_pipeline_names_its_output():
    pipeline = make_pipeline(StandardScaler(), MDS()).set_output(transform="pandas")
    table = pipeline.fit_transform(cloud())
    assert list(table) == list(pipeline.get_feature_names_out()) == ["dim1", "dim2"]
    assert gap(table.to_numpy(), MDS().fit_transform(scale(cloud()))) < 1e-6


def test_only_precomputed_input_is_pairwise():
    assert get_tags(STOPS(MDS(metric="precomputed"))).input_tags.pairwise
    assert not get_tags(MDS()).input_tags.pairwise
