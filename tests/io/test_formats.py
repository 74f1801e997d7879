"""The formats of other programs. The made-up files in tests/cases all hold the same few values."""

import gzip
import io
import random
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import braycurtis, squareform

from ordinate import InputError
from ordinate.io import read
from ordinate.io._new_objects import Expected, read_new

TREES = ["ash", "birch", "cedar", "elm", "fir"]
REFERENCE = squareform([30.0, 40, 50, 72, 50, 40, 45, 30, 61, 32])
PLOTS = [f"plot{i}" for i in range(1, 6)]
THREE = squareform([1.0, 2, 3])


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("distances.nex", 1),
        ("emboss.distmat", 1),
        ("mega.meg", 100),
        ("mega_plain.meg", 100),
        ("plink.mdist", 100),
    ],
)
def test_distances(cases, name, scale):
    dataset = read(cases / name)
    assert (dataset.kind, dataset.ids) == ("dissimilarity", TREES)
    assert_allclose(dataset.data * scale, REFERENCE)


def test_clustal_holds_similarities(cases):
    dataset = read(cases / "clustal.pim")
    assert (dataset.kind, dataset.ids) == ("similarity", TREES)
    assert_array_equal(100 - dataset.data, REFERENCE)
    assert read(cases / "clustal7.pim", kind="similarity").ids == [f"prot{x}" for x in "ABCDEFG"]


@pytest.mark.parametrize(
    "block",
    [
        "matrix\n'it''s a' 0\n7 1 0\nc 2 3 0",
        "Format NoDiagonal; Matrix 'it''s a' 7 1 c 2\n3",
        "format triangle = upper; matrix 'it''s a' 0 1 2 [a [nested] remark;] 7 0 3 c 0",
        "format triangle=both labels=no diagonal; matrix 0 1 2 1 0 3 2 3 0",
        "format triangle=upper nolabels nodiagonal; matrix 1 2 3",
        "format labels=right; matrix 0 'it''s a' 1 0 7 2 3 0 c",
        "format interleave; matrix\n'it''s a' 0\n7 1 0\nc 2 3\n\nc 0\n",
    ],
)
def test_the_shapes_of_nexus(saved, block):
    taxa = "begin taxa; dimensions ntax=3; taxlabels\n'it''s a' 7 c;\nend;"
    other = "begin characters; matrix a ACGT; end;"
    dataset = read(saved(f"#NEXUS\n{taxa}\n{other}\nBEGIN Distances;\n{block}\n;\nEND;"))
    assert dataset.ids == ["it's a", "7", "c"]
    assert_array_equal(dataset.data, THREE)


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        ("!Title x;\n!Format DataType=Distance DataFormat=UpperRight;", "1 2 3\n4 x\n6"),
        ("!Title: x;!Format DataType=Distance;!Description\n#1 of 2\n;", "1\n2 4\n3 x 6"),
        ("TITLE: before version 2", "1 2 3\n4 ?\n6"),
        ("!Title x;", "[1] [0.1][0.1][0.1]\n[2] 1 [0.2][0.3]\n[3] 2 4 [0.1]\n[4] 3 n/c 6"),
    ],
)
def test_the_shapes_of_mega(saved, heading, values):
    heading += "\n!Format MissingData=x;" * ("x" in values)
    dataset = read(saved(f"#MEGA\n{heading}\n#a_{{u}}\n#b b {{u}}\n#c{{v}}\n#d\n\n{values}\n"))
    assert dataset.ids == ["a", "b b", "c", "d"]
    assert_array_equal(squareform(dataset.data, checks=False), [1, 2, 3, 4, np.nan, 6])
    assert list(dataset.metadata["group"][:3]) == list("uuv")


@pytest.mark.parametrize(
    ("name", "values", "ids", "expected"),
    [
        ("p.dist", "1\n2\t3\n", "f\ta\nf\tb\ng\tc\n", ["a", "b", "c"]),
        ("p.dist", "0\t0\t0\n1\t0\t0\n2\t3\t0\n", "f 1\ng 1\ng 2\n", ["f_1", "g_1", "g_2"]),
        ("p.mdist", "0\n1\t0\n2\t3\t0\n", "#IID\na\nb\nc\n", ["a", "b", "c"]),
    ],
)
def test_plink_and_its_ids(saved, name, values, ids, expected):
    saved(ids, f"{name}.id")
    for path in saved(values, name), saved(gzip.compress(values.encode(), mtime=0), f"{name}.gz"):
        dataset = read(path)
        assert dataset.ids == expected
        assert_array_equal(dataset.data, THREE)


def test_plinks_similarities_are_not_distances(saved):
    assert read(saved("0.9\n0.8\t0.7\n", "p.mibs")).kind == "similarity"
    saved("a\nb\nc\n", "p.king.id")
    with pytest.raises(InputError, match="--kind similarity"):
        read(saved("0.1\n0.2\t0.05\n", "p.king"))


@pytest.mark.parametrize(
    "ids", ["a a\nb\n007\n", "id\na a\nb\n007", "a a,b,007", '"","x"\n"1","a a"\n"2",b\n"3",007']
)
def test_a_file_of_ids(saved, tmp_path, ids):
    np.save(tmp_path / "m.npy", squareform(THREE))
    for path in saved("0 1 2\n1 0 3\n2 3 0"), tmp_path / "m.npy", saved("1,5\n2,2\n4,1", "t.csv"):
        dataset = read(path, ids=saved(ids, "ids.csv"))
        assert dataset.ids == list(dataset.metadata.index) == ["a a", "b", "007"]
    assert list(dataset.data.index) == dataset.ids


def test_ids_that_do_not_fit(saved, cases):
    with pytest.raises(InputError, match="5 objects, for 2 ids"):
        read(cases / "plink.mdist", ids=saved("a\nb"))
    with pytest.raises(InputError, match="--ids is for data without ids"):
        read(cases / "reference.csv", ids=saved("\n".join(TREES[::-1])))


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("biom.tsv", {}, 0.2222),
        ("biom.tsv", {"id": "#OTU ID", "transpose": True}, 0.2222),
        ("mothur.shared", {}, 0.2222),
        ("mothur.shared", {"ignore": ["label", "numOtus"]}, 0.2222),
        ("metaphlan.txt", {}, 0.2384),
        ("metaphlan_annotated.txt", {"transpose": True, "ignore": "visit"}, 0.2384),
    ],
)
def test_the_objects_are_samples(cases, name, options, expected):
    dataset = read(cases / name, **options)
    assert (dataset.ids, dataset.data.shape) == (PLOTS, (5, 7))
    assert braycurtis(*dataset.data.to_numpy()[:2]) == pytest.approx(expected, abs=5e-5)
    assert list(dataset.metadata) == ["habitat"] * ("annotated" in name)


def artifact(member, content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("u/metadata.yaml", "")
        archive.writestr(f"u/data/{member}", content)
    return stream.getvalue()


def test_biom_as_json_as_hdf5_and_in_an_artifact(cases, saved, tmp_path):
    import biom
    import h5py

    text = read(cases / "biom.tsv").data
    taxonomy = [{"taxonomy": ["k__Bacteria", f"p__{name}"]} for name in text]
    about = [{"depth": str(depth), "soil": "clay"} for depth in range(5)]
    table = biom.Table(text.to_numpy().T, list(text), PLOTS, taxonomy, about)
    with h5py.File(tmp_path / "t.biom", "w") as file:
        table.to_hdf5(file, "a test")
    hdf5 = (tmp_path / "t.biom").read_bytes()
    for content in hdf5, table.to_json("a test"), artifact("feature-table.biom", hdf5):
        dataset = read(saved(content))
        pd.testing.assert_frame_equal(dataset.data, text)
        assert list(dataset.metadata["depth"]) == list(range(5))
        assert read(saved(content), transpose=False).ids == list(text)
    with_taxonomy = table.to_tsv("taxonomy", "taxonomy", "; ".join)
    pd.testing.assert_frame_equal(read(saved(with_taxonomy)).data, text)


@pytest.mark.parametrize("kind", ["dna", "aligned-dna", "rna", "aligned-protein"])
def test_an_artifact_of_sequences(saved, kind):
    assert read(saved(artifact(f"{kind}-sequences.fasta", ">a\nA-C\n>b\nAGC"))).data == [
        "A-C",
        "AGC",
    ]


def test_a_profile_is_read_at_one_rank(saved):
    rows = ["ID\tu\tv", "UNKNOWN\t10\t0", "k__B\t90\t100", "k__B|s__x\t60\t20", "k__B|s__y\t30\t80"]
    some_strains = [*rows, "k__B|s__x|t__1\t60\t20"]
    dataset = read(saved("\n".join(some_strains)))
    assert dataset.data.to_dict("list") == {"k__B|s__x": [60, 20], "k__B|s__y": [30, 80]}
    assert list(dataset.metadata) == ["UNKNOWN"]
    dataset = read(saved("\n".join([*some_strains, "k__B|s__y|t__2\t30\t80"])))
    assert list(dataset.data) == ["k__B|s__x|t__1", "k__B|s__y|t__2"]
    pathways = "# Pathway\tu\tv\nP1\t3\t4\nP1|g__x.s__y\t3\t1\nP2\t5\t0"
    assert read(saved(pathways)).data.to_dict("list") == {"P1": [3, 4], "P2": [5, 0]}


def test_mothurs_labels_and_counts(saved):
    rows = "label\tGroup\tnumOtus\tA\tB\n0.01\t1\t2\t4\t5\n0.01\t2\t2\t6\t1\n0.03\t1\t1\t9\n"
    assert read(saved(rows)).data.to_dict("index") == {"1": {"A": 4, "B": 5}, "2": {"A": 6, "B": 1}}
    counts = "Representative_Sequence\ttotal\tu\tv\ns1\t5\t2\t3\ns2\t7\t7\t0\ns3\t1\t0\t1\n"
    assert read(saved(counts)).ids == ["u", "v"]


def test_any_table_can_be_turned(saved, tmp_path):
    frame = pd.DataFrame({"u": [1.5, 2, 4], "007": [3, 5, 0]}, list("xyz")).assign(unit="mm")
    frame.to_csv(tmp_path / "t.csv")
    frame.to_excel(tmp_path / "t.xlsx")
    frame.to_parquet(tmp_path / "t.parquet")
    for name in "t.csv", "t.xlsx", "t.parquet":
        dataset = read(tmp_path / name, transpose=True)
        assert dataset.transposed
        assert dataset.data.to_dict("index") == frame[["u", "007"]].to_dict()
    np.save(tmp_path / "t.npy", frame[["u", "007"]])
    assert_array_equal(read(tmp_path / "t.npy", transpose=True).data, dataset.data)
    spoiled = read(saved(",a,b,c\nx,1,2,3\ny,4,oops,6\nz,1,1,1\nw,2,2,7"), transpose=True)
    assert "Column 3, row 'y' holds 'oops'" in spoiled.fault


def test_what_is_not_turned(saved, cases):
    assert read(cases / "biom.tsv", transpose=False).data.shape == (7, 5)
    assert read(saved("#OTU ID,a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0")).kind == "dissimilarity"
    with pytest.warns(UserWarning, match="look like taxa.*--transpose"):
        assert read(saved(",u,v\nASV_1,1,5\nASV_2,3,0\nASV_3,2,2")).ids[0] == "ASV_1"


def test_new_samples_have_other_taxa(saved):
    expected, notes = Expected("features", ["a", "b", "c"], 3), []
    path = saved("#OTU ID\tu\tv\nc\t1\t2\nnew\t9\t9\na\t3\t4\n")
    (chunk,) = read_new(path, expected, on_note=notes.append)
    assert (chunk.ids, chunk.data.to_numpy().tolist()) == (["u", "v"], [[3, 0, 1], [4, 0, 2]])
    assert "lacks 1 feature" in notes[1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("column.tsp", "TSPLIB"),
        ("full.tsp", "TSPLIB.*CSV"),
        ("rdm.mat", "MATLAB.*CSV"),
        ("plink.mibs.bin", "PLINK.*text"),
        ("lost_row.csv", "no row for 'E'"),
        ("pairwise.csv", "--column"),
        ("metaphlan_annotated.txt", "--transpose"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "R data"),
        (b"%%MatrixMarket matrix\n3 3 2\n1 2 5\n2 3 4\n", "Matrix Market"),
        (b"((a:1,b:2):1,c:3);", "Newick"),
        (b"@r1\nACGT\n+\nIIII\n", "FASTQ"),
        (b" 2 10\na ACGTACGTAC\nb ACGTACGTAA\n", "PHYLIP alignment"),
        (b"#mega\n!Title x;\n#a\nACGT\n#b\nACGA\n", "MEGA file holds no distances"),
        (b"#mega\n#a\n#b\n#c\n1\n2\n", "2 values for 3 objects"),
        (b"#NEXUS\nbegin trees; tree t = (a,b); end;", "NEXUS file holds no distances"),
        (b"#clade_name\trelative_abundance\nk__B\t100\nk__B|p__F\t100\n", "one sample's profile"),
        (b"size 3\nvalues\n30\n40\n50\nend\n", "mostly numbers"),
        (b"A,B,C,D\n0\n3,0\n4,5,0\n", "lacks a row"),
        (b",A,B,C\nA,0,1,2\nB,,0,3\n", "no row for 'C'"),
    ],
)
def test_refusals_name_their_cause(cases, saved, content, message):
    with pytest.raises(InputError, match=message):
        read(cases / content if isinstance(content, str) else saved(content))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_damaged_file_of_any_format_gives_data_or_an_input_error(cases, saved):
    rng = random.Random(0)
    for path in sorted(filter(Path.is_file, cases.rglob("*"))):
        for _ in range(8):
            content, at = path.read_bytes(), rng.randrange(path.stat().st_size)
            content = (
                content[:at] + rng.choice([b"", b"\n", b"x"]) + content[at + rng.choice([2, 999]) :]
            )
            with suppress(InputError):
                dataset = read(saved(content, path.name), transpose=rng.choice([None, None, True]))
                assert len(dataset.ids) == np.shape(dataset.data)[0] == len(dataset.metadata)
