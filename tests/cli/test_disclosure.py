"""A report holds the ids, the coordinates, the metadata file and the columns that are named."""

import base64
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from report.pages import Page

N = 64  # Too many for the report's refits.
REPORT = "-m pcoa --report page.html"


@pytest.fixture(autouse=True)
def people(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(N, 3)).round(2), columns=list("xyz")).assign(
        id=[f"p{i}" for i in range(N)],
        email=[f"user{i}@example.org" for i in range(N)],
        diagnosis=["asthma", "eczema"] * (N // 2),
        arm=["verum"] * 32 + ["placebo"] * 32,
        visit=[f"2020-01-{i % 28 + 1:02}" for i in range(N - 1)] + ["in prison"],
        record_id=7_654_000 + np.arange(N),
    )
    table.to_csv(tmp_path / "people.csv", index=False)
    return table


def everything():
    """The page, with the text of its pictures."""
    text = Path("page.html").read_text("utf-8")
    pictures = re.findall(r"svg\+xml;base64,([\w+/=]+)", text)
    return text + "".join(base64.b64decode(each).decode() for each in pictures)


def columns():
    data = Page.at(Path("page.html")).data["map"]
    return [column["name"] for column in data["columns"] if "1 is average" not in column["name"]]


def test_unasked_columns_stay_out_of_every_output(run):
    result = run(f"fit people.csv {REPORT} --color arm --plot map.svg --save map")
    assert "'in prison'" in result.err
    assert (
        "page.html holds the ids (column 'id'), the coordinates and the column 'arm'." in result.err
    )
    assert columns() == ["arm"]
    sent = everything() + Path("map.svg").read_text() + result.out
    for secret in "example.org", "asthma", "prison", "7654001":
        assert secret not in sent
    assert "The ids are in column &#39;id&#39;." in sent


def test_show_adds_a_column_and_leaves_the_map_alone(run):
    plain = run("fit people.csv -m pcoa").table
    assert run(f"fit people.csv {REPORT} --show diagnosis --show x").table.equals(plain)
    assert columns() == ["diagnosis", "x"]
    assert re.search(r"x numbers [\d.]+ – 64", Page.at(Path("page.html")).words)
    assert "--show names 'age'" in run(f"fit people.csv {REPORT} --show age").err
    assert "--show needs --report" in run("fit people.csv --show arm").err


def test_ignore_drops_a_column_of_either_file(run, people):
    about = people[["id", "email", "visit"]].assign(site=["north", "south"] * 32)
    pd.concat([about, about[:1].assign(id="withdrawn7")]).to_csv("about.csv", index=False)
    about.assign(income=1).drop(columns="visit").to_csv("more.csv", index=False)
    result = run(f"fit people.csv {REPORT} --metadata about.csv --ignore email --ignore visit")
    assert "withdrawn7" in result.err
    assert columns() == ["site"]
    assert not re.search("example.org|prison|withdrawn7", everything())

    line = "people.csv --metadata more.csv --ignore income --ignore z"
    tuned = run(f"tune {line} {REPORT} --range power=1:2 --trials 2 --optimizer random")
    assert "'y'" in tuned.err
    assert "'z'" not in tuned.err
    assert columns() == ["email", "site"]
    assert everything().count("income") == 1  # In the command, and not where it would fail.
    assert "'incom' names no column" in run("fit people.csv --metadata more.csv --ignore incom").err


def test_arrows_are_not_drawn_for_unasked_columns(run, people):
    people[["id"]].assign(dose=np.arange(N) % 30).to_csv("about.csv", index=False)
    result = run("fit people.csv -m pcoa --metadata about.csv --arrows --plot map.svg")
    assert re.findall(r"^(\w+) +[\d.e-]+ +[\d.]+ +6\d$", result.err, re.M) == ["dose"]


def test_strings_with_ids_are_shown_only_if_asked(run, people):
    people[["id", "email"]].to_csv("names.csv", index=False)
    assert run(f"fit names.csv --kind strings {REPORT}").status == 0
    assert "example.org" not in everything()
    assert run(f"fit names.csv --kind strings {REPORT} --show email").status == 0
    assert columns() == ["email"]


def test_addresses_still_match_the_rows_of_other_files(run, people):
    people[["email", "x", "y"]].to_csv("t.csv", index=False)
    people[["email", "x", "y"]][::-1].to_csv("backwards.csv", index=False)
    people[["email", "arm"]][:0:-1].to_csv("about.csv", index=False)
    result = run(f"fit t.csv {REPORT} --metadata about.csv --save map")
    assert "--id email" in result.err
    arm = Page.at(Path("page.html")).data["map"]["columns"][0]
    assert [arm["levels"][code] for code in arm["codes"]] == [None, *people["arm"][1:]]
    assert "example.org" not in everything() + result.out + run("place map t.csv").out

    for flags in "", "--id email":
        scored = run(f"score backwards.csv --data t.csv --structure faithfulness {flags}")
        assert scored.out == run("score t.csv --data t.csv --structure faithfulness").out != ""
    fixed = run("fit t.csv --id email --fixed backwards.csv").table
    assert np.allclose(fixed, people[["x", "y"]])
