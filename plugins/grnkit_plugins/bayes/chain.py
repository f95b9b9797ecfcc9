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
"""Between rounds, the chain learns everything but the links."""
WARM_UP = 0.33
FIRST_HEAT = 0.4
"""Steady states count for this share at first, so that no early guess is locked in."""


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


def _dense(graph: kernels.Graph, kind: int) -> Singles:
    """The slopes in one kind of data, genes × regulators."""
    slopes = np.zeros((len(graph.parents), len(graph.children)), np.float32)
    targets, slots = np.nonzero(graph.parents >= 0)
    slopes[targets, graph.parents[targets, slots]] = graph.slopes[kind, targets, slots]
    return slopes


def run_chain(problem: Problem, sweeps: int, seed: int, advance: Callable[[int], None]) -> Averages:
    rng, rounds = np.random.default_rng(seed), sweeps // SWEEPS_PER_ROUND
    genes, regulators = problem.classes.of_pair.shape
    experiments, points = problem.steady.changes.shape[1], problem.courses.points
    kinds = bool(experiments) + bool(points)
    steady, courses = SteadyFit(problem.steady), CourseFit(problem.courses)
    structure = Structure(problem.classes, problem.identifiability, problem.steady.span)
    graph = kernels.Graph(np.full((genes, SLOTS), -1), np.zeros((kinds, genes, SLOTS)), np.zeros(regulators))
    row = kernels.workspace(genes, regulators, kinds, experiments, points)
    tally = kernels.Tally(*np.zeros((2, genes, regulators), np.float32))
    trust, warm_up = np.zeros_like(structure.trust), int(rounds * WARM_UP)
    for done in range(rounds):
        if done == warm_up:
            tally.probability[:] = tally.slope[:] = trust[:] = 0
        heat = FIRST_HEAT ** max(1 - done / (0.7 * warm_up), 0)
        evidence = steady.evidence(heat), courses.evidence()
        order = np.concatenate([rng.permutation(genes) for _ in range(SWEEPS_PER_ROUND)])
        normals = rng.standard_normal(1024 + 8 * experiments, np.float32)
        dice = rng.random((len(order), SLOTS + 1))
        kernels.sweep(order, *evidence, structure.beliefs(), graph, row, tally, normals, dice)
        structure.learn(graph, rng)
        if experiments:
            steady.learn(_dense(graph, 0), done >= 0.8 * warm_up, rng)
        if points:
            courses.learn(_dense(graph, -1), rng)
        trust += structure.trust
        advance(SWEEPS_PER_ROUND)
    kept = rounds - warm_up
    probability, slope = (total / np.float32(kept * SWEEPS_PER_ROUND) for total in tally)
    return Averages(probability, slope, trust / kept)
