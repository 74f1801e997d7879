"""Ids go into every output, so e-mail addresses are not taken for them unasked."""

import numpy as np
import pandas as pd
import pytest

from ordinate import io

N = 30
PEOPLE = pd.DataFrame(np.random.default_rng(0).normal(size=(N, 3)), columns=list("xyz")).assign(
    email=[f"user{i}@example.org" for i in range(N)],
    diagnosis=["asthma", "eczema"] * (N // 2),
    record_id=7_654_000 + np.arange(N),
)


@pytest.mark.parametrize("name", ["email", "id", "", "Participant"])
@pytest.mark.parametrize("form", ["u{}@example.org", "Ann {} <U@MAIL.163.COM>", "é{}@163.com"])
@pytest.mark.parametrize("is_first", [True, False])
def test_addresses_are_the_ids_only_if_asked(tmp_path, name, form, is_first):
    table, addresses = PEOPLE[list("xyz")].copy(), list(map(form.format, range(N)))
    table.insert(0 if is_first else 3, name, addresses)
    table.to_csv(path := tmp_path / "t.csv", index=False)
    for mixed in False, True:
        dataset = io.read(path, mixed=mixed)
        assert dataset.ids == [str(i + 1) for i in range(N)]
        assert list(dataset.data) == list("xyz")
    if name:
        assert io.read(path, id=name).ids == addresses


def test_other_ids_are_kept(tmp_path):
    path = tmp_path / "t.csv"
    PEOPLE[["email", "record_id", "x", "y"]].to_csv(path, index=False)
    assert io.read(path).ids[0] == "7654000"
    for form in "logo{}@2x.png", "@user{}", "s{}@37C":
        PEOPLE[["x", "y"]].set_axis(list(map(form.format, range(N)))).to_csv(path)
        assert io.read(path).ids[0] == form.format(0)
    io.write(path, PEOPLE["email"], PEOPLE[["x", "y"]])
    assert io.read(path).ids == list(PEOPLE["email"])


def test_strings_do_not_take_addresses_for_ids(tmp_path):
    PEOPLE[["email", "diagnosis"]].set_axis(["id", "d"], axis=1).to_csv(
        tmp_path / "t.csv", index=False
    )
    assert io.read(tmp_path / "t.csv", kind="strings").ids == list(PEOPLE["diagnosis"])


def test_a_start_is_matched_by_its_addresses(tmp_path):
    PEOPLE[["email", "x", "y"]][::-1].to_csv(tmp_path / "t.csv", index=False)
    assert np.allclose(io.read_start(tmp_path / "t.csv", list(PEOPLE["email"])), PEOPLE[["x", "y"]])


@pytest.mark.parametrize("n", [4000, 1999])
def test_addresses_are_found_far_down(tmp_path, n):
    names = [f"u{i}@example.org" if i > n / 2 else f"u{i}" for i in range(n)]
    pd.DataFrame({"user": names, "x": 1.5, "y": 2.5}).to_csv(tmp_path / "t.csv", index=False)
    assert io.read(tmp_path / "t.csv").id_column is None


@pytest.mark.parametrize(
    ("name", "form"),
    [("Contact", "+44 20 7946 {:04}"), ("Home phone", "020 7946{:04}"), ("tax", "900-12-{:04}")],
)
def test_nor_are_phones_and_their_like(saved, name, form):
    numbers = [form.format(i) for i in range(8)]
    lines = [
        f"{name},age,town",
        *(f"{n},{20 + i * i},{'AB'[i % 2]}" for i, n in enumerate(numbers)),
    ]
    path = saved("\n".join(lines), "t.csv")
    assert io.read(path).ids == list("12345678")
    assert io.read(path, id=name).ids == numbers


def test_dates_that_repeat_are_no_ids(saved):
    table = PEOPLE[["x", "y"]].set_axis([f"2024-05-{max(i, 3):02}" for i in range(N)])
    assert len(set(io.read(saved(table.rename_axis("joined").to_csv(), "t.csv")).ids)) == N
