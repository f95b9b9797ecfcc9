"""The evaluator `ranking`."""

from math import nan, sqrt
from typing import Literal

import numpy as np

from grnkit import Bools, Curve, Edges, Evaluator, Floats, Ints, Network, Trial, hookimpl

RECALLS = np.arange(1, 51) / 50


class Ranking(Evaluator):
    """How well the scores rank the true links, and how well the selected network matches them.

    Self-links do not count. Pairs of equal score are taken together, so their order cannot help:
    average precision is a sum of steps, not the trapezoid rule. Early precision is the share of
    true links among as many top pairs as there are true links. Sign accuracy is over the selected
    true links, and MCC over all pairs, ignoring sign. Each column has its chance level beside it.
    """

    name = "ranking"
    headline = ("average_precision", "auroc", "early_precision", "sign_accuracy", "mcc")

    regulators: Literal["all", "reference"] = "all"
    """`reference` counts only the pairs whose regulator has a target in the reference, as DREAM5 did."""

    def evaluate(self, trial: Trial) -> dict[str, float | Curve]:
        network, truth = trial.network, trial.reference()
        true = truth.selected
        found = network.look_up(true.regulator, true.target)
        counted = np.full(len(network.genes), self.regulators == "all")
        counted[true.regulator] = True
        pairs = int(counted.sum()) * (len(counted) - 1)
        columns = _rank_columns(*ranks(network, np.sort(found.score), counted), pairs)
        if truth.signed and network.signed:
            columns |= _sign_columns(found, true)
        selected = int(np.count_nonzero(counted[network.selected.regulator]))
        mcc = _mcc(int(np.count_nonzero(found.weight)), selected, len(true.target), pairs)
        return {**columns, "mcc": mcc, "mcc_chance": 0.0}


def ranks(network: Network, scores: Floats, counted: Bools) -> tuple[Ints, Ints]:
    """For each score, the number of pairs above it and the number at least level with it.

    The pairs are those between two genes whose regulator is `counted`.
    """
    columns = np.flatnonzero(counted[network.regulator_rows])
    kept = np.zeros(network.score_columns.shape, dtype=bool)
    kept[:, columns] = True
    kept[network.regulator_rows[columns], columns] = False
    ascending = network.score_columns[kept]
    ascending.sort()
    above = len(ascending) - ascending.searchsorted(scores, "right")
    reached = len(ascending) - ascending.searchsorted(scores)
    if unscored := np.count_nonzero(counted) * (len(counted) - 1) - len(ascending):
        reached[scores == network.score_columns.min(initial=0.0)] += unscored
    return above, reached


def _rank_columns(above: Ints, reached: Ints, pairs: int) -> dict[str, float | Curve]:
    """From the ranks of the true links, worst first."""
    links = len(above)
    precision = reached[::-1].searchsorted(reached, "right") / reached
    # Mann-Whitney: the pairs that a link outranks, ties counting half, less the links among them.
    wins = links * pairs - int((above + reached).sum()) / 2 - links**2 / 2
    in_top = np.minimum(np.maximum(links - above, 0) / (reached - above), 1)
    needed = np.ceil(RECALLS * links - 1e-9).astype(int)
    return {
        "average_precision": float(precision.sum()) / links,
        "average_precision_chance": links / pairs,
        "auroc": wins / (links * (pairs - links)) if pairs > links else nan,
        "auroc_chance": 0.5,
        "early_precision": float(in_top.sum()) / links,
        "early_precision_chance": links / pairs,
        "precision_recall": Curve(RECALLS, precision[links - needed], "Recall", "Precision"),
        "precision_recall_chance": Curve(RECALLS[[0, -1]], np.full(2, links / pairs), "Recall", "Precision"),
    }


def _sign_columns(found: Edges, true: Edges) -> dict[str, float]:
    """Chance is the agreement expected if the network's signs were shuffled among these links."""
    selected = found.weight != 0
    ours, theirs = found.weight[selected] > 0, true.weight[selected] > 0
    if not len(ours):
        return {"sign_accuracy": nan, "sign_accuracy_chance": nan}
    agreed, p, q = (int(np.count_nonzero(each)) / len(ours) for each in (ours == theirs, ours, theirs))
    return {"sign_accuracy": agreed, "sign_accuracy_chance": p * q + (1 - p) * (1 - q)}


def _mcc(hits: int, selected: int, links: int, pairs: int) -> float:
    spread = selected * links * (pairs - selected) * (pairs - links)
    return (hits * pairs - selected * links) / sqrt(spread) if spread else 0.0


@hookimpl
def grnkit_evaluators() -> list[type[Evaluator]]:
    return [Ranking]
