"""The signs of a long table, which has a row for each object and feature."""

import re

import pandas as pd

from ordinate._core.errors import warn

FEATURE_NAME = re.compile(
    r"(?i)(species|tax(on|a)|otu|asv|gene|feature|variable|item|product|movie|term|word|question"
    r"|measure|indicator|analyte)([ _.-]?(id|name|code))?"
)
VALUE_NAME = re.compile(r"(?i)value|count|abundance|cover|n|freq(uency)?|rating|quantity|reads")
_SAMPLE = 20_000


def warn_if_long(frame: pd.DataFrame) -> None:
    """It is if its first column and one of features both repeat, and their pairs hardly do."""
    head = frame.iloc[:_SAMPLE, :30].loc[:, lambda each: ~each.columns.duplicated()]
    feature = next((n for n in head.columns[1:] if FEATURE_NAME.fullmatch(str(n))), None)
    value = next((n for n in head.columns[1:] if VALUE_NAME.fullmatch(str(n))), None)
    if feature is None or value is None:
        return
    keys = head[[first := head.columns[0], feature]].astype(str)
    if keys.nunique().between(2, 0.8 * len(keys)).all() and keys.duplicated().mean() <= 0.02:
        warn(
            f"X looks like a long table, but its rows are mapped. To map each {first!r}, pass "
            f"X.pivot_table({value!r}, {first!r}, {feature!r}, aggfunc='sum', fill_value=0). To go "
            "on as it is, pass metric='mixed'."
        )
