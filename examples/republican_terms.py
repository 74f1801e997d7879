"""Section 7.3 of the STOPS paper: power stress of terms, by additive and multiplicative Stoploss.

The data are the 37 terms × 252 statements of Mair, Rusch and Hornik (2014), as CSV.
"""

import pandas as pd
from study import arguments, listed, panels, print_table

from ordinate import STOPS, PowerStress, plot

SPACE = {"distance_power": (0.5, 3.0), "power": (0.5, 20.0), "weight_power": (-3.0, 3.0)}
CLUSTERS = {"min_points": 6, "d_max": 1.2, "epsilon": 10, "q": 2}
# Each study's Stoploss, and the paper's parameters and results.
STUDIES = {
    "aSTOPS": (
        "additive",
        {"clusteredness": -10, "association": -5, "complexity": 1},
        (2.635, 1.185, 3.0),
        {"stress": 0.63, "clusteredness": 0.386, "association": 0.999, "complexity": 3.807},
    ),
    "mSTOPS": (
        "multiplicative",
        {"nonmonotonicity": -2, "association": -1},
        (2.443, 19.756, -2.984),
        {"stress": 0.545, "nonmonotonicity": 0.469, "association": 0.999},
    ),
}


def search(terms, space, combine, structures, seed):
    params = {name: CLUSTERS if name == "clusteredness" else {"alpha": 0.9} for name in structures}
    options = {"structures": structures, "structure_params": params, "combine": combine}
    return STOPS(PowerStress(metric="cosine"), space, **options, random_state=seed).fit(terms)


def row(name, found):
    return {
        "": name,
        "κ, λ, ρ": listed(found.best_params_),
        "stress": found.stress_,
        **found.indices_,
    }


def main():
    options = arguments(__doc__, "republican_terms.png")
    terms = pd.read_csv(options.data, index_col=0)
    rows, maps = [], {"Ratio MDS": PowerStress(metric="cosine").fit(terms)}
    for name, (combine, structures, theta, paper) in STUDIES.items():
        maps[name] = search(terms, SPACE, combine, structures, options.seed)
        theirs = dict(zip(SPACE, theta, strict=True))
        refit = search(terms, {k: [v] for k, v in theirs.items()}, combine, structures, 0)
        rows += [
            row(f"{name}, ordinate", maps[name]),
            row(f"{name}, the paper's θ refitted", refit),
        ]
        rows.append({"": f"{name}, paper", "κ, λ, ρ": listed(theirs), **paper})
    print_table(rows)

    figure, axes = panels(1, 3, size=5.5)
    for ax, (name, fitted) in zip(axes, maps.items(), strict=True):
        plot.embedding(fitted, labels=True, ax=ax).set_title(name)
    figure.savefig(options.figure, dpi=75)


if __name__ == "__main__":
    main()
