"""The kernels against exact enumeration and plain linear algebra."""

from itertools import product
from math import gamma

import numpy as np
import pytest

from grnkit_plugins.bayes import kernels
from grnkit_plugins.bayes.kernels import SLOTS

GENES, SLAB, HUB_SHAPE, ODDS, KINSHIP = 3, 4.0, 0.7, np.array([0.5, 1.5, 1.0]), 0.8
GROWTH = np.r_[1.0, 0.5, np.ones(SLOTS - 2)]
LINKS = [(1, 0), (2, 0), (2, 1)]


def single(values):
    return np.array(values, np.float32, order="C")


def steady_states(changes, precision, push, slack, regulators):
    return kernels.Steady(
        *map(single, (changes, precision, push, slack, push, push)), np.eye(regulators), len(changes)
    )


def courses(drivers, values):
    return kernels.Timed(
        single([drivers]), np.zeros(len(values), int), single(values), single(1 + 0 * values)
    )


def run(steady, timed, allowed, sweeps):
    rng, (genes, regulators) = np.random.default_rng(0), allowed.shape
    experiments, points = steady.changes.shape[1], timed.values.shape[1]
    kinds = bool(experiments) + bool(points)
    beliefs = kernels.Beliefs(
        allowed.astype(np.int32),
        np.array([0.0, 1.0]),
        np.resize(ODDS, regulators),
        HUB_SHAPE,
        GROWTH,
        np.full(genes, SLAB),
        np.ones(regulators),
        KINSHIP,
    )
    graph = kernels.Graph(np.full((genes, SLOTS), -1), np.zeros((kinds, genes, SLOTS)), np.zeros(regulators))
    tally = kernels.Tally(*np.zeros((2, genes, regulators), np.float32))
    row, order = (
        kernels.workspace(genes, regulators, kinds, experiments, points),
        np.tile(range(genes), sweeps),
    )
    normals, dice = rng.standard_normal(200_000, np.float32), rng.random((len(order), SLOTS + 1))
    kernels.sweep(order, steady, timed, beliefs, graph, row, tally, normals, dice)
    return tally.probability / sweeps, graph


def log_normal(residual, covariance):
    solved = np.linalg.solve(covariance, residual[..., None])[..., 0]
    return -0.5 * ((residual * solved).sum(axis=-1) + np.linalg.slogdet(covariance)[1])


def enumerated(steady, timed):
    """Every network's posterior, with its steady slopes integrated by quadrature."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(24)
    posterior, total = np.zeros((GENES, GENES)), 0.0
    for present in product([0, 1], repeat=len(LINKS)):
        links = np.zeros((GENES, GENES), dtype=bool)
        links[tuple(np.transpose(LINKS))] = present
        grid = np.array(list(product(range(len(nodes)), repeat=links.sum())), dtype=int)
        B = np.zeros((len(grid), GENES, GENES))
        B[:, links] = nodes[grid] / np.sqrt(SLAB)
        G, fit = np.linalg.inv(np.eye(GENES) - B), np.log(weights[grid] / weights.sum()).sum(axis=1)
        for y, precision, push, slack in zip(*(matrix.T for matrix in steady[:4]), strict=True):
            seen = precision > 0
            covariance = (G[:, seen] * slack) @ G[:, seen].mT + np.diag(1 / precision[seen])
            fit += log_normal((y - G @ push)[:, seen], covariance)
        # Given its steady slope, a link's slope in time is Gaussian, and so is the course.
        kinship = KINSHIP if steady.changes.size else 0.0
        for gene, values in enumerate(timed.values if timed.values.size else ()):
            drivers = timed.drivers[0, links[gene]]
            covariance = np.eye(len(values)) + (1 - kinship**2) / SLAB * drivers.T @ drivers
            fit += log_normal(values - kinship * B[:, gene] @ timed.drivers[0], covariance)
        hubs = np.prod([gamma(HUB_SHAPE + count) for count in links.sum(axis=0)] * ODDS ** links.sum(axis=0))
        weight = hubs * np.prod([GROWTH[:count].prod() for count in links.sum(axis=1)]) * np.exp(fit).sum()
        posterior, total = posterior + weight * links, total + weight
    return posterior / total


@pytest.mark.parametrize(("experiments", "points"), [(4, 0), (0, 5), (4, 5)])
def test_probabilities_match_exact_enumeration(experiments, points):
    rng, B = np.random.default_rng(3), np.array([[0, 0, 0], [0.8, 0, 0], [0, -0.6, 0]])
    push = -3 * np.eye(GENES)[:, [0, 1, 2, 0]]
    changes = np.linalg.solve(np.eye(GENES) - B, push) + rng.normal(size=push.shape)
    precision, slack = rng.uniform(0.5, 1.5, push.shape), rng.uniform(0.1, 0.6, push.shape)
    precision[1, 3] = 0
    matrices = (matrix[:, :experiments] for matrix in (changes, precision, push, slack))
    steady, drivers = steady_states(*matrices, GENES), rng.normal(size=(GENES, points))
    timed = courses(drivers, B @ drivers + rng.normal(size=drivers.shape))

    exact = enumerated(steady, timed)
    sampled, _ = run(steady, timed, np.tri(GENES, k=-1), 20_000)
    assert np.count_nonzero((exact > 0.1) & (exact < 0.9)) >= 2
    np.testing.assert_allclose(sampled, exact, atol=0.012)


def test_rank_one_updates_track_the_inverse_through_cycles_and_leaves():
    B = np.zeros((6, 6))
    B[[1, 2, 0, 3, 4, 5], [0, 1, 2, 2, 3, 0]] = 0.8, -0.7, 0.6, 0.9, 0.5, -0.8
    push = -20 * np.eye(6)[:, :4]
    changes = np.linalg.solve(np.eye(6) - B, push)
    steady = steady_states(changes, np.ones(push.shape), push, np.zeros(push.shape), 4)
    probability, graph = run(steady, courses(np.zeros((4, 0)), np.zeros((6, 0))), np.ones((6, 4)), 300)

    drawn = np.zeros((6, 7))
    drawn[np.arange(6)[:, None], graph.parents] = graph.slopes[0]
    inverse = np.linalg.inv(np.eye(6) - drawn[:, :6])
    np.testing.assert_allclose(steady.gain, inverse[:4, :4], atol=1e-6)
    np.testing.assert_allclose(steady.levels, inverse @ push, atol=0.1)
    np.testing.assert_array_equal(probability > 0.9, B[:, :4] != 0)
