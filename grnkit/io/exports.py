"""A network in the formats that other tools read."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grnkit.io.bulk_text import Words, write_lines
from grnkit.io.cells import cell, guarded, line, on_one_line
from grnkit.model.network import Edges, Network
from grnkit.model.prior import Prior

MOST_PAIRS = 1_000_000
GRAPHML_START = b"""<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="name" for="node" attr.name="name" attr.type="string"/>
<key id="weight" for="edge" attr.name="weight" attr.type="double"/>
<key id="sign" for="edge" attr.name="sign" attr.type="int"/>
<key id="score" for="edge" attr.name="score" attr.type="double"/>
<graph edgedefault="directed">
"""
GRAPHML_NODE = '<node id="{}"><data key="name">{}</data></node>\n'
GRAPHML_EDGE = (
    '<edge source="{}" target="{}">'
    '<data key="weight">{}</data><data key="sign">{}</data><data key="score">{}</data></edge>\n'
)


def write_edges(
    network: Network, path: str | Path, prior: Prior | None = None, control: Network | None = None
) -> None:
    """`edges.tsv`: the best million pairs and every selected link.

    `prior` adds each pair's confidence there, and `control` its score in the network made without it.
    """
    edges = network.edges(MOST_PAIRS)
    columns = {"score": edges.score, "weight": edges.weight, "selected": edges.weight != 0}
    if prior:
        columns["prior_confidence"] = prior.aligned(network.genes).look_up(edges.regulator, edges.target)
    if control:
        without = control.aligned(network.genes).look_up(edges.regulator, edges.target)
        columns["score_without_prior"] = without.score
    _write_table(path, line(["regulator", "target", *columns]), network, edges, list(columns.values()))


def write_dream(network: Network, path: str | Path) -> None:
    """The DREAM challenges' ranking: no header, best first, and confidences scaled into [0, 1] if outside."""
    edges = network.edges(MOST_PAIRS)
    low, high = edges.score.min(initial=0.0), edges.score.max(initial=1.0)
    _write_table(path, "", network, edges, [(edges.score - low) / (high - low)])


def write_decoupler(network: Network, path: str | Path) -> None:
    """The selected links as decoupler's `source`, `target` and `weight`."""
    edges = network.edges(0)
    _write_table(path, line(["source", "target", "weight"]), network, edges, [edges.weight])


def write_sif(network: Network, path: str | Path) -> None:
    """The selected links for Cytoscape. Its tabs let names hold spaces."""
    edges = network.edges(0)
    regulator, target = _ends(network, edges, guarded)
    relation = Words(["inhibits", "regulates", "activates"], _signs(network, edges) + 1)
    with Path(path).open("wb") as file:
        write_lines(file, "{}\t{}\t{}\n", regulator, relation, target)


def write_graphml(network: Network, path: str | Path) -> None:
    """The selected links, with `weight`, `sign` and `score`, and the genes that they join."""
    edges = network.edges(0)
    regulator, target = _ends(network, edges, lambda gene: escape(on_one_line(gene)))
    nodes = Words(target.choices, np.union1d(edges.regulator, edges.target))
    with Path(path).open("wb") as file:
        file.write(GRAPHML_START)
        write_lines(file, GRAPHML_NODE, nodes, nodes)
        write_lines(file, GRAPHML_EDGE, regulator, target, edges.weight, _signs(network, edges), edges.score)
        file.write(b"</graph>\n</graphml>\n")


def _signs(network: Network, edges: Edges) -> NDArray[np.intp]:
    return np.sign(edges.weight).astype(np.intp) * network.signed


def _ends(network: Network, edges: Edges, quoted: Callable[[str], str]) -> tuple[Words, Words]:
    names = list(map(quoted, network.genes))
    return Words(names, edges.regulator), Words(names, edges.target)


def _write_table(
    path: str | Path, header: str, network: Network, edges: Edges, columns: Sequence[NDArray[Any]]
) -> None:
    with Path(path).open("wb") as file:
        file.write(header.encode())
        write_lines(
            file, "\t".join(["{}"] * (2 + len(columns))) + "\n", *_ends(network, edges, cell), *columns
        )
