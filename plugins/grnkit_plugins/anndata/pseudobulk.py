"""Sum cells by group, a slice at a time, so that the matrix is never dense nor whole in memory."""

from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from grnkit import Floats, InputError, Ints, thread_count, thread_map

SLICE = 1 << 22
"""About this many entries are read at once."""


def group_sums(matrix: Any, groups: Ints, genes: int) -> Floats:
    """genes × groups, where `groups` numbers each cell, or is -1 for one that is left out.

    `matrix` is cells × genes: an array, a CSR or CSC matrix, or either as an `.h5ad` file stores it.
    """
    count = int(groups.max()) + 1
    if hasattr(matrix, "indptr"):
        return _sparse_sums(matrix.format, matrix.indptr, matrix.indices, matrix.data, groups, (genes, count))
    if not hasattr(matrix, "shape"):
        layout = str(matrix.attrs["encoding-type"])[:3]
        parts = matrix["indptr"][:], matrix["indices"], matrix["data"]
        return _sparse_sums(layout, *parts, groups, (genes, count))
    sums, step = np.zeros((count, genes)), 1 + SLICE // genes
    for start in range(0, len(groups), step):
        for group, cell in zip(groups[start : start + step], matrix[start : start + step], strict=True):
            if group >= 0:
                sums[group] += cell
    return sums.T


def _sparse_sums(
    layout: str, starts: Ints, indices: Any, values: Any, groups: Ints, shape: tuple[int, int]
) -> Floats:
    from grnkit_plugins.anndata.kernels import add_cells, add_genes

    by_cell = layout == "csr"
    damaged = InputError("The sparse matrix is damaged: its indices do not fit its cells and genes.")
    starts, threads = starts.astype(np.int64), thread_count()
    if len(starts) - 1 != (len(groups) if by_cell else shape[0]) or (np.diff(starts, prepend=0) < 0).any():
        raise damaged
    if starts[-1] > min(len(indices), len(values)):
        raise damaged
    sums = np.zeros(shape[::-1] if by_cell else shape)
    cuts = np.unique([0, *np.searchsorted(starts, np.arange(0, starts[-1], SLICE)), len(starts) - 1])
    for first, last in pairwise(cuts):
        entries = slice(starts[first], starts[last])
        piece = starts[first : last + 1] - starts[first], indices[entries], values[entries]
        add = (
            partial(add_cells, *piece, groups[first:last], sums)
            if by_cell
            else partial(add_genes, *piece, groups, sums[first:last])
        )
        if not all(thread_map(partial(add, threads=threads), range(threads))):
            raise damaged
    return sums.T if by_cell else sums
