"""Steady states: the pushes that their design implies, and one chain's view of their noise."""

from collections import defaultdict

import numpy as np

from grnkit import Floats, Ints
from grnkit_plugins.bayes.kernels import Singles, Steady
from grnkit_plugins.bayes.measurements import Measurements
from grnkit_plugins.bayes.noise import HiddenPushes, draw_variances

INTRINSIC = 0.15
"""The share of a gene's noise that is real fluctuation, which its targets follow."""
BEND = 0.05
"""The variance of a response as a share of its square, which forgives nonlinearity."""
HIDDEN_PUSH = 30.0
"""The variance of a push on an unknown target, in units of the noise."""
LEAST_IDENTIFIABLE, UNPERTURBED = 0.02, 0.3


class SteadyStates:
    """Matrices are genes × experiments."""

    def __init__(self, data: Measurements) -> None:
        self.data = data
        experiments = [each for each in data.experiments if not each.times]
        self.changes: Singles = np.nan_to_num(data.changes[:, ~data.timed]).astype(np.float32, order="C")
        self.counts: Singles = data.counts[:, ~data.timed].astype(np.float32, order="C")
        self.hidden = np.array([each.hidden for each in experiments], dtype=bool)
        names, condition = np.unique([each.condition for each in experiments], return_inverse=True)
        self.conditions: Singles = np.eye(len(names), dtype=np.float32)[condition]
        self.push, self.push_variance = np.zeros((2, *self.changes.shape), np.float32)
        self.own = np.zeros(len(self.changes))
        """How far each gene's own perturbations moved it."""
        by_kind = defaultdict(list)
        for column, experiment in enumerate(experiments):
            for push in experiment.pushes:
                if push.row >= 0:
                    by_kind[push.kind].append((push.row, column, push.size))
        for kind, entries in by_kind.items():
            rows, columns, sizes = map(np.array, zip(*entries, strict=True))
            self._add_pushes(rows, columns, sizes, kind == "inhibitor")
        self.span = np.maximum(data.span, self.own)

    def _add_pushes(self, rows: Ints, columns: Ints, sizes: Floats, inhibited: bool) -> None:
        """Pushes of one kind, each drawn towards what that kind does to its other targets."""
        data, cells = self.data, (rows, columns)
        nominal = data.scaled(data.centre[rows], sizes) if data.rooted else sizes / data.unit[rows]
        if inhibited:  # The measured level says nothing of the activity.
            self.counts[cells] = self.changes[cells] = 0
        seen, count = self.changes[cells], self.counts[cells]
        if count.any():
            weight = count / (1 + 0.1 * count * seen**2 + 0.1 * np.median(seen**2))
            mean = nominal * (weight * seen * nominal).sum() / max((weight * nominal**2).sum(), 1e-300)
            excess = ((seen - mean) ** 2 * count - (count > 0)).sum() / max((mean**2 * count).sum(), 1e-9)
            variance = (max(excess, 0) + 0.01 + 1 / len(rows)) * mean**2
            variance += np.maximum((seen - mean) ** 2 - 9, 0) * (count > 0)
        else:
            mean = nominal if data.rooted else np.sign(sizes) * np.maximum(data.span[rows], 5)
            variance = 0.1 * mean**2
        self.push[cells] += mean
        self.push_variance[cells] += variance + 1e-6
        np.maximum.at(
            self.own, rows, np.abs(mean + (seen - mean) * variance * count / (1 + variance * count))
        )

    def identifiability(self) -> Floats:
        """Low for a gene that others move further than its own perturbation does.

        Such a gene could stand in for its regulator, and no experiment would show it.
        """
        largest = np.maximum(np.abs(self.changes).max(axis=1, initial=1), self.own)
        shown = np.maximum((self.own / largest) ** 2, LEAST_IDENTIFIABLE)
        return np.where(self.push_variance.any(axis=1), shown, UNPERTURBED)


class SteadyFit:
    """One chain's baselines, noise, nonlinearity and true levels."""

    def __init__(self, states: SteadyStates) -> None:
        self.states, self.changes = states, states.changes
        genes = len(states.changes)
        self.levels, self.expected = states.push.copy(), states.push.copy()
        self.gain = np.eye(states.data.regulators if states.changes.size else 0)
        self.variance: Singles = np.ones((genes, 1), np.float32)
        self.offset_variance = 1.0
        self.hidden = HiddenPushes(genes, states.hidden, HIDDEN_PUSH)
        self._seen = (states.counts > 0).astype(np.float32)
        self._inverse_counts = 1 / np.maximum(states.counts, 1)
        self._unpushed = (states.push_variance == 0).astype(np.float32)
        self._limit = (states.span[:, None] ** 2).astype(np.float32)

    def _bendable(self) -> Singles:
        size = np.minimum(self.expected**2, self._limit) * self._unpushed
        return np.asarray(size)

    def evidence(self, heat: float) -> Steady:
        noise = self.variance * self._inverse_counts / heat
        slack = INTRINSIC * noise + BEND / heat * self._bendable()
        slack += self.states.push_variance + self.hidden.variance
        precision = np.asarray(self._seen / ((1 - INTRINSIC) * noise), np.float32)
        return Steady(self.changes, precision, self.states.push, slack, self.levels, self.expected, self.gain)

    def learn(self, rng: np.random.Generator) -> None:
        states, data, bendable = self.states, self.states.data, self._bendable()
        noise = self.variance * self._inverse_counts + states.push_variance
        weight = self._seen / (noise + BEND * bendable + self.hidden.variance)
        self._draw_baselines(weight, rng)
        residual = (self.changes - self.expected) * self._seen
        self.hidden.learn(residual, noise + BEND * bendable, rng)
        squares = (residual**2 * weight).sum(axis=1) * self.variance[:, 0] + data.scatter
        self.variance = draw_variances(squares, self._seen.sum(axis=1) + data.scatter_df, data, rng)

    def _draw_baselines(self, weight: Singles, rng: np.random.Generator) -> None:
        """A baseline for each gene and condition. That of changes from a control is near 0."""
        states = self.states
        precision = weight @ states.conditions + (1 / self.offset_variance if states.data.relative else 1e-3)
        total = (weight * (states.changes - self.expected)) @ states.conditions
        baseline = (total + rng.standard_normal(total.shape, np.float32) * np.sqrt(precision)) / precision
        self.offset_variance = float((baseline**2).mean()) + 1e-4
        self.changes = states.changes - baseline @ states.conditions.T
