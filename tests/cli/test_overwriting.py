"""No command destroys an input or a file of another kind, and a failed one replaces nothing."""

import errno
import os
import sys
import zipfile
from pathlib import Path

import pytest

from ordinate import ClassicalMDS
from ordinate._core.files import replacing
from ordinate.io import write

pytestmark = pytest.mark.usefixtures("sites")
posix = pytest.mark.skipif(os.name != "posix", reason="optional: needs POSIX")
FIT = "fit sites.csv -m pcoa"
TUNE = "tune sites.csv -m pcoa --range power=1:2 --trials 2 --optimizer random"


def folder():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        f"{FIT} --report matrix.csv",
        f"{FIT} --save matrix.csv",
        f"{FIT} -o matrix.csv",
        f"{FIT} -o data.csv.gz",
        f"{FIT} -o data.parquet",
        f"{FIT} -o notes.txt",
        f"{FIT} --save book.xlsx",
        f"{FIT} --save page.html",
        f"{FIT} --report map",
        f"{TUNE} --trials-output matrix.csv",
        f"{TUNE} --trials-output map.csv",
        f"{TUNE} --checkpoint matrix.csv",
        "fit matrix.csv matrix.csv -m indscal --subjects-output sites.csv",
        "place map sites.csv -o matrix.csv",
    ],
)
def test_a_file_of_another_kind_is_not_replaced(run, sites, line):
    sites.to_csv("data.csv.gz")
    sites.to_parquet("data.parquet")
    Path("notes.txt").write_text("Ask about plot 7.")
    Path("page.html").write_text("<!DOCTYPE html>")
    with zipfile.ZipFile("book.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
    assert run(f"{FIT} --save map -o map.csv").status == 0
    before = folder()
    result = run(line)
    assert result.status == 1
    assert line.split()[-1] in result.err.splitlines()[-1]
    assert folder() == before


def test_a_map_does_not_replace_a_checkpoint(run):
    assert run(f"{TUNE} --checkpoint search.ordinate").status == 0
    assert "no saved map" in run(f"{FIT} --save search.ordinate").err


@pytest.mark.parametrize("output", ["o.csv", "o.tsv.gz", "o.parquet", "o.txt"])
def test_a_command_replaces_its_own_outputs(run, output):
    line = f"{TUNE} -o {output} --save map --trials-output t.{output[2:].replace('txt', 'csv')}"
    assert run(line).status == 0
    before = folder()
    assert run(f"{line} --dim 3").status == 0
    assert sum(before[name] != content for name, content in folder().items()) == 3


@posix
def test_an_input_is_known_under_any_name(run, monkeypatch):
    assert run(f"{FIT} -o map.csv").status == 0
    Path("soft.csv").symlink_to("map.csv")
    Path("hard.csv").hardlink_to("map.csv")
    Path("figure.svg").symlink_to("matrix.csv")
    for name in "soft.csv", "hard.csv":
        assert "is also an input" in run(f"fit map.csv -o {name}").err
    with Path("map.csv").open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        assert "is also an input" in run("fit - -o map.csv").err
    assert "is also an input" in run(f"{FIT} --metric-param tree=map.csv -o map.csv").err
    assert "no figure" in run(f"{FIT} --plot figure.svg").err


@pytest.mark.parametrize("flag", ["--neighbors 2", "--misfit"])
def test_an_ordination_is_refused_for_more_than_coordinates(run, flag):
    assert run(f"{FIT} --save map").status == 0
    assert f"no place for '{flag.split()[0]}'" in run(f"place map sites.csv {flag} -o x.txt").err
    assert not Path("x.txt").exists()


def test_a_failed_run_replaces_no_output(run, sites):
    line = f"{TUNE} --save map --trials-output trials.csv -o map.txt"
    assert run(line).status == 0
    sites.rename(index={"003": "a\tb"}).to_csv("sites.csv")
    before = folder()
    assert "cannot hold the tab" in run(line).err
    assert folder() == before


@pytest.mark.parametrize("has_links", [True, False])
def test_a_locked_file_puts_the_others_back(run, monkeypatch, has_links):
    assert run(f"{FIT} --save map --scree scree.svg").status == 0
    before, replace = folder(), Path.replace

    def refuse(path, *_):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    monkeypatch.setattr(
        Path, "replace", lambda a, b: (refuse if b.name == "scree.svg" else replace)(a, b)
    )
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", refuse)
    result = run(f"{FIT} --dim 3 --save map -o new.csv --scree scree.svg")
    assert result.err.endswith("Permission denied: scree.svg")
    assert folder() == before


@posix
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o664])
def test_a_draft_is_never_more_readable_than_its_file(sites, tmp_path, monkeypatch, mode):
    seen, fsync, model = [], os.fsync, ClassicalMDS().fit(sites)
    monkeypatch.setattr(os, "fsync", lambda fd: (seen.append(os.fstat(fd).st_mode), fsync(fd)))
    (path := tmp_path / "old.csv").touch()
    path.chmod(mode)
    with replacing(path) as stream:
        seen.append(os.fstat(stream.fileno()).st_mode)
    model.save(path)
    write(path, sites.index, model.embedding_)
    assert [each & 0o777 for each in [*seen, path.stat().st_mode]] == [mode] * 5


@posix
@pytest.mark.parametrize(
    "flag", ["-o o.csv", "-o o.csv.gz", "-o o.parquet", "-o o.txt", "--save m", "--plot p.png"]
)
def test_a_full_disk_names_the_file(run, flag):
    import resource

    assert run(f"{FIT} {flag}").status == 0
    before, limits = folder(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        result = run(f"{FIT} {flag}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert result.err.endswith(f"File too large: {flag.split()[1]}")
    assert folder() == before


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="optional: needs /dev/full")
@pytest.mark.parametrize("line", [FIT, "score sites.csv --structure association"])
def test_a_full_disk_behind_standard_output_is_named(run, monkeypatch, line):
    with Path("/dev/full").open("w") as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        assert run(line).err.endswith("No space left on device: standard output")
