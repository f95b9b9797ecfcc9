"""The Gibbs sampler's inner loops. Regulators are the first rows of every matrix."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grnkit import Floats, Ints
from grnkit.jit import kernel

Singles: TypeAlias = NDArray[np.float32]

SLOTS = 12
FAINT = 1e-3
MOST_FEEDBACK = 4.0
_FAST = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}}


class Evidence(NamedTuple):
    changes: Singles
    precision: Singles
    push: Singles
    slack: Singles
    lagged: Singles
    lag: Ints
    course: Singles
    course_precision: Singles


class Beliefs(NamedTuple):
    odds: Singles
    hub_shape: float
    growth: Floats
    target_slab: Floats
    regulator_slab: Floats
    pairing: float
    chain: float


class State(NamedTuple):
    parents: Ints
    weights: Floats
    gain: Floats
    response: Singles
    expected: Singles
    children: Floats
    together: Singles


class Tally(NamedTuple):
    probability: Singles
    weight: Singles


class Row(NamedTuple):
    reach: Floats
    moved: Ints
    target: Singles
    precision: Singles
    weight: Singles
    scratch: Singles
    cross: Floats
    solved: Floats
    factor: Floats
    members: Ints
    sums: Floats


@kernel(**_FAST)
def _project(regressors, vector, out):
    """Add each regressor's product with the vector to `out`."""
    if len(vector):
        for j in range(len(regressors)):
            total = np.float32(0)
            for k in range(len(vector)):
                total += regressors[j, k] * vector[k]
            out[j] += total


@kernel(**_FAST)
def _moments(regressors, weight, target, squares, products):
    if len(weight):
        for j in range(len(regressors)):
            square = product = np.float32(0)
            for k in range(len(weight)):
                weighted = regressors[j, k] * weight[k]
                square += weighted * regressors[j, k]
                product += weighted * target[k]
            squares[j] += square
            products[j] += product


@kernel(**_FAST)
def _cross(regressors, weight, j, scratch, out):
    for k in range(len(weight)):
        scratch[k] = weight[k] * regressors[j, k]
    _project(regressors, scratch[: len(weight)], out)


@kernel(**_FAST)
def _detach(i, evidence, state, row):
    gain, X, reach = state.gain, state.response, row.reach
    parents, weights, changes, precision = state.parents, state.weights, evidence.changes, evidence.precision
    moved, target, total, scratch, push = row.moved, row.target, row.precision, row.scratch, evidence.push
    count, size = 0, X.shape[1]
    if i < len(gain) and state.children[i] and size:
        for g in range(len(gain)):
            reach[g] = gain[g, i] / gain[i, i]
        for g in range(len(X)):
            if g >= len(gain):
                reach[g] = 0.0
                for slot in range(SLOTS):
                    if parents[g, slot] >= 0:
                        reach[g] += weights[g, slot] * reach[parents[g, slot]]
            if abs(reach[g]) > FAINT:
                moved[count] = g
                count += 1
    else:
        reach[: len(gain)] = 0.0
        reach[i], moved[0], count = 1.0, i, 1
    for k in range(size):
        scratch[k] = X[i, k] - push[i, k]
        target[k], total[k] = 0.0, 1e-12
    for g in moved[:count]:
        u = np.float32(reach[g])
        for k in range(size):
            X[g, k] -= u * scratch[k]
            total[k] += precision[g, k] * u * u
            target[k] += precision[g, k] * u * (changes[g, k] - X[g, k])
    weight, slack = row.weight, evidence.slack
    for k in range(size):
        target[k] /= total[k]
        weight[k] = total[k] / (np.float32(1) + total[k] * slack[i, k])
    return count


@kernel(**_FAST)
def _condition(parents, skipped, row):
    """Take the other slots' regulators out of every candidate, by Cholesky steps."""
    sums, solved, cross, factor, members = row.sums, row.solved, row.cross, row.factor, row.members
    size, count = sums.shape[1], 0
    for j in range(size):
        sums[3, j], sums[4, j] = sums[0, j], sums[1, j]
    for slot in range(SLOTS):
        parent = parents[slot]
        if parent < 0 or slot == skipped:
            continue
        root = np.sqrt(max(sums[3, parent], 0.0) + sums[2, parent])
        score = sums[4, parent] / root
        for j in range(size):
            solved[count, j] = cross[slot, j]
        for earlier in range(count):
            overlap = solved[earlier, parent]
            for j in range(size):
                solved[count, j] -= overlap * solved[earlier, j]
        for j in range(size):
            solved[count, j] /= root
            sums[3, j] -= solved[count, j] ** 2
            sums[4, j] -= solved[count, j] * score
        factor[0, count], factor[1, count], members[count] = root, score, slot
        count += 1
    return count


@kernel(**_FAST)
def _chances(i, skipped, beliefs, state, row):
    parents, sums, together, children = state.parents[i], row.sums, state.together, state.children
    count = _condition(parents, skipped, row)
    odds, size = beliefs.odds[i], sums.shape[1]
    growth = beliefs.growth[count] / (SLOTS - count)
    for j in range(size):
        variance = 1 / (max(sums[3, j], 0.0) + sums[2, j])
        sums[3, j] = sums[4, j] * variance
        sums[4, j] *= 0.5 * sums[3, j]
        sums[5, j] = growth * odds[j] * (beliefs.hub_shape + children[j]) * np.sqrt(variance * sums[2, j])
    for slot in row.members[:count]:
        other = parents[slot]
        sums[5, other] = 0.0
        if beliefs.pairing:
            for j in range(size):
                chance = children[other] * children[j] / len(state.parents)
                sums[5, j] *= ((together[other, j] + beliefs.pairing) / (chance + beliefs.pairing)) ** (1/count)
        if beliefs.chain != 1:
            for j in state.parents[other]:
                if j >= 0:
                    sums[5, j] *= beliefs.chain
            for j in range(size):
                if children[j]:
                    for t in range(SLOTS):
                        if state.parents[j, t] == other:
                            sums[5, j] *= beliefs.chain
    top = 0.0
    for j in range(size):
        if sums[5, j] > 0 and sums[4, j] > top:
            top = sums[4, j]
    total = np.exp(-top)
    for j in range(size):
        sums[5, j] *= np.exp(np.float32(min(max(sums[4, j] - top, -80.0), 0.0)))
        total += sums[5, j]
    for j in range(size):
        sums[5, j] /= total


@kernel(**_FAST)
def _count(parents, slot, step, state):
    parent = parents[slot]
    if parent >= 0:
        state.children[parent] += step
        for other in parents:
            if other >= 0 and other != parent:
                state.together[parent, other] += step
                state.together[other, parent] += step


@kernel(**_FAST)
def _redraw_parents(i, evidence, beliefs, state, tally, row, rng):
    parents, sums, cross = state.parents[i], row.sums, row.cross
    size = sums.shape[1]
    X, lagged, timed = state.response[:size], evidence.lagged[evidence.lag[i]], evidence.course_precision[i]
    for j in range(size):
        sums[0, j] = sums[1, j] = 0.0
        sums[2, j] = beliefs.target_slab[i] * beliefs.regulator_slab[j]
    _moments(X, row.weight, row.target, sums[0], sums[1])
    _moments(lagged, timed, evidence.course[i], sums[0], sums[1])
    for slot in range(SLOTS):
        if parents[slot] >= 0:
            cross[slot] = 0.0
            _cross(X, row.weight, parents[slot], row.scratch, cross[slot])
            _cross(lagged, timed, parents[slot], row.scratch, cross[slot])
    probability, weight = tally.probability[i], tally.weight[i]
    current = False
    for slot in range(SLOTS):
        old = parents[slot]
        _count(parents, slot, -1, state)
        if old >= 0 or not current:
            _chances(i, slot, beliefs, state, row)
            filled = sums[5].sum()
        for j in range(size):
            probability[j] += sums[5, j]
            weight[j] += sums[5, j] * sums[3, j]
        new, left = -1, rng.random()
        if left < filled:
            for j in range(size):
                left -= sums[5, j]
                if left < 0:
                    new = j
                    break
        parents[slot], current = new, new < 0
        _count(parents, slot, 1, state)
        if new >= 0 and new != old:
            cross[slot] = 0.0
            _cross(X, row.weight, new, row.scratch, cross[slot])
            _cross(lagged, timed, new, row.scratch, cross[slot])


@kernel(**_FAST)
def _redraw_weights(i, state, row, rng):
    parents, weights, gain, reach = state.parents[i], state.weights[i], state.gain, row.reach
    count = _condition(parents, -1, row)
    weights[:] = 0.0
    loop = 1.0
    for a in range(count - 1, -1, -1):
        value = row.factor[1, a] + rng.standard_normal()
        for slot in row.members[a + 1 : count]:
            value -= row.solved[a, parents[slot]] * weights[slot]
        slot = row.members[a]
        weights[slot] = value / row.factor[0, a]
        loop += weights[slot] * reach[parents[slot]]
    bounded = min(max(loop, 1 / MOST_FEEDBACK), MOST_FEEDBACK)
    if bounded != loop:
        for slot in row.members[:count]:
            if abs(reach[parents[slot]]) > 1e-9:
                weights[slot] *= (bounded - 1) / (loop - 1)
    if i < len(gain) and state.response.shape[1]:
        step = row.sums[3]
        for j in range(len(gain)):
            step[j] = -bounded * gain[i, j]
        step[i] += bounded
        for slot in row.members[:count]:
            parent, weight = parents[slot], weights[slot]
            for j in range(len(gain)):
                step[j] += weight * gain[parent, j]
        for g in range(len(gain)):
            u = reach[g]
            if abs(u) > 1e-9:
                for j in range(len(gain)):
                    gain[g, j] += u * step[j]
    return bounded


@kernel(**_FAST)
def _attach(i, moved, evidence, state, row, normals, rng):
    X, expected, scratch, slack = state.response, state.expected, row.scratch, evidence.slack
    size, target, precision, push = X.shape[1], row.target, row.precision, evidence.push
    scratch[:size] = 0.0
    for slot in range(SLOTS):
        parent, weight = state.parents[i, slot], np.float32(state.weights[i, slot])
        if parent >= 0:
            for k in range(size):
                scratch[k] += weight * X[parent, k]
    noise = normals[int(rng.random() * (len(normals) - size)) :]
    for k in range(size):
        expected[i, k] = scratch[k] + push[i, k]
        variance = slack[i, k] / (np.float32(1) + slack[i, k] * precision[k])
        scratch[k] += variance * precision[k] * (target[k] - scratch[k]) + np.sqrt(variance) * noise[k]
    for g in row.moved[:moved]:
        u = np.float32(row.reach[g])
        for k in range(size):
            X[g, k] += u * scratch[k]


@kernel(**_FAST)
def sweep(order, evidence, beliefs, state, tally, row, normals, rng):
    for i in order:
        moved = _detach(i, evidence, state, row)
        _redraw_parents(i, evidence, beliefs, state, tally, row, rng)
        loop = _redraw_weights(i, state, row, rng)
        _attach(i, moved, evidence, state, row, normals, rng)
        for slot in range(SLOTS):
            state.weights[i, slot] /= loop


def workspace(genes, regulators, experiments, moments):
    def singles(size):
        return np.zeros(size, np.float32)

    return Row(np.zeros(genes), np.zeros(genes, np.int64), singles(experiments), singles(experiments), singles(experiments),
        singles(max(experiments, moments)), np.zeros((SLOTS, regulators)), np.zeros((SLOTS, regulators)), np.zeros((2, SLOTS)),
        np.zeros(SLOTS, np.int64), np.zeros((6, regulators)))
