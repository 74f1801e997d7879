"""Seeded lists of people and of products, and copies of them as someone else would type them."""

import numpy as np
import pandas as pd

SYLLABLES = [first + vowel for first in "bdfghklmnprstvz" for vowel in "aeiou"]


def words(n, variety, rng):
    """Some are much commoner than others, as names are."""
    stock = ["".join(rng.choice(SYLLABLES, rng.integers(3, 5))) for _ in range(variety)]
    weights = 1 / np.arange(5, variety + 5)
    return rng.choice(stock, n, p=weights / weights.sum()).astype(object)


def people(n, seed=0):
    rng = np.random.default_rng(seed)
    town = rng.integers(30, size=n)
    return pd.DataFrame(
        {
            "first": words(n, 150, rng),
            "last": words(n, 600, rng),
            "street": rng.integers(1, 200, n).astype(str) + " " + words(n, 300, rng) + " road",
            "town": words(30, 1000, rng)[town],
            "postcode": 1000 + 37 * town,
            "born": (np.datetime64("1940") + rng.integers(25_000, size=n).astype("m8[D]")).astype(
                str
            ),
        },
        [f"p{i}" for i in range(n)],
    )


def mistyped(table, seed=0, slips=0.15, gaps=0.05):
    rng = np.random.default_rng(seed)

    def retype(cell):
        cell, chance = str(cell), rng.random()
        at = rng.integers(1, max(2, len(cell)))
        return None if chance < gaps else cell[:at] + cell[at + 1 :] if chance > 1 - slips else cell

    return table.map(retype)


def products(seed=0):
    """Two shops' names for the same models, many of which differ only in a number."""
    rng = np.random.default_rng(seed)
    one, other = [], []
    for brand in words(8, 1000, rng):
        for kind in "digital camera", "wireless router", "microwave oven", "wall mount":
            series, price = "".join(rng.choice(list("ABCDKLMPSTVWX"), 3)), rng.uniform(30, 900)
            for number in rng.choice(np.arange(100, 990, 10), 10, replace=False):
                colour, extra = rng.choice(["black", "silver", "red"]), words(1, 1, rng)[0]
                cost = price * rng.uniform(0.7, 1.4)
                one.append((f"{brand} {colour} {kind} - {series}{number}", round(cost)))
                other.append(
                    (f"{series}-{number} {extra} {kind}", round(cost * rng.uniform(0.8, 1), 2))
                )
    order = rng.permutation(len(one))
    return (pd.DataFrame(rows, columns=["name", "price"]).iloc[order] for rows in (one, other))


def f1(found, known):
    """A new record's true match has the same id."""
    right = (found["match"] == found.index).sum()
    return 2 * right / (found["match"].notna().sum() + found.index.isin(known.index).sum())
