import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from zoo import cloud

import ordinate
from ordinate import MDS, InputError
from ordinate._core.archive import FORMAT_VERSION, read_archive, write_archive


@pytest.fixture
def path(tmp_path):
    MDS(level="ordinal").fit(cloud(12)).save(tmp_path / "map.ordinate")
    return tmp_path / "map.ordinate"


@pytest.fixture
def unchecked(monkeypatch):
    """Let edits past the checksum, to reach the guards behind it."""
    monkeypatch.setattr("ordinate._core.archive._checksum", lambda *_: 0)


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w") as archive:
        for member, content in members.items():
            archive.writestr(member, content)


def test_the_file_is_json_and_plain_arrays(path):
    with zipfile.ZipFile(path) as archive:
        *arrays, manifest = archive.namelist()
        assert json.loads(archive.read(manifest))["format_version"] == FORMAT_VERSION
        assert all(np.load(archive.open(name), allow_pickle=False).size for name in arrays)


def test_values_come_back_as_they_were(tmp_path):
    values = [None, True, 2**70, -0.5, np.inf, "é\ud800", b"\0", (1, [2]), {3}, {(1, 2): "type"}]
    write_archive(tmp_path / "file", values)
    assert read_archive(tmp_path / "file")[0] == values


def test_a_newer_format_asks_for_an_upgrade(path):
    newer = {"format_version": FORMAT_VERSION + 1}
    rewrite(path, "manifest.json", lambda text: json.dumps(json.loads(text) | newer))
    with pytest.raises(InputError, match=r"newer ordinate.*Upgrade"):
        ordinate.load(path)


def test_an_array_that_only_claims_to_be_huge_is_refused(unchecked, path):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (10**13,)}
    np.lib.format.write_array_header_1_0(header, claim)
    rewrite(path, "0.npy", lambda _: header.getvalue())
    with pytest.raises(InputError, match="size that it claims"):
        ordinate.load(path)


def test_a_file_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr("ordinate._core.archive.MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        ordinate.load(path)


def test_a_pickled_array_is_never_opened(unchecked, path):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], object))
    rewrite(path, "0.npy", lambda _: pickled.getvalue())
    with pytest.raises(InputError, match="damaged"):
        ordinate.load(path)


def test_damaged_bytes_give_the_same_map_or_our_error(path):
    whole, new, rng = path.read_bytes(), cloud(3, 1), np.random.default_rng(0)
    expected, refused = ordinate.load(path).transform(new), 0
    for _ in range(300):
        content, at = bytearray(whole), int(rng.integers(len(whole)))
        content[at : at + rng.choice([1, 1, 40, len(whole)])] = rng.bytes(rng.choice([0, 1, 1]))
        path.write_bytes(content)
        try:
            assert np.array_equal(ordinate.load(path).transform(new), expected)
        except InputError:
            refused += 1
    assert refused > 200


def parts(node):
    """Every container in a JSON value, with each of its keys."""
    if isinstance(node, dict | list):
        for key in list(node) if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from parts(node[key])


def test_an_edited_manifest_gives_the_same_map_or_our_error(path):
    expected = ordinate.load(path).transform(cloud(3, 1))
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    junk = [None, -1, "x", [], 1e300, {"type": "array", "value": 0}, {"type": "array", "value": 3}]

    def edit(text):
        manifest = json.loads(text)
        places = list(parts(manifest))
        node, key = places[rng.integers(len(places))]
        if rng.random() < 0.3:
            del node[key]
        else:
            node[key] = junk[rng.integers(len(junk))]
        return json.dumps(manifest)

    for _ in range(300):
        path.write_bytes(whole)
        rewrite(path, "manifest.json", edit)
        with suppress(InputError):
            assert np.array_equal(ordinate.load(path).transform(cloud(3, 1)), expected)


def test_a_failed_save_leaves_the_old_file(path):
    before = path.read_bytes()
    model = MDS(metric=lambda a, b: abs(a - b)).fit([1j, 2, 3 + 1j, 5j])
    with pytest.raises(InputError, match="type complex"):
        model.save(path)
    assert path.read_bytes() == before
    assert [each.name for each in path.parent.iterdir()] == [path.name]


def test_a_needless_metric_or_another_kind_of_file_is_refused(path):
    with pytest.raises(InputError, match="own metric"):
        ordinate.load(path, metric=abs)
    write_archive(path, [1, 2])
    with pytest.raises(InputError, match="does not hold a fitted map"):
        ordinate.load(path)


@pytest.mark.parametrize(
    ("filling", "message"),
    [(b"[],", "manifest lists 8,000,0"), (b"{},", "manifest lists"), (b" " * 34, "500 times")],
    ids=["lists", "dicts", "spaces"],
)
def test_a_manifest_that_would_fill_the_memory_is_refused(tmp_path, filling, message):
    with zipfile.ZipFile(tmp_path / "map", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", b"[" + filling * 4_000_000 + b"0]")
    with pytest.raises(InputError, match=message):
        ordinate.load(tmp_path / "map")


def test_a_manifest_may_grow_with_its_map(tmp_path, monkeypatch):
    monkeypatch.setattr("ordinate._core.archive._ANY_VALUES", 0)
    ids = [("plot", 1, "depth", 2)] * 5000
    write_archive(tmp_path / "file", [ids, np.zeros((5000, 1))])
    assert read_archive(tmp_path / "file")[0][0] == ids
