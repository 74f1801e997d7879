"""Tables of abundances that their labels give away: BIOM's text, MetaPhlAn, HUMAnN and mothur."""

import re

import numpy as np

from ordinate._core.errors import InputError, listing
from ordinate._core.words import plural
from ordinate.io._request import Request
from ordinate.io._tables.table import Table

_CORNERS = {
    "An OTU table": r"#? ?(z?otu|asv)[ _.-]?id|# ?(z?otu|asv|feature[ _-]?id)",
    "A MetaPhlAn table": r"#?clade_name",
    "A HUMAnN table": r"# (gene family|pathway)",
    "A mothur count table": r"representative_sequence",
}
_RANKS = "dkpcofgst"  # From domain to strain.
_LINEAGE = re.compile(rf"(?:.*[|;] ?)?([{_RANKS}])__.*")


def holds_taxa_in_rows(table: Table) -> str | None:
    """The name of the format, if it is one whose samples are its columns."""
    labels = table.rows(slice(1000)).labels(0)
    is_matrix = 2 * len(set(labels) & set(table.names)) > len(labels)
    is_long = 2 * len(set(labels)) <= len(labels) or table.number_columns()[1:].sum() < 1
    if not table.has_header or is_matrix or is_long:
        return None
    for name, corner in _CORNERS.items():
        if re.fullmatch(corner, table.names[0], re.IGNORECASE):
            return name
    is_profile = 2 * sum(bool(re.match("[dk]__", label)) for label in labels) > len(labels)
    return "A taxonomic profile" if is_profile else None


def finest_rank(table: Table, request: Request) -> Table:
    """A profile lists each clade beside its parts, which would count every read several times."""
    if "relative_abundance" in table.names and "clade_name" in table.names[0]:
        raise InputError("It is one sample's profile. Join several with merge_metaphlan_tables.py.")
    labels = table.labels(0)
    parents = [re.sub(r"[|;][^|;]*$", "", label) for label in labels]
    known = set(labels)
    is_part = np.array([a != b and b in known for a, b in zip(labels, parents, strict=True)])
    if is_part.any() and table.names[0].startswith("# "):
        request.note(f"Left out {plural(is_part.sum(), 'row')} that split another by taxon.")
        return table.rows(~is_part)
    ranks = np.array([_RANKS.find(at[1]) if (at := _LINEAGE.match(x)) else -1 for x in labels])
    if not is_part.any() or (finest := ranks.max()) < 0:
        return table
    totals = np.bincount(ranks + 1, np.nansum(table.values[:, table.number_columns()], axis=1))
    if _RANKS[finest] == "t" and totals[-1] < 0.99 * totals[-2]:
        finest -= 1  # Before version 4, only some species have strains.
    request.set_aside = (*request.set_aside, *(labels[row] for row in np.flatnonzero(ranks < 0)))
    request.note(
        f"Kept the {plural((ranks == finest).sum(), 'clade')} of the finest rank "
        f"({_RANKS[finest]}__), of {(ranks >= 0).sum():,}."
    )
    return table.rows((ranks == finest) | (ranks < 0))


def is_shared(table: Table) -> bool:
    return bool(re.fullmatch(r"label group num\w+", " ".join(table.names[:3]).lower()))


def read_shared(table: Table, request: Request) -> Table:
    """mothur's .shared has a row for each sample at each label, a level of clustering."""
    labels = table.strings(0)
    if len(levels := list(dict.fromkeys(labels))) > 1:
        request.note(f"Of mothur's labels {listing(levels)}, only the first was read.")
    request.kind, request.id = request.kind or "features", request.id or table.names[1]
    request.ignore = (*request.ignore, table.names[0], table.names[2])
    return table.rows(np.array(labels) == labels[0])
