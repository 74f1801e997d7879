"""What every estimator that makes a map offers: labelled coordinates, and saving."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from ordinate._core.archive import write_archive
from ordinate._core.arrays import Floats
from ordinate._core.encoding import MetricName
from ordinate._core.errors import InputError
from ordinate._core.files import PathLike
from ordinate._dissimilarity.objects import Objects


class Mapper(TransformerMixin, BaseEstimator):
    """The base of the models, `STOPS` and `LandmarkMDS`.

    A saved map holds the parameters and every attribute whose name ends in an underscore.
    """

    embedding_: Floats
    stress_: float
    ids_: Any
    _reference_: Any

    def fit(self, X: Any, y: Any = None, *, weights: Any = None) -> Self:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None, *, weights: Any = None) -> Floats:
        """Fit the map, and return its coordinates, of shape (n, n_components)."""
        return self.fit(X, weights=weights).embedding_.copy()

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        """The names of the axes: dim1, dim2 and so on."""
        check_is_fitted(self, "embedding_")
        return np.array([f"dim{axis + 1}" for axis in range(self.embedding_.shape[1])], object)

    def to_frame(self) -> Any:
        """The coordinates as a DataFrame, with the labels that the objects came with."""
        columns = self.get_feature_names_out()
        index = None if self.ids_ is None else pd.Index(self.ids_.tolist())
        return pd.DataFrame(self.embedding_, index, columns, copy=True)

    def save(self, path: PathLike) -> None:
        """Write the fitted map to one file, which `ordinate.load` opens."""
        check_is_fitted(self, "embedding_")
        write_archive(path, self)

    def _prepare_new_objects(self, preparation: dict[str, Any]) -> None:
        """Have `transform` repeat the steps by which the training data were prepared."""
        self._reference_ = replace(self._reference_, preparation=preparation)

    def _describe_input(self, objects: Objects, n_features: int | None) -> None:
        """Set `ids_`, and the attributes by which scikit-learn knows the input's columns."""
        self.ids_ = objects.ids
        for stale in "n_features_in_", "feature_names_in_":
            self.__dict__.pop(stale, None)
        if n_features is not None:
            self.n_features_in_ = n_features
        if objects.columns is not None and all(isinstance(c, str) for c in objects.columns):
            self.feature_names_in_ = objects.columns

    def _state(self) -> dict[str, Any]:
        params = self.get_params(deep=False)
        if isinstance(params.get("random_state"), np.random.RandomState | np.random.Generator):
            params["random_state"] = None  # It has moved on, so it would not repeat the fit.
        if callable(params.get("metric")):
            params["metric"] = MetricName(params["metric"])
        fitted = {name: value for name, value in vars(self).items() if name.endswith("_")}
        return {"params": params, "fitted": fitted}

    @classmethod
    def _restore(cls, params: dict[str, Any], fitted: dict[str, Any]) -> Self:
        if not all(name.endswith("_") and not name.endswith("__") for name in fitted):
            raise InputError("unknown attribute")
        estimator = cls(**params)
        estimator.__dict__.update(fitted)
        return estimator
