from dataclasses import replace

import numpy as np
import pytest

from grnkit import Dataset, Perturbation, Prior, Sample
from grnkit.checks import examine

GENES = tuple(f"G{k}" for k in range(30))


def screen(effect=1.0):
    """Three controls, and then three replicates of each of ten knockdowns."""
    rng = np.random.default_rng(0)
    changes = np.hstack([np.zeros((30, 1)), rng.normal(0, 0.4, (30, 10)) - 3 * np.eye(30, 10)])
    values = 8 + effect * np.repeat(changes, 3, axis=1) + rng.normal(0, 0.1, (30, 33))
    applied = [(), *((Perturbation(gene),) for gene in GENES[:10])]
    return Dataset(GENES, values, tuple(Sample(f"s{k}", applied[k // 3]) for k in range(33)), "log")


def edited(where, value):
    values = screen().values.copy()
    values[where] = value
    return replace(screen(), values=values)


def warnings(data, prior=None):
    return {each.topic: each.text for each in examine(data, prior) if each.level == "warning"}


def test_a_good_screen_passes_every_check():
    findings = examine(screen(), Prior(GENES, np.ones((30, 30))))
    assert {each.level for each in findings} == {"ok"}
    assert len({each.topic for each in findings}) == 9


@pytest.mark.parametrize(
    ("data", "topic", "words"),
    [
        (screen(effect=-1.0), "Knockdowns", "Most moved the other way"),
        (edited(np.s_[1, 6:9], 8.2), "Knockdowns", "1 of 10 did not clearly lower their target: G1."),
        (edited(np.s_[:, 4], screen().values[:, 30]), "Replicates", "mislabelled: s4"),
        (edited(20, 5), "Constant genes", "G20"),
        (edited((7, 1), np.nan), "Missing values", "G7"),
        (edited(np.s_[:, 3:6], screen().values[:, 6:9]), "Conditioning", "rank 9 of 10"),
        (screen().select(lambda sample: not sample.control), "Design", "no control"),
        (screen(effect=0), "Support", "cannot support a network"),
        (screen(effect=0), "Replicates", "hardly agree"),
        (edited(np.s_[:], 1), "Support", "cannot support a network"),
        (screen().select(np.arange(33) < 9), "Support", "too few"),
    ],
)
def test_a_fault_is_found(data, topic, words):
    assert words in warnings(data)[topic]


def test_the_noise_estimate_is_near_the_truth():
    text = next(each.text for each in examine(screen()) if each.topic == "Signal to noise")
    effects = np.sqrt((0.4**2 + 9 / 30) * 10 / 11)
    assert float(text.split()[2]) == pytest.approx(effects / 0.1, rel=0.15)


def test_a_prior_that_covers_few_genes_is_pointed_out():
    assert "3 of 30 genes" in warnings(screen(), Prior(GENES[:3], np.ones((3, 3))))["Prior"]


def test_a_fault_is_found_among_many_genes():
    data = edited(np.s_[1, 6:9], 8.2)
    noise = np.random.default_rng(1).normal(5, 0.1, (5000, 33))
    genes = (*(f"N{k}" for k in range(5000)), *GENES)
    assert "G1." in warnings(replace(data, genes=genes, values=np.vstack([noise, data.values])))["Knockdowns"]


@pytest.mark.parametrize(
    ("effect", "warned"), [(0.3, set()), (0.0, {"Replicates", "Signal to noise", "Support"})]
)
def test_a_genome_is_not_judged_by_its_barely_counted_genes(effect, warned):
    rng = np.random.default_rng(0)
    changes = effect * rng.normal(size=(20_000, 11)) * (rng.random((20_000, 11)) < 0.1)
    means = np.where(np.arange(20_000) < 6000, 500, 2)[:, None] * 2 ** np.repeat(changes, 3, axis=1)
    genes = tuple(f"G{k}" for k in range(20_000))
    data = Dataset(genes, rng.poisson(means), screen().samples, "counts")
    assert warnings(data).keys() - {"Knockdowns"} == warned
