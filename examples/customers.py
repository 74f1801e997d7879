"""Print 600 made-up customers as a shop would export them: with prices, dates, words and gaps.

Each is drawn from one of five segments, which the last column names.
"""

import sys

import numpy as np
import pandas as pd

# The usual age, yearly spending, visits in a month, years as a customer, mood and channel.
SEGMENTS = {
    "students": (22, 150, 9, 1.0, 3, "app"),
    "families": (39, 2400, 7, 5.0, 2, "shop"),
    "retired": (70, 600, 4, 9.0, 3.5, "shop"),
    "traders": (48, 9000, 16, 7.0, 1.5, "phone"),
    "passers-by": (35, 60, 1, 2.0, 1, "web"),
}
ANSWERS = np.array(["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"])


def customers(n: int = 600, seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    segment = rng.choice(list(SEGMENTS), n)
    age, spending, visits, years, mood, channel = map(
        np.array, zip(*map(SEGMENTS.get, segment), strict=True)
    )
    days = np.rint(365 * years * rng.lognormal(0, 0.3, n))
    table = pd.DataFrame(
        {
            "age": np.rint(age * rng.lognormal(0, 0.1, n)).astype(int).astype(str),
            "spending": [f"${each:,.2f}" for each in spending * rng.lognormal(0, 0.4, n)],
            "visits": rng.poisson(visits),
            "joined": pd.Timestamp("2025-01-01") - pd.to_timedelta(days, "D"),
            "channel": np.where(rng.random(n) < 0.85, channel, rng.permutation(channel)),
            "satisfaction": ANSWERS[np.clip(np.rint(rng.normal(mood, 0.7)), 0, 4).astype(int)],
            "segment": segment,
        },
        [f"C{row + 1:04}" for row in range(n)],
    )
    table.loc[rng.random(n) < 0.08, "age"] = "?"
    table.loc[rng.random(n) < 0.15, "satisfaction"] = ""
    return table


if __name__ == "__main__":
    customers().to_csv(sys.stdout, index_label="id", lineterminator="\n")
