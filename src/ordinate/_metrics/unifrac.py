"""UniFrac: how much of a phylogenetic tree two communities do not share.

Lozupone and Knight (2005) for the unweighted form, and Lozupone and others (2007) for the weighted.
scikit-bio reads the tree. The distances are computed from a table of each taxon's branches, so that
new samples can be measured against old ones, and a saved map needs no tree.
"""

import os
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import Any, ClassVar, Self
from zipfile import ZipFile, is_zipfile

import numpy as np
from scipy import sparse

from ordinate._core.arrays import Floats
from ordinate._core.encoding import saved
from ordinate._core.errors import InputError, listing, warn
from ordinate._core.text import encoding_of
from ordinate._inputs.ids import Matcher
from ordinate._inputs.objects import Objects
from ordinate._metrics.communities import CommunityMetric, proportions, ruzicka
from ordinate._metrics.features import FeatureMetric

TREE_METRICS = ("unifrac", "weighted_unifrac")


@saved("unifrac_metric")
@dataclass(frozen=True)
class UniFrac(CommunityMetric):
    """`paths` has a row for each column of the data, with the lengths of the branches above it."""

    paths: Any = None
    takes: ClassVar[dict[str, tuple[str, ...]]] = {
        "unifrac": ("tree", "taxa"),
        "weighted_unifrac": ("tree", "taxa", "normalized"),
    }

    def learn(self, objects: Objects) -> Self:
        self.check(objects)
        if self.paths is not None:
            return self
        taxa = self.params.get("taxa", objects.columns)
        if self.params.get("tree") is None:
            raise InputError(f"{self.name} needs a tree: metric_params={{'tree': ...}}, or --tree.")
        if taxa is None or len(taxa) != objects.items.shape[1]:
            raise InputError(
                f"{self.name} needs the taxon of each column. Pass a table with a header, or list "
                "them in metric_params as 'taxa'."
            )
        paths = _paths(_read_tree(self.params["tree"]), list(map(str, taxa)))
        return replace(
            self, params={k: v for k, v in self.params.items() if k == "normalized"}, paths=paths
        )

    def between(self, a: Any, b: Any) -> Floats:
        a, b = (proportions(items) @ self.paths for items in (a, b))
        if self.name == "weighted_unifrac":
            name = "braycurtis" if self.params.get("normalized") else "cityblock"
            return FeatureMetric(name, {}).between(a, b)
        lengths = self.paths.max(axis=0).toarray().ravel()
        a.data, b.data = lengths[a.indices], lengths[b.indices]
        return ruzicka(a, b)


def savable_tree(tree: Any) -> str:
    """Its path, or else its Newick text."""
    return os.fspath(tree) if isinstance(tree, str | os.PathLike) else str(tree)


def _read_tree(tree: Any) -> Any:
    try:
        from skbio import TreeNode
        from skbio.io import FileFormatError
    except ImportError:
        raise InputError("UniFrac needs scikit-bio: pip install 'ordinate[bio]'.") from None
    if isinstance(tree, TreeNode):
        return tree
    if not isinstance(tree, str | os.PathLike):
        raise InputError(f"tree must be a Newick file or text, or a TreeNode, not {tree!r:.60}.")
    is_text = isinstance(tree, str) and tree.rstrip().endswith(";")
    try:
        source = StringIO(str(tree)) if is_text else StringIO(newick_in(os.fspath(tree)))
        return TreeNode.read(source, "newick", verify=False, convert_underscores=False)
    except (FileFormatError, OSError, UnicodeError) as error:
        name = "The tree" if is_text else tree
        raise InputError(f"{name} cannot be read as a Newick tree: {error}") from None


def newick_in(path: str, encoding: str | None = None) -> str:
    """The text of a file, or of the tree in an artifact of QIIME 2."""
    if not is_zipfile(path):
        content = Path(path).read_bytes()
        return content.decode(encoding_of(content, encoding) or "utf-8").lstrip("\ufeff")
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith("/data/tree.nwk")]
        if not names:
            raise InputError(f"The archive {path} holds no tree of QIIME 2.")
        return archive.read(names[0]).decode()


def _paths(tree: Any, taxa: list[str]) -> Any:
    tips = list(tree.tips())
    names = [str(tip.name) for tip in tips]
    places = Matcher(names).positions(taxa)
    absent = [taxon for taxon, place in zip(taxa, places, strict=True) if place < 0]
    if twice := sorted(set(absent).intersection(names)):
        raise InputError(f"The tree has more than one tip named {listing(twice)}.")
    if absent:
        raise InputError(
            f"{len(absent):,} of the {len(taxa):,} taxa are not in the tree: {listing(absent)}. "
            f"Its tips are {listing(names, 3)}. Leave them out, or use a tree that has them."
        )
    if len(tree.children) > 2:
        warn("The tree seems unrooted, and UniFrac depends on the root. Its top node is used.")
    numbers: dict[int, int] = {}
    rows, columns, lengths = [], [], []
    for row, taxon in enumerate(taxa):
        node = tips[places[row]]
        # The root's own branch, if it has one, lies under every sample.
        while node is not tree.parent and not (node is tree and node.length is None):
            if node.length is None or not 0 <= node.length < np.inf:
                raise InputError(f"A branch above {taxon!r} has no length, or a negative one.")
            if node.length:
                rows.append(row)
                columns.append(numbers.setdefault(id(node), len(numbers)))
                lengths.append(node.length)
            node = node.parent
    return sparse.csr_array((lengths, (rows, columns)), (len(taxa), max(1, len(numbers))), float)
