"""The way in to the widget, which can be imported without the libraries that it needs."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from ordinate._core.errors import InputError

if TYPE_CHECKING:
    from ordinate._integrations.widget import MapWidget


def explore(
    fitted: Any,
    X: Any = None,
    *,
    ids: Sequence[Any] | None = None,
    metadata: Any = None,
    color: Any = None,
    regions: Any = True,
) -> "MapWidget":
    """The report's interactive map, as a widget for Jupyter, Colab and marimo.

    Its `selection` is a list of ids, which can be read, set and observed. The parameters are those
    of `write_report`. It needs `pip install 'ordinate[notebook]'`.
    """
    if find_spec("anywidget") is None:
        raise InputError("explore needs anywidget: pip install 'ordinate[notebook]'.")
    from ordinate._integrations.widget import MapWidget
    from ordinate._report.embedded import embedded

    return MapWidget(embedded(fitted, X, ids, metadata, color, regions))
