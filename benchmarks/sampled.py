"""Sampled pairs: quality and speed beside the peers, scaling, lists of pairs, and names.

Run: python benchmarks/sampled.py [PART ...] [--alone]

The parts are peers, search, placing, steps, scaling, stress, plane, names and holes.

All run on every core. Each is first run on a small input, so that compilation is not timed.
"""

import argparse
import time
import warnings
from functools import partial
from string import ascii_lowercase

import numpy as np
from common import apart, print_header, print_row
from quality import accuracy, agreement
from quality_data import fashion, from_r, people, recombined
from rapidfuzz import distance, process
from scipy import sparse
from scipy.spatial import KDTree, procrustes
from scipy.spatial.distance import cdist, pdist
from scipy.stats import spearmanr
from sklearn.datasets import load_digits
from sklearn.neighbors import KNeighborsClassifier

import ordinate
from ordinate.indices._configuration import Configuration
from ordinate.indices._fidelity import area, blurred, choose_probes, rank_rows


def open_tsne(X):
    from openTSNE import TSNE

    return np.array(TSNE(n_jobs=-1, random_state=0).fit(X))


def umap(X, axes=2):
    from umap import UMAP

    return UMAP(n_components=axes).fit_transform(X)  # A seed would hold it to one thread.


def pacmap(X):
    from pacmap import PaCMAP

    return PaCMAP().fit_transform(X)


def once(work, *arguments):
    began = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - began, result


def default_search(X, axes=2):
    return ordinate.STOPS(n_components=axes, random_state=0).fit_transform(X)


def mean_agreement(points, labels):
    """Over four samples: all objects would take minutes, and one sample is hit or miss."""
    runs = (slice(first, first + 5000) for first in range(0, 20_000, 5000))
    return np.mean([agreement(points[run], labels[run]) for run in runs])


def peers(alone):
    methods = {"RankMDS()": ordinate.RankMDS().fit_transform, "STOPS()": default_search}
    methods |= {} if alone else {"UMAP": umap, "PaCMAP": pacmap, "openTSNE": open_tsne}
    sets = {
        "Fashion-MNIST": fashion(70_000, ("train", "t10k")),
        "letters": from_r("LetterRecognition", "lettr", 20_000),
    }
    measures = "Area", "Fidelity", "Accuracy", "Spearman", "HDBSCAN", "HDBSCAN, 5-D"
    print_header("Data", "Method", "Time (s)", *measures)
    for name, (X, labels) in sets.items():
        probes, some = choose_probes(len(X)), slice(2000)
        ranks = rank_rows(cdist(X[probes], X), probes)
        for method, fit in methods.items():
            if name == "Fashion-MNIST":
                fit(X[:5000])
            elapsed, points = once(fit, X)
            sharp = Configuration(points)
            scores = [area(sharp, ranks), area(blurred(sharp), ranks)]
            scores += [accuracy(points, labels), spearmanr(pdist(points[some]), pdist(X[some]))[0]]
            scores += [mean_agreement(points, labels)]
            cells = [f"{score:.3f}" for score in scores]
            is_roomy = fit in (default_search, umap)
            cells += [f"{mean_agreement(fit(X, 5), labels):.3f}" if is_roomy else ""]
            print_row(f"{name}, {len(X):,}", method, f"{elapsed:.1f}", *cells)


def search(_):
    X, fit = load_digits().data, ordinate.STOPS(random_state=0).fit_transform
    fit(X[:500])
    ours, theirs = np.median([[once(each, X)[0] for each in (fit, open_tsne)] for _ in "123"], 0)
    print_header("Default search of the 1,797 digits", "One openTSNE fit", "Ratio")
    print_row(f"{ours:.1f} s", f"{theirs:.1f} s", f"{ours / theirs:.2f}")


def placing(alone):
    X, labels = fashion(70_000, ("train", "t10k"))
    models = {"RankMDS()": ordinate.RankMDS()}
    if not alone:
        from umap import UMAP

        models["UMAP"] = UMAP()
    print_header(
        "35,000 images, and as many more", "Fit (s)", "Place (s)", "Accuracy of the placed"
    )
    for method, model in models.items():
        model.fit(X[:5000]).transform(X[-100:])
        fitting, points = once(model.fit_transform, X[:35_000])
        elapsed, placed = once(model.transform, X[35_000:])
        score = KNeighborsClassifier(10).fit(points, labels[:35_000]).score(placed, labels[35_000:])
        print_row(method, f"{fitting:.1f}", f"{elapsed:.1f}", f"{score:.3f}")


def steps(_):
    """The default search on both sides of each size at which its method changes."""
    X = fashion(3001)[0]
    print_header("Images", "Fidelity", "Recall of 10 neighbours")
    for n in 100, 101, 500, 501, 1000, 1001, 2000, 2001, 3000, 3001:
        points = ordinate.STOPS(random_state=0).fit_transform(X[:n])
        true, shown = (KDTree(each).query(each, 11)[1][:, 1:] for each in (X[:n], points))
        recall = (true[:, :, None] == shown[:, None]).any(axis=2).mean()
        print_row(
            f"{n:,}", f"{ordinate.indices.fidelity(points, pdist(X[:n])):.3f}", f"{recall:.3f}"
        )


def fit_clusters(n):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, 50), np.float32) * np.geomspace(1, 0.1, 50, dtype=np.float32)
    X += rng.standard_normal((30, 50), np.float32)[rng.integers(30, size=n)]
    ordinate.RankMDS().fit(X[:5000])
    print(once(ordinate.RankMDS().fit, X)[0])


def fit_plane(n):
    rng = np.random.default_rng(0)
    points, i = rng.uniform(size=(n, 2)), np.arange(n).repeat(20)
    j = (i + rng.integers(1, n, len(i))) % n
    pairs = sparse.coo_array((np.linalg.norm(points[i] - points[j], axis=1), (i, j)), (n, n))
    elapsed, fitted = once(ordinate.MDS(metric="precomputed").fit, pairs)
    print(elapsed, np.sqrt(procrustes(points, fitted.embedding_)[2]))


def scaling(_):
    print_header("Rows of 50 features", "RankMDS() (s)", "µs a row", "Peak memory (MiB)")
    for n in 100_000, 1_000_000:
        peak, elapsed = apart(__file__, "fit_clusters", n)
        print_row(f"{n:,}", f"{elapsed:.1f}", f"{1e6 * elapsed / n:.0f}", f"{peak:,.0f}")


def plane(_):
    apart(__file__, "fit_plane", 2000)
    peak, elapsed, error = apart(__file__, "fit_plane", 30_000)
    print_header("30,000 points of a plane, 20 pairs each", "Procrustes error", "Peak memory (MiB)")
    print_row(f"{elapsed:.1f} s", f"{error:.1g}", f"{peak:,.0f}")


def stress(_):
    sets = {"Fashion-MNIST": fashion(10_000), "letters": from_r("LetterRecognition", "lettr", 8000)}
    print_header("Ratio MDS: stress over all pairs", "Exact", "Sampled", "Excess")
    for name, (X, _) in sets.items():
        values, found = pdist(X), []
        for solver in "exact", "sampled":
            d = pdist(ordinate.MDS(solver=solver).fit_transform(X))
            found.append(np.sqrt(1 - (d @ values) ** 2 / (d @ d) / (values @ values)))
        cells = (f"{each:.4f}" for each in found)
        print_row(f"{name}, {len(X):,}", *cells, f"{found[1] / found[0] - 1:.2%}")


def mistyped(name, rng):
    for _ in range(rng.integers(1, 3)):
        at, letter = rng.integers(len(name) - 1), rng.choice(list(ascii_lowercase))
        typed = rng.choice(["", letter + name[at + 1], name[at : at + 2] + letter, None])
        typed = {None: name[at + 1] + name[at], "": name[at + 1]}.get(typed, typed)
        name = name[:at] + typed + name[at + 2 :]
    return name


def names(_):
    known, rng = (
        list(dict.fromkeys(recombined(people(), 400_000)))[:200_000],
        np.random.default_rng(0),
    )
    rows = rng.integers(len(known), size=5000)
    new = [mistyped(known[row], rng) for row in rows]
    fitted = ordinate.LandmarkMDS(ordinate.MDS(metric="levenshtein"), random_state=0).fit(known)
    building = once(fitted.kneighbors, new[:1])[0]
    ours, (_, found) = once(fitted.kneighbors, new)

    # Only RapidFuzz's own call is timed, and not the picking of the nearest from its result.
    options = {"scorer": distance.Levenshtein.distance, "workers": -1, "dtype": np.uint8}
    theirs, exact = 0, []
    for part in np.array_split(new, 10):
        elapsed, table = once(partial(process.cdist, **options), part.tolist(), known)
        theirs += elapsed
        exact += [row.argsort(kind="stable")[:10] for row in table]
    print_header("5,000 mistyped names among 200,000", "Time (s)", "Original among the 10 nearest")
    for method, elapsed, nearest in (
        ("kneighbors", ours, found),
        ("RapidFuzz", theirs, np.array(exact)),
    ):
        print_row(method, f"{elapsed:.2f}", f"{(nearest == rows[:, None]).any(axis=1).mean():.1%}")
    print_row("Building the index, once", f"{building:.2f}", "")


def holes(_):
    model = ordinate.LandmarkMDS(ordinate.MDS(metric="levenshtein"), random_state=0)
    points = model.fit_transform(recombined(people(), 100_000))
    tree = KDTree(np.delete(points, model.reference_indices_, axis=0))
    others = np.setdiff1d(model.reference_indices_, model.landmark_indices_)
    print_header("Within this share of the map's radius", "Density at landmarks / at others")
    for share in 0.005, 0.01, 0.02, 0.04:
        radius = share * np.sqrt(points.var(axis=0).sum())
        near, usual = (
            tree.query_ball_point(points[rows], radius, return_length=True).mean()
            for rows in (model.landmark_indices_, others)
        )
        print_row(f"{share:.1%}", f"{near / usual:.0%}")


def main():
    parts = {
        each.__name__: each
        for each in (peers, search, placing, steps, scaling, stress, plane, names, holes)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="PART")
    parser.add_argument("--alone", action="store_true", help="without the peers")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for name in arguments.parts:
        parts[name](arguments.alone)


if __name__ == "__main__":
    main()
