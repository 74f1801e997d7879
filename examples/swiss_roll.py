"""Section 7.1 of the STOPS paper: the radius with which Isomap best unrolls a Swiss roll.

The data are the 150 points of `Swissroll` in R's stops, as CSV with the columns x, y and z.
"""

import pandas as pd
from study import arguments, panels, print_table

from ordinate import STOPS, Isomap

PAPER = {"radius": 0.1095, "regularity": 0.9911, "faithfulness": 0.8293}


def main():
    options = arguments(__doc__, "swiss_roll.png")
    roll = pd.read_csv(options.data)[["x", "y", "z"]]
    search = STOPS(
        Isomap(radius=0.21),
        {"radius": (0.09, 0.3)},
        structures={"regularity": -1, "faithfulness": -1},
        structure_params={
            "regularity": {"epsilon": 10, "d_max": 1},
            "faithfulness": {"n_neighbors": 5, "variant": "stops"},
        },
        stress_weight=0,
        combine="multiplicative",
        rescale=False,
        random_state=options.seed,
    ).fit(roll)
    print_table(
        [{"": "ordinate", **search.best_params_, **search.indices_}, {"": "paper", **PAPER}]
    )

    figure, axes = panels(1, 3)
    along = pd.Series(search.embedding_[:, 0], name="along the roll")
    maps = [roll[["x", "z"]].to_numpy(), search.embedding_, search.untuned_embedding_]
    titles = [
        "The roll from its end",
        f"Tuned: radius {search.best_params_['radius']:.4f}",
        "Radius 0.21",
    ]
    for ax, points, title in zip(axes, maps, titles, strict=True):
        ax.scatter(*points.T, c=along, s=14)
        ax.set(title=title, aspect="equal", adjustable="datalim")
    figure.savefig(options.figure, dpi=80)


if __name__ == "__main__":
    main()
