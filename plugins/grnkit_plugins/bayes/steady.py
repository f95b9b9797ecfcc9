"""Steady states: the pushes that their design implies, and one chain's view of their noise."""

from collections import defaultdict

import numpy as np

from grnkit import Floats, Ints
from grnkit_plugins.bayes.kernels import Singles, Steady
from grnkit_plugins.bayes.measurements import Measurements
from grnkit_plugins.bayes.noise import HiddenPushes, draw_choices, draw_variances

INTRINSIC, INTRINSIC_IF_UNTARGETED = 0.08, 0.8
"""The share of a gene's noise that is real, so that its targets follow it. Where neither replicates nor
targeted experiments show the measurement error alone, most of what looks like noise is response."""
BENDS = np.array([0.002, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4], np.float32)
"""The values that κ, the variance of a response as a share of its square, may take."""
WHOLE_BEND = 0.15
"""The part of κ that applies to a gene's whole response, and not to the curvature of single links."""
NOISIEST = 6.0
"""Past this multiple of the median variance, a gene's noise is put down to a regulator not yet found."""
ROUGHEST = 3.0
"""The most times noisier than the others that an experiment can be."""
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
        self.seen, self.unpushed = np.array([self.counts > 0, self.push_variance == 0], np.float32)
        self.inverse_counts = 1 / np.maximum(self.counts, 1)
        untargeted = np.count_nonzero(~self.hidden) + np.median(data.scatter_df) < 5
        self.intrinsic = INTRINSIC_IF_UNTARGETED if untargeted and self.hidden.any() else INTRINSIC

    def _add_pushes(self, rows: Ints, columns: Ints, sizes: Floats, inhibited: bool) -> None:
        """Pushes of one kind, each drawn towards what that kind does to its other targets."""
        data, cells = self.data, (rows, columns)
        if data.rooted:
            nominal = data.centre[rows] * (np.sqrt(np.maximum(1 + sizes, 0)) - 1)
        else:
            nominal = sizes / data.unit[rows]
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
        shown = np.maximum(self.own / largest, LEAST_IDENTIFIABLE)
        return np.where(self.push_variance.any(axis=1), shown, UNPERTURBED)


class SteadyFit:
    """One chain's baselines, noise, nonlinearity and true levels."""

    def __init__(self, states: SteadyStates) -> None:
        self.states, self.changes = states, states.changes
        self.levels, self.expected = states.push.copy(), states.push.copy()
        self.gain = np.eye(states.data.regulators if states.changes.size else 0)
        self.variance: Singles = np.ones((len(states.changes), 1), np.float32)
        self.roughness: Singles = np.ones(states.changes.shape[1], np.float32)
        self.bend, self.offset_variance = 0.05, 1.0
        self.bendable: Singles = np.zeros_like(states.changes)
        """Times κ, the variance that nonlinearity adds."""
        self.hidden = HiddenPushes(states.hidden, np.maximum(states.span**2 / 9, 5))

    def _noise(self) -> Singles:
        return np.asarray(self.variance * self.roughness**2 * self.states.inverse_counts)

    def evidence(self, heat: float, heard: int) -> Steady:
        states = self.states
        raw = self.variance * states.data.unit[:, None] ** 2
        excess = np.maximum(raw / np.median(raw[states.data.varies]) / NOISIEST, 1).astype(np.float32)
        measured, noise = (1 - states.intrinsic) / excess, self._noise() / np.float32(heat)
        slack = (1 - measured) * noise + self.bend / heat * self.bendable
        slack += states.push_variance + self.hidden.variance
        precision = np.asarray(states.seen / (measured * noise), np.float32)
        return Steady(
            self.changes, precision, states.push, slack, self.levels, self.expected, self.gain, heard
        )

    def learn(self, slopes: Singles, settled: bool, rng: np.random.Generator) -> None:
        states, data = self.states, self.states.data
        self.bendable = self._bendable(slopes)
        noise = self._noise() + states.push_variance
        total = noise + self.bend * self.bendable
        weight = states.seen / (total + self.hidden.variance)
        self._draw_baselines(weight, rng)
        residual = (self.changes - self.expected) * states.seen
        self.hidden.learn(residual, total, rng)
        if settled:  # Any sooner, a hub whose links are still missing would pass for a bad sample.
            self._learn_roughness(np.abs(residual) * np.sqrt(weight))
        large = (self.bendable * states.seen > 4 * noise) & (self.hidden.variance == 0)
        totals = noise[large] + BENDS[:, None] * self.bendable[large]
        fit = -0.5 * (np.log(totals) + residual[large] ** 2 / totals).sum(axis=1, dtype=float)
        self.bend = float(BENDS[draw_choices(fit, rng)])
        squares = np.einsum("gk,gk,gk->g", residual, residual, weight) * self.variance[:, 0] + data.scatter
        self.variance = draw_variances(squares, states.seen.sum(axis=1) + data.scatter_df, data, rng)

    def _learn_roughness(self, errors: Singles) -> None:
        """Raise the noise of the experiments whose standardised errors are clearly larger than most."""
        counts = self.states.seen.sum(axis=0) + 1e-6
        sizes = np.minimum(errors, 3).sum(axis=0) * self.roughness / counts
        self.roughness = np.clip(sizes / (np.median(sizes) + 1e-9) - 1.5 / np.sqrt(counts), 1, ROUGHEST)

    def _bendable(self, slopes: Singles) -> Singles:
        """A slope is the chord to its regulator's strongest perturbation. Elsewhere the curve may stray."""
        states, levels = self.states, self.levels[: len(self.gain)]
        own = np.abs(levels) * (1.001 - states.unpushed[: len(levels)])
        share = levels / (np.take_along_axis(levels, own.argmax(axis=1)[:, None], axis=1) + 1e-12)
        curvature = levels**2 * np.minimum(np.abs(share), 1) * np.minimum(np.abs(1 - share), 1)
        size = slopes**2 @ curvature + WHOLE_BEND * self.expected**2
        return np.asarray(np.minimum(size, states.span[:, None] ** 2, dtype=np.float32) * states.unpushed)

    def _draw_baselines(self, weight: Singles, rng: np.random.Generator) -> None:
        """A baseline for each gene and condition. That of changes from a control is near 0."""
        states = self.states
        precision = weight @ states.conditions + (1 / self.offset_variance if states.data.relative else 1e-3)
        total = (weight * (states.changes - self.expected)) @ states.conditions
        baseline = (total + rng.standard_normal(total.shape, np.float32) * np.sqrt(precision)) / precision
        self.offset_variance = float((baseline**2).mean()) + 1e-4
        self.changes = states.changes - baseline @ states.conditions.T
