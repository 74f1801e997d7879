"""Draw the map of the digits that `ordinate tune` gives, beside the plain MDS that it starts from.

Usage: python examples/readme_figure.py [FILE.png]

The 1,797 images of 8 × 8 pixels are Alpaydin and Kaynak's, as bundled with scikit-learn. The
digits colour the points, and neither fit sees them.
"""

import sys

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from ordinate import MDS, STOPS, diagnostics, plot


def densest(points: np.ndarray) -> np.ndarray:
    """The point nearest to a third of the others. Some digits are written in several ways."""
    return points[np.quantile(cdist(points, points), 1 / 3, axis=1).argmin()]


def draw() -> Figure:
    pixels, digits = load_digits(return_X_y=True)
    plain, tuned = MDS().fit(pixels), STOPS(random_state=0).fit(pixels)
    print(tuned.comparison_.to_string())
    maps = {
        "Plain MDS": diagnostics.procrustes(tuned, plain).aligned,
        "ordinate tune, with no options": tuned.to_frame(),
    }

    figure = Figure(figsize=(11, 5.4), layout="constrained")
    for ax, (title, points) in zip(figure.subplots(1, 2), maps.items(), strict=True):
        plot.embedding(points, color=pd.Series(digits), ax=ax)
        ax.get_legend().remove()
        ax.set_axis_off()
        for digit, images in points.groupby(digits):
            centre = densest(images.to_numpy())
            halo = [withStroke(linewidth=4, foreground="white")]
            ax.text(
                *centre, digit, size=17, weight="bold", ha="center", va="center", path_effects=halo
            )
        accuracy = np.mean(cross_val_score(KNeighborsClassifier(), points, digits))
        ax.set_title(title, weight="bold", pad=20)
        caption = f"an image's neighbours on the map tell its digit {accuracy:.0%} of the time"
        ax.text(0.5, 1.015, caption, transform=ax.transAxes, ha="center", color="#59616b")
    return figure


if __name__ == "__main__":
    draw().savefig(sys.argv[1] if len(sys.argv) > 1 else "readme.png", dpi=130)
