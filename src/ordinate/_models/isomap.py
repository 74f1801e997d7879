"""Isomap: classical scaling of the shortest paths in a neighbourhood graph.

Tenenbaum, de Silva and Langford (2000), A global geometric framework for nonlinear dimensionality
reduction.
"""

from typing import Any

import numpy as np

from ordinate._fitting.declaring import public_model
from ordinate._fitting.geodesic import geodesic_pairs, with_routes
from ordinate._fitting.strain import StrainModel
from ordinate._map.layout import Layout
from ordinate._pairs.graphs import check_neighborhood, neighbor_range
from ordinate._pairs.pairs import Pairs

_NEIGHBORS = 5


@public_model
class Isomap(StrainModel):
    """Classical scaling of geodesics. `stress_` compares the map with those geodesics.

    A graph in pieces is joined by its shortest missing edges, with a warning. A pair that is
    missing or has weight 0 is no edge, and other weights count in `stress_` alone.

    Parameters
    ----------
    n_neighbors : int, optional
        Link each object to this many nearest, ties included. With no `radius`, the default is 5.
    radius : float, optional
        Link the pairs whose dissimilarity is at most this.
    power : float, default=1
        λ, the power of the geodesics.
    additive_constant : {"cailliez", "lingoes"}, optional
        Make the geodesics Euclidean first, as δ + c or as √(δ² + 2c).
    """

    n_neighbors: int | None = None
    radius: float | None = None
    power: float = 1.0
    additive_constant: str | None = None

    def default_space(self) -> dict[str, Any]:
        if self.radius is None:
            return {"n_neighbors": (3, 50)}
        return {"radius": (0.5 * self.radius, 3.0 * self.radius)}

    def _default_space(self, pairs: Pairs) -> dict[str, Any]:
        if self.radius is None:
            return {"n_neighbors": neighbor_range(pairs.n)}
        low, high = np.nanquantile(pairs.values[pairs.values > 0], [0.02, 0.3]) * pairs.unit
        return {"radius": (min(float(low), self.radius), max(float(high), 1.5 * self.radius))}

    def _check_params(self) -> None:
        super()._check_params()
        check_neighborhood(self.n_neighbors, self.radius)

    def _neighborhood(self, pairs: Pairs) -> tuple[int | None, float | None]:
        if self.n_neighbors is None and self.radius is None:
            return min(_NEIGHBORS, pairs.n - 1), None
        return self.n_neighbors, self.radius

    def _copies(self) -> int:
        return super()._copies() + 4

    def _mapped_pairs(self, pairs: Pairs) -> Pairs:
        return geodesic_pairs(pairs, *self._neighborhood(pairs))

    def _layout(self, pairs: Pairs) -> Layout:
        return with_routes(super()._layout(pairs), pairs, *self._neighborhood(pairs))
