"""The arrays that define the convex problem."""

from collections.abc import Callable
from typing import NamedTuple, Self, TypeVar

import numpy as np

from grnkit import Dataset, Floats, Ints, Prior, progress, thread_map

Result = TypeVar("Result")

MOST_TRUST = 0.9
SMALL = 2_000
"""Up to this many values in Y, starting threads costs more than it saves."""
BATCHES = 32


class Problem(NamedTuple):
    """Minimise ‖A Y + P‖ + ζ Σ costs |A|. `targets` are the perturbed genes; other rows of A are zero."""

    genes: tuple[str, ...]
    Y: Floats
    P: Floats
    costs: Floats
    targets: Ints

    @classmethod
    def of(cls, data: Dataset, prior: Prior | None) -> Self:
        Y, P = (np.require(each, float, "CW") for each in data.changes())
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
        rotated = np.linalg.qr(np.vstack((self.Y, self.P)).T, mode="r").T
        return self._replace(Y=rotated[:genes].copy(), P=rotated[genes:].copy())

    def in_batches(self, task: str, job: Callable[[Ints], Result], targets: Ints) -> list[Result]:
        """A job's results on consecutive batches of targets, shared among the threads."""
        if self.Y.size <= SMALL:
            return [job(targets)]
        with progress(task, len(targets)) as advance:

            def counted(batch: Ints) -> Result:
                result = job(batch)
                advance(len(batch))
                return result

            return thread_map(counted, np.array_split(targets, min(BATCHES, len(targets))))
