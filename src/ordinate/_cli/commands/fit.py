"""`ordinate fit`."""

from ordinate._cli.console import console
from ordinate._cli.options import Invocation, ModelName


def fit(asked: Invocation, model: ModelName = "mds") -> None:
    """Fit one model, and write the map's coordinates.

    Above 10,000 objects it fits a sample, and places the rest from landmarks. With --model rank or
    --solver sampled it fits all objects, by a sample of their pairs.
    """
    from ordinate._cli import mapping
    from ordinate._cli.outputs import results

    fitting, large = asked.fitting, asked.large
    with console(asked.outputs.quiet) as speaker:
        estimator = mapping.make_model(model, fitting)
        results.check_paths(asked)
        given, tested = results.read_for(asked, [estimator], speaker)
        fitted = mapping.fit_map(estimator, given, fitting, large, speaker)
        results.deliver(fitted, given, tested, asked, speaker)
