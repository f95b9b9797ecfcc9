"""One chain's view of the time courses: delays, noise, hidden pushes and regulators' activities."""

import numpy as np

from grnkit import Ints
from grnkit.jit import kernel
from grnkit_plugins.bayes.courses import TimeCourses
from grnkit_plugins.bayes.kernels import Singles, Timed
from grnkit_plugins.bayes.noise import HiddenPushes, draw_choices, draw_variances

HIDDEN_PUSH = 1000.0
"""The variance of a push on an unknown target, in units of the noise."""
COURSE_WEIGHT = 0.75
"""What a point counts for, as its regulators' levels are noisy too."""
COURSE_BEND = 0.3
"""The variance of a link's effect as a share of its square."""
WANDER, WANDER_GROWTH = 0.05, 0.015
"""The variance of a regulator's activity around its delayed level, and its growth with that level squared.
Without it, the targets of one regulator seem to regulate each other."""
DEPTHS = np.array([0, 0.03, 0.1, 0.3, 1], np.float32)
"""The shares of a regulator's lowest reading that an inhibitor may take away."""


@kernel(fastmath=True)
def _redraw_wander(
    slopes: Singles, weight: Singles, variance: Singles, normals: Singles, residual: Singles, wander: Singles
) -> None:
    """Redraw each regulator's wander from its targets' residuals. Those with no target get none."""
    for j in range(len(wander)):
        targets = np.flatnonzero(slopes[:, j])
        for t in range(wander.shape[1]):
            precision, total = 1 / variance[j, t], 0.0
            for i in targets:
                precision += weight[i, t] * slopes[i, j] ** 2
                total += weight[i, t] * slopes[i, j] * (residual[i, t] + slopes[i, j] * wander[j, t])
            drawn = (total + np.sqrt(precision) * normals[j, t]) / precision if len(targets) else 0.0
            for i in targets:
                residual[i, t] -= slopes[i, j] * (drawn - wander[j, t])
            wander[j, t] = drawn


class CourseFit:
    def __init__(self, courses: TimeCourses) -> None:
        self.courses, self._genes = courses, np.arange(len(courses.counts))
        self.delay: Ints = np.full(len(self._genes), len(courses.delays) // 2)
        self.variance: Singles = np.ones((len(self._genes), 1), np.float32)
        self.hidden = HiddenPushes(courses.hidden, np.full(len(self._genes), HIDDEN_PUSH))
        self.bendable: Singles = np.zeros_like(courses.counts)
        self.wander: Singles = np.zeros_like(courses.drivers[0])
        self.depth: Singles = np.full(len(self.wander), np.median(DEPTHS))
        self.drivers = self._activities()

    def _activities(self) -> Singles:
        return np.asarray(self.courses.drivers + self.wander + self.depth[:, None] * self.courses.basal)

    def _noise(self) -> Singles:
        noise = self.variance / np.maximum(self.courses.counts, 1e-6)
        return np.asarray(noise + COURSE_BEND * self.bendable + self.courses.push_variance)

    def evidence(self) -> Timed:
        precision = COURSE_WEIGHT * self.courses.weight / (self._noise() + self.hidden.variance)
        values = self.courses.values[self.delay, self._genes]
        return Timed(self.drivers, self.delay, values, np.asarray(precision, np.float32))

    def learn(self, slopes: Singles, rng: np.random.Generator) -> None:
        courses, noise = self.courses, self._noise()
        weight = np.reciprocal(noise + self.hidden.variance)
        residuals = courses.values - slopes @ self.drivers
        squares = np.einsum("dgt,dgt,gt->dg", residuals, residuals, weight)
        popularity = np.log(np.bincount(self.delay, minlength=len(courses.delays)) + 1)
        self.delay = draw_choices((popularity - courses.volume)[:, None] - squares / 2, rng)
        chosen = self.delay, self._genes
        residual, self.bendable = residuals[chosen], (slopes**2 @ self.drivers**2)[chosen]
        self.hidden.learn(residual, noise, rng)
        self._draw_depths(slopes, weight, residual, rng)
        spread = WANDER + WANDER_GROWTH * courses.drivers[1] ** 2
        normals = rng.standard_normal(spread.shape, np.float32)
        _redraw_wander(slopes, weight, spread, normals, residual, self.wander)
        self.drivers = self._activities()
        df = np.count_nonzero((courses.counts > 0) & (courses.push_variance == 0), axis=1)
        self.variance = draw_variances(squares[chosen] * self.variance[:, 0], df, courses.data, rng)

    def _draw_depths(
        self, slopes: Singles, weight: Singles, residual: Singles, rng: np.random.Generator
    ) -> None:
        for j in np.flatnonzero(self.courses.basal[0].any(axis=1)):
            effect, steps = slopes[:, j, None] * self.courses.basal[self.delay, j], DEPTHS - self.depth[j]
            fit = steps * np.vdot(effect * weight, residual) - steps**2 / 2 * np.vdot(effect * weight, effect)
            choice = draw_choices(fit, rng)
            residual -= steps[choice] * effect
            self.depth[j] = DEPTHS[choice]
