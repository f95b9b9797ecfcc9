"""The network source `file`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from grnkit import Network, NetworkSource, hookimpl


class NetworkFile(NetworkSource):
    """A known network from a file, to score against or to simulate from.

    It reads DREAM gold standards, edge lists with or without signs, Yeastract downloads, adjacency
    matrices, SIF and KGML. As the reference for imported data it is cut down to the measured genes.
    """

    name = "file"

    path: Path
    """The network. An edge list with no header has the regulator first, then the target."""
    aliases: tuple[Path, ...] = ()
    """Files that map its names to the data's: STRING's info or aliases, or any two-column table."""
    regulators_in: Literal["rows", "columns"] | None = None
    """Where a matrix has its regulators. By default as its corner cell says, else on a much shorter side,
    else in rows."""
    signed_only: bool = False
    """Drop links of unknown sign. Otherwise one such link makes the whole network count as unsigned."""

    @classmethod
    def claims(cls, path: Path) -> int:
        return int(path.is_file())

    def build(self, measured: Sequence[str] | None = None, rng: np.random.Generator | None = None) -> Network:
        from grnkit.io.edge_lists import read_network

        return read_network(
            self.path, measured, self.aliases, regulators_in=self.regulators_in, signed_only=self.signed_only
        )


@hookimpl
def grnkit_networks() -> list[type[NetworkSource]]:
    return [NetworkFile]
