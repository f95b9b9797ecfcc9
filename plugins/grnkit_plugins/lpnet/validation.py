"""The λ grid, the folds, and the prediction of hidden readings."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from grnkit import Bools, Floats, InputError, Ints
from grnkit_plugins.lpnet.observations import Observations

Rule: TypeAlias = Literal["model", "published"]

TOLERANCE = 1e-9
# In hundredths: where each stretch of the ladder starts and ends, and its step. After it, λ doubles.
LADDER = (
    (0, 10, 1),
    (10, 100, 2),
    (100, 200, 5),
    (200, 1_000, 100),
    (1_000, 10_000, 1_000),
    (10_000, 100_000, 10_000),
    (100_000, 1_000_000, 100_000),
)


def lambda_grid(data: Observations) -> list[float]:
    """Every ladder point below λmax, and λmax: the inactive readings' count times the readings' variance."""
    present = data.x[~np.isnan(data.x)]
    variance = float(present.var(ddof=1)) if len(present) > 1 else 0.0
    top = round(max(int((data.x < data.delta).sum()), 1) * variance, 2)
    points = [hundredths / 100 for stretch in LADDER for hundredths in range(*stretch)] + [10_000.0]
    while points[-1] < top:
        points.append(2 * points[-1])
    return [point for point in points if point < top] + [top]


@dataclass(frozen=True)
class Folds:
    member: Ints
    """repetition × context × node: the fold that hides each reading, or -1 for a missing one."""
    count: int
    """The number of folds, over all repetitions."""
    singles: bool
    """Whether this is leave-one-out."""

    def hidden(self, fold: int) -> Bools:
        return np.asarray(self.member[fold * len(self.member) // self.count] == fold)


def leave_one_out(data: Observations) -> Folds:
    present = ~np.isnan(data.values)
    member = np.where(present, present.cumsum().reshape(present.shape) - 1, -1)
    return Folds(member[None], int(present.sum()), True)


def stratified(data: Observations, permutations: Sequence[Iterable[int]]) -> Folds:
    """Deal the readings out by size, a repetition for each permutation of the folds."""
    values = data.values.ravel()
    order = np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    inverses = np.argsort([list(permutation) for permutation in permutations], axis=1)
    repeats, folds = inverses.shape
    if folds > len(order):
        raise InputError(f"{folds} folds are more than the {len(order)} readings. Lower `folds`.")
    block, position = np.divmod(np.arange(len(order)), folds)
    member = np.full((repeats, len(values)), -1)
    member[:, order] = (inverses[:, position] - block) % folds + folds * np.arange(repeats)[:, None]
    return Folds(member.reshape(repeats, *data.values.shape), repeats * folds, False)


def predict_states(
    data: Observations, node: int, contexts: Ints, models: Floats, hidden: Bools, rule: Rule
) -> Floats:
    """A node's states, context × model: 1 active, 0 inactive, NaN undecided.

    `models` is context × model × (weights, baseline), and `hidden` marks the context × parent
    inputs that the fit did not see.
    """
    weights, baseline = models[:, :, :-1], models[:, :, -1]
    drive = np.einsum("cmj,cj->cm", weights, np.where(hidden, 0.0, data.inputs[contexts]))
    needed = data.thresholds[contexts, node, None] - TOLERANCE
    states: Floats = (drive + baseline >= needed).astype(float)
    if rule == "published" and data.timed:
        missing = (hidden | data.unknown_inputs[contexts])[:, None, :]
        inhibitor = (missing & ~data.off[contexts, None, :] & (weights < 0)).any(axis=2)
        states[inhibitor | ((missing & (weights != 0)).any(axis=2) & (states == 0))] = np.nan
    elif rule == "published":
        states = ((drive >= needed) | ~weights.any(axis=2)).astype(float)
    states[data.off[contexts, node]] = 0
    return states
