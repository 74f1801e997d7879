"""Section 7.2 of the STOPS paper: four models tuned for clusters on a manifold.

The data are the paper's 500 of Alimoglu and Alpaydin's pen digits, as CSV with an `id`, 16 features
and the `digit`.
"""

import time

import pandas as pd
from study import arguments, listed, panels, print_table

from ordinate import STOPS, BoxCoxMDS, LocalMDS, PowerStress, Sammon, plot

# Each model, and the paper's parameters, clusteredness and manifoldness.
STUDIES = {
    "Sammon": (Sammon(), "5.4", 0.15, 0.928),
    "Local": (LocalMDS(), "14.73, 3", 0.094, 0.953),
    "Box-Cox": (BoxCoxMDS(), "4.631, 4.859, 1.285", 0.124, 0.961),
    "Power stress": (PowerStress(), "0.787, 3.766, -2.979", 0.116, 0.862),
}


def study(model, seed=0):
    return STOPS(
        model,
        structures={"clusteredness": -400, "manifoldness": -2.5},
        structure_params={"clusteredness": {"q": 2, "min_points": 5, "epsilon": 10, "d_max": 0.6}},
        random_state=seed,
    )


def row(name, params, indices, paper):
    return {
        "Model": name,
        "Parameters": params,
        "Paper's": paper[0],
        "Clusteredness": indices["clusteredness"],
        "Paper's ": paper[1],
        "Manifoldness": indices["manifoldness"],
        "Paper's  ": paper[2],
    }


def main():
    options = arguments(__doc__, "pen_digits.png")
    features = pd.read_csv(options.data, index_col="id")
    digits = features.pop("digit").astype(str)
    rows, searches = [], {}
    for name, (model, *paper) in STUDIES.items():
        began = time.perf_counter()
        search = searches[name] = study(model, options.seed).fit(features)
        print(f"{name}: {time.perf_counter() - began:.1f} s")
        rows.append(row(name, listed(search.best_params_), search.indices_, paper))
    untuned = searches["Sammon"].comparison_.loc["untuned"]
    print_table([*rows, row("Sammon, untuned", "1", untuned, ("1", 0.0833, 0.5939))])

    for name in "Sammon", "Local":
        searches[f"{name}, by stress alone"] = searches[name].reweighted({})
    figure, axes = panels(2, 3, size=4.6)
    for ax, (name, search) in zip(axes, searches.items(), strict=True):
        plot.embedding(search, color=digits, labels=False, ax=ax)
        ax.set_title(f"{name}: {listed(search.best_params_)}")
    figure.savefig(options.figure, dpi=75)


if __name__ == "__main__":
    main()
