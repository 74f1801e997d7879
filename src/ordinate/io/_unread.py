"""Formats that are known and not read. Each is refused by name, with what to bring instead."""

import re

from ordinate._core.errors import InputError

_CSV = "Export the matrix or table as CSV."
_FASTA = "Export its sequences as FASTA, or their distances as CSV."
_SIGNATURES = [
    (rb"MATLAB \d", "a MATLAB file", "Export the matrix as CSV, with writematrix."),
    (rb"(RD[XA]\d\n)?X\n\0\0\0", "an R data file", "Export it as CSV, with write.csv."),
    (rb"\$FL[23]|<stata_dta>|\0{12}\xc2\xea\x81\x60", "an SPSS, Stata or SAS file", _CSV),
    (rb"\x80[\x02-\x05][\x95c}\]]", "a Python pickle", _CSV),
    (rb"FEA1", "a file of Feather's first version", "Save it again, or export it as CSV."),
    (rb"SQLite format 3|%PDF-", "a database or a PDF", _CSV),
    (rb"\x6c\x1b\x01|##fileformat=VCF", "genotypes (PLINK or VCF)", "Run plink --distance square."),
    (rb"PK\x03\x04", "an archive within an archive", "Unpack it first."),
]
_TEXT_SIGNATURES = [  # These may still be asked for as strings.
    (rb"(?s)[A-Z_]+ *:.*\n\s*(EDGE_WEIGHT_|NODE_COORD_)", "a TSPLIB file", _CSV),
    (rb"(strict )?(di)?graph( \S+)?\s*[\[{]|Creator \"", "a DOT or GML network", _CSV),
    (rb"(?i)@\w+\{[^\s,]+,|(create table|insert into) \S+ ?\(", "BibTeX or SQL", _CSV),
    (rb"(?i)dl[\s,]+n[rcm]? *=|\*(vertices|network) ", "a UCINET or Pajek network", _CSV),
    (rb"(CLUSTAL|MUSCLE).*alignment|# STOCKHOLM", "a Clustal or Stockholm alignment", _FASTA),
    (rb"\d+ +\d+\s+\S+\s+[A-Za-z?-]{10}", "a PHYLIP alignment", _FASTA),
    (rb"@.*\n[A-Za-z]+\r?\n\+|LOCUS {5}", "a FASTQ or GenBank file", _FASTA),
    (rb"\(\s*\(|\([^\s()]+:[\d.]+,", "a Newick tree", "Export its tips' distances as CSV."),
    (rb"(---\s+)?- \w+: .*\n +\w+:|\[?\{'[^']+': ", "YAML, or Python's dictionaries", _CSV),
    (rb"<\?xml|<!DOCTYPE|<html", "XML or HTML", _CSV),
]


def refuse_unread(start: bytes, name: str, *, as_text: bool) -> None:
    if name.endswith(".bin") and b"\0" in start:
        raise InputError(
            "It is a .bin file, such as PLINK's or word2vec's, which is not read. Export it as "
            "text: in PLINK, ask for `square` without `bin`."
        )
    for pattern, what, advice in _SIGNATURES + ([] if as_text else _TEXT_SIGNATURES):
        if re.match(pattern, start.removeprefix(b"\xef\xbb\xbf").lstrip()):
            raise InputError(f"It is {what}, which is not read. {advice}")
