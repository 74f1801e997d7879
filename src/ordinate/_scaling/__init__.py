"""Maps of many objects: a model fitted on a sample, and the rest placed from landmarks."""

from ordinate._scaling.any_size import fit_map
from ordinate._scaling.landmark_mds import LandmarkMDS

__all__ = ["LandmarkMDS", "fit_map"]
