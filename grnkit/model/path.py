"""Every sparsity level of a method, stored as events."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from grnkit.errors import InputError
from grnkit.model.arrays import Floats, Ints
from grnkit.model.immutable import Immutable

if TYPE_CHECKING:
    from grnkit.model.network import Network


class NetworkPath(Immutable):
    """As `penalty` falls, each event changes one entry's sign from `before` to `after`.

    The path starts with no links and with the signs `diagonal`. Events alone give signs; a method
    that can also give sizes overrides `weights_after`.
    """

    def __init__(
        self,
        genes: Sequence[str],
        penalty: Floats,
        target: Ints,
        regulator: Ints,
        before: Ints,
        after: Ints,
        diagonal: Ints,
    ) -> None:
        self.genes = tuple(genes)
        self.penalty, self.target, self.regulator = penalty, target, regulator
        self.before, self.after, self.diagonal = before, after, diagonal
        for array in (penalty, target, regulator, before, after, diagonal):
            array.flags.writeable = False

    @cached_property
    def links(self) -> Ints:
        """The number of off-diagonal links after 0, 1, 2, … events."""
        steps = (np.abs(self.after) - np.abs(self.before)) * (self.target != self.regulator)
        return np.concatenate(([0], np.cumsum(steps, dtype=np.int64)))

    @cached_property
    def scores(self) -> Floats:
        """The penalty at which each link first enters, `[target, regulator]`, or 0 if it never does."""
        size = len(self.genes)
        scores = np.zeros(size**2)
        np.maximum.at(scores, self._entries(), self.penalty)
        scores[:: size + 1] = 0
        scores.flags.writeable = False
        return scores.reshape(size, size)

    def _entries(self) -> Ints:
        return self.target.astype(np.intp) * len(self.genes) + self.regulator

    def signs_after(self, events: int) -> Floats:
        """The signs `[target, regulator]` once that many events have happened."""
        signs = np.diag(self.diagonal.astype(float))
        changes = np.subtract(self.after[:events], self.before[:events], dtype=float)
        np.add.at(signs.ravel(), self._entries()[:events], changes)
        return signs

    def weights_after(self, events: int) -> Floats:
        return self.signs_after(events)

    def events_to(self, links: int) -> int:
        """The number of events before the path first has this many off-diagonal links."""
        for events in np.flatnonzero(self.links == links)[:1]:
            return int(events)
        raise InputError(f"The path has networks of 0 to {self.links.max():,} links, and none of {links:,}.")

    def at(self, links: int) -> "Network":
        """The first network on the path with this many off-diagonal links."""
        from grnkit.model.network import Network

        return Network(self.genes, self.weights_after(self.events_to(links)), self.scores, path=self)
