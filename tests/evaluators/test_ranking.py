import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from grnkit import InputError, Network, Trial, numbered_genes
from grnkit_plugins.ranking import Ranking


@given(st.integers(0, 10**6), st.integers(1, 12), st.sampled_from(["all", "reference"]), st.integers(-3, 1))
def test_agrees_with_scikit_learn_on_tied_scores(seed, width, regulators, lowest):
    rng, genes = np.random.default_rng(seed), numbered_genes(12)
    true = rng.choice([-1, 0, 1], (12, 12), p=[0.1, 0.8, 0.1]) * (np.arange(12) % 3 > 0)
    scores = rng.integers(lowest, 5, (12, width))
    network = Network(genes, scores > 2, scores, regulators=rng.permutation(genes)[:width])
    columns = Ranking(regulators=regulators).evaluate(Trial(network, Network(genes, true)))

    pairs = ~np.eye(12, dtype=bool)
    if regulators == "reference":
        pairs &= (true * pairs).any(axis=0)
    linked, ranked = true[pairs] != 0, network.scores[pairs]
    assert columns["average_precision"] == pytest.approx(metrics.average_precision_score(linked, ranked))
    assert columns["average_precision_chance"] == pytest.approx(linked.mean())
    assert columns["auroc"] == pytest.approx(metrics.roc_auc_score(linked, ranked))
    assert columns["mcc"] == pytest.approx(metrics.matthews_corrcoef(linked, network.weights[pairs] != 0))
    precision, recall, _ = metrics.precision_recall_curve(linked, ranked, drop_intermediate=False)
    curve = columns["precision_recall"]
    assert curve.y == pytest.approx([precision[recall >= x - 1e-12][-1] for x in curve.x])


def test_early_precision_shares_a_tie_and_signs_count_on_selected_links():
    truth = Network("ABC", [[-1, 1, -1], [0, -1, 0], [0, 0, -1]])
    network = Network("ABC", [[0, 2, 1], [1, 0, 1], [0, 0, 0]])
    columns = Ranking().evaluate(Trial(network, truth))
    assert columns["early_precision"] == pytest.approx((1 + 1 / 3) / 2)
    assert columns["sign_accuracy"] == 0.5


def test_equal_scores_are_at_chance():
    truth = Network("ABC", [[0, 1, 0], [0, 0, 0], [1, 0, 0]], signed=False)
    columns = Ranking().evaluate(Trial(Network("ABC", np.zeros((3, 3))), truth))
    for name in ("average_precision", "auroc", "early_precision", "mcc"):
        assert columns[name] == pytest.approx(columns[f"{name}_chance"])
    assert "sign_accuracy" not in columns


def test_few_regulators_of_many_genes_never_go_square():
    genes = numbered_genes(20_000)
    weights = np.random.default_rng(0).random((20_000, 10)) < 0.01
    network = Network(genes, weights, regulators=genes[:10])
    tracemalloc.start()
    columns = Ranking().evaluate(Trial(network, network))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert columns["average_precision"] == columns["auroc"] == 1
    assert peak < 20e6


@pytest.mark.parametrize("truth", [None, Network("AB", -np.eye(2))])
def test_needs_a_reference_with_links(truth):
    with pytest.raises(InputError, match="reference"):
        Ranking().evaluate(Trial(Network("AB", np.ones((2, 2))), truth))
