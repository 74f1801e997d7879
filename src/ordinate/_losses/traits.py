"""What the rest of the source may know about a loss."""

from typing import NamedTuple


class Traits(NamedTuple):
    """What the solver and placement must know of a loss, so that they never test its class."""

    is_plain: bool = False  # It is (d − t)²: all pairs are equally stiff, and smoothing helps.
    has_fixed_stiffness: bool = False  # Stiffness depends on neither the map nor its size.
    has_best_scale: bool = True  # Resizing a map to its lowest loss makes it fit better.
    has_log_targets: bool = False  # t is the logarithm of the ideal distance.
    has_powered_targets: bool = False  # t is the ideal distance to the `distance_power`.
    has_hollows: bool = False  # A new object has a local minimum beside each near anchor.
    resolves_any_distance: bool = False  # A new object may aim nearer than any fitted pair.
    has_plateaus: bool = False  # An object that is far from all others feels no force.
