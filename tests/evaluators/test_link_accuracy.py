from collections import defaultdict
from itertools import product

import numpy as np
import pytest
from sklearn.metrics import accuracy_score

from grnkit import Network, Prior, Trial
from grnkit_plugins.convex import Convex
from grnkit_plugins.linear import Linear
from grnkit_plugins.link_accuracy import LinkAccuracy
from grnkit_plugins.prior_accuracy import PriorAccuracy
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.synthetic import Synthetic

SIZE = 10
VARIANTS = pytest.mark.parametrize(("over", "signs"), list(product(["all", "true-links"], [True, False])))
BETWEEN = ~np.eye(SIZE, dtype=bool)


@pytest.fixture(scope="module")
def trial():
    data = Linear(snr=0.05).generate(RandomNetwork(genes=SIZE).build())
    prior = Synthetic().load(data.genes, data.truth)
    return Trial(Convex().infer(data, prior), data.truth, data, prior, Convex().infer(data))


def agreement(weights, truth, over, signs):
    ours, true = np.sign(weights), np.where(BETWEEN, np.sign(truth.weights), -1)
    counted = np.ones_like(BETWEEN) if over == "all" else BETWEEN & (true != 0)
    return accuracy_score(*(each[counted] if signs else each[counted] != 0 for each in (true, ours)))


def level_by_level(path, *variant):
    met = defaultdict(list)
    for events in range(len(path.links)):
        weights = path.weights_after(events)
        met[np.count_nonzero(weights[BETWEEN])].append(agreement(weights, *variant))
    return np.array([np.mean(met[level]) for level in range(SIZE**2 - SIZE + 1)])


@VARIANTS
def test_a_path_scores_as_its_networks_do_one_by_one(trial, over, signs):
    path = trial.network.path
    assert (np.diff(path.links) < 0).any() and (path.target == path.regulator).any()
    columns = LinkAccuracy(over=over, signs=signs).evaluate(trial)
    accuracy = level_by_level(path, trial.truth, over, signs)
    improvement = 100 * (accuracy - level_by_level(trial.control.path, trial.truth, over, signs))
    assert list(columns["link_accuracy"].x) == list(range(SIZE, SIZE**2 + 1))
    assert columns["link_accuracy"].y == pytest.approx(accuracy)
    assert columns["improvement"].y == pytest.approx(improvement)
    for name in ("mean", "median", "min", "max"):
        assert columns[f"improvement_{name}"] == pytest.approx(getattr(np, name)(improvement))
    assert columns["improvement_at_true_sparsity"] == pytest.approx(improvement[trial.truth.link_count])
    selected = agreement(trial.network.weights, trial.truth, over, signs)
    assert columns["accuracy_selected"] == pytest.approx(selected)


@VARIANTS
@pytest.mark.parametrize("width", [SIZE, 4])
def test_a_method_without_a_path_adds_links_by_score(trial, over, signs, width):
    genes = trial.truth.genes
    network = Network(genes, np.random.default_rng(0).normal(size=(SIZE, width)), regulators=genes[-width:])
    cuts = [np.inf, *np.sort(network.scores[BETWEEN])[::-1][: width * (SIZE - 1)]]
    networks = [network.weights * (~BETWEEN | (network.scores >= cut)) for cut in cuts]
    columns = LinkAccuracy(over=over, signs=signs).evaluate(Trial(network, trial.truth))
    assert columns["link_accuracy"].y == pytest.approx(
        [agreement(A, trial.truth, over, signs) for A in networks]
    )
    assert "improvement" not in columns


def test_tied_links_enter_evenly_and_a_missing_sign_is_half_right(trial):
    empty = Trial(Network(trial.truth.genes, np.zeros((SIZE, SIZE))), trial.truth)
    curve = LinkAccuracy(over="true-links", curve_points=4).evaluate(empty)["link_accuracy"]
    assert curve.y == pytest.approx(np.linspace(0, 0.5, 4))


def test_an_unsigned_reference_ignores_signs(trial):
    unsigned = Network(trial.truth.genes, trial.truth.weights != 0, signed=False)
    columns = LinkAccuracy().evaluate(Trial(trial.network, unsigned))
    assert columns["accuracy_mean"] == LinkAccuracy(signs=False).evaluate(trial)["accuracy_mean"]


def test_prior_accuracy_counts_unordered_pairs():
    truth = Network("ABCD", [[-1, 1, 0, 0], [-1, -1, 1, 0], [0, 0, -1, 0], [0, 0, 0, -1]])
    prior = Prior("ABCD", [[0, 0.5, 0, 0.9], [0.5, 0, 0, 0], [0, 0.2, 0, 0.1], [0, 0, 0, 0]])
    columns = PriorAccuracy().evaluate(Trial(truth, truth, prior=prior))
    assert [columns[name] for name in PriorAccuracy.headline] == [1, 0.5, 0.5, 0.75]
    assert columns["prior_links_held_chance"] == 4 / 6
    assert PriorAccuracy().evaluate(Trial(truth, truth)) == {}
