"""What the maps of several subjects, and of people and items, hold beside their positions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._inputs.objects import object_array


@saved("subject_weights")
@dataclass(frozen=True)
class SubjectWeights:
    """By subject: its name, its weights in its own units, and its stress."""

    subjects: list[Any]
    weights: Floats
    stresses: Floats

    def attributes(self) -> dict[str, Any]:
        return {
            "subjects_": object_array(self.subjects),
            "subject_weights_": self.weights.copy(),
            "subject_stress_": self.stresses.copy(),
        }

    def table(self) -> pd.DataFrame:
        axes = [f"dim{axis + 1}" for axis in range(self.weights.shape[1])]
        index = pd.Index(self.subjects, name="subject", tupleize_cols=False)
        return pd.DataFrame(self.weights, index, axes).assign(stress=self.stresses)


@saved("items")
@dataclass(frozen=True)
class Items:
    """The items' positions, and the mean coefficient of `variation` of a person's distances."""

    points: Floats
    variation: float

    def attributes(self) -> dict[str, Any]:
        return {"item_embedding_": self.points.copy()}
