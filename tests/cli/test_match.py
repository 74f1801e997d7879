import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from made_up_records import f1, mistyped, people

from ordinate import io, match

EVERYONE = people(150)
KNOWN, NEW = EVERYONE[:100], mistyped(EVERYONE[50:], gaps=0.2)


@pytest.fixture(autouse=True)
def lists(tmp_path):
    KNOWN.to_csv(tmp_path / "known.csv", index_label="rec_id")
    NEW.to_csv(tmp_path / "new.csv", index_label="rec_id")


def test_two_tables_give_what_the_library_gives(run):
    done, expected = run("match known.csv new.csv"), match(KNOWN, NEW)
    assert done.out.startswith("id,match,probability\n")
    assert done.table["match"].dropna().to_dict() == expected["match"].dropna().to_dict()
    assert done.table["probability"].tolist() == pytest.approx(expected["probability"], abs=1e-4)
    assert f"Matched {expected['match'].notna().sum()} of 100 records." in done.err


def test_one_table_gives_entities_and_each_pair_once(run):
    pd.concat([KNOWN, KNOWN[:5].assign(first=None)]).to_csv("all.csv", index=False)
    done = run("match all.csv --review review.csv")
    assert done.out.startswith("id,entity\n1,0\n")
    assert done.table["entity"].tolist() == [*range(100), *range(5)]
    assert len(pd.read_csv("review.csv").query("probability > 0.5")) == 5


def test_the_review_has_the_doubtful_first_and_no_formulas(run):
    NEW.assign(first=["=cmd()", *NEW["first"][1:]]).to_csv("new.csv", index_label="id")
    for _ in range(2):  # An earlier result may be replaced.
        assert run("match known.csv new.csv -o out.csv --review review.csv").status == 0
    review = pd.read_csv("review.csv", index_col="id")
    assert (review["probability"] - 0.5).abs().is_monotonic_increasing
    assert review.loc["p50", "first_new"] == "'=cmd()"
    assert review["last_known"].tolist() == KNOWN["last"][review["candidate"]].tolist()


def test_columns_are_chosen_ignored_and_paired(run):
    new = NEW.assign(name=NEW["last"] + " " + NEW["first"], note="x").drop(
        columns=["first", "last"]
    )
    new.to_parquet("new.parquet")
    line = "match known.csv new.parquet --pair first+last=name"
    assert "Compared 'first+last', 'born'." in run(f"{line} --column born").err
    done = run(f"{line} --ignore town --ignore note")
    assert "Compared 'first+last', 'street', 'postcode', 'born'." in done.err
    assert f1(done.table, KNOWN) > 0.9


def test_a_shared_key_counts_once_it_is_paired(run):
    done = run("match known.csv new.csv --column town --pair rec_id=rec_id")
    assert done.table["match"].dropna().tolist() == list(range(51, 101))


def test_ids_that_repeat_are_not_silently_replaced_by_row_numbers(run):
    known = KNOWN[:3].set_axis([7, 7, 1])
    KNOWN[:3].to_csv("new.csv", index_label="id")
    known.to_csv("known.csv", index_label="id")
    assert run("match known.csv new.csv").table["match"].tolist() == [7, 7, 1]
    known.to_csv("known.csv", index_label="rec_id")
    assert "'rec_id' does not give the ids" in run("match known.csv new.csv").err


def test_lines_are_matched_with_one_column_of_a_table(run):
    Path("new.txt").write_text("\n".join(KNOWN["street"][:3]))
    done = run("match known.csv new.txt --column street")
    assert done.table["match"].tolist() == ["p0", "p1", "p2"]


def test_lines_stand_for_themselves(run):
    Path("a.txt").write_text("Lovelace, Ada\nHopper, Grace\nNoether, Emmy\n")
    Path("b.txt").write_text("hopper grace\nGermain, Sophie\n")
    assert run("match a.txt b.txt").table["match"].fillna("").to_dict() == {
        "hopper grace": "Hopper, Grace",
        "Germain, Sophie": "",
    }


def test_repeated_columns_are_joined_and_keep_their_ids_in_a_map(run):
    line = "known.csv --column first --column last --column street"
    assert run(f"fit {line} --metric levenshtein --save m.ordinate").table.index.tolist() == list(
        KNOWN.index
    )
    assert io.read("known.csv", column=["last", "first"]).data[0] == " ".join(KNOWN.iloc[0, [1, 0]])
    EVERYONE[50:].iloc[:, ::-1].to_csv("new.csv", index_label="rec_id")
    placed = run("place m.ordinate new.csv --neighbors 1").table[:50]
    assert placed["neighbor1"].tolist() == placed.index.tolist()
    assert (placed["dissimilarity1"] == 0).all()
    assert f1(run("match m.ordinate new.csv").table, KNOWN) == 1


def test_each_line_of_a_pipe_is_answered_at_once(tmp_path):
    command = [sys.executable, "-m", "ordinate", "match", "known.csv", "-", "-q"]
    header, *lines = EVERYONE[88:102].to_csv(index_label="rec_id").splitlines(keepends=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, bufsize=1, **pipes) as process:
        process.stdin.write(header)
        process.stdin.write(lines[0])
        assert process.stdout.readline() == "id,match,probability\n"
        answers = [process.stdout.readline()]
        for line in lines[1:]:
            process.stdin.write(line)
            answers.append(process.stdout.readline())
    assert [answer.split(",")[1] for answer in answers] == [*KNOWN.index[88:], "", ""]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("match known.csv new.csv -o new.csv", "also an input"),
        ("match known.csv -o new.csv", "no table of matches"),
        ("match known.csv --review new.csv", "no table to review"),
        ("match known.csv new.csv --pair first", "KNOWN=NEW"),
        ("match known.csv new.csv --ignore twon", "'twon' names no column"),
        ("fit known.csv --layout pairs --column first --column last", "names several"),
    ],
)
def test_mistakes_are_refused(run, line, message):
    before = Path("new.csv").read_bytes()
    done = run(line)
    assert done.status == 1
    assert message in done.err
    assert Path("new.csv").read_bytes() == before
