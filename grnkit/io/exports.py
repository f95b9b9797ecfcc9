"""A network in the formats that other tools read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grnkit.io.cells import cell, guarded, line
from grnkit.model.network import Edges, Network
from grnkit.model.prior import Prior

MOST_PAIRS = 1_000_000
ROWS_AT_ONCE = 50_000


def write_edges(
    network: Network, path: str | Path, prior: Prior | None = None, control: Network | None = None
) -> None:
    """`edges.tsv`: the best million pairs and every selected link.

    `prior` adds each pair's confidence there, and `control` its score in the network made without it.
    """
    edges = network.edges(MOST_PAIRS)
    columns = {"score": edges.score, "weight": edges.weight, "selected": (edges.weight != 0).astype(int)}
    if prior:
        columns["prior_confidence"] = prior.aligned(network.genes).look_up(edges.regulator, edges.target)
    if control:
        without = control.aligned(network.genes).look_up(edges.regulator, edges.target)
        columns["score_without_prior"] = without.score
    _write(path, [line(["regulator", "target", *columns])], _rows(network, edges, list(columns.values())))


def write_dream(network: Network, path: str | Path) -> None:
    """The DREAM challenges' ranking: no header, best first, and confidences scaled into [0, 1] if outside."""
    edges = network.edges(MOST_PAIRS)
    low, high = edges.score.min(initial=0.0), edges.score.max(initial=1.0)
    _write(path, _rows(network, edges, [(edges.score - low) / (high - low)]))


def write_decoupler(network: Network, path: str | Path) -> None:
    """The selected links as decoupler's `source`, `target` and `weight`."""
    edges = network.edges(0)
    _write(path, [line(["source", "target", "weight"])], _rows(network, edges, [edges.weight]))


def write_sif(network: Network, path: str | Path) -> None:
    """The selected links for Cytoscape. Its tabs let names hold spaces."""
    regulator, target, _, weight = network.edges(0)
    names = np.array([guarded(gene) for gene in network.genes], dtype=object)
    relations = (
        np.where(weight > 0, "activates", "inhibits") if network.signed else ["regulates"] * len(weight)
    )
    _write(path, map("{}\t{}\t{}\n".format, names[regulator], relations, names[target]))


def write_graphml(network: Network, path: str | Path) -> None:
    """The selected links, with `weight`, `sign` and `score`, and the genes that they join."""
    import networkx

    graph = network.to_networkx()
    graph.remove_nodes_from(list(networkx.isolates(graph)))
    networkx.set_node_attributes(graph, {gene: gene for gene in graph}, "name")
    networkx.write_graphml_xml(graph, path, named_key_ids=True)


def _rows(network: Network, edges: Edges, columns: Sequence[NDArray[Any]]) -> Iterator[str]:
    names = np.array([cell(gene) for gene in network.genes], dtype=object)
    for start in range(0, len(edges.score), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        texts = [names[edges.regulator[part]], names[edges.target[part]], *(_texts(c[part]) for c in columns)]
        yield "\n".join(map("\t".join, zip(*(text.tolist() for text in texts), strict=True))) + "\n"


def _texts(numbers: NDArray[Any]) -> NDArray[np.object_]:
    """Every digit, so that no two scores become a tie. Most columns repeat a few values, written once."""
    distinct, places = np.unique(numbers + 0, return_inverse=True)
    return np.array(list(map(repr, distinct.tolist())), dtype=object)[places]


def _write(path: str | Path, *parts: Iterable[str]) -> None:
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        for part in parts:
            file.writelines(part)
