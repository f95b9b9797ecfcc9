"""The data as the sampler takes them: replicates pooled, in units of noise, and in a canonical order."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from grnkit import RELATIVE_SCALES, Bools, Dataset, Floats, Kind, Sample, mean_present, median_present

MOST_SIGNAL = 300.0
"""Noise is taken to be at least a gene's largest change over this, so that exact data can be sampled."""
_SPREAD_WEIGHT = 4.0  # The degrees of freedom that the spread over experiments counts for beside replicates.


class Push(NamedTuple):
    row: int
    """-1 for a target that is unknown or was not measured."""
    kind: Kind
    size: float
    until: float
    label: str


class Experiment(NamedTuple):
    condition: str
    pushes: tuple[Push, ...]
    times: tuple[float, ...]
    """Empty for a steady state."""

    @property
    def hidden(self) -> bool:
        """Whether it pushes genes that the design does not name."""
        return any(push.row < 0 for push in self.pushes)


class Measurements:
    """`changes` and `counts` are genes × experiments, with the regulators first.

    Rows are ordered by their content and columns by their design, so the input's order changes nothing.
    """

    def __init__(self, data: Dataset, allowed: Bools) -> None:
        self.relative = data.scale in RELATIVE_SCALES
        # Noise grows with an absolute level, and the square root evens it out.
        self.rooted = data.scale == "linear" and not (data.levels < 0).any()
        levels = np.sqrt(data.levels) if self.rooted else data.levels
        self.order = np.lexsort((np.array(data.genes), _fingerprints(levels), ~allowed))
        self.regulators = int(allowed.sum())
        groups = _replicates(data.samples, {data.genes[gene]: row for row, gene in enumerate(self.order)})
        self.experiments = sorted(groups)
        self.timed = np.array([bool(each.times) for each in self.experiments])
        means, self.counts, scatter = _pooled(levels[self.order], [groups[each] for each in self.experiments])
        self.scatter_df: Floats = np.maximum(self.counts - 1, 0).sum(axis=1)

        usual = ~self.timed if np.count_nonzero(~self.timed) > 2 else np.ones_like(self.timed)
        centre = np.zeros(len(means)) if self.relative else np.nan_to_num(median_present(means[:, usual]))
        changes = means - centre[:, None]
        span = np.nan_to_num(np.abs(changes)).max(axis=1)
        spread = 1.48 * np.nan_to_num(median_present(np.abs(changes * np.sqrt(self.counts))[:, usual]))
        unit = np.sqrt((scatter + _SPREAD_WEIGHT * spread**2) / (self.scatter_df + _SPREAD_WEIGHT))
        unit = np.where(unit > 0, unit, np.sqrt(np.nan_to_num(changes**2).mean(axis=1)))
        self.varies: Bools = span > 1e-12 * np.abs(centre)
        self.unit: Floats = np.where(self.varies, np.maximum(unit, span / MOST_SIGNAL), 1.0)
        self.changes: Floats = changes / self.unit[:, None]
        self.centre, self.span = centre / self.unit, np.maximum(span / self.unit, 1)
        self.scatter = scatter / self.unit**2
        """The sum of squares among replicates."""

    def in_data_units(self, slopes: Floats) -> Floats:
        """Slopes, genes × regulators, as the target's change per unit of the regulator's at the baseline."""
        step = self.unit**2 * np.maximum(self.centre, 1) if self.rooted else self.unit
        return np.asarray(slopes * step[:, None] / step[: self.regulators])


def _fingerprints(levels: Floats) -> Floats:
    """A number for each gene that depends on neither its name, its units nor the samples' order."""
    ordered = np.sort(np.nan_to_num(levels), axis=1)
    shape = (ordered.mean(axis=1) - ordered[:, 0]) / np.maximum(np.ptp(ordered, axis=1), 1e-300)
    return np.asarray(shape.round(9))


def _replicates(samples: Sequence[Sample], rows: dict[str, int]) -> dict[Experiment, list[int]]:
    observational = all(sample.control and sample.time is None for sample in samples)
    groups: defaultdict[Experiment, list[int]] = defaultdict(list)
    for k, sample in enumerate(samples):
        # Nothing says that two nameless perturbations are the same, except along one time course.
        alone = sample.name if sample.time is None else sample.replicate
        pushes = [Push(-1, "unknown", 0.0, inf, alone)] if observational else []
        for each in sample.perturbations:
            row = rows.get(each.target or "", -1)
            label = each.label if row >= 0 else f"{each.target or ''}{each.label}" or alone
            pushes.append(Push(row, each.kind, each.push, each.until or inf, label))
        times = () if sample.time is None else (sample.time,)
        groups[Experiment(sample.condition, tuple(sorted(pushes)), times)].append(k)
    return groups


def _pooled(levels: Floats, groups: Sequence[list[int]]) -> tuple[Floats, Floats, Floats]:
    """The groups' means and counts, and each gene's sum of squares within them."""
    means = levels[:, [group[0] for group in groups]]
    counts, scatter = 1.0 * ~np.isnan(means), np.zeros(len(levels))
    for column, group in enumerate(groups):
        if len(group) > 1:
            block = np.sort(levels[:, group], axis=1)  # So that rounding ignores the samples' order.
            means[:, column], counts[:, column] = mean_present(block), (~np.isnan(block)).sum(axis=1)
            scatter += np.nansum((block - means[:, [column]]) ** 2, axis=1)
    return means, counts, scatter
