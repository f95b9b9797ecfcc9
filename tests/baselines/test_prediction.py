from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grnkit import Dataset, InputError, Network, Perturbation, Response, Sample
from grnkit_plugins.linear import Linear
from grnkit_plugins.nonlinear import Nonlinear
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.scale_free import ScaleFree
from grnkit_plugins.zscore import Zscore

NETWORK = RandomNetwork().build()
CHAIN = Network("ABC", [[0, 0, 0], [1, 0, 0], [0, 1, 0]], signed=False)


def links_of(network):
    return Network(network.genes, network.weights != 0, signed=False)


def chain_data(values, scale):
    """A knockout of each gene, after a control if there are four columns."""
    samples = [Sample("control"), *(Sample(gene, (Perturbation(gene, "knockout"),)) for gene in "ABC")]
    return Dataset(tuple("ABC"), np.array(values), tuple(samples[-len(values[0]) :]), scale)


# B is half driven by A, and C wholly by B.
LEVELS = chain_data([[4, 0, 4, 4], [2, 1, 0, 2], [6, 3, 0, 0]], "linear")


@given(st.integers(0, 2**32))
def test_weights_alone_give_the_linear_steady_state(seed):
    network, p = RandomNetwork().build(rng=np.random.default_rng(seed)), np.zeros(20)
    p[[0, 4]] = -0.5, 2
    (predicted,) = network.predict([("g1", Perturbation("G5", "overexpression", 2))]).T
    assert predicted == pytest.approx(-np.linalg.solve(network.weights, p), abs=1e-5)


@pytest.mark.parametrize("design", ["single", "double", "double-twice"])
def test_links_and_exact_data_give_the_exact_answer(design):
    data = Linear(design=design, noise=0).generate(NETWORK)
    predicted = links_of(NETWORK).predict("G3 + G9", data)
    assert predicted == pytest.approx(NETWORK.predict("G3+G9"), abs=1e-4)


def test_noise_and_gaps_do_not_pull_the_slopes_to_zero():
    network = ScaleFree(genes=100).build()
    data = Linear(noise=0.1).generate(network)
    gaps = np.random.default_rng(0).random(data.values.shape) < 0.03
    response = Response.fit(links_of(network), replace(data, values=np.where(gaps, np.nan, data.values)))
    true = network.weights[response.target, response.regulator]
    assert response.slope @ true / (true @ true) == pytest.approx(1, abs=0.15)


def test_a_network_predicts_dual_knockouts_better_than_their_sum():
    network = ScaleFree(genes=60).build()
    hubs = np.argsort(-np.count_nonzero(network.weights, axis=0))[:5]
    pairs = [(a, b) for a in hubs for b in hubs if a < b]
    P = np.array([-np.eye(60)[list(pair)].sum(axis=0) for pair in pairs]).T
    true = Nonlinear(pushes=P, intrinsic_noise=0, measurement_noise=0).generate(network).changes().Y
    data = Nonlinear(kind="knockout").generate(network)
    predicted = links_of(network).predict([[network.genes[row] for row in pair] for pair in pairs], data)
    assert np.sum((predicted - true) ** 2) < 0.8 * np.sum((data.changes().Y @ -P - true) ** 2)


@pytest.mark.parametrize(
    ("perturbation", "kind", "changes"),
    [
        ("A", None, [-4, -1, -3]),
        ("A+B", None, [-4, -2, -6]),
        ("B", "knockdown", [0, -1, -3]),
        ("A+B", "knockdown", [-2, -1.25, -3.75]),
        ("A", "overexpression", [2, 0.5, 1.5]),
        ("B", "inhibitor", [0, 0, -6]),
    ],
)
def test_levels_respond_in_proportion_and_stop_at_zero(perturbation, kind, changes):
    data = replace(LEVELS, values=np.repeat(LEVELS.values, [5, 1, 1, 1], axis=1), samples=padded(LEVELS))
    assert CHAIN.predict(perturbation, data, kind=kind) == pytest.approx(changes, abs=0.02)


def padded(data):
    return (*(Sample(f"control {k}") for k in range(4)), *data.samples)


def test_on_a_log_scale_a_knocked_out_gene_ignores_its_regulators():
    data = chain_data([[-3, 0, 0], [-1.5, -3, 0], [-0.75, -1.5, -3]], "log-fold-change")
    assert CHAIN.predict("A+B", data) == pytest.approx([-3, -3, -1.5], abs=0.02)


def test_units_and_gene_order_change_nothing():
    data = Nonlinear(kind="knockout", controls=1).generate(NETWORK)
    network = Zscore().infer(data)
    other = replace(data, genes=data.genes[::-1], values=1e4 * data.values[::-1])
    assert network.predict("G1+G2", other) == pytest.approx(1e4 * network.predict("G1+G2", data), abs=0.01)


def test_a_response_survives_an_npz_file(tmp_path):
    data = Linear(strength=0.8).generate(NETWORK)
    np.savez(tmp_path / "response", **asdict(Response.fit(NETWORK, data)))
    stored = Network(NETWORK.genes, NETWORK.weights, response=Response(**np.load(tmp_path / "response.npz")))
    assert np.array_equal(stored.predict("G2"), NETWORK.predict(Perturbation("G2", strength=0.8), data))


def test_a_regulator_that_was_never_perturbed_is_not_extrapolated():
    # A and B share a hidden cause, so B follows A closely over A's small range.
    hidden = np.random.default_rng(0).standard_t(2, 30) * 0.05
    Y, P = np.vstack([hidden, 3 * hidden, np.full(30, -3)]), np.outer([0, 0, -1], np.ones(30))
    data = Dataset.from_changes(Y, P, genes="ABC")
    assert 0 < abs(CHAIN.predict(Perturbation("A", strength=50), data)[1]) <= abs(Y[1]).max()


def test_feedback_that_never_settles_is_weakened_with_a_warning(caplog):
    changes = Network("ABC", [[-1, 2, 0], [2, -1, 0], [0, 0, -1]]).predict(["A", "C"])
    assert np.isfinite(changes).all() and changes[:, 1].tolist() == [0, 0, -0.5]
    assert "no steady state in 1 of" in caplog.text


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        (lambda: NETWORK.predict("G1+G111"), "no gene 'G111'. Did you mean 'G11'"),
        (lambda: NETWORK.predict("G1+G1"), "twice"),
        (lambda: NETWORK.predict("G1", kind="knockin"), "not a kind"),
        (lambda: NETWORK.predict(Perturbation(None)), "needs the target"),
        (lambda: Zscore().infer(Linear().generate(NETWORK)).predict("G1"), "Pass the data"),
        (lambda: NETWORK.predict("G1", LEVELS), "lack these genes"),
        (lambda: NETWORK.predict("G1", Linear(times=(0, 1)).generate(NETWORK)), "time series"),
    ],
)
def test_impossible_predictions_are_refused(predict, message):
    with pytest.raises(InputError, match=message):
        predict()
