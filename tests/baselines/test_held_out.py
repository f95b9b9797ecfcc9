from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from grnkit import Method, Network, Trial
from grnkit_plugins.held_out import HeldOut
from grnkit_plugins.linear import Linear
from grnkit_plugins.random_network import RandomNetwork
from grnkit_plugins.table import Table
from grnkit_plugins.zscore import Zscore

NETWORK = RandomNetwork().build()
DATA = Linear(design="double-twice", snr=2).generate(NETWORK)


def always(network, seen=None):
    class Fixed(Method):
        def infer(self, data, prior=None, rng=None):
            if seen is not None:
                seen.append(data)
            return network

    return Fixed()


def scores(method, data=DATA, **options):
    return HeldOut(**options).evaluate(Trial(NETWORK, data=data, method=method))


def test_the_true_network_predicts_and_a_wrong_one_does_not():
    wrong = RandomNetwork().build(rng=np.random.default_rng(1))
    assert scores(always(NETWORK))["held_out_skill"] > 0.95
    assert scores(always(wrong))["held_out_skill"] < 0.3


def test_a_network_with_no_links_is_as_good_as_the_mean_response():
    shifted = replace(DATA, values=DATA.values + np.arange(20)[:, None])
    columns = scores(always(Network(NETWORK.genes, -np.eye(20))), shifted)
    assert list(columns.values()) == pytest.approx([0, 0, 0, 0])


def test_pure_noise_cannot_be_predicted():
    assert (
        scores(Zscore(), Linear(design="double-twice", snr=1e-4).generate(NETWORK))["held_out_skill"] < 0.02
    )


def test_replicates_and_time_courses_are_held_out_together_and_once():
    steady = Linear(replicates=2, controls=2).generate(NETWORK)
    timed = Linear(times=(1, 2)).generate(NETWORK)
    both = replace(
        steady, values=np.hstack([steady.values, timed.values]), samples=steady.samples + timed.samples
    )
    seen = []
    scores(always(NETWORK, seen), both, folds=4)
    absences = Counter()
    for rest in seen:
        present = Counter(each.target for sample in rest.samples for each in sample.perturbations)
        assert set(present.values()) == {4} and sum(sample.control for sample in rest.samples) == 2
        assert rest.truth is None
        absences.update(set(NETWORK.genes) - set(present))
    assert len(seen) == 4 and absences == Counter(NETWORK.genes)


def test_it_gives_no_columns_where_it_does_not_apply():
    assert HeldOut().evaluate(Trial(NETWORK)) == {}
    assert scores(Zscore(), Linear(perturbed=4).generate(NETWORK)) == {}


def test_yeast_deletions_are_predicted_about_as_well_as_by_the_mean(public_data):
    data = Table(path=public_data / "yeast/kemmeren/tf50_log2fc.derived.tsv").generate()
    assert scores(Zscore(), data)["held_out_skill"] == pytest.approx(0, abs=0.1)
