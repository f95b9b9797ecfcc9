import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grnkit import InputError, Network, NetworkSource, numbered_genes
from grnkit_plugins.module import Module
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.scale_free import ScaleFree
from grnkit_plugins.synthetic import Synthetic

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def links(network):
    return (network.weights != 0) & ~np.eye(len(network.genes), dtype=bool)


def is_stable(network):
    return np.linalg.eigvals(network.weights).real.max() < 0 and (network.weights.diagonal() == -1).all()


def source_of(network):
    class Given(NetworkSource):
        def build(self, measured=None, rng=None):
            return network

    return Given()


@given(st.sampled_from([RandomNetwork, ScaleFree]), st.integers(2, 25), st.data(), seeds)
def test_a_drawn_network_is_stable_with_the_links_asked_for(source, genes, more, rng):
    regulators = more.draw(st.integers(1, genes))
    count = more.draw(st.integers(1, regulators * (genes - 1)))
    network = source(genes=genes, regulators=regulators, links=count).build(rng=rng)
    assert is_stable(network)
    assert network.link_count == count
    assert links(network).any(axis=0).sum() <= regulators


@given(seeds)
def test_the_default_network_is_like_the_papers(rng):
    network = RandomNetwork().build(rng=rng)
    assert (len(network.genes), network.link_count) == (20, 46)
    assert links(network).any(axis=0).sum() >= 10


def test_scale_free_networks_have_hubs():
    hub, plain = (links(source(genes=300).build()).sum(axis=0).max() for source in (ScaleFree, RandomNetwork))
    assert hub > 5 * plain


def test_signs_follow_the_activating_share():
    network = RandomNetwork(activating=1).build()
    assert (network.weights[links(network)] > 0).all()


@given(seeds)
def test_a_module_is_a_connected_piece_with_all_its_links(rng):
    whole = ScaleFree(genes=150, links=450, regulators=40).build()
    module = Module(source=source_of(whole), regulators=10).build(rng=rng)
    assert len(module.genes) == 20 and is_stable(module)
    assert networkx.is_weakly_connected(module.to_networkx())
    assert links(module).any(axis=0).sum() >= 10
    assert np.array_equal(np.sign(module.weights), np.sign(whole.aligned(module.genes).weights))


@given(seeds)
def test_a_module_keeps_to_one_community_and_signs_an_unsigned_source(rng):
    weights = np.kron(np.eye(2), np.ones((8, 8)))
    weights[0, 8] = 1
    source = source_of(Network(numbered_genes(16), weights, signed=False))
    module = Module(source=source, genes=9).build(rng=rng)
    assert module.link_count == 8 * 7 + 1
    assert module.signed and set(np.sign(module.weights[links(module)])) == {-1, 1}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: RandomNetwork(genes=3, links=7), "room for 6"),
        (lambda: RandomNetwork(regulators=21), "more than the 20 genes"),
        (lambda: ScaleFree(genes=60_000), "past the limit"),
        (lambda: RandomNetwork().build(measured=["A", "B"]), "cannot be the reference"),
        (lambda: Module(source=RandomNetwork(genes=10)).build(), "largest connected part"),
        (lambda: Module(source=ScaleFree(genes=50, regulators=3), regulators=5).build(), "the best had 3"),
    ],
)
def test_impossible_networks_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def confidences(accuracy):
    truth = RandomNetwork(genes=200, links=4_000).build()
    prior = Synthetic(accuracy=accuracy).load(truth.genes, truth)
    assert not prior.directed
    linked = links(truth) | links(truth).T
    return prior.confidence[linked], prior.confidence[~linked & ~np.eye(200, dtype=bool)]


@pytest.mark.parametrize("accuracy", [0, 0.5, 0.7, 1])
def test_synthetic_confidences_mix_the_two_means_by_accuracy(accuracy):
    linked, unlinked = confidences(accuracy)
    assert linked.mean() == pytest.approx(0.4 + 0.45 * accuracy, abs=0.01)
    assert unlinked.mean() == pytest.approx(0.85 - 0.45 * accuracy, abs=0.01)


def test_a_half_accurate_prior_says_nothing():
    linked, unlinked = (np.quantile(each, np.linspace(0.1, 0.9, 9)) for each in confidences(0.5))
    assert linked == pytest.approx(unlinked, abs=0.025)


def test_a_synthetic_prior_needs_the_truth():
    with pytest.raises(InputError, match="have none"):
        Synthetic().load(["A", "B"])
