"""The path against cvxpy, on the problem as the paper writes it."""

import warnings

import cvxpy as cp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grnkit import Dataset, Prior
from grnkit_plugins.convex import Convex

SIZE = 8


def responses(rng, P, noise=0.05):
    size = len(P)
    A = rng.normal(0, 0.4, (size, size)) * (rng.random((size, size)) < 2 / size)
    np.fill_diagonal(A, -1)
    return -np.linalg.solve(A, P) + noise * rng.standard_normal(P.shape), P


def single(rng, size, noise=0.05):
    return responses(rng, -np.eye(size), noise)


def double(rng, size):
    return responses(rng, -np.eye(size) - np.roll(np.eye(size), 1, axis=0))


def replicated(rng, size, noise=0.05):
    return responses(rng, -np.tile(np.eye(size), 3), noise)


def noise_free(rng, size):
    return single(rng, size, noise=0)


def noise_free_replicates(rng, size):
    return replicated(rng, size, noise=0)


def symmetric(rng, size):
    ring = np.roll(np.eye(size), 1, axis=0)
    return np.linalg.inv(0.3 * (ring + ring.T) - np.eye(size)), -np.eye(size)


def all_tied(rng, size):
    return -np.eye(size) - 0.25, -np.eye(size)


def small_integers(rng, size):
    return rng.integers(-1, 2, (size, size - rng.integers(3))).astype(float), None


def duplicate_genes(rng, size):
    Y, P = single(rng, size)
    Y[1], Y[2], Y[5] = Y[0], -2 * Y[0], Y[3] + Y[4]
    return Y, P


def nearly_duplicate_genes(rng, size):
    Y, P = duplicate_genes(rng, size)
    return Y + 1e-8 * rng.standard_normal(Y.shape), P


def constant_genes(rng, size):
    Y, P = single(rng, size)
    Y[0], Y[1], Y[2] = 0, 1, 1
    return Y, P


def few_experiments(rng, size):
    return responses(rng, -np.eye(size)[:, : size // 2] - np.eye(size)[:, size // 2 :])


def unperturbed_genes(rng, size):
    return responses(rng, -np.eye(size)[:, 2:])


def ill_conditioned(rng, size, condition=1e8):
    U, _, V = np.linalg.svd(rng.standard_normal((size, size)))
    return U * np.geomspace(1, 1 / condition, size) @ V, None


def at_the_gram_limit(rng, size):
    return ill_conditioned(rng, size, 10 ** rng.uniform(4, 5.5))


def centred(rng, size):
    Y, P = replicated(rng, size)
    return Y - Y.mean(axis=0), P


def one_weak_direction(rng, size):
    U, values, V = np.linalg.svd(single(rng, size)[0])
    return U * np.append(values[:-1], 1e-8 * values[0]) @ V, None


def uneven_scales(rng, size):
    Y, P = single(rng, size)
    return Y * np.geomspace(1, 1e-8, size)[:, None], P


CASES = [
    single, double, replicated, noise_free, noise_free_replicates, symmetric, all_tied, small_integers,
    duplicate_genes, nearly_duplicate_genes, constant_genes, few_experiments, unperturbed_genes,
    ill_conditioned, at_the_gram_limit, centred, one_weak_direction, uneven_scales,
]  # fmt: skip


def example(case, seed, with_prior, size=SIZE):
    rng = np.random.default_rng(seed)
    Y, P = case(rng, size)
    data = Dataset.from_changes(Y, -np.eye(*Y.shape) if P is None else P)
    confidence = rng.choice([0, 0.3, 1], (size, size)) * with_prior
    costs = (1 - 0.9 * confidence) * (1 - np.eye(size))
    return data, Prior(data.genes, confidence) if with_prior else None, costs


def objective(A, data, costs, zeta):
    Y, P = data.changes()
    return np.linalg.norm(A @ Y + P) + zeta * np.sum(costs * np.abs(A))


def optimum(data, costs, zeta, constrain=lambda A: []):
    Y, P = data.changes()
    A = cp.Variable(costs.shape)
    goal = cp.Minimize(cp.norm(A @ Y + P, "fro") + zeta * cp.sum(cp.multiply(costs, cp.abs(A))))
    with warnings.catch_warnings(action="ignore"):
        cp.Problem(goal, constrain(A)).solve(solver=cp.CLARABEL)
    return objective(A.value, data, costs, zeta)


@pytest.mark.parametrize("with_prior", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_objective_is_no_worse_than_cvxpy(case, with_prior):
    data, prior, costs = example(case, 0, with_prior)
    for zeta in (1e-7, 1e-4, 0.01, 0.1, 0.3, 3):
        weights = Convex(zeta=zeta).infer(data, prior).weights
        assert objective(weights, data, costs, zeta) <= optimum(data, costs, zeta) * (1 + 1e-6)


@given(st.sampled_from(CASES), st.integers(0, 10**6), st.booleans())
def test_every_level_meets_the_optimality_conditions(case, seed, with_prior):
    data, prior, costs = example(case, seed, with_prior)
    Y, P = data.changes()
    path = Convex().infer(data, prior).path
    for events in range(len(path.links)):
        A, bound = path.weights_after(events), path.inside(events) * costs
        pull = -(A @ Y + P) @ Y.T
        slack = 1e-6 * bound + 1e-12 * (np.abs(A) @ np.abs(Y) + 1) @ np.abs(Y.T)
        assert (np.abs(pull) <= bound + slack).all()
        assert (np.abs(pull - bound * path.signs_after(events)) <= slack)[A != 0].all()


@pytest.mark.parametrize("case", [single, replicated, noise_free, duplicate_genes, unperturbed_genes])
def test_direct_solve_agrees_with_the_path(case):
    data, prior, costs = example(case, 1, True)
    for zeta in (0.001, 0.1):
        by_path, direct = (Convex(zeta=zeta, solver=each).infer(data, prior) for each in ("path", "cvxpy"))
        expected = objective(by_path.weights, data, costs, zeta)
        assert objective(direct.weights, data, costs, zeta) == pytest.approx(expected, rel=1e-6)
        if case is not duplicate_genes:
            assert np.array_equal(np.sign(direct.weights), np.sign(by_path.weights))


@pytest.mark.parametrize("case", [ill_conditioned, uneven_scales, nearly_duplicate_genes, constant_genes])
def test_direct_solve_is_accurate_on_nearly_singular_data(case):
    data, prior, costs = example(case, 1, True)
    by_path, direct = (
        Convex(zeta=1e-5, solver=each).infer(data, prior).weights for each in ("path", "cvxpy")
    )
    assert objective(direct, data, costs, 1e-5) == pytest.approx(
        objective(by_path, data, costs, 1e-5), rel=1e-6
    )


@pytest.mark.parametrize("case", [ill_conditioned, nearly_duplicate_genes])
def test_long_paths_on_nearly_singular_data_keep_their_digits(case):
    data, _, costs = example(case, 11, False, size=20)
    weights = Convex(zeta=0.001).infer(data).weights
    assert objective(weights, data, costs, 0.001) <= optimum(data, costs, 0.001) * (1 + 1e-6)


def test_constraints_hold_at_their_optimum():
    data, _, _ = example(single, 2, False)
    free = Convex(zeta=0.02).infer(data).weights
    confidence = 0.5 * (np.random.default_rng(0).random(free.shape) < 0.7) * (1 - np.eye(SIZE))
    confidence[1, 0] = 0.5
    signs = -np.sign(free) * (confidence > 0) * np.tri(SIZE).T
    prior = Prior(data.genes, confidence, signs=signs)
    costs = (1 - 0.9 * confidence) * (1 - np.eye(SIZE))
    zero = (confidence == 0) & ~np.eye(SIZE, dtype=bool)
    zero[1, 0] = True

    method = Convex(zeta=0.02, signs=True, within_prior=True, absent=[("g1", "G2")])
    network = method.infer(data, prior)
    best = optimum(data, costs, 0.02, lambda A: [A[zero] == 0, cp.multiply(signs, A) >= 0])
    assert objective(network.weights, data, costs, 0.02) == pytest.approx(best, rel=1e-6)
    assert network.link_count and not network.weights[zero].any() and (network.weights * signs >= 0).all()


@pytest.mark.parametrize("options", [{"zeta": 0.01}, {}])
def test_the_stability_constraint_gives_a_stable_network(options):
    data, _, _ = example(small_integers, 3, False)
    assert np.linalg.eigvals(Convex(**options).infer(data).weights).real.max() > 0
    assert np.linalg.eigvals(Convex(stable=True, **options).infer(data).weights).real.max() < 0
