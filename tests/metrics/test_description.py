"""What is said of a raw table's columns."""

import numpy as np
import pandas as pd
import pytest

from ordinate import MDS
from ordinate._map.mapper import parts_of
from ordinate._metrics.description import described


def said(questions, quoting):
    answers = ["Disagree", "Neutral", "Agree", "Don't know"]
    survey = pd.DataFrame(np.random.default_rng(0).choice(answers, (60, 8)), columns=questions)
    fitted = MDS().fit(survey)
    return " ".join(described(parts_of(fitted).reference.encoder, fitted.columns_, quoting=quoting))


@pytest.mark.parametrize("quoting", [True, False])
def test_a_survey_is_described_briefly(quoting):
    text = said(
        [f"Q{i}. How far do you agree with the statement above?" for i in range(8)], quoting
    )
    assert all(text.count(f"'Q{i}. How far do you…'") == 1 for i in range(8))
    assert text.count("ordered") == text.count("8 columns") == 1
    assert text.count("know") == quoting


def test_questions_that_start_alike_are_told_apart():
    text = said([f"How far do you agree with the statement? [{i}]" for i in range(8)], True)
    assert all(f"[{i}]" in text for i in range(8))
