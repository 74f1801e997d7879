"""The options that commands share."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from ordinate._cli.catalogue import PRESETS


def option(panel: str | None, names: str, metavar: str | None, text: str) -> Any:
    return typer.Option(*names.split(), metavar=metavar or "", help=text, rich_help_panel=panel)


def argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


_file = partial(option, "Reading the file")
_data = partial(option, "Data")
_model = partial(option, "Model")
_large = partial(option, "Large data")
_output = partial(option, "Output")
_figure = partial(option, "Figure")
_test = partial(option, "Tests")

Text = str | None
Texts = list[str] | None
Source = Annotated[
    str, argument("INPUT", "Features, dissimilarities or strings. - is standard input.")
]
MoreSources = Annotated[list[str], argument("[MORE]...", "Further matrices, one for each subject.")]
ModelName = Annotated[str, _model("--model -m", "NAME", f"One of {', '.join(PRESETS)}.")]
Metric = Annotated[Text, _data("--metric", "M", "By default auto, which suits it to the data.")]
MetricParams = Annotated[Texts, _data("--metric-param", "NAME=VALUE", "A setting of the metric.")]
Kind = Annotated[Text, _data("--kind", "KIND", "dissimilarity, similarity, features or strings.")]
StructureParams = Annotated[
    Texts, option("Structure", "--structure-param", "INDEX.NAME=VALUE", "A setting of an index.")
]
Scheduler = Annotated[Text, _large("--scheduler", "ADDRESS", "Run on this Dask cluster.")]
Jobs = Annotated[int | None, option(None, "--jobs -j", "N", "Threads. By default, all cores.")]
Quiet = Annotated[bool, option(None, "--quiet -q", None, "Print only warnings and errors.")]
Output = Annotated[
    str, _output("--output -o", "FILE", "Coordinates: .csv, .tsv, .parquet, or .txt for QIIME.")
]
Header = Annotated[bool | None, _file("--header/--no-header", None, "Whether columns are named.")]
Separator = Annotated[Text, _file("--separator", "NAME", "comma, semicolon, tab or space.")]
Encoding = Annotated[Text, _file("--encoding", "NAME", "Such as cp1251 or shift_jis.")]
RawIds = Annotated[bool, _output("--raw-ids", None, "Do not guard ids that look like formulas.")]


@dataclass(frozen=True)
class FileOptions:
    """The keyword arguments of `ordinate.io.read`."""

    id: Annotated[Text, _file("--id", "COLUMN", "The column of ids.")] = None
    ignore: Annotated[
        Texts, _file("--ignore", "COLUMN", "Drop a column, or one of --metadata.")
    ] = None
    column: Annotated[
        Texts, _file("--column", "COLUMN", "The strings (several are joined), or a list's values.")
    ] = None
    feature: Annotated[Text, _file("--feature", "COLUMN", "A long table's features.")] = None
    sheet: Annotated[
        Text, _file("--sheet", "NAME", "By name or number. * is one for each subject.")
    ] = None
    absent: Annotated[
        Text, _file("--absent", "WHAT", "An unlisted pair is far, missing or a number.")
    ] = None
    layout: Annotated[
        Text, _file("--layout", "NAME", "table, long, matrix, pairs, phylip, lines or fasta.")
    ] = None
    header: Header = None
    diagonal: Annotated[
        bool | None, _file("--diagonal/--no-diagonal", None, "Whether a triangle has its diagonal.")
    ] = None
    separator: Separator = None
    decimal: Annotated[Text, _file("--decimal", "MARK", "point or comma.")] = None
    encoding: Encoding = None

    transpose: Annotated[
        bool | None, _file("--transpose/--no-transpose", None, "Whether objects are the columns.")
    ] = None
    ids: Annotated[Text, _file("--ids", "FILE", "Ids for data without any, one a line.")] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class RecordOptions:
    """Those that bear on a list of records. They hold for both lists."""

    id: Annotated[Text, _file("--id", "COLUMN", "The column of ids.")] = None
    ignore: Annotated[Texts, _file("--ignore", "COLUMN", "Do not compare this column.")] = None
    column: Annotated[Texts, _file("--column", "COLUMN", "Compare only these. Repeatable.")] = None
    sheet: Annotated[Text, _file("--sheet", "NAME", "By name or number.")] = None
    layout: Annotated[Text, _file("--layout", "NAME", "table or lines.")] = None
    header: Header = None
    separator: Separator = None
    encoding: Encoding = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class DataOptions:
    kind: Kind = None
    metric: Metric = None
    metric_param: MetricParams = None
    role: Annotated[
        Texts,
        _data("--role", "COLUMN=ROLE", "quantity, date, ordered, group, text, id, label, ignored."),
    ] = None
    importance: Annotated[
        Texts, _data("--importance", "COLUMN=W", "How much a column counts. By default 1.")
    ] = None
    subject: Annotated[Text, _data("--subject", "COLUMN", "Whose pair each row of a list is.")] = (
        None
    )
    ratings: Annotated[bool, _data("--ratings", None, "In unfolding, high means liked.")] = False
    tree: Annotated[Text, _data("--tree", "FILE", "A Newick tree of the taxa, for UniFrac.")] = None
    pairwise: Annotated[
        bool, _data("--pairwise-complete", None, "Measure a pair by the cells that both have.")
    ] = False
    symmetrize: Annotated[bool, _data("--symmetrize", None, "Average a pair's two directions.")] = (
        False
    )
    ignore_diagonal: Annotated[
        bool, _data("--ignore-diagonal", None, "Take each object to be 0 from itself.")
    ] = False
    clip_negative: Annotated[
        bool, _data("--clip-negative", None, "Set negative dissimilarities to 0.")
    ] = False
    similarity: Annotated[
        Text,
        _data("--similarity", "HOW", "Convert similarities by subtract (default), sqrt or log."),
    ] = None
    max_similarity: Annotated[
        float | None, _data("--max-similarity", "S", "The similarity of identical objects.")
    ] = None
    missing_as_zero: Annotated[
        bool, _data("--missing-as-zero", None, "Blank cells are absences.")
    ] = False
    relative: Annotated[bool, _data("--relative", None, "Divide each row by its total.")] = False
    sqrt: Annotated[bool, _data("--sqrt", None, "Take the square root of each feature.")] = False
    wisconsin: Annotated[
        bool, _data("--wisconsin", None, "Divide by column maxima, then by row totals.")
    ] = False
    standardize: Annotated[
        bool, _data("--standardize", None, "Give each column mean 0 and deviation 1.")
    ] = False


@dataclass(frozen=True)
class ModelOptions:
    dim: Annotated[int, _model("--dim -k", "K", "The number of dimensions.")] = 2
    settings: Annotated[
        Texts, _model("--set", "NAME=VALUE", "A parameter of the model. Repeatable.")
    ] = None
    weights: Annotated[Text, _model("--weights", "FILE", "A matrix of weights for the pairs.")] = (
        None
    )
    solver: Annotated[
        Text, _model("--solver", "NAME", "exact, sampled or auto: whether all pairs are fitted.")
    ] = None
    restriction: Annotated[Text, _model("--restriction", "NAME", "sphere or linear.")] = None
    variables: Annotated[Text, _model("--variables", "FILE", "Keep the map linear in these.")] = (
        None
    )
    fixed: Annotated[Text, _model("--fixed", "FILE", "Coordinates that some objects keep.")] = None
    init: Annotated[Text, _model("--init", "FILE", "Coordinates to start from.")] = None
    seed: Annotated[int, _model("--seed", "N", "Seeds all that is random.")] = 0
    jobs: Jobs = None


@dataclass(frozen=True)
class LandmarkOptions:
    landmarks: Annotated[int | None, _large("--landmarks", "N", "Use this many (default 300).")] = (
        None
    )
    reference: Annotated[
        int | None, _large("--reference", "N", "Fit this many exactly (default 5000).")
    ] = None
    method: Annotated[
        Text, _large("--method", "NAME", "Place by optimize (default) or neural.")
    ] = None
    selection: Annotated[
        Text, _large("--selection", "NAME", "representative (default), random or farthest.")
    ] = None
    exact: Annotated[bool, _large("--exact", None, "Never switch to landmarks.")] = False

    def given(self) -> dict[str, Any]:
        """The keyword arguments of `LandmarkMDS`."""
        names = {"n_landmarks": self.landmarks, "n_reference": self.reference}
        names |= {"method": self.method, "selection": self.selection}  # type: ignore[dict-item]
        return {name: value for name, value in names.items() if value is not None}


@dataclass(frozen=True)
class OutputOptions:
    output: Output = "-"
    save: Annotated[Text, _output("--save", "MAP", "Save the map, for ordinate place.")] = None
    plot: Annotated[Text, _output("--plot", "FILE", "Draw the map: .png, .svg or .pdf.")] = None
    scree: Annotated[Text, _output("--scree", "FILE", "Draw the eigenvalues of a PCoA.")] = None
    subjects_output: Annotated[
        Text, _output("--subjects-output", "FILE", "Each subject's weights and stress.")
    ] = None
    subjects_plot: Annotated[Text, _output("--subjects-plot", "FILE", "Draw those weights.")] = None
    report: Annotated[Text, _output("--report", "FILE.html", "Write an interactive report.")] = None
    color: Annotated[
        Text, _output("--color", "COLUMN", "Colour by this column. It is no feature.")
    ] = None
    metadata: Annotated[Text, _output("--metadata", "FILE", "More columns, joined on id.")] = None
    title: Annotated[Text, _figure("--title", "TEXT", "Of the figure and the report.")] = None
    path: Annotated[
        Text, _figure("--path", "COLUMN", "Join the samples of each of --units in this order.")
    ] = None
    show: Annotated[
        Texts, _output("--show", "COLUMN", "Put this column in the report. Repeatable.")
    ] = None
    regions: Annotated[
        bool | None,
        _output(
            "--regions/--no-regions",
            None,
            "Name the map's groups, in a column and on the figure. The report does by default.",
        ),
    ] = None
    raw_ids: RawIds = False
    quiet: Quiet = False


@dataclass(frozen=True)
class FigureOptions:
    """What `--plot` draws."""

    axes: Annotated[Text, _figure("--axes", "A,B", "The axes to show. By default 1,2.")] = None
    size: Annotated[Text, _figure("--size", "WxH", "Such as 7x5 (inches) or 170x120mm.")] = None
    marker: Annotated[Text, _figure("--marker", "COLUMN", "A second grouping, by shape.")] = None
    outline: Annotated[
        Text, _figure("--outline", "SHAPE", "A hull or an ellipse around each group of --color.")
    ] = None
    arrows: Annotated[
        bool, _figure("--arrows", None, "Arrows for the metadata that follow the map (p ≤ 0.05).")
    ] = False
    arrow: Annotated[Texts, _figure("--arrow", "COLUMN", "An arrow for this. Repeatable.")] = None
    surface: Annotated[Text, _figure("--surface", "COLUMN", "Contours of a smooth fit.")] = None
    species: Annotated[bool, _figure("--species", None, "The 20 most abundant columns.")] = False
    labels: Annotated[
        bool | None,
        _figure("--labels/--no-labels", None, "Name the objects. By default, up to 100."),
    ] = None


@dataclass(frozen=True)
class TestOptions:
    test: Annotated[
        Texts, _test("--test", "COLUMN", "PERMANOVA and PERMDISP. Repeat it for terms in order.")
    ] = None
    formula: Annotated[
        Text, _test("--formula", "TERMS", "The same with interactions, as in 'site * depth'.")
    ] = None
    by: Annotated[
        str, _test("--by", "HOW", "terms (in order), margin (each after all others) or model.")
    ] = "terms"
    pairs: Annotated[bool, _test("--pairwise", None, "Also test each two groups.")] = False
    units: Annotated[
        Text, _test("--units", "COLUMN", "The plots that were sampled repeatedly. Permuted whole.")
    ] = None
    strata: Annotated[Text, _test("--strata", "COLUMN", "Permute only within these blocks.")] = None
    categorical: Annotated[
        Texts, _test("--categorical", "COLUMN", "Take these numbers for groups. Repeatable.")
    ] = None
    permutations: Annotated[int, _test("--permutations", "N", "How many.")] = 999


@dataclass(frozen=True)
class Invocation:
    """What `fit` or `tune` was asked, apart from the model and the search."""

    source: Source
    fitting: ModelOptions
    data: DataOptions
    outputs: OutputOptions
    figure: FigureOptions
    tests: TestOptions
    large: LandmarkOptions
    file: FileOptions
    more: MoreSources = ()  # type: ignore[assignment]

    def named_columns(self) -> dict[str, str]:
        """The columns of metadata that flags name, and those flags. None is then a feature."""
        from ordinate.diagnostics._designs.formula import parse_formula

        figure, tests = self.figure, self.tests
        named = {
            "--color": [self.outputs.color],
            "--arrow": figure.arrow,
            "--surface": [figure.surface],
            "--test": tests.test,
            "--formula": None if tests.formula is None else parse_formula(tests.formula).names,
            "--units": [tests.units],
            "--path": [self.outputs.path],
            "--marker": [figure.marker],
            "--strata": [tests.strata],
            "--categorical": tests.categorical,
        }
        return {name: flag for flag, names in named.items() for name in names or () if name}
