"""One call of `STOPS.fit`: the untuned fit, the search, and its repeats on null data."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from ordinate._core.arrays import Ints
from ordinate._core.checks import Seed, check_number
from ordinate._core.encoding import saved
from ordinate._core.errors import collected_warnings, warn
from ordinate._core.progress import report
from ordinate._dask.connection import ClusterError
from ordinate._map.fitted import FittedMap
from ordinate._map.strays import Strays
from ordinate._models import RankMDS
from ordinate._optimize import Branches, Optimizer, Params, Portfolio, Space, make_optimizer
from ordinate._pairs.pairs import Pairs
from ordinate._pairs.reference import Reference
from ordinate._search.checkpoint import Checkpoint, open_checkpoint
from ordinate._search.families import (
    MODEL,
    PLAIN,
    is_across,
    joint_space,
    read_families,
    read_spaces,
)
from ordinate._search.guard import Guard
from ordinate._search.inspection import Inspector
from ordinate._search.null import ONE_CLOUD, SHUFFLED, null_kinds, null_table
from ordinate._search.running import on_cluster, on_threads
from ordinate._search.search import Search
from ordinate._search.standard import Standard, StrictJudge
from ordinate._search.stoploss import check_usable, read_structures
from ordinate._search.subject import Subject
from ordinate._search.subset import Subset
from ordinate._search.trial import Fitter, Judge, Trial
from ordinate.indices._scoring import USE_DATA, Scorer

# With more objects than this, one fit fills all cores, and several may not fit in memory.
_MOST_SIDE_BY_SIDE = 2500
_TRIALS_OF_ONE_MODEL = 40
# Trials for each model in a search across models, up to so many objects and above. Few will do,
# because the rank model's fidelity has one broad peak, and is less noisy on large data.
_TRIALS_A_FAMILY, _MOST_FOR_ALL_TRIALS = (15, 8), 1000
_TRIALS_ON_A_SUBSET = 4  # Only a large gain counts there, and a few trials find it.


class SearchSettings(NamedTuple):
    """The parameters of `STOPS` that a study reads."""

    space: Any
    structures: Any
    structure_params: Any
    stress_weight: float
    combine: str | None
    rescale: bool
    optimizer: str
    n_trials: int | None
    batch_size: int
    checkpoint: Any
    scheduler: Any
    n_jobs: int | None
    random_state: Seed


@saved("history")
class History(NamedTuple):
    """All that is needed to choose again. The first `n_initial` trials are the initial design.

    `reference` is None for another library's estimator. A search across models has the `spaces`
    of its families. The `measuring` parameters change the dissimilarities themselves. If the trials
    had only some `rows` of the objects, `final` is the chosen model's map of all. None of these
    know of the `strays`, which were set aside first. `everyone` holds those too.
    """

    untuned: Trial
    trials: list[Trial]
    n_initial: int
    reference: Reference | None
    spaces: dict[str, dict[str, Any]] | None = None
    measuring: tuple[str, ...] = ()
    rows: Ints | None = None
    final: FittedMap | None = None
    strays: Strays | None = None
    everyone: Reference | None = None


def plan_study(
    estimator: Any,
    subset: Subset,
    constraints: dict[str, Any],
    settings: SearchSettings,
    seed: int,
) -> "Study":
    """The study of one estimator, or across a list of them, with its default ranges filled in."""
    X, weights, rows = subset
    if not is_across(estimator):
        subject = Subject(estimator, X, weights, None, constraints)
        return Study(subject, settings._replace(space=subject.space(settings.space)), seed)
    families = read_families(estimator)
    subject = Subject(families[PLAIN], X, weights, families, constraints)
    spaces = read_spaces(estimator, settings.space, subject.training.pairs)
    return Study(subject, settings._replace(space=spaces), seed, is_subset=rows is not None)


class Study:
    """`settings.space` holds the ranges, or in a search across models those of each family."""

    def __init__(
        self, subject: Subject, settings: SearchSettings, seed: int, *, is_subset: bool = False
    ) -> None:
        """Check every setting before anything is fitted or written."""
        self.subject, self.settings, self.seed = subject, settings, seed
        self.is_subset = is_subset
        if settings.n_trials is not None:
            check_number("n_trials", settings.n_trials, at_least=1, whole=True)
        self.space: Space | Branches
        if subject.families is None:
            self.space, self.ranges = Space(settings.space), dict(settings.space)
            self.start = subject.own_params(self.space.names)
        else:
            self.space, self.ranges = (
                _branches(subject, settings.space),
                joint_space(settings.space),
            )
            self.start = {MODEL: PLAIN, **self.space.starts[PLAIN]}
        self.n_trials = settings.n_trials or self._usual_trials()
        self.structures, self.stoploss = read_structures(
            settings.structures,
            settings.stress_weight,
            settings.combine,
            self.space.names,
            n_across=None if subject.families is None else subject.training.pairs.n,
        )
        self.structure_params = settings.structure_params
        self.judge = self._judge()
        self._optimizer()
        self.interrupted, self.stage = False, "Trial"
        self.cause: BaseException | None = None

    def _usual_trials(self) -> int:
        """Across models, each is fitted as it is given, and those with a space are also tuned."""
        if isinstance(self.space, Space):
            return _TRIALS_OF_ONE_MODEL
        each = _TRIALS_A_FAMILY[self.subject.training.pairs.n > _MOST_FOR_ALL_TRIALS]
        if self.is_subset and self.settings.structures is None:
            each = _TRIALS_ON_A_SUBSET
        return len(self.space.starts) + len(self.space.spaces) * (each - 1)

    def run(self) -> History:
        checkpoint = self._open_checkpoint()
        self.seed = checkpoint.seed
        fitter = self.subject.fitter(self.space.names, self.seed)
        # A failure may have been that of an index which has since changed, so it is tried again.
        stored = [self._restored(trial, fitter) for trial in checkpoint.trials if not trial.failure]
        untuned, known = self._first_trials(fitter, stored)
        if self.space.contains(self.start) and not any(trial is untuned for trial in known):
            known.append(untuned)

        guard = Guard(untuned, tuple(self.subject.measuring(self.space.names)))
        with self._search(fitter, guard) as search:
            search.known, search.stage = known, self.stage
            if self.settings.checkpoint is not None:
                search.keep = partial(checkpoint.write, self.settings.checkpoint)
                search.keep(known)
            try:
                self._hold_to_standard(search, fitter)
                search.run()
            except (KeyboardInterrupt, ClusterError) as cause:
                search.adopt_known()
                if all(trial.failure for trial in search.trials):
                    raise
                self.interrupted, self.cause = True, cause
                warn(f"{_why(cause)}: this is the best of {len(search.trials)} finished trials.")
        trials, n_initial, guard = search.trials, search.optimizer.n_initial, search.guard
        self.stoploss = search.stoploss.balanced(trials[:n_initial])
        self.chosen = guard.choose(trials, self.stoploss)
        if self.chosen.model is None:  # A checkpoint kept its map alone.
            best = [trial is self.chosen for trial in trials].index(True)
            again = fitter(trials[best].params, None)
            parts = {"model": again.model, "layout": again.layout, "reference": again.reference}
            trials[best] = replace(trials[best], **parts)
        spaces = None if self.subject.families is None else self.settings.space
        reference = self.subject.reference
        return History(guard.untuned, trials, n_initial, reference, spaces, guard.measuring)

    def null_check(self, repeats: int) -> Any:
        """Repeat the whole study on data without structure.

        The p-values are exact only if the real data are treated as the others are. So each repeat
        has the same seed, and hence the same initial design, and balances and guards for itself.
        """
        rng, kinds = (
            np.random.default_rng(self.seed),
            null_kinds(self.structures, self.stoploss.badness),
        )
        draws = {
            SHUFFLED: self.subject.shuffled(rng),
            ONE_CLOUD: self.subject.unclustered(self.space.names, rng),
        }
        nulls: list[dict[str, Trial]] = []
        needed = [kind for kind in draws if kind in kinds.values()]
        try:
            for repeat in range(repeats):
                stage = f"Null search {repeat + 1} of {repeats}"
                nulls.append(
                    {kind: self._repeat(draws[kind], f"{stage} ({kind})") for kind in needed}
                )
        except (KeyboardInterrupt, ClusterError) as cause:
            self.interrupted = True
            warn(f"{_why(cause)}: the null check has {len(nulls)} of its {repeats} searches.")
        return null_table(self.chosen, nulls, kinds, self.stoploss) if nulls else None

    def _repeat(self, subjects: Iterator[Subject], stage: str) -> Trial:
        with collected_warnings():
            study = Study(
                next(subjects),
                self.settings._replace(checkpoint=None),
                self.seed,
                is_subset=self.is_subset,
            )
            study.stage = f"{stage}, trial"
            study.run()
        if study.cause is not None:
            raise study.cause
        return study.chosen

    def _restored(self, trial: Trial, fitter: Fitter) -> Trial:
        """A checkpoint keeps no estimator or reference: the parameters say what they were."""
        if not self.subject.is_ours:
            return trial
        if trial.layout is None:  # Some indices need more than the map.
            return fitter(trial.params, self.settings.n_jobs)
        with collected_warnings():  # The trial's notes hold them.
            own = None if fitter.training else self.subject.training_of(trial.params).reference
        return replace(trial, model=fitter.model(trial.params), reference=own)

    def _first_trials(self, fitter: Fitter, stored: list[Trial]) -> tuple[Trial, list[Trial]]:
        """The estimator as it was given, and the trials known so far, all scored.

        Its map fixes the indices' defaults for all trials. A label does not tell whether an index
        is still the same function, so the `stored` maps are scored again.
        """
        place = self.space.point(self.start)
        earlier = [t for t in stored if place is not None and self.space.point(t.params) == place]
        untuned = earlier[0] if earlier else fitter(self.start, self.settings.n_jobs)
        # If it fails, the first map of the initial design stands in.
        optimizer, tried = self._optimizer(), [untuned]
        while tried[-1].failure and len(tried) <= optimizer.n_trials and (asked := optimizer.ask()):
            tried.append(fitter(asked[0], self.settings.n_jobs))
        check_usable(tried, self.stoploss)
        self.structure_params = self.judge.freeze(tried[-1])
        known = [replace(self.judge(trial), seconds=trial.seconds) for trial in stored]
        if earlier:
            return known[[trial is untuned for trial in stored].index(True)], known
        extra = [] if stored else [t for t in tried[1:] if t.params != self.start]
        return self.judge(untuned), known + [self.judge(trial) for trial in extra]

    def _hold_to_standard(self, search: Search, fitter: Fitter) -> None:
        """By the default criterion, `RankMDS` as it was given is fitted next, and sets the bar."""
        families, stoploss = self.subject.families or {}, self.stoploss
        fitted = islice(families.items(), self.n_trials)
        name = next((name for name, model in fitted if isinstance(model, RankMDS)), None)
        if name is None or self.settings.structures is not None or not stoploss.multiplicative:
            return
        assert isinstance(self.space, Branches)
        params = {MODEL: name, **self.space.starts[name]}
        point, known = self.space.point, search.known
        default = next((trial for trial in known if point(trial.params) == point(params)), None)
        if default is None:
            known.append(default := self.judge(fitter(params, self.settings.n_jobs)))
        if standard := Standard.of(default, stoploss, self.is_subset):
            untuned = search.guard.untuned
            search.judge = StrictJudge(**vars(self.judge), standard=standard)
            search.guard = replace(search.guard, untuned=(first := standard(untuned)))
            search.known = [first if trial is untuned else standard(trial) for trial in known]
        if search.keep is not None:
            search.keep(search.known)
        report(self.stage, len(known), self.n_trials)

    def _judge(self) -> Judge:
        subject, inspector = self.subject, None
        names = [each for each in self.structures.values() if isinstance(each, str)]
        if subject.is_ours or USE_DATA.intersection(names):
            inspector = Inspector(subject.training.pairs)
        else:  # Another library's estimator may take input that no metric of ours can measure.
            with suppress(ValueError, TypeError), collected_warnings():
                inspector = Inspector(subject.training.pairs)
        scorer = Scorer(self.structures, self.structure_params, inspector and inspector.data)
        own = subject.training_of if inspector and subject.measuring(self.space.names) else None
        return Judge(scorer, inspector, self.settings.rescale, subject.reference, own)

    def _optimizer(self) -> Optimizer | Portfolio:
        def make(space: Space, n_trials: int, start: Params) -> Optimizer:
            name = self.settings.optimizer
            return make_optimizer(name, space, n_trials=n_trials, seed=self.seed, start=start)

        if isinstance(self.space, Branches):
            return Portfolio(self.space, self.n_trials, make)
        return make(self.space, self.n_trials, self.start)

    @contextmanager
    def _search(self, fitter: Fitter, guard: Guard) -> Iterator[Search]:
        subject, settings = self.subject, self.settings
        # Other libraries' estimators may not bear threads, so they get them only on request.
        small = fitter.training is not None and subject.training.pairs.n <= _MOST_SIDE_BY_SIDE
        local = on_threads(fitter, settings.n_jobs, small or settings.batch_size > 1)
        scheduler = settings.scheduler
        with nullcontext(local) if scheduler is None else on_cluster(fitter, scheduler) as runner:
            yield Search(
                self._optimizer(), self.stoploss, guard, self.judge, runner, settings.batch_size
            )

    def _open_checkpoint(self) -> Checkpoint:
        """No trial depends on the optimiser, the budget or the weights, so those may change."""
        subject, settings = self.subject, self.settings
        if settings.checkpoint is None:
            return Checkpoint({}, self.seed, [])
        pairs = subject.training.pairs if subject.is_ours else None
        identity = {
            "data": subject.X if pairs is None else [pairs.values, pairs.unit],
            "weights": subject.weights if pairs is None else pairs.weights,
            "estimator": list(subject.families.values()) if subject.families else subject.estimator,
            "space": settings.space if subject.families else self.ranges,
            "structures": sorted(self.structures),
            "structure_params": settings.structure_params,
            "rescale": bool(settings.rescale),
            "random_state": self.seed if isinstance(settings.random_state, Integral) else None,
        }
        if pairs is not None and (own := _own_data(pairs)):
            identity["data"] += own
        if getattr(pairs, "resample", None):  # An index chose these pairs, and another may not.
            reference = subject.training.reference
            is_plain = reference.metric.kind != "objects"  # Others have no lasting description.
            identity["objects"] = reference.objects.items if is_plain else None
        return open_checkpoint(settings.checkpoint, identity, self.seed, pairs)


def _own_data(pairs: Pairs) -> list[Any]:
    """What a fit depends on beside the values and their weights."""
    variables, fixed = pairs.constraints
    found = [variables and variables.terms, fixed, getattr(pairs, "each", None)]
    return [each for each in (*found, getattr(pairs, "partners", None)) if each is not None]


def _why(cause: BaseException) -> str:
    return f"{cause} Interrupted".strip()


def _branches(subject: Subject, spaces: dict[str, dict[str, Any]]) -> Branches:
    assert subject.families is not None
    starts = {
        name: replace(subject, estimator=model).own_params(tuple(spaces[name]))
        for name, model in subject.families.items()
    }
    return Branches(
        MODEL, {name: Space(each) if each else None for name, each in spaces.items()}, starts
    )
