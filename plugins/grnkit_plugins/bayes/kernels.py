"""The Gibbs sampler's inner loops, which redraw one gene's regulators at a time.

Regulators are the first rows of every matrix. A link has a slope in each kind of data that is present,
steady states first, so a row's regression has one or two features for each regulator.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from grnkit import Floats, Ints
from grnkit.jit import kernel

Singles: TypeAlias = NDArray[np.float32]

SLOTS = 16
"""The most regulators that one gene can have."""
_FAINT = 1e-3  # A gene that gets less than this share of another's move is left where it is.
_MOST_FEEDBACK = 4.0  # The factor by which the cycles through a gene may amplify or damp it.
# These kernels allocate nothing, and counting references to their arrays would take half their time.
_FAST: dict[str, Any] = {"fastmath": {"reassoc", "contract", "arcp", "nsz", "nnan"}, "_nrt": False}


class Steady(NamedTuple):
    """Steady states, genes × experiments: level = slopes × regulators' levels + push + slack."""

    changes: Singles
    precision: Singles
    """Of the measurement; 0 where it is missing."""
    push: Singles
    slack: Singles
    """The variance of a gene's own fluctuation, which its targets feel too."""
    levels: Singles
    """The current draw of the true changes."""
    expected: Singles
    """What each gene's regulators and pushes account for."""
    gain: Floats
    """(I - B)⁻¹ among the regulators."""
    heard: int
    """Only this many of the first genes inform their regulators' levels."""


class Timed(NamedTuple):
    """Time courses as a regression with independent errors."""

    drivers: Singles
    """delay × regulator × point."""
    delay: Ints
    """By gene."""
    values: Singles
    precision: Singles


class Beliefs(NamedTuple):
    """The prior. A link's odds are the product of a factor for its pair, regulator and target."""

    pair_class: NDArray[np.int32]
    class_odds: Floats
    regulator_odds: Floats
    hub_shape: float
    """A regulator's odds are also multiplied by this plus its number of other targets."""
    growth: Floats
    """The target's factor, by its number of other regulators."""
    target_slab: Floats
    regulator_slab: Floats
    """A slope's prior precision is the product of these two."""
    kinship: float
    """The prior correlation of a link's two slopes."""


class Graph(NamedTuple):
    parents: Ints
    """gene × slot, -1 where empty."""
    slopes: Floats
    """kind of data × gene × slot."""
    children: Floats
    """Each regulator's number of targets."""


class Tally(NamedTuple):
    """Sums over sweeps, genes × regulators."""

    probability: Singles
    slope: Singles
    """Weighted by the probability."""


class Row(NamedTuple):
    """Room to work on one gene."""

    reach: Floats
    """How far each gene moves when this one does."""
    moved: Ints
    target: Singles
    """By experiment: the change that this gene and its descendants ask of its regulators."""
    certainty: Singles
    weight: Singles
    """The precision of `target`, without and with the slack."""
    scratch: Singles
    odds: Floats
    slab: Floats
    moments: Floats
    """By feature: its square, its product with the target, and that with its regulator's other feature."""
    left: Floats
    """The same, given the other slots."""
    cross: Floats
    """The rows of the precision matrix that belong to filled slots."""
    solved: Floats
    pivots: Floats
    members: Ints
    """For each Cholesky step, its row of `cross` and its feature."""
    chance: Floats
    mean: Floats
    exponent: Floats


def workspace(genes: int, regulators: int, kinds: int, experiments: int, points: int) -> Row:
    features, steps = kinds * regulators, kinds * SLOTS
    target, certainty, weight = np.zeros((3, experiments), np.float32)
    odds, slab, chance, mean, exponent = np.zeros((5, regulators))
    return Row(
        reach=np.zeros(genes),
        moved=np.zeros(genes, np.int64),
        target=target,
        certainty=certainty,
        weight=weight,
        scratch=np.zeros(max(experiments, points), np.float32),
        odds=odds,
        slab=slab,
        moments=np.zeros((3, features)),
        left=np.zeros((3, features)),
        cross=np.zeros((steps, features)),
        solved=np.zeros((steps, features)),
        pivots=np.zeros((steps, 2)),
        members=np.zeros((steps, 2), np.int64),
        chance=chance,
        mean=mean,
        exponent=exponent,
    )


@kernel(**_FAST)
def _detach(i: int, steady: Steady, graph: Graph, row: Row) -> int:
    """Take gene i's regulation and slack out of all levels. Gives the number of genes that moved."""
    levels, gain, reach = steady.levels, steady.gain, row.reach
    size, moved = levels.shape[1], 0
    if i < len(gain) and graph.children[i]:
        for g in range(len(levels)):
            share = 0.0
            if g < len(gain):
                share = gain[g, i] / gain[i, i]
            else:
                for slot in range(SLOTS):
                    if graph.parents[g, slot] >= 0:
                        share += graph.slopes[0, g, slot] * reach[graph.parents[g, slot]]
            reach[g] = share
            if abs(share) > _FAINT:
                row.moved[moved] = g
                moved += 1
    else:
        for g in range(len(gain)):
            reach[g] = 0.0
        reach[i], row.moved[0], moved = 1.0, i, 1
    for k in range(size):
        row.scratch[k] = levels[i, k] - steady.push[i, k]
        row.target[k], row.certainty[k] = 0.0, 1e-12
    for g in row.moved[:moved]:
        u = np.float32(reach[g])
        for k in range(size):
            levels[g, k] -= u * row.scratch[k]
        for k in range(size if g < steady.heard or g == i else 0):
            row.certainty[k] += steady.precision[g, k] * u * u
            row.target[k] += steady.precision[g, k] * u * (steady.changes[g, k] - levels[g, k])
    for k in range(size):
        row.target[k] /= row.certainty[k]
        row.weight[k] = row.certainty[k] / (np.float32(1) + row.certainty[k] * steady.slack[i, k])
    return moved


@kernel(**_FAST)
def _moments(regressors: Singles, weight: Singles, target: Singles, first: int, row: Row) -> None:
    for j in range(len(row.odds)):
        square = product = np.float32(0)
        for k in range(len(weight)):
            weighted = regressors[j, k] * weight[k]
            square += weighted * regressors[j, k]
            product += weighted * target[k]
        row.moments[0, first + j], row.moments[1, first + j] = square + row.slab[j], product


@kernel(**_FAST)
def _cross(regressors: Singles, weight: Singles, parent: int, row: Row, out: Floats) -> None:
    for k in range(len(weight)):
        row.scratch[k] = weight[k] * regressors[parent, k]
    for j in range(len(out)):
        total = np.float32(0)
        for k in range(len(weight)):
            total += regressors[j, k] * row.scratch[k]
        out[j] = total


@kernel(**_FAST)
def _fill(i: int, slot: int, parent: int, steady: Steady, timed: Timed, row: Row) -> None:
    """Set the rows of the precision matrix for the regulator in this slot."""
    size, width = len(row.odds), row.cross.shape[1]
    kinds = width // size
    first, last = row.cross[slot * kinds], row.cross[slot * kinds + kinds - 1]
    if len(row.weight):
        _cross(steady.levels, row.weight, parent, row, first[:size])
    if timed.values.shape[1]:
        _cross(timed.drivers[timed.delay[i]], timed.precision[i], parent, row, last[width - size :])
    if kinds == 2:
        for j in range(size):
            first[size + j] = last[j] = 0.0
        first[size + parent] = last[parent] = row.moments[2, parent]


@kernel(**_FAST)
def _condition(parents: Ints, skipped: int, row: Row) -> int:
    """Take the other slots' features out of every candidate by Cholesky steps, and give their number."""
    left, solved = row.left, row.solved
    size, width, steps = len(row.odds), left.shape[1], 0
    kinds = width // size
    for moment in range(kinds + 1):
        for j in range(width):
            left[moment, j] = row.moments[moment, j]
    for slot in range(SLOTS):
        if parents[slot] < 0 or slot == skipped:
            continue
        for kind in range(kinds):
            place, feature = slot * kinds + kind, kind * size + parents[slot]
            root = np.sqrt(max(left[0, feature], 1e-5 * row.moments[0, feature]))
            score, line = left[1, feature] / root, solved[steps]
            for j in range(width):
                line[j] = row.cross[place, j] / root
            for earlier in range(steps):
                overlap = solved[earlier, feature] / root
                for j in range(width):
                    line[j] -= overlap * solved[earlier, j]
            for j in range(width):
                left[0, j] -= line[j] ** 2
                left[1, j] -= line[j] * score
            for j in range(width - size):
                left[2, j] -= line[j] * line[size + j]
            row.pivots[steps, 0], row.pivots[steps, 1] = root, score
            row.members[steps, 0], row.members[steps, 1] = slot, feature
            steps += 1
    return steps


@kernel(**_FAST)
def _decay(x: float) -> float:
    """exp(x) for x ≤ 0, by squaring, which unlike the library's call runs on vectors."""
    y = max(x, -300.0) / 1024
    y = 1 + y * (1 + y * (0.5 + y / 6))
    for _ in range(10):
        y *= y
    return y


@kernel(**_FAST)
def _chances(i: int, skipped: int, beliefs: Beliefs, graph: Graph, row: Row) -> float:
    """The chance of each regulator filling this slot, with the slopes integrated out, and their sum."""
    left, chance, exponent, size = row.left, row.chance, row.exponent, len(row.odds)
    kinds = left.shape[1] // size
    steps = _condition(graph.parents[i], skipped, row)
    if kinds == 1:
        for j in range(size):
            variance = 1 / max(left[0, j], row.slab[j], 1e-5 * row.moments[0, j])
            row.mean[j] = left[1, j] * variance
            exponent[j], chance[j] = 0.5 * left[1, j] * row.mean[j], np.sqrt(variance * row.slab[j])
    else:
        for j in range(size):
            prior = row.slab[j] ** 2 * (1 - beliefs.kinship**2)
            a, b, c = left[0, j], left[0, size + j], left[2, j]
            determinant = max(a * b - c * c, prior)
            first = (b * left[1, j] - c * left[1, size + j]) / determinant
            second = (a * left[1, size + j] - c * left[1, j]) / determinant
            row.mean[j] = (first + second) / 2
            exponent[j] = 0.5 * (first * left[1, j] + second * left[1, size + j])
            chance[j] = np.sqrt(prior / determinant)
    growth = beliefs.growth[steps // kinds] / (SLOTS - steps // kinds)
    for j in range(size):
        chance[j] *= growth * row.odds[j] * (beliefs.hub_shape + graph.children[j])
    for step in range(0, steps, kinds):
        chance[row.members[step, 1]] = 0.0
    top = filled = 0.0
    for j in range(size):
        if exponent[j] > top and chance[j] > 0:
            top = exponent[j]
    for j in range(size):
        chance[j] *= _decay(min(exponent[j] - top, 0.0))
        filled += chance[j]
    total = filled + _decay(-top)
    for j in range(size):
        chance[j] /= total
    return filled / total


@kernel(**_FAST)
def _regress(i: int, steady: Steady, timed: Timed, beliefs: Beliefs, graph: Graph, row: Row) -> None:
    """Set up gene i's regression on every candidate."""
    size, width = len(row.odds), row.cross.shape[1]
    kinship = beliefs.kinship if width > size else 0.0
    for j in range(size):
        row.odds[j] = beliefs.class_odds[beliefs.pair_class[i, j]] * beliefs.regulator_odds[j]
        row.slab[j] = beliefs.target_slab[i] * beliefs.regulator_slab[j] / (1 - kinship**2)
        row.moments[2, j] = -kinship * row.slab[j]
    if i < size:
        row.odds[i] = 0.0
    if len(row.weight):
        _moments(steady.levels, row.weight, row.target, 0, row)
    if timed.values.shape[1]:
        _moments(timed.drivers[timed.delay[i]], timed.precision[i], timed.values[i], width - size, row)
    for slot in range(SLOTS):
        if graph.parents[i, slot] >= 0:
            _fill(i, slot, graph.parents[i, slot], steady, timed, row)


@kernel(**_FAST)
def _record(i: int, times: int, loop: float, row: Row, tally: Tally) -> None:
    for j in range(len(row.chance) if times else 0):
        tally.probability[i, j] += times * row.chance[j]
        tally.slope[i, j] += times * row.chance[j] * row.mean[j] / loop


@kernel(**_FAST)
def _redraw_parents(
    i: int, steady: Steady, timed: Timed, beliefs: Beliefs, graph: Graph, row: Row, tally: Tally, dice: Floats
) -> None:
    parents = graph.parents[i]
    # The regression's steady slopes include the amplification by the gene's own cycles.
    loop = 1 + (steady.gain[i, i] - 1) / len(graph.slopes) if i < len(steady.gain) else 1.0
    # Slots that stay empty one after another share their chances.
    stale, draws, filled = True, 0, 0.0
    for slot in range(SLOTS):
        old, new, remainder = parents[slot], -1, dice[slot]
        if old >= 0:
            graph.children[old] -= 1
        if old >= 0 or stale:
            _record(i, draws, loop, row, tally)
            filled, draws = _chances(i, slot, beliefs, graph, row), 0
        draws += 1
        for j in range(len(row.chance) if remainder < filled else 0):
            remainder -= row.chance[j]
            if remainder < 0:
                new = j
                graph.children[new] += 1
                break
        parents[slot], stale = new, new >= 0
        if new >= 0 and new != old:
            _fill(i, slot, new, steady, timed, row)
    _record(i, draws, loop, row, tally)


@kernel(**_FAST)
def _redraw_slopes(i: int, graph: Graph, row: Row, normals: Singles) -> None:
    slopes, members, size = graph.slopes, row.members, len(row.odds)
    steps = _condition(graph.parents[i], -1, row)
    for kind in range(len(slopes)):
        for slot in range(SLOTS):
            slopes[kind, i, slot] = 0.0
    for step in range(steps - 1, -1, -1):
        value = row.pivots[step, 1] + normals[step]
        for later in range(step + 1, steps):
            feature = members[later, 1]
            value -= row.solved[step, feature] * slopes[feature // size, i, members[later, 0]]
        slopes[members[step, 1] // size, i, members[step, 0]] = value / row.pivots[step, 0]


@kernel(**_FAST)
def _close_cycles(i: int, gain: Floats, graph: Graph, row: Row) -> float:
    """Update the gain by rank one, and give the factor by which gene i's cycles amplify it."""
    parents, slopes, reach, step = graph.parents[i], graph.slopes[0, i], row.reach, row.mean
    free = 1.0
    for slot in range(SLOTS):
        if parents[slot] >= 0:
            free += slopes[slot] * reach[parents[slot]]
    loop = min(max(free, 1 / _MOST_FEEDBACK), _MOST_FEEDBACK)
    for j in range(len(gain)):
        step[j] = -loop * gain[i, j]
    step[i] += loop
    for slot in range(SLOTS):
        parent = parents[slot]
        if parent >= 0:
            if loop != free and abs(reach[parent]) > 1e-9:
                slopes[slot] *= (loop - 1) / (free - 1)
            for j in range(len(gain)):
                step[j] += slopes[slot] * gain[parent, j]
    for g in range(len(gain)):
        u = reach[g]
        if abs(u) > 1e-9:
            for j in range(len(gain)):
                gain[g, j] += u * step[j]
    return loop


@kernel(**_FAST)
def _attach(i: int, moved: int, steady: Steady, graph: Graph, row: Row, normals: Singles) -> None:
    """Draw gene i's slack, and pass it on with the new regulation to the genes downstream."""
    levels, change, size = steady.levels, row.scratch, steady.levels.shape[1]
    loop = _close_cycles(i, steady.gain, graph, row) if i < len(steady.gain) else 1.0
    for k in range(size):
        change[k] = 0.0
    for slot in range(SLOTS):
        parent = graph.parents[i, slot]
        if parent >= 0:
            slope = np.float32(graph.slopes[0, i, slot])
            for k in range(size):
                change[k] += slope * levels[parent, k]
            graph.slopes[0, i, slot] /= loop
    for k in range(size):
        steady.expected[i, k] = change[k] + steady.push[i, k]
    for k in range(size):
        variance = steady.slack[i, k] / (np.float32(1) + steady.slack[i, k] * row.certainty[k])
        change[k] += (
            variance * row.certainty[k] * (row.target[k] - change[k]) + np.sqrt(variance) * normals[k]
        )
    for g in row.moved[:moved]:
        u = np.float32(row.reach[g])
        for k in range(size):
            levels[g, k] += u * change[k]


@kernel(**_FAST)
def sweep(
    order: Ints,
    steady: Steady,
    timed: Timed,
    beliefs: Beliefs,
    graph: Graph,
    row: Row,
    tally: Tally,
    normals: Singles,
    dice: Floats,
) -> None:
    """Redraw these genes in turn. Each has a row of uniform `dice`, whose last picks a run of `normals`."""
    experiments = len(row.weight)
    for turn, i in enumerate(order):
        moved = _detach(i, steady, graph, row) if experiments else 0
        _regress(i, steady, timed, beliefs, graph, row)
        _redraw_parents(i, steady, timed, beliefs, graph, row, tally, dice[turn])
        start = int(dice[turn, SLOTS] * (len(normals) - experiments - 2 * SLOTS))
        _redraw_slopes(i, graph, row, normals[start + experiments :])
        if experiments:
            _attach(i, moved, steady, graph, row, normals[start:])
