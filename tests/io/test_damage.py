"""Damaged or oversized input gives a result or an `InputError`, and nothing else."""

import contextlib
import gzip
import io
import os
import random
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from ordinate import InputError
from ordinate.io import read, read_metadata
from ordinate.io._new_objects import Expected, read_new

ROUNDS = int(os.environ.get("ORDINATE_FUZZ_ROUNDS", 40))
SQUARE = ",a,b,c,d\na,0,1.5,2,3\nb,1.5,0,4,5\nc,2,4,0,6\nd,3,5,6,0\n"
FRAME = pd.read_csv(io.StringIO(SQUARE), index_col=0)


def written_by(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def archive_of(stream, members):
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)


SAMPLES = {
    "square": SQUARE.encode(),
    "triangle": b"a\nb\t1\nc\t2\t3\nd\t4\t5\t6\n",
    "unlabelled": b"1 2 3\n4 5\n6\n",
    "features": b'Title\n\nid;a;b;g\n"x 1";1,5;2;u\n007;3;4;v\nz;5;6,5;u\nTotal;9,5;12,5;\n',
    "pairs": b"x,y,d\na,b,1\na,c,2\nb,c,3\nn,a,1\nn,b,2\nn,c,3\n",
    "numbered pairs": b"1 2 .5\n1 3 .7\n2 3 .9\n",
    "phylip": b"  3\nHomo sap   0 1\n 2\nb          1 0 3\nc          2 3 0\n",
    "fasta": b">a x\nACGT\nAC\n>b\nTT\n",
    "ordination": b"Eigvals\t1\n1\n\nSite\t2\t1\na\t1\nb\t2\n",
    "utf-16": SQUARE.encode("utf-16"),
    "gzip": gzip.compress(SQUARE.encode(), mtime=0),
    "qza": written_by(lambda out: archive_of(out, {"u/data/distance-matrix.tsv": SQUARE})),
    "npy": written_by(lambda out: np.save(out, FRAME.to_numpy())),
    "npy of strings": written_by(lambda out: np.save(out, ["ab", "c"])),
    "parquet": written_by(FRAME.to_parquet),
    "xlsx": written_by(FRAME.to_excel),
}
JUNK = [*(bytes([byte]) for byte in b',;\t \n\r"#>.-0\0\xff'), b"NA", b"inf", b"1e999", b"9" * 25]
OPTIONS = [
    *({"kind": kind} for kind in ("features", "dissimilarity", "similarity", "strings")),
    *({"layout": layout} for layout in ("pairs", "matrix", "phylip", "fasta")),
    *({"header": header} for header in (True, False)),
    {"absent": "far"},
    {"column": "a"},
    {"id": "a", "ignore": "b", "set_aside": "c"},
    {"decimal": "comma", "separator": "space"},
]
MAPS = [
    Expected("features", ["a", "b"], 2),
    Expected("features", n_columns=3),
    Expected("dissimilarity", ids=["a", "b", "c"]),
    Expected("strings", column="a"),
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 4)):
        at, span = rng.randrange(len(content) + 1), rng.choice([1, 1, 3, 12])
        before, piece, after = content[:at], content[at : at + span], content[at + span :]
        content = before + rng.choice(
            [
                after,
                b"",
                piece + piece + after,
                rng.choice(JUNK) + piece + after,
                rng.choice(JUNK) + after,
                rng.randbytes(len(piece)) + after,
            ]
        )
    return content


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(saved, name):
    rng = random.Random(name)
    for _ in range(ROUNDS):
        path = saved(damaged(SAMPLES[name], rng))
        for options in ({}, rng.choice(OPTIONS)):
            with contextlib.suppress(InputError):
                dataset = read(path, **options)
                n = len(dataset.ids)
                assert n == len(dataset.metadata) > 0
                assert len(dataset.data) in (n, n * (n - 1) // 2)
        with contextlib.suppress(InputError):
            for chunk in read_new(path, rng.choice(MAPS), on_bad_row=lambda message: None):
                assert len(chunk.ids) == len(chunk.data) == len(chunk.lines) > 0
        with contextlib.suppress(InputError):
            assert len(read_metadata(path, ["a", "z"])[0]) == 2


def huge_array(stream):
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(stream, header)


def huge_sheet(stream):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(stream)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: "4000000000\na 0\n", "The limit is 100,000"),
        (lambda: "Eigvals\t0\n\nSite\t9000000000\t2\n", "The limit is 200,000,000"),
        (lambda: written_by(huge_array), "header claims"),
        (lambda: written_by(huge_sheet), "reaches row 1,048,576"),
        (lambda: "ab\n" + "x" * 1_000_001, "line 2 is over the limit"),
        (lambda: ">a\n" + ("ACGT" * 1000 + "\n") * 300, "line 1 is over the limit"),
        (lambda: "".join(f"s{i},s{i + 1},1\n" for i in range(100_001)) + "s0,s2,1", "limit is 100"),
        (lambda: "x,y\n" + "1,2\n" * 2000 + "," * 50_000 + "1", "One row has 50,001 cells"),
        (lambda: written_by(lambda out: np.save(out, [{}], allow_pickle=True)), "type object"),
    ],
)
def test_what_is_or_claims_to_be_huge_is_refused(saved, make, message):
    with pytest.raises(InputError, match=message):
        read(saved(make()))


def test_the_limits_on_unpacking(saved, monkeypatch):
    content = b"1,2\n" * 500_000
    monkeypatch.setattr("ordinate._core.limits.ANY_EXPANSION_BYTES", 1000)
    with pytest.raises(InputError, match="over 500 times its size"):
        read(saved(gzip.compress(content)))
    monkeypatch.setattr("ordinate._core.limits.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to 2,000,000 bytes"):
        read(saved(written_by(lambda out: archive_of(out, {"t.csv": content}))))


def test_what_cannot_be_opened(saved, tmp_path):
    for source, message in [
        (tmp_path / "absent.csv", "absent.csv: It cannot be opened"),
        (tmp_path, "cannot be opened"),
        (saved(SAMPLES["gzip"][:-12], "cut.gz"), "damaged or cut short"),
        (saved(written_by(lambda out: archive_of(out, {"a": "", "b": ""}))), "holds 'a', 'b'"),
    ]:
        with pytest.raises(InputError, match=message):
            read(source)


def test_reading_needs_neither_scikit_learn_nor_numba(saved):
    code = (
        "import sys, ordinate.io, ordinate.prepare; ordinate.io.read(sys.argv[1]);"
        "sys.exit('sklearn' in sys.modules or 'numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, saved(SQUARE)], check=True)


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_bomb_is_refused_before_any_of_it_is_split(saved, monkeypatch, is_piped):
    bomb = gzip.compress(b"1,2\n" * 2**22) * 200
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(bomb)))
    monkeypatch.setattr("ordinate.io._tables.delimited.head_of", None)
    with pytest.raises(InputError, match="over 500 times its size"):
        read("-" if is_piped else saved(bomb))
