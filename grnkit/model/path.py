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

    def weights_after(self, events: int) -> Floats:
        """The network `[target, regulator]` once that many events have happened."""
        signs = np.diag(self.diagonal).astype(float)
        changes = self.after[:events] - self.before[:events]
        np.add.at(signs, (self.target[:events], self.regulator[:events]), changes)
        return signs

    def at(self, links: int) -> "Network":
        """The first network on the path with this many off-diagonal links."""
        from grnkit.model.network import Network

        for events in np.flatnonzero(self.links == links)[:1]:
            return Network(self.genes, self.weights_after(int(events)), path=self)
        raise InputError(f"The path has networks of 0 to {self.links.max():,} links, and none of {links:,}.")
