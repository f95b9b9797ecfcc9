"""What `Convex` selects, says and refuses."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pydantic import ValidationError
from sklearn.linear_model import lars_path

from grnkit import Dataset, InferenceError, InputError, Perturbation, Prior, Sample, Trial, resources
from grnkit_plugins.convex import Convex
from grnkit_plugins.linear import Linear
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.ranking import Ranking
from grnkit_plugins.synthetic import Synthetic
from grnkit_plugins.table import Table


def simulated(genes=12, **options):
    return Linear(**options).generate(RandomNetwork(genes=genes).build())


def test_scores_are_the_penalties_at_which_lars_adds_links():
    data = simulated()
    Y, P = data.changes()
    rest = np.eye(12) - np.outer(Y[0], Y[0]) / (Y[0] @ Y[0])
    alphas, _, weights = lars_path(rest @ Y[1:].T, -rest @ P[0], method="lasso")
    entries = 12 * alphas[(np.abs(weights) > 1e-12).argmax(axis=1) - 1]
    assert Convex().infer(data).scores[0, 1:] == pytest.approx(entries)


def test_every_number_of_links_is_met_exactly():
    data = simulated()
    path = Convex().infer(data).path
    assert [path.at(links=links).link_count for links in range(133)] == list(range(133))
    network = Convex(links=30).infer(data)
    assert np.array_equal(network.weights, path.at(links=30).weights)
    assert Convex(zeta=network.details["zeta"]).infer(data).weights == pytest.approx(network.weights)


def test_tied_links_can_be_counted_one_by_one():
    data = Dataset.from_changes(-np.eye(5) - 0.25, -np.eye(5))
    assert [Convex(links=links).infer(data).link_count for links in range(21)] == list(range(21))


@pytest.mark.parametrize("options", [{}, {"zeta": 0}, {"zeta": 1e-6}])
@pytest.mark.parametrize("design", ["single", "double-twice"])
def test_noise_free_data_give_the_true_network_with_exact_zeros(design, options):
    data = simulated(noise=0, design=design)
    network = Convex(**options).infer(data)
    assert np.array_equal(network.weights != 0, data.truth.weights != 0)
    assert not options or network.weights == pytest.approx(data.truth.weights)
    assert Convex(zeta=network.details["zeta"]).infer(data).weights == pytest.approx(network.weights)


@pytest.mark.parametrize(("criterion", "least"), [("bic", 0.65), ("leave-one-out", 0.3)])
def test_the_automatic_level_is_near_the_truth(criterion, least):
    data = simulated(snr=2, design="double-twice")
    assert Ranking().evaluate(Trial(Convex(criterion=criterion).infer(data), data.truth))["mcc"] > least


def test_noisy_data_never_give_an_empty_network_and_a_guess_is_called_one():
    for rng in map(np.random.default_rng, range(30)):
        data = Linear(snr=0.02).generate(RandomNetwork().build(rng=rng), rng)
        network = Convex().infer(data, Synthetic().load(data.genes, data.truth, rng))
        assert 19 <= network.link_count < 60 and "is a guess" in network.notes[0]


def test_a_few_clear_links_are_not_padded():
    data = Linear(snr=20).generate(RandomNetwork(links=4).build())
    network = Convex().infer(data)
    assert network.weights[data.truth.weights != 0].all() and network.link_count < 10 and not network.notes


@pytest.mark.parametrize("threads", [1, 3])
def test_a_short_path_is_the_start_of_the_whole_and_grows_to_reach_zeta(threads):
    data = simulated(100)
    whole = Convex(zeta=0.02).infer(data)
    with resources(threads=threads):
        short, deepened = (
            Convex(path_links=200, **level).infer(data) for level in ({"links": 9}, {"zeta": 0.02})
        )
    assert 200 < short.path.links[-1] < whole.link_count
    assert np.array_equal(short.path.penalty, whole.path.penalty[: len(short.path.penalty)])
    assert "The path stops" in short.notes[0]
    assert deepened.weights == pytest.approx(whole.weights)


def test_the_direct_solve_finds_the_paths_network_on_the_tutorial_data():
    folder = Path(__file__).parents[2] / "examples/own-data"
    data = Table(path=folder / "expression.csv", design=folder / "design.csv").generate()
    assert Convex(solver="cvxpy").infer(data).weights == pytest.approx(Convex().infer(data).weights, abs=1e-4)


def test_a_prior_is_matched_by_name_and_gene_order_does_not_matter():
    data = simulated()
    prior = Prior(data.genes, np.random.default_rng(0).random((12, 12)))
    backwards = replace(data, genes=data.genes[::-1], values=data.values[::-1])
    network = Convex().infer(data, prior)
    assert Convex().infer(backwards, prior).weights[::-1, ::-1] == pytest.approx(network.weights)


def test_notes_name_what_the_method_could_not_use():
    data = simulated(targets=[f"G{number}" for number in range(1, 11)])
    values = np.column_stack((data.values, np.ones(12))) * (np.arange(12) != 2)[:, None]
    data = replace(data, values=values, samples=(*data.samples, Sample("odd", (Perturbation("X"),))))
    network = Convex(zeta=100).infer(data)
    left_out, unperturbed, constant, empty = network.notes
    assert "odd" in left_out and "G11, G12" in unperturbed and "G3" in constant and "No link" in empty
    assert not network.path.at(links=40).weights[10:].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"links": 133}, "allow 132"),
        ({"criterion": "leave-one-out"}, "Add replicates"),
        ({"absent": [("G1", "G22")]}, "Did you mean 'G2'"),
        ({"absent": [("G1", "G1")]}, "decay"),
        ({"signs": True}, "no link among these genes a sign"),
    ],
)
def test_impossible_requests_are_refused(options, message):
    data = simulated()
    with pytest.raises(InputError, match=message):
        Convex(**options).infer(data, Prior(data.genes, np.full((12, 12), 0.5)))


@pytest.mark.parametrize("options", [{"zeta": 1, "links": 1}, {"links": 1, "stable": True}, {"zeta": -1}])
def test_contradictory_options_are_refused(options):
    with pytest.raises(ValidationError):
        Convex(**options)


def test_data_without_a_change_or_past_a_limit_are_refused():
    with pytest.raises(InferenceError, match="No gene changes"):
        Convex().infer(Dataset.from_changes(np.zeros((3, 3)), -np.eye(3)))
    with pytest.raises(InferenceError, match="only their targets"):
        Convex().infer(Dataset.from_changes(-np.eye(3), -np.eye(3)))
    for method, genes in ((Convex(), 10_001), (Convex(stable=True), 201)):
        with pytest.raises(InputError, match="past the limit"):
            method.check(Dataset.from_changes(np.ones((genes, 1)), -np.eye(genes, 1)))
