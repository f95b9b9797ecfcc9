"""One Markov chain, from an empty network to its averages."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from grnkit import Floats, Prior
from grnkit_plugins.bayes import kernels
from grnkit_plugins.bayes.course_fit import CourseFit
from grnkit_plugins.bayes.courses import TimeCourses
from grnkit_plugins.bayes.kernels import SLOTS, Singles
from grnkit_plugins.bayes.measurements import Measurements
from grnkit_plugins.bayes.steady import SteadyFit, SteadyStates
from grnkit_plugins.bayes.structure import Structure
from grnkit_plugins.bayes.trust import PairClasses

SWEEPS_PER_ROUND = 2
"""Between rounds, the chain learns everything but the links. Genes that cannot regulate get one sweep."""
HEATING, MATURING = 0.23, 0.1
"""The shares of the rounds that come before and after the wait for the noise to settle. The rest are kept."""
FIRST_HEAT = 0.4
"""Steady states count for this share at first, so that no early guess is locked in."""
SETTLED = 0.04
"""The noise has settled when its mean log variance falls by less than this in two rounds."""


class Problem:
    """What all chains share."""

    def __init__(self, data: Measurements, priors: Sequence[Prior]) -> None:
        self.data, self.steady, self.courses = data, SteadyStates(data), TimeCourses(data)
        self.classes = PairClasses(priors, data.order, data.regulators)
        self.identifiability = self.steady.identifiability()[: data.regulators]


class Averages(NamedTuple):
    probability: Singles
    slope: Singles
    """Times the probability."""
    trust: Floats


class Chain:
    def __init__(self, problem: Problem, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        genes, regulators = self.shape = problem.classes.of_pair.shape
        self.experiments, self.points = problem.steady.changes.shape[1], problem.courses.points
        kinds = bool(self.experiments) + bool(self.points)
        self.steady, self.courses = SteadyFit(problem.steady), CourseFit(problem.courses)
        self.structure = Structure(problem.classes, problem.identifiability, problem.steady.span)
        parents, slopes = np.full((genes, SLOTS), -1), np.zeros((kinds, genes, SLOTS))
        self.graph = kernels.Graph(parents, slopes, np.zeros(regulators))
        self.row = kernels.workspace(genes, regulators, kinds, self.experiments, self.points)
        self.tally = kernels.Tally(*np.zeros((2, genes, regulators), np.float32))

    def run(self, sweeps: int, advance: Callable[[int], None]) -> Averages:
        rounds = sweeps // SWEEPS_PER_ROUND
        heating, maturing = round(rounds * HEATING), round(rounds * MATURING)
        noise = []
        for heat in np.geomspace(FIRST_HEAT, 1, heating).tolist():
            noise.append(self._round(heat, settled=False))
            advance(SWEEPS_PER_ROUND)
        # Unexplained responses pass for noise at first, and each link that is found lowers the bar for more.
        for _ in range(rounds):
            noise.append(self._round(1.0, settled=False))
            if noise[-3] - noise[-1] < SETTLED:
                break
        trusts = []
        for done in range(rounds - heating):
            if done == maturing:
                self.tally.probability[:] = self.tally.slope[:] = 0
            self._round(1.0, settled=True)
            trusts.append(self.structure.trust.copy())
            advance(SWEEPS_PER_ROUND)
        visits = np.full((self.shape[0], 1), len(trusts) - maturing, np.float32)
        visits[: self.shape[1]] *= SWEEPS_PER_ROUND
        probability, slope = (total / visits for total in self.tally)
        return Averages(probability, slope, np.mean(trusts[maturing:], axis=0))

    def _round(self, heat: float, settled: bool) -> float:
        """Redraw the links and then all else. Gives the mean log variance of the noise."""
        rng, (genes, regulators) = self.rng, self.shape
        # Thousands of wrongly linked targets would outvote a regulator's own measurements.
        evidence = self.steady.evidence(heat, genes if settled else regulators), self.courses.evidence()
        order = np.concatenate([rng.permutation(regulators), rng.permutation(genes)])
        normals = rng.standard_normal(1024 + 8 * self.experiments, np.float32)
        dice = rng.random((len(order), SLOTS + 1))
        kernels.sweep(
            order, *evidence, self.structure.beliefs(), self.graph, self.row, self.tally, normals, dice
        )
        self.structure.learn(self.graph, rng)
        if self.experiments:
            self.steady.learn(self._slopes(0), settled, rng)
        if self.points:
            self.courses.learn(self._slopes(-1), rng)
        return float(np.log(self.steady.variance * self.courses.variance).mean())

    def _slopes(self, kind: int) -> Singles:
        """The slopes in one kind of data, genes × regulators."""
        slopes, parents = np.zeros(self.shape, np.float32), self.graph.parents
        targets, slots = np.nonzero(parents >= 0)
        slopes[targets, parents[targets, slots]] = self.graph.slopes[kind, targets, slots]
        return slopes
