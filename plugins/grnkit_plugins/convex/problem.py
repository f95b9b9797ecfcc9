"""The arrays that define the convex problem."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import numpy as np

from grnkit import Dataset, Floats, Ints, Prior, progress, thread_count, thread_map

Result = TypeVar("Result")

MOST_TRUST = 0.9
SMALL = 8_000
"""Up to this many values in Y, starting threads costs more than it saves."""
BATCHES_PER_THREAD = 8


class Problem(NamedTuple):
    """Minimise ‖A Y + P‖ + ζ Σ costs |A|. `targets` are the perturbed genes; other rows of A are zero."""

    genes: tuple[str, ...]
    Y: Floats
    P: Floats
    costs: Floats
    targets: Ints

    @classmethod
    def of(cls, data: Dataset, prior: Prior | None) -> Self:
        Y, P = (np.require(each, float, ["C", "W"]) for each in data.changes())
        costs = np.ones((len(Y), len(Y)))
        if prior is not None:
            costs[prior.links.target, prior.links.regulator] = 1 - MOST_TRUST * prior.links.confidence
        np.fill_diagonal(costs, 0)
        return cls(data.genes, Y, P, costs, np.flatnonzero(P.any(axis=1)))

    def without(self, experiment: int) -> Self:
        Y, P = (np.ascontiguousarray(np.delete(each, experiment, axis=1)) for each in (self.Y, self.P))
        return self._replace(Y=Y, P=P)

    def compressed(self) -> Self:
        """The same objective from at most twice as many columns as genes."""
        genes, experiments = self.Y.shape
        if experiments <= 2 * genes:
            return self
        rotated = np.transpose(np.linalg.qr(np.vstack((self.Y, self.P)).T, mode="r"))
        return self._replace(Y=rotated[:genes].copy(), P=rotated[genes:].copy())

    def in_batches(self, task: str, job: Callable[[Ints], Result], targets: Ints) -> list[Result]:
        """A job's results on consecutive batches of targets, shared among the threads."""
        if self.Y.size <= SMALL:
            return [job(targets)]
        batches = min(BATCHES_PER_THREAD * thread_count(), len(targets))
        with progress(task, len(targets)) as advance:

            def counted(batch: Ints) -> Result:
                result = job(batch)
                advance(len(batch))
                return result

            return thread_map(counted, np.array_split(targets, batches))
