"""The quality of the default map, beside those of plain MDS, openTSNE, UMAP and PaCMAP.

Run: python benchmarks/quality.py [--sets reporting clouds] [--cache FOLDER] [--sheets FOLDER]

Area and fidelity measure neighbourhoods of all sizes, without and with the blur. Accuracy is how
often an object's 10 nearest in the map vote for its label, which no method sees. Spearman is the
rank correlation of the distances. Gap is the widest empty band between two large groups, and is
the worst over the seeds, where the others are means. HDBSCAN is the adjusted Rand index of its
clusters on the map against the labels: on that map, and on another in five dimensions, which
openTSNE does not make. Times are CPU seconds, of the plane map.
"""

import argparse
import time
import warnings
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row
from matplotlib.figure import Figure
from quality_data import GROUPS, INSTALL, load
from scipy.spatial.distance import pdist
from scipy.stats import mode, spearmanr
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import ordinate
from ordinate.indices._configuration import Configuration
from ordinate.indices._dissimilarities import Dissimilarities
from ordinate.indices._fidelity import area, fidelity, probe_ranks
from ordinate.indices._gap import gap

MEASURES = ["area", "fidelity", "accuracy", "Spearman", "gap", "HDBSCAN", "HDBSCAN, 5-D", "time"]


def open_tsne(X, seed, axes):
    from openTSNE import TSNE

    return np.array(TSNE(axes, random_state=seed).fit(X))


def umap(X, seed, axes):
    from umap import UMAP

    return UMAP(n_components=axes, random_state=seed, n_jobs=1).fit_transform(X)


def pacmap(X, seed, axes):
    from pacmap import PaCMAP

    return PaCMAP(n_components=axes, random_state=seed).fit_transform(X)


def untuned(model):
    return lambda X, seed, axes: model(n_components=axes, random_state=seed).fit_transform(X)


def search(*model):
    """The default search, or that within the family of this name."""

    def fit(X, seed, axes):
        estimator = [getattr(ordinate, name)() for name in model]
        return ordinate.STOPS(*estimator, n_components=axes, random_state=seed).fit_transform(X)

    return fit


PEERS = {"openTSNE": open_tsne, "UMAP": umap, "PaCMAP": pacmap}
DEFAULTS = {
    "STOPS()": search(),
    "MDS()": untuned(ordinate.MDS),
    **PEERS,
}
METHODS = DEFAULTS | {
    "RankMDS()": untuned(ordinate.RankMDS),
    "STOPS(PowerStress())": search("PowerStress"),
}


@cache
def warm_up(method):
    METHODS[method](np.random.default_rng(0).normal(size=(100, 5)), 0, 2)


def fitted(method, X, seed, axes, folder):
    """A map and the time that it took. The peers' are kept in `folder`, by the data's checksum."""
    path = None
    if folder and method in PEERS:
        checksum = zlib.crc32(X.astype(np.float32).tobytes())
        path = folder / f"{method}-{checksum:08x}-{seed}-{axes}.npz"
        if path.exists():
            with np.load(path) as kept:
                return kept["points"], float(kept["seconds"])
    warm_up(method)
    began = time.process_time()
    points = METHODS[method](X, seed, axes)
    seconds = time.process_time() - began
    if path:
        np.savez(path, points=points, seconds=seconds)
    return points, seconds


def accuracy(points, labels):
    nearest = NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)
    return np.mean(mode(labels[nearest], axis=1).mode == labels)


def agreement(points, labels):
    return adjusted_rand_score(labels, HDBSCAN(min_cluster_size=15, copy=True).fit_predict(points))


def measure(points, data, labels):
    return {
        "area": area(Configuration(points), data.shared(probe_ranks)),
        "fidelity": fidelity(points, data),
        "accuracy": np.nan if labels is None else accuracy(points, labels),
        "Spearman": spearmanr(pdist(points), data.values).statistic,
        "gap": gap(points),
        "HDBSCAN": np.nan if labels is None else agreement(points, labels),
        "HDBSCAN, 5-D": np.nan,
    }


def summary(runs):
    """The cells of one table row."""
    values = runs[MEASURES].mean().to_dict() | {"gap": runs["gap"].max()}
    return ["" if np.isnan(value) else f"{value:.3f}" for value in values.values()]


def draw(maps, sets, path):
    """One panel for each set and method, with the maps of the first seed."""
    columns = len(maps) // len(sets) * 2
    rows = -(-len(maps) // columns)
    figure = Figure(figsize=(2.4 * columns, 2.5 * rows), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False).ravel()
    for panel in panels:
        panel.set_axis_off()
    for panel, ((name, method), points) in zip(panels, maps.items(), strict=False):
        labels = sets[name][1]
        colors = {} if labels is None else {"c": labels, "cmap": "turbo"}
        panel.scatter(*points.T, s=5, linewidths=0, **colors)
        panel.set_aspect("equal", "datalim")
        panel.set_title(f"{name}: {method}", fontsize=9)
    figure.savefig(path, dpi=100)


def compare(group, arguments):
    sets, records, maps = load(group), [], {}
    print_header(group.capitalize(), "n", "Method", *MEASURES)
    for name, (X, labels) in sets.items():
        data = Dissimilarities(pdist(X))
        for method in arguments.methods:
            for seed in range(arguments.seeds):
                points, seconds = fitted(method, X, seed, 2, arguments.cache)
                maps.setdefault((name, method), points)
                records.append({"method": method, "time": seconds} | measure(points, data, labels))
                # PaCMAP starts from principal components, so it needs as many features as axes.
                if labels is not None and X.shape[1] >= 5 and method != "openTSNE":
                    roomy = fitted(method, X, seed, 5, arguments.cache)[0]
                    records[-1]["HDBSCAN, 5-D"] = agreement(roomy, labels)
            print_row(name, len(X), method, *summary(pd.DataFrame(records[-arguments.seeds :])))
    print_header(f"All {len(sets)} sets", *MEASURES)
    for method, runs in pd.DataFrame(records).groupby("method", sort=False):
        print_row(method, *summary(runs))
    if arguments.sheets:
        draw(maps, sets, arguments.sheets / f"quality-{group}.png")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--sets", nargs="+", choices=GROUPS, default=["reporting", "clouds"])
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(DEFAULTS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' maps")
    parser.add_argument("--sheets", type=Path, help="a folder for the pictures of all the maps")
    arguments = parser.parse_args()
    for method, module in ("openTSNE", "openTSNE"), ("UMAP", "umap"), ("PaCMAP", "pacmap"):
        if method in arguments.methods and not find_spec(module):
            raise SystemExit(f"{method} is not installed.\n{INSTALL}")
    for folder in filter(None, [arguments.cache, arguments.sheets]):
        folder.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    for group in arguments.sets:
        compare(group, arguments)


if __name__ == "__main__":
    main()
