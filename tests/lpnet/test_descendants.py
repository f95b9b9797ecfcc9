import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from grnkit import Dataset, InputError, Network, Sample, Trial
from grnkit_plugins.descendants import Descendants, path_strengths

GENES = ("mTOR_pS2448", "A", "B", "C", "D")
SCORES = np.zeros((5, 5))
SCORES[1, 0], SCORES[2, 1], SCORES[3, 0], SCORES[0, 4] = 0.9, 0.5, 0.2, 1.0
NETWORK = Network(GENES, SCORES)
DATA = Dataset(GENES, np.ones((5, 1)), (Sample("s"),), name="BT20 EGF")


@given(st.integers(0, 10_000))
def test_path_strengths_agree_with_floyd_warshall(seed):
    scores = np.random.default_rng(seed).normal(size=(7, 7)).round(1)
    best = scores.copy()
    for via in range(7):
        best = np.maximum(best, np.minimum(best[:, [via]], best[[via]]))
    assert np.array_equal(path_strengths(scores, [0])[1:], best[1:, 0])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [("0,1,1,0,0", 1.0), ("0,0,1,1,0", 0.5), ("1,0,0,0,1", 0.0), ("0,NaN,1,0,0", 0.25)],
)
def test_auroc_against_a_gold_row(tmp_path, labels, expected):
    (tmp_path / "TrueVec_BT20_EGF.csv").write_text(labels)
    (tmp_path / "TrueVec_BT20_HGF.csv").write_text("0,0,0,0,0")
    assert Descendants(gold=tmp_path).evaluate(Trial(NETWORK, data=DATA))["descendants_auroc"] == expected


def test_descendants_of_the_true_network():
    truth = np.zeros((5, 5))
    truth[3, 0], truth[2, 3], truth[0, 1] = 1, -1, 1
    assert Descendants().evaluate(Trial(NETWORK, Network(GENES, truth)))["descendants_auroc"] == 0.5


def test_skipped_datasets_and_bad_input(tmp_path):
    trial = Trial(NETWORK, data=DATA)
    assert Descendants(skip=["bt20_egf"]).evaluate(trial) == {}
    with pytest.raises(InputError, match="'AKT' is not a node"):
        Descendants(source="AKT").evaluate(trial)
    with pytest.raises(InputError, match="BT20 EGF"):
        Descendants(gold=tmp_path).evaluate(trial)
    (tmp_path / "short.csv").write_text("1,0")
    with pytest.raises(InputError, match="each of 5 nodes"):
        Descendants(gold=tmp_path / "short.csv").evaluate(trial)
