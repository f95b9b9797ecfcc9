"""Time courses as a regression of each gene on its regulators' delayed levels."""

from collections import defaultdict

import numpy as np

from grnkit import Floats, Ints
from grnkit_plugins.bayes.kernels import Graph, Singles, Timed
from grnkit_plugins.bayes.measurements import Measurements, Push
from grnkit_plugins.bayes.noise import HiddenPushes, draw_choices, draw_variances

DELAYS = (0.3, 0.55, 1.0, 1.8, 3.2)
"""The time constants that a gene may have, in units of the usual step between samples."""
DRIFT = 0.5
"""The variance of the slow part of the noise, against that of the independent part."""
HIDDEN_DRIVE = 300.0
"""The variance of a push on an unknown target, in units of the noise."""
COURSE_WEIGHT = 0.5
BEND = 0.05
_KNOWN_DRIVE = 1e6


def delayed(times: Floats, delay: float) -> Floats:
    """The matrix that passes a course, straight between its samples, through two stages of this delay."""
    since = np.maximum(times[:, None] - times, 0)
    ramps = since - 2 * delay + (2 * delay + since) * np.exp(-since / delay)
    slopes = np.diff(np.eye(len(times)), axis=0) / np.diff(times)[:, None]
    matrix: Floats = -np.diff(ramps, axis=1) @ slopes
    matrix[:, 0] += 1
    return matrix


def _whitening(times: Floats, delay: float, until: float) -> tuple[Floats, float]:
    """A matrix that makes a course's errors independent, and the log of the volume that they fill.

    It also turns the course so that a direct push shows in the first point only.
    """
    slow = np.exp(-np.abs(times[:, None] - times) / delay)
    root = np.linalg.cholesky((np.eye(len(times)) + DRIFT * slow) / (1 + DRIFT))
    matrix = np.linalg.inv(root)
    push = np.exp(-np.maximum(times - until, 0) / delay) - np.exp(-(times - times[0]) / delay)
    turn = np.linalg.qr((matrix @ push)[:, None], mode="complete")[0]
    return turn.T @ matrix, float(np.log(root.diagonal()).sum())


class TimeCourses:
    """`values` is delay × gene × point, and `drivers` delay × regulator × point."""

    def __init__(self, data: Measurements) -> None:
        self.data = data
        courses: defaultdict[tuple[str, tuple[Push, ...]], list[int]] = defaultdict(list)
        for column in np.flatnonzero(data.timed).tolist():
            courses[data.experiments[column][:2]].append(column)
        clocks = [np.array([data.experiments[k].times[0] for k in each]) for each in courses.values()]
        steps = [step for times in clocks for step in np.diff(times)]
        self.delays = np.array(DELAYS) * (np.median(steps) if steps else 1.0)
        genes, self.points = len(data.changes), int(data.timed.sum())
        self.values = np.zeros((len(DELAYS), genes, self.points), np.float32)
        self.drivers = np.zeros((len(DELAYS), data.regulators, self.points), np.float32)
        self.counts, self.push_variance = np.zeros((2, genes, self.points), np.float32)
        self.hidden, self.volume = np.zeros(self.points, dtype=bool), np.zeros(len(DELAYS))
        self._constant = np.zeros((len(DELAYS), self.points), np.float32)
        self._filters: dict[tuple[bytes, float], list[tuple[Floats, Floats, float]]] = {}
        first = 0
        for columns, times in zip(courses.values(), clocks, strict=True):
            self._add(columns, times, slice(first, first := first + len(times)))
        self._remove_baselines()

    def _add(self, columns: list[int], times: Floats, points: slice) -> None:
        data, experiment = self.data, self.data.experiments[columns[0]]
        levels = _interpolated(data.changes[:, columns], times)
        activity = levels.copy()
        self.counts[:, points] = data.counts[:, columns].mean(axis=1, keepdims=True)
        self.hidden[points.start] = experiment.hidden or bool(experiment.condition) or not experiment.pushes
        for row, kind, size, until, _ in experiment.pushes:
            if row >= 0 and kind == "inhibitor":
                level = levels[row] + data.centre[row]
                loss = data.scaled(level, size) if data.rooted else np.sign(size) * data.span[row]
                activity[row] += (times <= until) * loss
            elif row >= 0:
                self.push_variance[row, points.start] = _KNOWN_DRIVE
        until = min((push.until for push in experiment.pushes), default=np.inf)
        for index, (whiten, drive, volume) in enumerate(self._filtered(times, until)):
            self.values[index, :, points] = levels @ whiten.T
            self.drivers[index, :, points] = activity[: data.regulators] @ drive.T
            self._constant[index, points] = whiten.sum(axis=1)
            self.volume[index] += volume

    def _filtered(self, times: Floats, until: float) -> list[tuple[Floats, Floats, float]]:
        """For each delay, the matrices for a target and for a regulator. Most courses share them."""
        if (key := (times.tobytes(), until)) not in self._filters:
            pairs = [(delay, *_whitening(times, delay, until)) for delay in self.delays]
            self._filters[key] = [(white, white @ delayed(times, d), volume) for d, white, volume in pairs]
        return self._filters[key]

    def _remove_baselines(self) -> None:
        for index, constant in enumerate(self._constant):
            unpushed = constant * ~self.hidden
            for matrix in (self.values[index], self.drivers[index]):
                matrix -= np.outer(matrix @ unpushed / max(unpushed @ unpushed, 1e-9), constant)


def _interpolated(levels: Floats, times: Floats) -> Floats:
    for row in np.flatnonzero(np.isnan(levels).any(axis=1)):
        seen = ~np.isnan(levels[row])
        levels[row] = np.interp(times, times[seen], levels[row, seen]) if seen.any() else 0
    return levels


class CourseFit:
    """One chain's delays, noise and hidden pushes."""

    def __init__(self, courses: TimeCourses) -> None:
        self.courses, self._genes = courses, np.arange(len(courses.counts))
        self.delay: Ints = np.full(len(self._genes), len(DELAYS) // 2)
        self.variance: Singles = np.ones((len(self._genes), 1), np.float32)
        self.hidden = HiddenPushes(len(self._genes), courses.hidden, HIDDEN_DRIVE)

    def _noise(self) -> Singles:
        courses = self.courses
        values = courses.values[self.delay, self._genes]
        noise = self.variance / np.maximum(courses.counts, 1e-6) + BEND * values**2
        return np.asarray(noise + courses.push_variance)

    def evidence(self, heat: float) -> Timed:
        precision = heat * COURSE_WEIGHT / (self._noise() + self.hidden.variance)
        return Timed(
            self.courses.drivers, self.delay, self.courses.values[self.delay, self._genes], precision
        )

    def learn(self, graph: Graph, rng: np.random.Generator) -> None:
        courses, noise = self.courses, self._noise()
        # Empty slots write to the spare last column.
        slopes = np.zeros((len(self._genes), courses.data.regulators + 1), np.float32)
        slopes[self._genes[:, None], graph.parents] = graph.slopes[-1]
        residuals = courses.values - slopes[:, :-1] @ courses.drivers
        weight = 1 / (noise + self.hidden.variance)
        squares = np.einsum("dgt,dgt,gt->dg", residuals, residuals, weight)
        popularity = np.log(np.bincount(self.delay, minlength=len(DELAYS)) + 1)
        self.delay = draw_choices((popularity - courses.volume)[:, None] - squares / 2, rng)
        self.hidden.learn(residuals[self.delay, self._genes], noise, rng)
        own = squares[self.delay, self._genes] * self.variance[:, 0]
        self.variance = draw_variances(own, (courses.counts > 0).sum(axis=1), courses.data, rng)
