"""A model's restriction: its checks, its parametrisation, and what the finished map keeps of it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._inputs.objects import Objects
from ordinate._kernels.sums import row_products
from ordinate._map.layout import Layout
from ordinate._pairs.constraints import Constraints, Variables
from ordinate._pairs.pairs import Pairs
from ordinate._solver.orientation import centred
from ordinate._solver.parametrisation import Parametrisation, tying
from ordinate._solver.problem import Problem
from ordinate._solver.restrictions import Linear, Pinned, Sphere
from ordinate._transformations.recipe import Recipe


@saved("restricted")
@dataclass(frozen=True)
class Restricted:
    """The `radius` of a sphere, the `coefficients` of centred `variables`, or what was `fixed`."""

    radius: float | None = None
    variables: Variables | None = None
    coefficients: Floats | None = None
    fixed: Floats | None = None

    def attributes(self) -> dict[str, Any]:
        if self.variables is None or self.coefficients is None:
            return {} if self.radius is None else {"sphere_radius_": self.radius}
        axes = [f"dim{axis + 1}" for axis in range(self.coefficients.shape[1])]
        return {
            "coefficients_": pd.DataFrame(self.coefficients, self.variables.names, axes, copy=True),
            "intercept_": -self.variables.terms.mean(axis=0) @ self.coefficients,
        }

    def positions(self, terms: Floats) -> Floats:
        """Where objects with these terms lie."""
        assert self.variables is not None
        assert self.coefficients is not None
        return row_products(terms - self.variables.terms.mean(axis=0), self.coefficients.T)


def constraints_of(layout: Layout) -> Constraints:
    """What the fit of this layout was given beside its dissimilarities."""
    kept = layout.detail
    return (
        Constraints(kept.variables, kept.fixed) if isinstance(kept, Restricted) else Constraints()
    )


def allows(layout: Layout, axes: int) -> bool:
    """Whether the layout's restriction, if it has one, also makes sense in this many dimensions."""
    variables, fixed = constraints_of(layout)
    if axes == layout.coordinates.shape[1]:
        return True
    if variables is not None:
        return axes <= len(variables.span.basis)
    return fixed is None and (axes > 1 or not layout.placer.on_sphere)


def check_constraints(model: Any, constraints: Constraints) -> None:
    """Refuse `variables` and `fixed` unless they suit the model."""
    variables, fixed = constraints
    restriction = getattr(model, "restriction", None)
    if restriction == "linear" and variables is None:
        raise InputError("restriction='linear' needs the objects' variables: fit(X, variables=Z).")
    if variables is None and fixed is None:
        return
    name, params = type(model).__name__, model.get_params()
    if variables is not None and restriction != "linear":
        advice = (
            "Set restriction='linear'" if "restriction" in params else "Use MDS or ClassicalMDS"
        )
        raise InputError(f"This {name} would ignore the variables. {advice}.")
    if fixed is None:
        return
    if "restriction" not in params or "max_iter" not in params:
        raise InputError(f"{name} cannot hold objects fixed. Use MDS or another stress model.")
    if restriction is not None:
        raise InputError(f"Fixed objects cannot go with restriction={restriction!r}.")
    if fixed.shape[1] != params["n_components"]:
        raise InputError(
            f"The fixed coordinates have {fixed.shape[1]} columns, and the map has "
            f"{params['n_components']} dimensions."
        )


def restricted(problem: Problem, restriction: str | None, pairs: Pairs, rigid: bool) -> Problem:
    """If `rigid`, fixed coordinates are in the units of the input. Otherwise they set the unit."""
    variables, fixed = pairs.constraints
    free = problem.parametrisation
    if variables is not None:
        return replace(problem, parametrisation=Linear(variables.span.basis))
    if restriction == "sphere":
        return replace(problem, parametrisation=Sphere(free))
    if fixed is None or np.isnan(fixed).all():
        return problem
    return replace(problem, parametrisation=_pinned(free, fixed, pairs.unit, rigid))


def _pinned(free: Parametrisation, fixed: Floats, unit: float, rigid: bool) -> Pinned:
    held, firsts = ~np.isnan(fixed[:, 0]), np.arange(len(fixed))
    if (groups := free.groups) is not None:
        # Twins that are fixed keep their own places, and a free twin joins the first of them.
        leaders = np.lexsort([firsts, ~held, groups])
        leaders = leaders[np.unique(groups[leaders], return_index=True)[1]]
        firsts, groups = np.unique(np.where(held, firsts, leaders[groups]), return_inverse=True)
    places = fixed[firsts][held[firsts]]
    shape = centred((places - places[0]).T)
    rigid = rigid or not shape.any()
    shape /= unit if rigid else np.abs(shape).max()
    return Pinned(tying(groups), held[firsts], shape, rigid)


def finished(layout: Layout, shape: Parametrisation, parameters: Floats, pairs: Pairs) -> Layout:
    """The layout of a restricted fit, which places new objects under the same restriction."""
    placer, (variables, fixed) = layout.placer, pairs.constraints
    if isinstance(shape, Sphere):
        radius = float(np.linalg.norm(placer.anchors / placer.scale, axis=1).mean()) * placer.scale
        return replace(layout, placer=replace(placer, on_sphere=True), detail=Restricted(radius))
    if variables is not None:
        return linear_layout(layout, variables)
    if not isinstance(shape, Pinned) or fixed is None:
        return layout

    held, points = ~np.isnan(fixed[:, 0]), placer.anchors / placer.scale
    offsets, scale = points - points[held][0], placer.scale
    if not shape.rigid:
        size = shape.size(parameters)
        scale = float(np.abs(centred(fixed[held].T - fixed[held][0, :, None])).max()) / (
            size or 1e-9
        )
        _check_agreement(abs(size) * np.ptp(shape.shape, axis=1).max(), pairs, held, placer.rule)
    anchors = fixed[held][0] + offsets * scale
    anchors[held] = fixed[held]
    placer = replace(placer, anchors=anchors, scale=abs(scale), origin=anchors.mean(axis=0))
    return replace(layout, placer=placer, detail=Restricted(fixed=fixed))


def _check_agreement(width: float, pairs: Pairs, held: Any, rule: Any) -> None:
    values = pairs.between(some := np.flatnonzero(held)[:200], some)
    values = values[~np.isnan(values)]
    if (
        len(values)
        and isinstance(rule, Recipe)
        and width < 0.25 * rule.ideal_distances(values).max()
    ):
        warn(
            "The fixed coordinates contradict the dissimilarities, so the fixed objects have ended "
            "in a huddle, with the others far around. Check that each row is the right object's."
        )


def linear_layout(layout: Layout, variables: Variables) -> Layout:
    """A layout whose axes lie in the span of the variables, with its coefficients."""
    (basis, mix), axes = variables.span, layout.coordinates.shape[1]
    if len(basis) < axes:
        warn(
            f"The variables span only {len(basis)} of the {axes} dimensions, so the map is flat. "
            "Add variables, or lower n_components (--dim)."
        )
    kept = Restricted(variables=variables, coefficients=mix.T @ (basis @ layout.coordinates))
    # By the formula that places new objects, so that equal variables give equal positions.
    placer = replace(layout.placer, anchors=kept.positions(variables.terms))
    return replace(layout, placer=placer, detail=kept)


def by_variables(layout: Layout, new: Objects | None, variables: Any) -> Floats:
    """The positions of new objects on a map that is linear in its variables."""
    kept = layout.detail
    if not isinstance(kept, Restricted) or kept.variables is None:
        raise InputError("This map has no linear restriction, and would ignore the variables.")
    if variables is None:
        raise InputError(
            f"This map is linear in the variables {listing(kept.variables.columns)}, so they alone "
            "place a new object. Pass them: transform(X, variables=Z)."
        )
    ids, n = (None, None) if new is None else (new.ids, len(new))
    return kept.positions(kept.variables.of_new(variables, ids, n))
