"""Thresholds from the data, and the common scale that the automatic ones put the data on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from grnkit import Floats, InputError, Series, listing, mean_present, positions
from grnkit.io.table import read_table

# Nodes share a scale if the pooled threshold falls between the two groups of at least this share of them.
SHARED_FROM = 0.4


def two_means(rows: Floats) -> Floats:
    """The (low, high) means of each row's best split in two. They are equal if the row is constant."""
    ordered = np.sort(rows, axis=1)
    counts = (~np.isnan(ordered)).sum(axis=1, keepdims=True)
    # Measuring from the lowest value makes a constant row exactly zero.
    sums = np.nancumsum(ordered - ordered[:, :1], axis=1)
    below = np.arange(1, ordered.shape[1] + 1)
    above = (counts - below).clip(0)
    low, high = sums / below, (sums[:, -1:] - sums) / above.clip(1)
    best = (below * above * (high - low) ** 2).argmax(axis=1)
    return np.asarray(np.array([low, high])[:, np.arange(len(rows)), best] + ordered[:, 0])


def groups(x: Floats, pooled: bool | None = None) -> Floats:
    """(low, high) × node × 1 × 1: two-means of all readings or of each node's, by default as suits them."""
    own = two_means(x.reshape(len(x), -1))
    shared = np.broadcast_to(two_means(x.reshape(1, -1)), own.shape)
    if pooled is None:
        middle = shared.mean(axis=0)
        pooled = ((own[0] < middle) & (middle < own[1])).sum() >= SHARED_FROM * (~np.isnan(own[0])).sum()
    return _filled(shared if pooled else own)


def from_data(name: str, series: Series) -> Floats:
    """node × 1 × 1 thresholds by one of the named rules."""
    x = series.values
    if name in ("pooled", "per-node"):
        return np.asarray(groups(x, name == "pooled").mean(axis=0))
    if name == "control":
        controls = [column for column, first in enumerate(series.experiments) if first.control]
        x = x[:, controls, 0]
        if np.isnan(x).all():
            raise InputError("`delta: control` needs an unperturbed experiment, read at the first time.")
    return np.asarray(_filled(mean_present(x.reshape(len(x), -1))[None])[0])


def from_file(path: Path, genes: Sequence[str]) -> Floats:
    """node × 1 × 1 thresholds from a table."""
    table = read_table(path, known=("node", "gene", "delta", "threshold"))
    rows = positions(genes, table.column(table.require("node", "gene")))
    deltas = np.append(table.numbers([table.require("delta", "threshold")]), np.nan)[rows]
    if np.isnan(deltas).any():
        raise InputError(f"{path} gives no threshold for {listing(np.array(genes)[np.isnan(deltas)])}.")
    return deltas[:, None, None]


def state_means(x: Floats, delta: Floats) -> list[Floats]:
    """The mean (active, inactive) reading: of all nodes if they share a threshold, or else of each."""
    rows = 1 if (delta == delta.flat[0]).all() else len(x)
    means = [mean_present(np.where(side, x, np.nan).reshape(rows, -1)) for side in (x >= delta, x < delta)]
    return [np.where(np.isnan(mean)[:, None, None], delta, mean[:, None, None]) for mean in means]


def _filled(rows: Floats) -> Floats:
    """Unmeasured nodes take the mean of the others."""
    return np.where(np.isnan(rows), mean_present(rows)[:, None], rows)[:, :, None, None]
