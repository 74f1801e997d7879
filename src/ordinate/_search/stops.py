"""STOPS: the hyperparameters whose map has the lowest Stoploss."""

import copy
import os
from dataclasses import replace
from typing import Any, Self, cast

import pandas as pd
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from ordinate._core.arrays import Floats, Ints
from ordinate._core.checks import Seed, check_number, draw_seed
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.files import PathLike
from ordinate._core.progress import printing
from ordinate._core.threads import thread_count
from ordinate._fitting.model import (
    Model,
    can_omit,
    check_params,
    drawn_for,
    estimator_of,
    maps_one_set,
    sets_aside,
)
from ordinate._fitting.plan import BRIEF_SUBSET, for_all_objects
from ordinate._inputs.objects import is_collection, row_labels
from ordinate._map.mapper import Mapper, Parts, parts_of, savable
from ordinate._metrics.catalogue import MetricLike
from ordinate._metrics.input import input_of
from ordinate._pairs.wild import find_wild, without_wild_pairs
from ordinate._search import tables
from ordinate._search.checkpoint import objects_in
from ordinate._search.families import MODEL, SHARED, is_across, with_shared
from ordinate._search.guard import Guard
from ordinate._search.remarks import cautions, failed_families, remarks
from ordinate._search.stoploss import Stoploss, Structures, read_structures
from ordinate._search.study import History, SearchSettings, plan_study
from ordinate._search.subset import Subset, tuning_subset
from ordinate.prepare._preparation import Steps


@savable
class STOPS(Mapper):
    """Tune a model for a map that both fits and shows the structure that you ask for.

    `STOPS()` alone searches across models for the map that best shows neighbourhoods of every
    size, and returns plain MDS where the data are flat.

    Parameters
    ----------
    estimator : estimator or list of models, optional
        One of ordinate's models, or any embedder with `fit_transform`. One that has no `stress_`
        needs `stress_weight=0`. A list is a search across those models and plain `MDS`, in which
        the misfit of distances takes the place of stress. By default, `[RankMDS()]`.
    space : dict or list of dicts, optional
        Maps a parameter to `(low, high)`, to `(low, high, "log")` or to a list of choices. A range
        between two whole numbers holds whole numbers. By default, the model's `default_space()`.
        Across models, a dict applies to each that has the parameter, and a list has one for each.
    structures : list or dict, optional
        Names from `ordinate.indices`, or functions of the coordinates. In a list, each is to be
        raised, and all terms are balanced by their spread over the initial design. Such a search
        passes over maps that are flawed, or less faithful than the untuned one. A dict gives exact
        weights, of which a negative one favours a high index. By default, clusteredness and
        faithfulness for one model. Across models the default is misfit^0.03 / fidelity, and below
        100 objects the exponent is 3 / n.
    structure_params : dict, optional
        Maps an index's name to its keyword arguments.
    stress_weight : float, default=1
        The weight of the square of stress-1.
    combine : {"additive", "multiplicative"}, optional
        Whether weights are factors in a sum, or exponents in a product. By default a sum, except
        for the default structures across models.
    rescale : bool, default=True
        Divide each map by its largest column standard deviation before scoring it.
    optimizer : str, default="treed-gp"
        Or "gp", "luus-jaakola", "pso", "annealing", "cmaes", "random" or "grid".
    n_trials : int, optional
        The number of fits, the initial design included. The untuned model is the first of them,
        or one more if it lies outside the space. By default 40 for one model. Across models, 15
        for each one that is tuned, or 8 above 1,000 objects and 4 on a subset, and one for each
        other.
    batch_size : int, default=1
        How many trials are proposed at once, to run side by side, after the initial design.
    n_null : int, default=0
        How many times to repeat the search on data without structure, for `null_`.
    n_components, metric, metric_params, prepare : optional
        Set these parameters on every model, as in `STOPS(metric="precomputed")`.
    checkpoint : path, optional
        A file that takes each trial as it finishes. If it exists, the search resumes from it.
    scheduler : str or distributed.Client, optional
        Run the trials on this Dask cluster.
    n_jobs : int, optional
        The number of threads: by default, all cores. It never changes the result.
    random_state : int, Generator or RandomState, optional
    verbose : int, default=0

    Attributes
    ----------
    best_params_, best_estimator_, best_index_
        The chosen trial's parameters, fitted model and row in `trials_`.
    embedding_, stress_, stoploss_, indices_
        Its map, not rescaled, and its scores.
    trials_ : DataFrame
        `stoploss`, `stress`, each parameter, each index, `failure`, `note`, `seconds`, `fidelity`
        and `flaw`. A search across models also has `model` and `misfit`.
    embeddings_ : array of shape (trials, n, n_components)
    pareto_front_ : DataFrame
        The trials that no other beats in stress and in every index.
    comparison_ : DataFrame
        The untuned model, the trial of lowest stress and the chosen one.
    untuned_embedding_ : array or None
    tuned_rows_ : array or None
        Above 2,000 objects, a search across models or of a sampled one tunes on these 1,500, and
        then fits all. Across models, 600 serve unless `structures` or `n_trials` is given. Only
        `embedding_`, `stress_` and `best_estimator_` are of all objects.
        The trials also leave out any outliers that the search has set aside.
    null_ : DataFrame or None
        Each observed index among those found on data without structure, with a p-value.
    remarks_ : list of str
        Whether tuning changed nothing, or the choice lies on the edge of a range.
    space_, weights_, combine_, structure_params_
        What the search used, with its defaults filled in.
    interrupted_ : bool
        Whether Ctrl-C ended the search early.
    """

    best_params_: dict[str, Any]
    best_estimator_: Any  # It may be another library's.
    best_index_: int
    stoploss_: float
    indices_: dict[str, float]
    trials_: pd.DataFrame
    embeddings_: Floats
    pareto_front_: pd.DataFrame
    comparison_: pd.DataFrame
    untuned_embedding_: Floats | None
    null_: pd.DataFrame | None
    space_: dict[str, Any]
    weights_: dict[str, float]
    structure_params_: dict[str, dict[str, Any]]
    interrupted_: bool
    remarks_: list[str]
    tuned_rows_: Ints | None
    _fitted_: History

    def __init__(
        self,
        estimator: Any = None,
        space: dict[str, Any] | list[dict[str, Any] | None] | None = None,
        *,
        structures: Structures | None = None,
        structure_params: dict[str, dict[str, Any]] | None = None,
        stress_weight: float = 1.0,
        combine: str | None = None,
        rescale: bool = True,
        optimizer: str = "treed-gp",
        n_trials: int | None = None,
        batch_size: int = 1,
        n_null: int = 0,
        n_components: int | None = None,
        metric: MetricLike | None = None,
        metric_params: dict[str, Any] | None = None,
        prepare: Steps = None,
        checkpoint: PathLike | None = None,
        scheduler: Any = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: int = 0,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.structures = structures
        self.structure_params = structure_params
        self.stress_weight = stress_weight
        self.combine = combine
        self.rescale = rescale
        self.optimizer = optimizer
        self.n_trials = n_trials
        self.batch_size = batch_size
        self.n_null = n_null
        self.n_components = n_components
        self.metric = metric
        self.metric_params = metric_params
        self.prepare = prepare
        self.checkpoint = checkpoint
        self.scheduler = scheduler
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        weights: Any = None,
        variables: Any = None,
        fixed: Any = None,
    ) -> Self:
        """Search, and keep the best map. The arguments are as for the estimator."""
        given = {"variables": variables, "fixed": fixed}
        constraints = {name: value for name, value in given.items() if value is not None}
        if self.n_null and isinstance(self.estimator, Model) and not maps_one_set(self.estimator):
            raise InputError(f"There is no null check for {type(self.estimator).__name__}.")
        check_number("batch_size", self.batch_size, at_least=1, whole=True)
        check_number("n_null", self.n_null, at_least=0, whole=True)
        thread_count(self.n_jobs)
        if is_collection(X):
            inner = estimators_of(self)
            models = list(map(for_all_objects, inner)) if is_across(inner) else [inner]
            X = drawn_for(models, X, self.random_state, weights=weights, **constraints)
        settings = SearchSettings(**{name: getattr(self, name) for name in SearchSettings._fields})
        wild = None
        with printing(self.verbose):
            across = is_across(self.estimator)
            if isinstance(model := reading_model(self), Model) and maps_one_set(model):
                check_params(model)
                X = input_of(model, X)
                if search_sets_aside(self) and not constraints:
                    if wild := find_wild(X, weights):
                        X, weights = wild.rest, wild.weights
                    X = without_wild_pairs(X, weights)
                X = replace(X, is_screened=True)
            subset = Subset(X, weights)
            if not (constraints or _has_start(self.estimator)):  # These need all the objects.
                subset = tuning_subset(model, X, weights, across=across, is_brief=self._is_brief())
            seed = draw_seed(self.random_state)
            study = plan_study(estimators_of(self), subset, constraints, settings, seed)
            history = study.run()
            if subset.rows is not None:
                model = for_all_objects(study.chosen.model) if across else clone(study.chosen.model)
                final = parts_of(model.set_params(n_jobs=self.n_jobs).fit(X, weights=weights)).map
                history = history._replace(rows=subset.rows, final=final)
            if wild is not None:
                others = history.final or study.chosen.map(history.reference)
                assert others is not None
                whole = others.beside(wild)
                history = history._replace(strays=whole.strays, everyone=whole.everyone)
            self._fitted_, self.interrupted_ = history, study.interrupted
            self.space_, self.structure_params_ = study.ranges, study.structure_params
            self._choose(study.stoploss)
            if history.reference is None:
                self.ids_ = row_labels(X)
                for name in "n_features_in_", "feature_names_in_":
                    if hasattr(self.best_estimator_, name):
                        setattr(self, name, getattr(self.best_estimator_, name))
            else:
                reference = history.final.reference if history.final else history.reference
                reference = history.everyone or reference
                self._describe_input(reference.objects.ids, reference)
            if self.n_null and not study.interrupted:
                self.null_ = study.null_check(self.n_null)
                self.interrupted_ = study.interrupted
        return self

    def _is_brief(self) -> bool:
        """Whether a small subset will do. A search that resumes keeps the one it began with."""
        if self.checkpoint is not None and (begun := objects_in(self.checkpoint)):
            return begun == BRIEF_SUBSET
        return is_across(self.estimator) and self.structures is None and self.n_trials is None

    @property
    def combine_(self) -> str:
        """How the weights were combined."""
        check_is_fitted(self, "embedding_")
        stoploss = read_structures(self.structures, 1.0, self.combine, n_across=self._n_across())[1]
        return "multiplicative" if stoploss.multiplicative else "additive"

    def _n_across(self) -> int | None:
        return None if self._fitted_.spaces is None else self.embeddings_.shape[1]

    @available_if(lambda self: is_across(self.estimator) or hasattr(self.estimator, "transform"))
    def transform(self, X: Any, *, variables: Any = None) -> Floats:
        """Place new objects on the chosen map."""
        check_is_fitted(self, "embedding_")
        return self.best_estimator_.transform(
            X, **{} if variables is None else {"variables": variables}
        )

    def reweighted(
        self,
        structures: Structures | None,
        *,
        stress_weight: float = 1.0,
        combine: str | None = None,
    ) -> Self:
        """A copy that has chosen among the same trials by other weights, with no new search.

        The arguments are those of `STOPS`, and may name any index that the search recorded.
        """
        check_is_fitted(self, "embedding_")
        labelled, stoploss = read_structures(
            structures, stress_weight, combine, n_across=self._n_across()
        )
        if unknown := [label for label in labelled if label not in self.indices_]:
            raise InputError(
                f"The search did not record {listing(unknown)}, only {listing(self.indices_, 99)}."
            )
        stoploss = stoploss.balanced(self._fitted_.trials[: self._fitted_.n_initial])
        weights = dict.fromkeys(self.weights_, 0.0) | stoploss.weights
        history, stoploss = self._fitted_, replace(stoploss, weights=weights)
        chosen = Guard(history.untuned, history.measuring).choose(history.trials, stoploss)
        if (history.final or history.strays) and chosen.params != self.best_params_:
            raise InputError(
                f"These weights choose {chosen.params}, but that trial mapped only a subset of the "
                "objects. Fit a model with those parameters to map them all."
            )
        other = copy.copy(self)
        other.set_params(structures=structures, stress_weight=stress_weight, combine=combine)
        STOPS._choose(other, stoploss)
        return other

    def _choose(self, stoploss: Stoploss) -> None:
        history = self._fitted_
        untuned, trials, reference = history.untuned, history.trials, history.reference
        guard, names, spaces = Guard(untuned, history.measuring), list(self.space_), history.spaces
        best = guard.choose(trials, stoploss)
        if not any(trial is best for trial in trials):  # The untuned model lies outside the space.
            trials = [*trials, best]
        self.best_index_ = [trial is best for trial in trials].index(True)
        assert best.embedding is not None
        model = best.model
        if (fitted := history.final or best.map(reference)) is not None:
            model = estimator_of(replace(fitted, strays=history.strays, everyone=history.everyone))
        elif model is None:
            model = clone(estimators_of(self)).set_params(**best.params)
        self.best_estimator_, self.best_params_ = model, dict(best.params)
        self.embedding_, self.stress_ = best.embedding.copy(), best.stress
        if fitted is not None:
            self.embedding_, self.stress_ = model.embedding_.copy(), model.stress_
        self.tuned_rows_ = history.rows
        if fitted is not None and history.strays is not None:
            others = history.strays.others(len(fitted.coordinates))
            self.tuned_rows_ = others if history.rows is None else others[history.rows]
        self.stoploss_, self.indices_ = stoploss(best), dict(best.indices)
        self.weights_, self.null_ = dict(stoploss.weights), None
        self.trials_ = tables.trial_table(trials, stoploss, guard, names)
        self.pareto_front_ = tables.pareto_front(self.trials_, stoploss)
        self.comparison_ = tables.comparison(trials, best, stoploss, guard, names)
        self.embeddings_, self.untuned_embedding_ = tables.stacked_maps(trials), untuned.embedding
        ranges = self.space_ if spaces is None else spaces[best.params[MODEL]]
        self.remarks_ = list(remarks(best, trials, guard, ranges, best.model))
        ids = None if reference is None else reference.objects.ids
        doubts = cautions(best, guard, stoploss.is_guarded, ids)
        # Across models with no ranges given, plain MDS is a result and there is nothing to widen.
        is_hands_off = spaces is not None and self.space is None
        for note in (
            *(() if history.strays is None else [history.strays.note]),
            *(() if history.final else best.notes),
            *doubts,
            *(() if spaces is None else failed_families(trials)),
            *(() if is_hands_off else self.remarks_),
        ):
            warn(note)

    def _parts(self) -> Parts:
        best = self.best_estimator_
        if isinstance(best, Model) and hasattr(best, "embedding_"):
            return parts_of(best)._replace(search=self)
        return Parts(best, None, self._fitted_.reference, self)

    def _savable_params(self, params: dict[str, Any]) -> dict[str, Any]:
        """A live connection cannot be saved, and a path is saved as its text."""
        return super()._savable_params(params) | {
            "scheduler": self.scheduler if isinstance(self.scheduler, str) else None,
            "checkpoint": self.checkpoint and os.fspath(self.checkpoint),
        }

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(reading_model(self)).input_tags
        return tags


def search_of(mapper: Mapper) -> STOPS | None:
    """The search that chose a fitted map, if one did."""
    return cast(STOPS | None, parts_of(mapper).search)


def history_of(search: STOPS) -> History:
    return search._fitted_


def reading_model(search: STOPS) -> Any:
    """The estimator whose metric and steps read the input of a search."""
    models = estimators_of(search)
    return models[0] if is_across(models) and models else models


def search_sets_aside(search: STOPS) -> bool:
    """Whether it maps the others without the wild objects, and draws those at the edge."""
    models = estimators_of(search)
    if is_across(models):
        return bool(models) and all(map(can_omit, models))
    # Trials that measure in ways of their own may differ about what is wild.
    return sets_aside(models) and not any(name in SHARED for name in search.space or ())


def estimators_of(search: STOPS) -> Any:
    """The estimator that it tunes, or the list of models that it compares."""
    return with_shared(search.estimator, {name: getattr(search, name) for name in SHARED})


def _has_start(estimator: Any) -> bool:
    models = estimator if isinstance(estimator, list | tuple) else [estimator]
    return any(not isinstance(getattr(model, "init", ""), str) for model in models)
