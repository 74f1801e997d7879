"""The alpha shape of points in the plane (Edelsbrunner, Kirkpatrick and Seidel 1983)."""

from typing import Any, NamedTuple

import numpy as np

from ordinate._core.arrays import Bools, Floats, Ints


class Shape(NamedTuple):
    area: float
    perimeter: float  # Holes included.
    hull_area: float


def alpha_shape(vertices: Floats, alpha: float) -> Shape:
    """Measure the shape of distinct vertices with whole coordinates."""
    from scipy.sparse import csr_array
    from scipy.spatial import Delaunay

    if _is_line(vertices):
        return Shape(0.0, 0.0, 0.0)
    mesh = Delaunay(vertices)
    starts, neighbors = mesh.vertex_neighbor_vertices
    adjacency = csr_array((np.ones(len(neighbors), bool), neighbors, starts))

    # Side k of a triangle lies opposite corner k, and is shared with `mesh.neighbors[:, k]`.
    ends = mesh.simplices[:, [[1, 2], [2, 0], [0, 1]]]
    sides = vertices[ends[..., 1]] - vertices[ends[..., 0]]
    lengths = np.linalg.norm(sides, axis=2)
    areas = np.abs(_cross(sides[:, 0], sides[:, 1])) / 2

    kept = (lengths <= 2 * alpha).all(axis=1)
    tested = np.zeros(lengths.shape, bool)
    while True:
        boundary = kept[:, None] & ~(kept[mesh.neighbors] & (mesh.neighbors >= 0))
        triangles, which = np.nonzero(boundary & ~tested)
        if not len(triangles):
            return Shape(areas[kept].sum(), lengths[boundary].sum(), areas.sum())
        tested |= boundary
        kept[triangles[_is_hidden(vertices, adjacency, ends[triangles, which], alpha)]] = False


def _cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _is_line(vertices: Floats) -> bool:
    """Whether the vertices stray from a line by no more than truncating them can cause."""
    along = vertices[:, np.ptp(vertices, axis=0).argmax()]
    offsets = vertices - vertices[along.argmin()]
    chord = offsets[along.argmax()]
    return bool(np.abs(_cross(chord, offsets)).max() <= np.sqrt(2 * chord @ chord))


def _is_hidden(vertices: Floats, adjacency: Any, edges: Ints, alpha: float) -> Bools:
    """Whether both circles of radius alpha through an edge's ends hold a neighbour of an end."""
    first, second = vertices[edges.T]
    middle, half = (first + second) / 2, (second - first) / 2
    rise = np.sqrt(np.maximum(alpha**2 / np.sum(half**2, axis=1) - 1, 0))
    to_center = rise[:, None] * half[:, ::-1] * (-1, 1)
    edge, neighbor = (adjacency[edges[:, 0]] + adjacency[edges[:, 1]]).nonzero()
    hidden = np.ones(len(edges), bool)
    for centers in (middle + to_center, middle - to_center):
        inside = np.linalg.norm(vertices[neighbor] - centers[edge], axis=1) < 0.999 * alpha
        hidden &= np.bincount(edge[inside], minlength=len(edges)) > 0
    return hidden
