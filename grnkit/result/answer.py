"""The one network of a run that asks for just one, and its files."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from grnkit.errors import GrnkitError
from grnkit.io import exports
from grnkit.model.dataset import Dataset
from grnkit.model.network import Network
from grnkit.model.prior import Prior
from grnkit.model.response import Response
from grnkit.recipe.tasks import Task
from grnkit.result.loader import EDGES, network_file
from grnkit.result.rows import Row
from grnkit.result.storage import decode_network, encode_network
from grnkit.run.cache import Cache
from grnkit.run.materials import Materials

EXPORTS = {
    "network.graphml": exports.write_graphml,
    "network.sif": exports.write_sif,
    "decoupler.tsv": exports.write_decoupler,
    "dream.tsv": exports.write_dream,
}


class Answer(NamedTuple):
    task: int
    network: Network
    control: Network | None
    data: Dataset
    truth: Network | None
    prior: Prior | None

    @classmethod
    def of(cls, row: Row, cache: Cache, materials: Materials) -> Self | None:
        def stored(task: Task | None) -> Network | None:
            content = task and cache.network(task, cache.outcome(task))
            return decode_network(content) if content else None

        task, network = row.task, stored(row.task)
        if network is None:
            return None
        prior = materials.prior(task.case, task.prior) if task.prior else None
        return cls(row.number, network, stored(task.control), *materials.dataset(task.case), prior)

    def write(self, folder: Path) -> None:
        exports.write_edges(self.network, folder / EDGES, self.prior, self.control)
        for name, export in EXPORTS.items():
            export(self.network, folder / name)
        if self.network.response is None:
            # Stored with the network, so that `grnkit predict` needs no data. Some data allow no prediction.
            with suppress(GrnkitError):
                response = Response.fit(self.network, self.data)
                (folder / network_file(self.task)).write_bytes(encode_network(self.network, response))
