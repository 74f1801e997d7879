"""Great-circle distances between places, given in degrees or in radians."""

import re
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ordinate._core.arrays import Floats
from ordinate._core.checks import check_choice
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, warn
from ordinate._inputs.objects import Objects
from ordinate._metrics.features import FeatureMetric, check_metric_params, dense

_EARTH_RADIUS_KM = 6371.0088
_RIGHT_ANGLE = {"degrees": 90.0, "radians": np.pi / 2}
_ROUNDING = 1e-3  # π / 2 is often written as 1.571.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_LATITUDE = re.compile(r"\blat(dd|deg)?\b|latitud")
_LONGITUDE = re.compile(r"\b(lon|long|lng)(dd|deg)?\b|longitud")
_RADIANS = re.compile(r"\brad(s|ians?)?\b")
_ON_UNIT_SPHERE = FeatureMetric("haversine", {})


@saved("haversine_metric")
@dataclass(frozen=True)
class Haversine(FeatureMetric):
    """Kilometres on the Earth from degrees. From radians, the angle, as scikit-learn gives it.

    The fit fixes `angles`, their unit, and `latitude`, the position of that column.
    """

    angles: str | None = None
    latitude: int = 0

    def __post_init__(self) -> None:
        check_metric_params(self.name, self.params, ("angles",))
        check_choice("angles", self.params.get("angles", "degrees"), tuple(_RIGHT_ANGLE))

    def read(self, X: Any, like: Objects | None = None) -> Objects:
        objects = super().read(X, like)
        if (width := objects.items.shape[1]) != 2:
            raise InputError(
                f"The haversine metric needs two columns, latitude and longitude, not {width:,}. "
                "Leave the others out (--ignore)."
            )
        # Names still tell the order of new columns where the map's own had none.
        if like is not None and _named_latitude(objects.columns) == 1 - self.latitude:
            return Objects(objects.items[:, [1, 0]], objects.ids, objects.columns[::-1])
        return objects

    def learn(self, objects: Objects) -> Self:
        self.check(objects)
        if self.angles is not None:
            return self
        sizes = dense(abs(objects.items).max(axis=0)).ravel()
        names, latitude = _words(objects.columns), _named_latitude(objects.columns)
        angles = self.params.get("angles") or _likely_angles(names, sizes, latitude is not None)
        if latitude is None:
            is_too_large = sizes > _limits(angles, 0)[0]
            as_in_gis = angles == "degrees" and names == ["x", "y"]
            latitude = int(is_too_large[0] or as_in_gis) if not is_too_large[1] else 0
        learnt = replace(self, angles=angles, latitude=latitude)
        learnt.check(objects)
        return learnt

    def check(self, objects: Objects) -> None:
        super().check(objects)
        if self.angles is not None:
            table = replace(objects, items=dense(objects.items))
            limits = _limits(self.angles, self.latitude)
            advice = f" This map reads {self.angles}, with latitude in column {self.latitude + 1}."
            self._refuse_cells(table, abs(table.items) > limits, "an angle off the globe", advice)

    def between(self, a: Any, b: Any) -> Floats:
        order = [self.latitude, 1 - self.latitude]
        a, b = (dense(items)[:, order].astype(np.float64) for items in (a, b))
        if self.angles == "radians":
            return _ON_UNIT_SPHERE.between(a, b)
        return _EARTH_RADIUS_KM * _ON_UNIT_SPHERE.between(np.radians(a), np.radians(b))


def _limits(angles: str, latitude: int) -> Floats:
    """The largest size of each column. Longitudes may run from 0 to a full turn."""
    return np.roll([1, 4], latitude) * _RIGHT_ANGLE[angles] + _ROUNDING


def _likely_angles(names: list[str], sizes: Floats, is_named: bool) -> str:
    if any(map(_RADIANS.search, names)):
        return "radians"
    if not is_named and (sizes <= _limits("radians", 0)).all():
        return "radians"
    if (np.sort(sizes) <= _limits("radians", 0)).all():
        warn(
            "Latitude and longitude are read as degrees, though they are small enough for radians. "
            "Say which by metric_params={'angles': 'radians'} or 'degrees' (--metric-param "
            "angles=radians)."
        )
    return "degrees"


def _named_latitude(columns: Any) -> int | None:
    """The position of latitude, if the names tell it."""
    names = _words(columns)
    told = {j for j, name in enumerate(names) if _LATITUDE.search(name)}
    told |= {1 - j for j, name in enumerate(names) if _LONGITUDE.search(name)}
    return told.pop() if len(told) == 1 else None


def _words(columns: Any) -> list[str]:
    """Each name in lower case, with spaces between its words: `pickupLat_1` is `pickup lat`."""
    names = () if columns is None else map(str, columns)
    return [" ".join(_WORD.findall(name)).lower() for name in names]
