import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from zoo import cloud, gap

import ordinate
from ordinate import MDS, STOPS, _models

ESTIMATORS = [getattr(ordinate, name)() for name in _models.__all__]
ESTIMATORS += [MDS(level="ordinal"), MDS(metric="precomputed")]
ESTIMATORS += [STOPS(MDS(), structures=["inequality"], optimizer="random", n_trials=3)]


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_pipeline_names_its_output():
    pipeline = make_pipeline(StandardScaler(), MDS()).set_output(transform="pandas")
    table = pipeline.fit_transform(cloud())
    assert list(table) == list(pipeline.get_feature_names_out()) == ["dim1", "dim2"]
    assert gap(table.to_numpy(), MDS().fit_transform(scale(cloud()))) < 1e-6


def test_only_precomputed_input_is_pairwise():
    assert get_tags(STOPS(MDS(metric="precomputed"))).input_tags.pairwise
    assert not get_tags(MDS()).input_tags.pairwise
