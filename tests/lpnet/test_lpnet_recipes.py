import pytest

from grnkit import run_recipe


def test_the_erbb_recipe_reaches_the_objectives_of_r(public_data, tmp_path):
    result = run_recipe("lpnet-erbb", tmp_path, jobs=1, variables={"data": str(public_data / "lpnet/sahin")})
    assert list(result.scores["fit.objective"]) == pytest.approx([49.430730727, 43.548027915])
