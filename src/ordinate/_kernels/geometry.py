"""How differences of coordinates make a distance, inside kernels.

The distance is Minkowski's, d = (Σ |Δ|ᵖ)^(1/p). With `p=None` it is Euclidean, and Numba compiles
none of the powers.
"""

from typing import Any

from numba.extending import register_jitable

from ordinate._kernels.elementary import exp, log

# Added to squared differences, so that coincident objects exert no force rather than NaN.
TINY = 1e-30


@register_jitable
def axis_term(difference: Any, p: float | None) -> Any:
    """|Δ|ᵖ."""
    if p is None:
        return difference * difference
    return exp(log(difference * difference + TINY) * (p / 2))


@register_jitable
def squared_distance(terms: Any, p: float | None) -> Any:
    """d² from Σ |Δ|ᵖ."""
    if p is None:
        return terms
    return exp(log(terms) * (2 / p))


@register_jitable
def direction(difference: Any, d2: Any, p: float | None) -> Any:
    """d ∂d/∂Δ = Δ (|Δ| / d)^(p − 2)."""
    if p is None:
        return difference
    return difference * exp(log((difference * difference + TINY) / d2) * (p / 2 - 1))
