import numpy as np
import pandas as pd
import polars as pl
import pytest
from made_up_records import f1, mistyped, people, products

from ordinate import MDS, InputError, LandmarkMDS, OrdinateWarning, io, match

EVERYONE = people(600)
KNOWN, NEW = EVERYONE[:400], mistyped(EVERYONE[200:])


@pytest.mark.parametrize("n", [12, 60, 999, 1001])
def test_mistyped_records_are_found_and_strangers_are_not(n):
    everyone = people(n + n // 2, seed=n)
    known, new = everyone[:n], mistyped(everyone[n // 2 :])
    found = match(known, new)
    assert list(found) == ["match", "probability"]
    assert found.index.equals(new.index)
    assert (found["match"].notna() == (found["probability"] > 0.5)).all()
    assert f1(found, known) > 0.98


def test_the_papers_of_two_bibliographies(shared):
    known, new, truth = (
        pd.read_csv(shared / "data" / "records" / f"papers-{name}.csv.gz", index_col=0)
        for name in ("known", "new", "truth")
    )
    found = match(known, new).dropna()
    is_right = found["match"] == truth["known"].reindex(found.index)
    assert 2 * is_right.sum() / (len(found) + len(truth)) > 0.99
    assert match(known, new.drop(truth.index))["match"].notna().mean() < 0.01


def test_products_that_two_shops_name_differently():
    one, other = products()
    assert f1(match(one[:240], other[80:]), one[:240]) > 0.95
    assert match(one[:160], other[160:])["match"].notna().mean() < 0.01


@pytest.mark.parametrize(
    "columns", [list(KNOWN), ["first", "last", "town", "postcode"], ["street"]]
)
def test_lists_with_nobody_in_common(columns):
    everyone = EVERYONE[columns].drop_duplicates()
    assert match(everyone[:300], everyone[300:])["match"].notna().mean() < 0.01


def test_like_things_without_names_are_not_taken_for_each_other():
    rng = np.random.default_rng(0)
    designs = rng.integers(20, size=(200, 24))[rng.integers(200, size=600)]
    houses = pd.DataFrame(
        np.where(rng.random(designs.shape) < 0.2, rng.integers(20, size=designs.shape), designs)
    )
    assert match(houses[:300], houses[300:])["match"].notna().mean() < 0.01
    again = houses[150:450].mask(rng.random((300, 24)) < 0.05)
    assert f1(match(houses[:300], again), houses[:300]) > 0.95


def test_very_short_lists():
    known = ["john smith", "mary lee", "bob jones"]
    assert match(known, ["jane smith", "ann lee", "bob jonse"])["match"].tolist() == [
        pd.NA,
        pd.NA,
        2,
    ]
    assert match(["john smith", "jane smith"])["entity"].tolist() == [0, 1]
    ada = KNOWN[["first", "last"]]
    assert match(ada[:1], ada[:3])["match"].dropna().tolist() == ["p0"]


@pytest.mark.parametrize("columns", [list(KNOWN), ["last"], ["town", "postcode"]])
@pytest.mark.parametrize("n", [1, 3, 400])
def test_identical_lists_match_row_for_row_despite_gaps_and_repeats(columns, n):
    table = mistyped(KNOWN[columns], gaps=0.5 * (n > 3)).dropna(how="all")[:n]
    assert match(table, table)["match"].tolist() == table.index.tolist()


def test_probabilities_are_honest_where_the_evidence_is_thin():
    found = match(mistyped(KNOWN, 1, gaps=0.4), mistyped(EVERYONE[200:], 2, gaps=0.4)).dropna()
    is_right = found["match"] == found.index
    assert len(found) > 100
    assert (found["probability"] < 0.9).sum() > 5
    assert found["probability"].mean() == pytest.approx(is_right.mean(), abs=0.05)


def test_a_list_of_strings():
    known, new = (
        (EVERYONE["first"] + " " + EVERYONE["last"])
        .drop_duplicates()
        .pipe(lambda names: (names[:300], mistyped(names[150:450], slips=0.7, gaps=0)))
    )
    assert f1(match(known, new), known) > 0.95
    found = match(known.tolist(), [known.iloc[7].upper(), "someone else", ""])
    assert found["match"].tolist() == [7, pd.NA, pd.NA]


def test_a_rare_value_counts_for_more_and_a_gap_for_nothing():
    free = KNOWN["last"][:200]  # No other new record claims these.
    counts = KNOWN["last"].value_counts()[free].sort_values()
    probes = pd.DataFrame({"last": [counts.index[0], counts.index[-1], None]}, ["a", "b", "c"])
    rare, common, empty = match(KNOWN, pd.concat([NEW, probes]))["probability"][-3:]
    assert rare > 3 * common > empty == 0


def test_several_new_records_may_have_one_match():
    new = pd.concat([mistyped(EVERYONE[300:500], seed) for seed in range(3)])
    assert f1(match(KNOWN, new), KNOWN) > 0.98


def test_duplicates_among_the_known_do_not_hide_each_other():
    known = pd.concat([mistyped(KNOWN, seed) for seed in (1, 2, 3)])
    assert f1(match(known, NEW), KNOWN) > 0.98


def test_the_order_of_rows_and_the_threads_change_nothing():
    found = match(KNOWN[::-1], NEW.sample(frac=1, random_state=0), n_jobs=1)
    pd.testing.assert_frame_equal(found.loc[NEW.index], match(KNOWN, NEW, n_jobs=2))


@pytest.mark.parametrize("name", ["id", "rec_id", "Unnamed: 0", "line", "customer_id"])
def test_row_keys_are_no_evidence(name):
    keys = {name: [f"r{i}" for i in range(400)]}
    found = match(KNOWN.assign(**keys), NEW.assign(**keys))
    pd.testing.assert_frame_equal(found, match(KNOWN, NEW))


def test_a_count_with_a_gap_and_a_repeat_is_still_a_row_key():
    keys = {"customer_id": [None, 1, *range(1, 399)]}
    found = match(KNOWN.assign(**keys), NEW.assign(**keys))
    pd.testing.assert_frame_equal(found, match(KNOWN, NEW))


def test_very_large_ids_stay_whole():
    known = KNOWN[:2].set_axis(np.array([2**63 + 1, 2], "u8"))
    assert match(known, EVERYONE.iloc[[0, 9]])["match"].tolist() == [2**63 + 1, pd.NA]


def test_a_number_that_belongs_to_the_person_is_evidence():
    everyone = EVERYONE[["town"]].assign(soc_sec_id=np.random.default_rng(0).choice(10**8, 600))
    assert f1(match(everyone[:400], everyone[200:]), KNOWN) == 1


def test_columns_are_paired_by_name_or_as_asked():
    renamed = NEW.rename(columns=str.upper).iloc[:, ::-1]
    pd.testing.assert_frame_equal(match(KNOWN, renamed), match(KNOWN, NEW))
    new = NEW[["born"]].assign(name=NEW["last"] + ", " + NEW["first"])
    with pytest.warns(OrdinateWarning, match="Not compared: 'first', 'last'.* 'name'"):
        match(KNOWN, new)
    paired = match(KNOWN, new, columns={("first", "last"): "name"}, explain=True)
    assert f1(paired, KNOWN) > 0.93
    assert paired["first+last_agreement"][:200].median() > 0.9


def test_other_kinds_of_table(tmp_path):
    expected = match(KNOWN, NEW)["match"]
    found = match(pl.from_pandas(KNOWN), pl.from_pandas(NEW))["match"]
    assert KNOWN.index[found.dropna().to_numpy(int)].tolist() == expected.dropna().tolist()
    KNOWN.to_csv(tmp_path / "known.csv", index_label="id")
    assert match(io.read(tmp_path / "known.csv"), NEW)["match"].dropna().equals(expected.dropna())


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
@pytest.mark.parametrize("model", [MDS(), LandmarkMDS(MDS(), n_landmarks=20)])
def test_a_map_of_strings_stands_for_its_list(model):
    known, new = KNOWN["street"][:100], EVERYONE["street"][50:150].str.replace("road", "rd")
    pd.testing.assert_frame_equal(match(model.fit(known), new), match(known, new))


@pytest.mark.filterwarnings("ignore::ordinate.OrdinateWarning")
def test_a_map_of_a_table_is_matched_by_what_it_kept():
    fitted = MDS().fit(KNOWN[:150])
    with pytest.warns(OrdinateWarning, match="kept nothing of .*'street'"):
        assert f1(match(fitted, EVERYONE[100:200]), KNOWN[:150]) > 0.98


def test_nothing_to_match():
    assert match(KNOWN, NEW[:0]).shape == match(["ada"], []).shape == (0, 2)
    assert match(KNOWN, NEW[:3].map(lambda _: None))["match"].isna().all()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((KNOWN[:0], NEW), {}, "no known records"),
        (("known.csv", NEW), {}, "must be a table"),
        ((KNOWN, NEW.add_prefix("x")), {}, "Pair them"),
        ((KNOWN, NEW), {"columns": {"first": "given"}}, "new records have no column 'given'"),
        ((KNOWN,), {"columns": {"first": "last"}}, "only one"),
        ((KNOWN[["last", "last"]], NEW), {}, "more than one column named 'last'"),
    ],
)
def test_bad_input_is_refused(arguments, options, message):
    with pytest.raises(InputError, match=message):
        match(*arguments, **options)


def test_names_of_columns_may_differ_by_a_separator_or_a_filler():
    known = KNOWN.rename(columns={"last": "last_name"})
    new = NEW.rename(columns={"first": "First Name", "last": "LastName"})
    pd.testing.assert_frame_equal(match(known, new), match(KNOWN, NEW))
    with pytest.warns(OrdinateWarning, match="Not compared: 'first' .* 'First Name', 'first_no'"):
        match(known, new.assign(first_no=NEW["last"]))


def test_a_lone_surrogate_is_a_typing_error_like_another():
    names = ["Caf\udce9 Ren\udce9 of Lyon", "Grace Hopper \ud83d", "Emmy Noether"]
    table = pd.DataFrame({"name": names}, dtype=object)
    for records in names, table:
        assert match(records, records[::-1], explain=True)["match"].notna().all()
    assert match(pd.concat([table, table]))["entity"].tolist() == [0, 1, 2, 0, 1, 2]
