"""Whether to trust a map, and what it has to do with other variables. Results are labelled."""

from ordinate.diagnostics._designs.pairwise import pairwise_permanova
from ordinate.diagnostics._designs.permanova import permanova
from ordinate.diagnostics._designs.permdisp import dispersions, permdisp
from ordinate.diagnostics._dimensions import stress_by_dimension
from ordinate.diagnostics._permutation import PermutationTest, permutation_test
from ordinate.diagnostics._procrustes import ProcrustesFit, procrustes
from ordinate.diagnostics._regions.regions import Regions, regions
from ordinate.diagnostics._residuals import ShepardDiagram, object_stress, shepard, worst_pairs
from ordinate.diagnostics._species import species_scores
from ordinate.diagnostics._spectrum import spectrum
from ordinate.diagnostics._stability import Stability, bootstrap, jackknife
from ordinate.diagnostics._surface import Surface, fit_surface
from ordinate.diagnostics._variables import FittedVariables, fit_variables

__all__ = [
    "FittedVariables",
    "PermutationTest",
    "ProcrustesFit",
    "Regions",
    "ShepardDiagram",
    "Stability",
    "Surface",
    "bootstrap",
    "dispersions",
    "fit_surface",
    "fit_variables",
    "jackknife",
    "object_stress",
    "pairwise_permanova",
    "permanova",
    "permdisp",
    "permutation_test",
    "procrustes",
    "regions",
    "shepard",
    "species_scores",
    "spectrum",
    "stress_by_dimension",
    "worst_pairs",
]
