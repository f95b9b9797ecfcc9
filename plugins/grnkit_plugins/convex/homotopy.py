"""The lasso homotopy of each row: minimise ½‖a Y + p‖² + λ Σ cost |a| as λ falls.

Between events each gene has `value + λ · slope`: its weight if it is active, and otherwise its
correlation with the residual. `basis` has a row for each vector q of an orthonormal basis of the
active genes' profiles. An active gene's column holds minus its coefficient in q (the inverse of a
Cholesky factor), and any other column holds that gene's product with q. An event adds or removes
one row, and all values and slopes move along that row.

New rows come from the Gram matrix, which squares the condition number. A target for which that
loses too many digits is traced again `carefully`, with q itself in further columns of `basis`.
"""

from math import copysign, inf, sqrt
from typing import NamedTuple

import numpy as np

from grnkit import Floats, Ints
from grnkit.jit import kernel

vectorised = kernel(fastmath={"contract", "reassoc"})

PENALTY, TARGET, REGULATOR, BEFORE, AFTER, MISFIT, SHRINKAGE = range(7)
"""The columns of an event. The last two are its changes to ‖R‖² = misfit + λ² · shrinkage."""
TRACED, ILL_CONDITIONED, STUCK = range(3)

# Each is relative to the sizes of the profiles involved.
NO_CORRELATION, NO_WEIGHT, DEPENDENT = 1e-14, 1e-11, 1e-12
# Squared condition numbers up to which the Gram matrix serves, and still tells zeros in an exact fit.
GRAM_LIMIT, GRAM_LIMIT_IF_EXACT = 1e9, 1e3
EVENTS_PER_GENE = 50


class State(NamedTuple):
    """Work space for one target. All but `basis` and `mix` have an entry for each gene."""

    basis: Floats
    mix: Floats
    value: Floats
    slope: Floats
    sign: Floats
    idle: Floats
    """1 for a gene that is not active, else 0."""
    noise: Floats
    """The size below which `value` is rounding error."""
    due: Floats
    row: Floats


@vectorised
def _subtract_mix(row: Floats, mix: Floats, basis: Floats, rank: int) -> None:
    """row -= mix @ basis. Most of the time goes here; four rows at once save loads and stores."""
    for block in range(rank // 4):
        k = 4 * block
        a, b, c, d = mix[k], mix[k + 1], mix[k + 2], mix[k + 3]
        for j in range(len(row)):
            row[j] -= a * basis[k, j] + b * basis[k + 1, j] + c * basis[k + 2, j] + d * basis[k + 3, j]
    for k in range(rank - rank % 4, rank):
        a = mix[k]
        for j in range(len(row)):
            row[j] -= a * basis[k, j]


@vectorised
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for j in range(len(left)):
        total += left[j] * right[j]
    return total


@vectorised
def _add(to: Floats, factor: float, vector: Floats) -> None:
    for j in range(len(to)):
        to[j] += factor * vector[j]


@vectorised
def _project(state: State, gram: Floats, gene: int, rank: int) -> float:
    """Put the unscaled new row for a gene in `row`. Gives its squared distance from the active genes."""
    basis, mix, idle, row = state.basis, state.mix, state.idle, state.row
    for k in range(rank):
        mix[k] = basis[k, gene]
    for j in range(len(idle)):
        row[j] = gram[gene, j] * idle[j]
    _subtract_mix(row, mix, basis, rank)
    return float(row[gene])


@vectorised
def _project_carefully(state: State, Y: Floats, gene: int, rank: int) -> float:
    """The same by Gram-Schmidt, done twice, on the profiles themselves."""
    basis, mix, idle, row = state.basis, state.mix, state.idle, state.row
    genes = len(Y)
    row.fill(0.0)
    q = row[genes:]
    _add(q, 1.0, Y[gene])
    for _ in range(2):
        for k in range(rank):
            mix[k] = _dot(basis[k, genes:], q)
        _subtract_mix(row, mix, basis, rank)
    for j in range(genes):
        if idle[j]:
            row[j] = _dot(Y[j], q)
    return _dot(q, q)


@vectorised
def _enter(state: State, sizes: Floats, gene: int, rank: int, distance: float, u: float, v: float) -> float:
    """Append `row` to the basis. Gives an estimate of the squared condition number."""
    basis, _, value, slope, _, idle, _, _, row = state
    row[gene], value[gene], slope[gene], idle[gene] = -1.0, 0.0, 0.0, 0.0
    for k in range(rank):
        basis[k, gene] = 0.0
    scale, condition = 1 / distance, 0.0
    for j in range(len(row)):
        basis[rank, j] = row[j] * scale
    for j in range(len(value)):
        entry = row[j] * scale
        value[j] -= u * entry
        slope[j] += v * entry
        condition += (1 - idle[j]) * (entry * sizes[j]) ** 2
    return condition


@vectorised
def _leave(state: State, gram: Floats, gene: int, rank: int, pull: float) -> tuple[float, float]:
    """Reflect the basis so that only its last row involves the gene, and undo that row's entry."""
    basis, mix, value, slope, _, idle, _, products, row = state
    last, length = rank - 1, 0.0
    for k in range(rank):
        length += basis[k, gene] ** 2
    distance = 1 / sqrt(length)
    for k in range(rank):
        mix[k] = basis[k, gene] * distance
    row.fill(0.0)
    _subtract_mix(row, mix, basis, rank)
    u, v = value[gene] * distance, -slope[gene] * distance
    idle[gene] = 1.0
    for j in range(len(value)):
        value[j] += u * row[j]
        slope[j] -= v * row[j]
        products[j] = gram[gene, j] * (1 - idle[j])
    value[gene], slope[gene] = u * distance, pull - v * distance
    side, scale = copysign(1.0, mix[last]), 1 / (1 + abs(mix[last]))
    for j in range(len(row)):
        row[j] = (row[j] - side * basis[last, j]) * scale
    for k in range(last):
        share, product = mix[k], 0.0
        for j in range(len(row)):
            basis[k, j] += share * row[j]
        for j in range(len(products)):
            product -= basis[k, j] * products[j]
        basis[k, gene] = product
    return u, v


@vectorised
def _next_event(state: State, cost: Floats, penalty: float) -> tuple[int, float]:
    """The gene that is next to reach its bound or zero, and when. Ties go to the first, lest they cycle."""
    _, _, value, slope, sign, _, noise, due, _ = state
    for j in range(len(value)):
        side = -sign[j] if sign[j] else copysign(1.0, value[j])
        excess = side * value[j]
        rate = (0.0 if sign[j] else cost[j]) - side * slope[j]
        moment = min(excess / rate, penalty) if rate > 0 else penalty
        due[j] = moment if excess > noise[j] else 0.0
    gene, soonest = -1, 0.0
    for j in range(len(due)):
        if due[j] > soonest:
            gene, soonest = j, due[j]
    return gene, soonest


@vectorised
def _vanished(state: State, target: int) -> int:
    """A link whose weight reaches zero just at the end of the path, as false ones do without noise."""
    for j in range(len(state.value)):
        if j != target and state.sign[j] and abs(state.value[j]) <= state.noise[j]:
            return j
    return -1


@vectorised
def _misfit(state: State, Y: Floats, p: Floats) -> float:
    residual = p.copy()
    for j in range(len(Y)):
        if not state.idle[j]:
            _add(residual, state.value[j], Y[j])
    return _dot(residual, residual)


@vectorised
def _trace_row(
    state: State,
    Y: Floats,
    gram: Floats,
    sizes: Floats,
    p: Floats,
    cost: Floats,
    target: int,
    floor: float,
    most: int,
    events: Floats,
) -> tuple[int, int, float, float]:
    """Fill `events`. Gives the outcome, their number, the diagonal's first sign and the last misfit."""
    _, _, value, slope, sign, idle, noise, _, row = state
    genes, experiments = Y.shape
    carefully, push = len(row) > genes, sqrt(_dot(p, p))
    for j in range(genes):
        value[j], slope[j], sign[j], idle[j], noise[j] = 0.0, 0.0, 0.0, 1.0, NO_CORRELATION * push * sizes[j]
    for e in range(experiments):
        if p[e]:
            for j in range(genes):
                value[j] -= p[e] * Y[j, e]
    rank, count, penalty, condition, diagonal = np.intp(0), 0, inf, 0.0, 0.0
    gene = target
    while gene >= 0:
        before, after = sign[gene], float(np.sign(value[gene]))
        u = v = 0.0
        if idle[gene]:
            square = (
                _project_carefully(state, Y, gene, rank) if carefully else _project(state, gram, gene, rank)
            )
            if square > (DEPENDENT * sizes[gene]) ** 2:
                distance = sqrt(square)
                u, v = value[gene] / distance, (after * cost[gene] - slope[gene]) / distance
                condition = max(condition, _enter(state, sizes, gene, rank, distance, u, v))
                noise[gene] = NO_WEIGHT * push / sizes[gene]
                rank += 1
                if rank == experiments:
                    for j in range(genes):
                        value[j] *= 1 - idle[j]
            else:
                # The active genes span this one, so the residual of their fit is orthogonal to it.
                value[gene] = after = 0.0
                condition = inf if sizes[gene] else condition
            if condition > GRAM_LIMIT and not carefully:
                return ILL_CONDITIONED, 0, 0.0, 0.0
        elif gene != target:
            u, v = _leave(state, gram, gene, rank, before * cost[gene])
            after, noise[gene] = 0.0, NO_CORRELATION * push * sizes[gene]
            rank -= 1
        sign[gene] = after
        if penalty == inf and gene == target:
            diagonal = after
        elif after != before:
            if count == len(events):
                return STUCK, 0, 0.0, 0.0
            way = abs(after) - abs(before)
            events[count, PENALTY], events[count, TARGET], events[count, REGULATOR] = penalty, target, gene
            events[count, BEFORE], events[count, AFTER] = before, after
            events[count, MISFIT], events[count, SHRINKAGE] = -way * u * u, way * v * v
            count += 1
        gene, penalty = _next_event(state, cost, penalty)
        if penalty < floor or rank > most:
            break
        if gene < 0:
            gene = _vanished(state, target)
    if rank == experiments:
        return TRACED, count, diagonal, 0.0
    misfit = _misfit(state, Y, p)
    if misfit < NO_WEIGHT * push**2 and condition > GRAM_LIMIT_IF_EXACT and not carefully:
        return ILL_CONDITIONED, 0, 0.0, 0.0
    return TRACED, count, diagonal, misfit


@vectorised
def trace_rows(
    Y: Floats, P: Floats, costs: Floats, gram: Floats, targets: Ints, floor: float, most: int, carefully: bool
) -> tuple[Floats, Floats]:
    """The targets' events down to the penalty `floor`, or until a target has `most` links.

    Also gives, for each target, a column of its outcome, its diagonal's first sign and its last misfit.
    """
    genes, experiments = Y.shape
    depth, width = min(genes, experiments), genes + carefully * experiments
    work = np.empty((8, genes))
    basis, row, sizes = np.empty((depth, width)), np.empty(width), work[7]
    state = State(basis, work[0], work[1], work[2], work[3], work[4], work[5], work[6], row)
    for j in range(genes):
        sizes[j] = sqrt(gram[j, j])
    room = EVENTS_PER_GENE * (depth + 1)
    events, used = np.empty((2 * room, 7)), 0
    ends = np.empty((3, len(targets)))
    for k, target in enumerate(targets):
        if used + room > len(events):
            full, events = events, np.empty((2 * len(events), 7))
            for event in range(used):
                for column in range(7):
                    events[event, column] = full[event, column]
        ends[0, k], count, ends[1, k], ends[2, k] = _trace_row(
            state, Y, gram, sizes, P[target], costs[target], target, floor, most, events[used : used + room]
        )
        used += count
    return events[:used], ends


@vectorised
def fit_rows(Y: Floats, P: Floats, costs: Floats, targets: Ints, penalty: float, A: Floats) -> None:
    """Turn the targets' signs in A into weights, by a QR factorisation of their regulators' profiles."""
    genes, experiments = Y.shape
    active = np.empty(genes, np.intp)
    for target in targets:
        rank = 0
        for j in range(genes):
            if A[target, j] or (j == target and _dot(Y[j], Y[j])):
                active[rank] = j
                rank += 1
        Q, R, a = np.zeros((rank + 1, experiments)), np.zeros((rank, rank + 1)), np.empty(rank)
        for k in range(rank + 1):
            q = Q[k]
            _add(q, 1.0, Y[active[k]] if k < rank else P[target])
            for earlier in range(k):
                R[earlier, k] = _dot(Q[earlier], q) / R[earlier, earlier]
                _add(q, -R[earlier, k] / R[earlier, earlier], Q[earlier])
            if k < rank:
                R[k, k] = sqrt(_dot(q, q))
        for k in range(rank):
            pull = penalty * costs[target, active[k]] * A[target, active[k]]
            for earlier in range(k):
                pull -= R[earlier, k] * a[earlier]
            a[k] = pull / R[k, k]
        for k in range(rank - 1, -1, -1):
            a[k] = -(R[k, rank] + a[k] + _dot(R[k, k + 1 : rank], a[k + 1 :])) / R[k, k]
            A[target, active[k]] = a[k]
