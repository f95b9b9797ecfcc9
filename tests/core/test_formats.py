"""What was stored in each format still opens. The stored folders are never rewritten."""

from pathlib import Path

import numpy as np
from pandas.testing import assert_frame_equal

from grnkit import load_result

FORMAT_1 = Path(__file__).with_name("format-1")


def test_a_result_of_format_1_opens_whole():
    result = load_result(FORMAT_1)
    assert result.scores.prior.tolist() == ["none", "synthetic"]
    assert set(result.summary.measure) >= {"average_precision", "auroc"}
    assert len(result.curves.query("curve == 'precision_recall'")) == 100
    network = result.network()
    assert_frame_equal(network.to_frame(), result.edges.iloc[:, :5], check_dtype=False)
    control = result.network(task=1).to_frame()
    assert np.allclose(sorted(control.score), sorted(result.edges.score_without_prior))
    assert network.path.at(links=3).link_count == 3
    assert np.argmin(network.predict("G1")) == 0


def test_a_recipe_of_format_1_runs(grnkit):
    grnkit("run", FORMAT_1 / "recipe.yaml", "--out", "out")
    assert load_result("out").scores.seed.tolist() == load_result(FORMAT_1).scores.seed.tolist()
