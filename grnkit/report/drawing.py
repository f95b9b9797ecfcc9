"""Figures of one network: its strongest links, and what its prior covers."""

import networkx
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grnkit.model.arrays import Floats, Ints
from grnkit.model.network import Edges, Network
from grnkit.model.prior import Prior
from grnkit.report.canvas import (
    CHARACTER_INCHES,
    COLOURS,
    FAINT,
    INK,
    MUTED,
    Picture,
    panels,
    picture,
    shortened,
)

MOST_LINKS, MOST_UNSELECTED = 50, 15
WIDTH, NODE_HEIGHT, GAP = 10.0, 0.28, 0.3
ACTIVATES, INHIBITS = COLOURS[:2]


def network_picture(network: Network) -> Picture:
    """The best selected links or, if there are none, the best candidates. Lengths are in inches."""
    selected = network.link_count > 0
    shown = _chosen(network.edges(0)) if selected else network.edges(MOST_UNSELECTED)
    genes, ends = np.unique([shown.regulator, shown.target], return_inverse=True)
    ends = ends.reshape(2, -1)
    labels = [shortened(network.genes[gene], 18) for gene in genes]
    halves = (
        np.array([(CHARACTER_INCHES * len(label) + 0.2, NODE_HEIGHT) for label in labels]).reshape(-1, 2) / 2
    )
    size = np.array([WIDTH, 1.1 * np.sqrt(len(genes)) + 0.6]).clip(2, [2.2 * np.sqrt(len(genes) + 1), 7.5])
    size[0] = min(size[0], WIDTH)
    centres = _layout(ends, halves, size)
    signs = np.sign(shown.weight) * network.signed
    colours = [ACTIVATES if sign > 0 else INHIBITS if sign < 0 else MUTED for sign in signs]
    strokes, heads = [], []
    pairs = set(zip(*ends.tolist(), strict=True))
    for (start, end), sign in zip(ends.T, signs, strict=True):
        stroke, head = _arrow(centres[[start, end]], halves[[start, end]], sign < 0, (end, start) in pairs)
        strokes.append(stroke)
        heads.append(head)

    figure = Figure((size[0], size[1] + 0.4))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, size[0]), ylim=(-0.4, size[1]))
    axes.set_axis_off()
    strength = np.abs(shown.weight)
    widths = 0.9 + 1.8 * np.sqrt(strength / (strength.max(initial=0.0) or 1))
    axes.add_collection(
        LineCollection(strokes, colors=colours, linewidths=widths, linestyles="-" if selected else "--")
    )
    axes.add_collection(PolyCollection(heads, facecolors=colours, linewidths=0))
    for node, (label, (x, y)) in enumerate(zip(labels, centres, strict=True)):
        regulates = node in ends[0]
        box = {
            "boxstyle": "round,pad=0.35,rounding_size=0.8",
            "fc": INK if regulates else "#f5f7fa",
            "ec": MUTED,
        }
        colour = "white" if regulates else INK
        axes.text(x, y, label, ha="center", va="center", fontsize=9, color=colour, bbox=box)
    if signs.any():
        keys = [
            Line2D([], [], color=ACTIVATES, marker=">"),
            Line2D([], [], color=INHIBITS, marker="|", mew=2.5),
        ]
        axes.legend(keys, ["activates", "inhibits"], loc="lower center", ncols=2, fontsize=9, borderaxespad=0)
    if selected:
        caption = f"All {network.link_count:,} selected links."
        if network.link_count > MOST_LINKS:
            caption = (
                f"The best {MOST_LINKS} of {network.link_count:,} links, those between regulators first."
            )
        caption += " Regulators are dark; wider lines weigh more."
    else:
        caption = "No link was selected. These are only the best candidates, and most may be wrong."
    return picture(figure, "network", "The network", caption)


def _chosen(links: Edges) -> Edges:
    """Links between regulators get up to half of the room, or a genome's picture would be only stars."""
    joining = np.isin(links.target, links.regulator)
    favoured = joining & (np.cumsum(joining) <= MOST_LINKS // 2)
    rows = np.sort(np.argsort(~favoured, kind="stable")[:MOST_LINKS])
    return Edges._make(column[rows] for column in links)


def coverage_picture(prior: Prior, network: Network) -> Picture:
    links = network.selected
    pairs = len(prior.genes) * (len(prior.genes) - 1)
    bars = {
        "Genes that the prior knows": (int(prior.known.sum()), len(prior.genes)),
        "Ordered pairs that it links": (len(prior.links.target), pairs),
        "Selected links that it has": (
            int(np.count_nonzero(prior.look_up(links.regulator, links.target))),
            len(links.target),
        ),
    }
    figure, (axes,) = panels(1, 1, (4.2, 1.2), left=2.1, legend=[f"{pairs:,} of {pairs:,}"])
    axes.barh(list(bars), [100] * 3, 0.6, color=FAINT)
    axes.barh(
        list(bars), [100 * part / max(whole, 1) for part, whole in bars.values()], 0.6, color=COLOURS[0]
    )
    for row, (part, whole) in enumerate(bars.values()):
        axes.text(102, row, f"{part:,} of {whole:,}", va="center", fontsize=9)
    axes.set(xlim=(0, 100), ylim=(2.5, -0.5), xlabel="%")
    axes.grid(False)
    caption = "A gene that the prior lacks counts as unknown, and not as unlinked."
    return picture(figure, "prior-coverage", "The prior's coverage", caption)


def _layout(ends: Ints, halves: Floats, size: Floats) -> Floats:
    """Springs place the nodes, and then labels that overlap push each other apart."""
    count = len(halves)
    if not count:
        return halves
    # Slack springs between all nodes keep separate components near each other.
    springs = np.full((count, count), 0.12 / count)
    springs[ends[0], ends[1]] = springs[ends[1], ends[0]] = 1.0
    np.fill_diagonal(springs, 0)
    places = networkx.spring_layout(networkx.from_numpy_array(springs), iterations=200, seed=0)
    points = np.array([places[node] for node in range(count)])
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    low, high = halves + 0.1, size - halves - 0.1
    centres: Floats = low + (high - low) * (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-9)
    reach = halves[:, None] + halves[None] + GAP
    for _ in range(200):
        apart = (centres[:, None] - centres[None]) / reach
        distance = np.linalg.norm(apart, axis=2, keepdims=True) + 2 * np.eye(count)[..., None] + 1e-9
        if distance.min() > 1.15:
            break
        pushes = apart / distance * (1.2 - distance).clip(0) * reach
        centres = (centres + 0.3 * pushes.sum(axis=1)).clip(low, high)
    return centres


def _arrow(centres: Floats, halves: Floats, blunt: bool, mutual: bool) -> tuple[Floats, Floats]:
    """A bowed line between two labels' rims, and its head: a point for activation, a bar for inhibition."""
    start, end = centres
    bow = (start + end) / 2 + (0.2 if mutual else 0.07) * (end - start)[::-1] * (1, -1)
    t = np.linspace(0, 1, 200)[:, None]
    curve = (1 - t) ** 2 * start + 2 * t * (1 - t) * bow + t**2 * end
    outside = (np.abs(curve[:, None] - centres) > halves + 0.01).any(axis=2).all(axis=1)
    curve = curve[outside] if outside.sum() > 1 else curve
    tip, along = curve[-1], (curve[-1] - curve[-2]) / (np.linalg.norm(curve[-1] - curve[-2]) or 1)
    corners = (
        [(0, 0.075), (0, -0.075), (-0.035, -0.075), (-0.035, 0.075)]
        if blunt
        else [(0, 0), (-0.13, 0.055), (-0.13, -0.055)]
    )
    head = tip + np.array(corners) @ [along, along[::-1] * (1, -1)]
    stem = curve[np.linalg.norm(curve - tip, axis=1) > (0.02 if blunt else 0.1)]
    return (stem[np.linspace(0, len(stem) - 1, 12).astype(int)] if len(stem) else curve), head
