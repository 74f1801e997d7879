"""What one pair costs, given its squared distance d² in the map and its target t.

`pair` returns the cost f and ∂f/∂(d²), which times 2 (xᵢ − xⱼ) is the gradient. It is compiled into
the kernels, and runs on NumPy arrays too. `stiffness` is about half the part of f″(d) that
pulls, and serves to precondition. A new loss is a class with these two and its `traits`, and
is added to `Loss`.
"""

from typing import Any

from numba.extending import overload

from ordinate._losses.energies import BoxCoxEnergy, LocalEnergy
from ordinate._losses.stresses import CutStress, LogStress, PoweredStress, RatioStress, Stress

Loss = Stress | PoweredStress | RatioStress | CutStress | LogStress | BoxCoxEnergy | LocalEnergy


def pair(loss: Loss, d2: Any, t: Any) -> tuple[Any, Any]:
    """`loss.pair` for kernels, which compile only the loss that they are given."""
    return loss.pair(d2, t)


overload(pair, strict=False)(lambda loss, d2, t: loss.instance_class.pair)
