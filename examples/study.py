"""What the three studies of Rusch, Mair and Hornik (2023) share: arguments, a table, a figure."""

import argparse

import matplotlib.pyplot as plt
import pandas as pd


def arguments(description, figure):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", help="the study's CSV file")
    parser.add_argument("--figure", default=figure, help="where to draw the maps")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def print_table(rows):
    """Print dicts as Markdown."""
    table = pd.DataFrame(rows).map(
        lambda v: "" if pd.isna(v) else f"{v:.4g}" if isinstance(v, float) else str(v)
    )
    for cells in [table.columns, ["---"] * table.shape[1], *table.to_numpy()]:
        print(f"| {' | '.join(cells)} |")


def listed(params):
    return ", ".join(f"{value:.4g}" for value in params.values())


def panels(rows, columns, size=4.2):
    figure, axes = plt.subplots(
        rows, columns, figsize=(size * columns, size * rows), layout="constrained"
    )
    return figure, axes.ravel()
