"""The default map of raw tables and of texts, beside skrub's preparation with UMAP and openTSNE.

Run: python benchmarks/raw_data.py [--tables FOLDER] [--texts FILE] [--million] [--sheet FILE]

The tables are those of R's carData, kernlab, MASS, mlbench and modeldata, or the CSV files of a
folder. Their column LABEL, which no method sees, gives the accuracy. So does that of the texts.
"""

import argparse
import io
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import print_header, print_row, seconds, timed
from quality import PEERS, accuracy, draw, warm_up

import ordinate
from ordinate._metrics.input import take_apart

# Each table's package, and the column that its authors recorded as the class.
FROM_R = {
    "mlbench": {
        **dict.fromkeys(("BreastCancer", "Ionosphere", "Sonar", "Soybean", "Vehicle"), "Class"),
        "Satellite": "classes",
    },
    "carData": {"TitanicSurvival": "survived", "Salaries": "rank", "Mroz": "lfp", "BEPS": "vote"},
    "MASS": {"survey": "Sex", "Melanoma": "status", "cats": "Sex"},
    "modeldata": {"attrition": "Department", "mlc_churn": "churn", "scat": "Species"},
    "kernlab": {"income": "MARITAL.STATUS"},
}


def tables_of_r():
    for package, labels in FROM_R.items():
        for name, label in labels.items():
            script = f"data({name}, package='{package}'); write.csv({name}, row.names=FALSE)"
            text = subprocess.run(["Rscript", "-e", script], capture_output=True, check=True).stdout
            table = pd.read_csv(io.BytesIO(text)).dropna(subset=label)
            yield (
                name,
                table.sample(min(700, len(table)), random_state=0).rename(columns={label: "LABEL"}),
            )


def by_skrub(table):
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from skrub import SquashingScaler, TableVectorizer

    return make_pipeline(TableVectorizer(), SquashingScaler(), SimpleImputer()).fit_transform(table)


def compare_tables(tables, sheet):
    print_header("Table", "Rows", "Metric", "`STOPS()`", *(f"skrub, {name}" for name in PEERS))
    rows, maps, sets = [], {}, {}
    for name, table in tables:
        labels = pd.factorize(table.pop("LABEL"))[0]
        ours, vectors = ordinate.STOPS(random_state=0).fit(table), by_skrub(table)
        found = [ours.embedding_, *(peer(vectors, 0, 2) for peer in PEERS.values())]
        rows.append([accuracy(points, labels) for points in found])
        maps[name, "STOPS()"], sets[name] = ours.embedding_, (table, labels)
        print_row(name, len(table), ours.metric_, *(f"{value:.3f}" for value in rows[-1]))
    print_row("Mean", "", "", *(f"{value:.3f}" for value in np.mean(rows, axis=0)))
    if sheet:
        draw(maps, sets, sheet)


def compare_texts(path):
    from umap import UMAP

    table = pd.read_csv(path)
    labels = pd.factorize(table.pop("LABEL"))[0]
    vectors = take_apart(table, "tfidf", None, None).objects.items
    methods = {
        "`STOPS()`, from the texts": lambda seed: ordinate.STOPS(random_state=seed).fit_transform(
            table
        ),
        "UMAP, from the same vectors": lambda seed: UMAP(metric="cosine").fit_transform(vectors),
    }
    warm_up("UMAP")
    print_header(f"{len(table):,} texts", "Accuracy", "Time")
    for name, method in methods.items():
        mean = np.mean([accuracy(method(seed), labels) for seed in range(3)])
        print_row(name, f"{mean:.3f}", seconds(timed(lambda method=method: method(0))[0]))


def time_a_million():
    """20 quantities and 10 groups, with 3% of the cells blank."""
    rng, columns = np.random.default_rng(0), {}
    for k in range(30):
        words = np.array([f"kind {letter}" for letter in "abcdefghijkl"[: k - 17]])
        values = rng.lognormal(k % 5, 1, 10**6).round(2) if k < 20 else rng.choice(words, 10**6)
        columns[f"c{k}"] = pd.Series(values).mask(rng.random(10**6) < 0.03)
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame(columns).to_csv(path := Path(folder) / "table.csv", index=False)
        print_header("A million rows of 30 columns", "Reading", "Preparing", "Ratio")
        for name, read in ("`pandas.read_csv`", pd.read_csv), ("`io.read`", ordinate.io.read):
            began = time.perf_counter()
            table = read(path)
            reading = time.perf_counter() - began
            preparing = timed(lambda table=table: take_apart(table, "auto", None, None))[0]
            print_row(name, seconds(reading), seconds(preparing), f"{preparing / reading:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=Path, help="a folder of CSV files, in place of R's tables")
    parser.add_argument("--texts", type=Path, help="a CSV file of texts")
    parser.add_argument("--million", action="store_true", help="time the preparation alone")
    parser.add_argument("--sheet", type=Path, help="a file for the picture of the tables' maps")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if arguments.million:
        time_a_million()
    elif arguments.texts:
        compare_texts(arguments.texts)
    else:
        paths = sorted(arguments.tables.iterdir()) if arguments.tables else []
        given = [(path.name.split(".")[0], pd.read_csv(path)) for path in paths]
        compare_tables(given or tables_of_r(), arguments.sheet)


if __name__ == "__main__":
    main()
