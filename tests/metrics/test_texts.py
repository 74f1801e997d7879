"""The tfidf metric."""

import numpy as np
import pandas as pd
import pytest

from ordinate import MDS, InputError, load


@pytest.fixture
def sentences(cases):
    """Three topics in turn."""
    return (cases / "tables/sentences.txt").read_text().splitlines()


def nearest(points, among):
    return np.argsort(np.linalg.norm(points[:, None] - among, axis=2), axis=1)


def test_topics_lie_apart_and_new_texts_join_theirs(sentences, tmp_path):
    MDS().fit(sentences[:45]).save(tmp_path / "map")
    fitted = load(tmp_path / "map")
    found = nearest(fitted.transform(sentences), fitted.embedding_)[:, :5]
    assert fitted.metric_ == "tfidf"
    assert (found % 3 == np.arange(60)[:, None] % 3).all()


def test_a_table_of_texts_is_its_texts(sentences):
    table = pd.DataFrame({"id": range(60), "text": sentences, "label": np.arange(60) % 2})
    fitted = MDS().fit(table)
    np.testing.assert_array_equal(fitted.embedding_, MDS().fit(sentences).embedding_)
    np.testing.assert_array_equal(fitted.transform(sentences[:3]), fitted.transform(table[:3]))
    assert fitted.columns_["share"].tolist() == [0, 1, 0]


def test_the_order_of_the_texts_does_not_matter(sentences):
    first, second = (
        MDS().fit(each).kneighbors(sentences)[0] for each in (sentences, sentences[::-1])
    )
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_texts_without_spaces():
    weather = ["今天天气很好阳光明媚", "明天天气不好可能下雨", "周末天气晴朗阳光充足"]
    markets = ["股票市场今日大幅上涨", "股票市场出现明显下跌", "投资者看好股票市场前景"]
    fitted = MDS().fit(weather + markets)
    assert fitted.metric_ == "tfidf"
    assert (fitted.kneighbors(weather + markets, 3)[1] // 3 == np.arange(6)[:, None] // 3).all()


def test_a_text_of_unknown_words_is_far_from_all(sentences):
    np.testing.assert_allclose(MDS().fit(sentences).kneighbors(["zebra quagga", ""])[0], 1)


def test_texts_without_words_are_refused():
    with pytest.raises(InputError, match="no words"):
        MDS(metric="tfidf").fit(["a", "b", "!", "?"])


def test_titles_of_very_different_lengths_are_mapped_by_their_words():
    things = ["Harbour", "Portrait", "Garden", "Storm", "Bridge", "Dancer"]
    forms = ["{}", "The {}", "Blue {}", "Old {}", "Study for a {} seen in the evening light"]
    titles = [form.format(thing) for thing in things for form in forms]
    assert MDS().fit(titles).metric_ == "tfidf"
    forms = ["Ann {}", "Eva Lena {}", "Jo van {}", "Li Mei {}", "Juan Carlos de la {}"]
    names = [form.format(thing) for thing in things for form in forms]
    assert MDS().fit(names).metric_ == "levenshtein"
