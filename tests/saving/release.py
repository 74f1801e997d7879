"""Write one file of each kind in the current format, with what every later version must give.

Run it once for a new format version: python tests/saving/release.py
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

import ordinate
from ordinate import MDS, STOPS, ClassicalMDS, Isomap, LandmarkMDS, RankMDS, Sammon
from ordinate._cli import app
from ordinate._core.archive import FORMAT_VERSION

TESTS = Path(__file__).resolve().parents[1]
TREE = {"tree": "((a:1,b:2):1,(c:1,d:3):2);"}


def cases(zoo):
    """Each estimator, its training input, and new objects as JSON holds them."""
    X, new = zoo.cloud(14), zoo.cloud(2, seed=1)
    table, ids = pd.DataFrame(X, columns=list("abcd")), [f"s{i}" for i in range(len(X))]
    words = ["ada", "adam", "grace", "graham", "edsger", "alan", "ada", "emmy"]
    rows = np.linalg.norm(new[:, None] - X, axis=2)
    search = STOPS(Sammon(), optimizer="random", n_trials=3, n_null=1, random_state=0)
    small = {"n_reference": 10, "n_landmarks": 6, "random_state": 0}
    prices = pd.read_csv(TESTS / "cases" / "tables" / "prices.csv")
    texts = (TESTS / "cases" / "tables" / "sentences.txt").read_text().splitlines()
    notes = pd.DataFrame({"note": texts, "kind": ["oak", "elm"] * 30})
    counts = pd.DataFrame(np.random.default_rng(0).poisson(np.geomspace(9, 0.1, 12), (22, 12)))
    counts = counts.add_prefix("sp").mask(np.eye(22, 12, 5, bool))
    wild = np.vstack([zoo.cloud(40), zoo.cloud(2), [[1e9, 0, 0, 0]]])
    return {name: (zoo.make(name), table, new) for name in zoo.MODELS} | {
        "cailliez": (ClassicalMDS(metric="cityblock", additive_constant="cailliez"), X, new),
        "radius": (Isomap(radius=9.0), X, new),
        "matrix": (MDS(metric="precomputed"), pd.DataFrame(zoo.matrix(X), ids, ids), rows),
        "sparse": (MDS(metric="cosine"), sparse.csr_array(X), new),
        "strings": (MDS(metric="levenshtein"), words, ["allan"]),
        "function": (MDS(metric=lambda a, b: abs(a - b) ** 0.5), [1, 4, 9, 16], [7]),
        "search": (search, table, new),
        "landmarks": (LandmarkMDS(MDS(), **small), table, new),
        "landmarks-matrix": (LandmarkMDS(MDS(metric="precomputed"), **small), zoo.matrix(X), rows),
        "landmarks-network": (LandmarkMDS(MDS(), method="neural", **small), table, new),
        "across-models": (STOPS(n_trials=3, optimizer="random", random_state=0), table, new),
        "sampled": (RankMDS(solver="sampled"), zoo.cloud(150), new),
        "listed": (MDS(metric="precomputed"), sparse.coo_array(zoo.matrix(X)), rows),
        "prepared": (MDS(prepare=["standardize"]), table, new),
        "gower": (MDS(metric="gower"), table, new),
        "aitchison": (ClassicalMDS(metric="aitchison"), np.exp(X), np.exp(new)),
        "unifrac": (MDS(metric="weighted_unifrac", metric_params=TREE), abs(table), abs(new)),
        "landmarks-strings": (LandmarkMDS(MDS(metric="jaro"), n_landmarks=4), words, ["allan"]),
        "mixed": (MDS(), prices[:20], prices[20:22]),
        "mixed-text": (MDS(), notes[:20], notes[20:22]),
        "tfidf": (MDS(), texts[:20], texts[20:22]),
        "counts-with-gaps": (MDS(), counts[:20], counts[20:]),
        "haversine": (MDS(metric="haversine"), 20 * X[:, :2], 20 * new[:, :2]),
        "wild-and-repeats": (RankMDS(), wild, new),
        "landmarks-search": (LandmarkMDS(search, **small), table, new),
    }


def main():
    sys.path.insert(0, str(TESTS))
    import zoo

    folder = TESTS / "saving" / "released" / str(FORMAT_VERSION)
    folder.mkdir(parents=True)  # Released files are never rewritten.
    expected = {}

    def record(name, fitted, new, **told):
        expected[name] = {
            "class": type(fitted).__name__,
            "attributes": sorted(key for key in vars(fitted) if not key.startswith("_")),
            "stress": fitted.stress_,
            "new": np.asarray(new).tolist(),
            "told": {key: values.tolist() for key, values in told.items()},
            "placed": fitted.transform(new, **told).tolist(),
        }

    for name, (estimator, X, new) in cases(zoo).items():
        estimator.fit(X).save(folder / f"{name}.ordinate")
        record(name, estimator, new)
    for name, case in zoo.SPECIAL.items():
        (fitted := case.fit()).save(folder / f"{name}.ordinate")
        record(name, fitted, case.new, **case.told)

    (grown := RankMDS().fit(zoo.cloud(20)).partial_fit(zoo.cloud(5, seed=2))).save(
        folder / "grown.ordinate"
    )
    record("grown", grown, zoo.cloud(2, seed=1))

    source, saved = folder / "sites.csv", folder / "command.ordinate"
    pd.DataFrame(zoo.cloud(14), columns=list("abcd")).to_csv(source, index_label="id")
    app(["fit", str(source), "--standardize", "--save", str(saved)], standalone_mode=False)
    record("command", ordinate.load(saved), zoo.cloud(2, seed=1))

    # Whole numbers, so that the data that identify the checkpoint are the same on any processor.
    search = STOPS(Sammon(metric="precomputed"), optimizer="random", n_trials=3)
    search.set_params(checkpoint=folder / "checkpoint").fit(np.arange(15.0) % 4 + 4)
    checkpoint = {
        "stress": search.trials_.stress.tolist(),
        "seconds": search.trials_.seconds.tolist(),
    }
    (folder / "expected.json").write_text(json.dumps({"maps": expected, "checkpoint": checkpoint}))


if __name__ == "__main__":
    main()
