import numpy as np
import pandas as pd
import pytest
from made_up_records import mistyped, people
from sklearn.metrics import adjusted_rand_score

from ordinate import match

EVERYONE = people(300)


def test_duplicates_share_an_entity():
    table = pd.concat([mistyped(EVERYONE[:n], n) for n in (300, 120, 60, 30, 10)])
    found = match(table)
    assert list(found) == ["entity"]
    assert found.index.equals(table.index)
    assert found["entity"].unique().tolist() == list(range(found["entity"].nunique()))
    assert adjusted_rand_score(table.index, found["entity"]) > 0.97


@pytest.mark.parametrize("n", [1, 2, 10, 300])
def test_a_list_without_duplicates(n):
    assert match(EVERYONE[:n])["entity"].tolist() == list(range(n))


@pytest.mark.parametrize("copies", [1, 3])
def test_a_record_that_fits_two_entities_does_not_chain_them(copies):
    bridge = pd.concat([EVERYONE.iloc[0, :3], EVERYONE.iloc[1, 3:]]).to_frame("bridge").T
    pair = pd.concat(
        [EVERYONE[:2], *(mistyped(EVERYONE[:2], k, gaps=0) for k in range(copies - 1))]
    )
    noisy = mistyped(EVERYONE[2:200], gaps=0.1).mask(
        np.random.default_rng(0).random((198, 6)) < 0.15,
        people(198, 9).set_axis(EVERYONE.index[2:200]),
    )
    table = pd.concat([pair, bridge, EVERYONE[2:], noisy])
    entity = match(table)["entity"]
    first, second = set(entity[["p0"]]), set(entity[["p1"]])
    assert len(first) == len(second) == 1
    assert first != second
    assert entity["bridge"] in first | second


def test_copies_are_one_entity_unless_they_say_next_to_nothing():
    vague = pd.DataFrame({"town": [EVERYONE["town"].mode()[0]] * 2 + [None] * 2})
    entity = match(pd.concat([EVERYONE, EVERYONE[:2], vague]))["entity"]
    assert entity.tolist()[300:] == [0, 1, 300, 301, 302, 303]


def test_one_field():
    names = (EVERYONE["first"] + " " + EVERYONE["last"]).drop_duplicates()
    table = pd.concat([names, mistyped(names[:100], slips=0.7, gaps=0)])
    assert adjusted_rand_score(table.index, match(table)["entity"]) > 0.93


@pytest.mark.parametrize("n", [250, 350])
def test_one_entity_with_very_many_records(n):
    many = mistyped(EVERYONE.iloc[[0] * n], gaps=0, slips=0.5).drop_duplicates()
    entity = match(pd.concat([people(3000, 1), many]))["entity"]
    assert entity[3000:].value_counts().max() > 0.9 * len(many)


def test_the_reasons_name_each_records_likeliest_duplicate():
    table = pd.concat([EVERYONE, mistyped(EVERYONE[:40]).add_suffix("b", axis=0)])
    found = match(table, explain=True)[300:]
    assert (found["candidate"] + "b").tolist() == found.index.tolist()
    assert found["last_candidate"].tolist() == EVERYONE["last"][:40].tolist()
