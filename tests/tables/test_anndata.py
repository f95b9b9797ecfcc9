import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from grnkit import InputError, resources
from grnkit_plugins.anndata import AnnData, pseudobulk

anndata = pytest.importorskip("anndata")

COUNTS = np.random.default_rng(0).poisson(1.0, (90, 4)).astype(np.float32)
LABELS = ["A", "B+C", "non-targeting"] * 29 + ["D", None, None]


@pytest.fixture
def written(tmp_path):
    def write(X=COUNTS, column="perturbation", labels=LABELS, **parts):
        obs = pd.DataFrame({column: pd.Categorical(labels), "batch": [1, 2] * 45}).rename(index=str)
        var = pd.DataFrame({"gene_name": list("ABCD")}, index=[f"ENSG{k}" for k in range(4)])
        anndata.AnnData(X, obs, var, **parts).write_h5ad(tmp_path / "cells.h5ad")
        return tmp_path / "cells.h5ad"

    return write


def grouped(values):
    return pd.DataFrame(values[:87]).groupby([np.array(LABELS[:87]), np.arange(87) % 2])


@pytest.mark.parametrize("layout", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_counts_are_summed_by_perturbation_and_batch(written, monkeypatch, layout):
    monkeypatch.setattr(pseudobulk, "SLICE", 50)
    with resources(threads=2):
        data = AnnData(path=written(layout(COUNTS))).generate()
    np.testing.assert_array_equal(data.values.T, grouped(COUNTS).sum())
    assert (data.genes, data.scale) == (tuple("ABCD"), "counts")
    assert [(len(s.perturbations), s.condition) for s in data.samples] == [
        (n, b) for n in (1, 2, 0) for b in "12"
    ]
    assert all(words in " ".join(data.notes) for words in ("5 cells (1): D", "2 cells that have no"))


def test_logs_are_averaged_unless_there_is_a_layer_of_counts(written):
    path = written(np.log1p(COUNTS), layers={"counts": COUNTS})
    assert AnnData(path=path).generate().scale == "counts"
    logs = AnnData(path=path, layer="X").generate()
    np.testing.assert_allclose(logs.values.T, grouped(np.log1p(COUNTS)).mean(), rtol=1e-6)
    assert AnnData(path=written(np.log1p(COUNTS), uns={"log1p": {"base": 2}})).generate().scale == "log"


def test_the_column_and_control_label_are_asked_for(written):
    path = written(column="guide_call", labels=["A", "B", "chr2"] * 30)
    with pytest.raises(InputError, match=r"target=NAME.*guide_call, batch"):
        AnnData(path=path).generate()
    with pytest.raises(InputError, match=r"which has A, B, chr2.*control=LABEL"):
        AnnData(path=path, target="guide_call").generate()
    assert len(AnnData(path=path, target="guide_call", control="chr2").generate().targeted) == 4


def test_a_damaged_file_is_refused(written, saved):
    X = sparse.csr_matrix(COUNTS)
    X.indices[0] = 4
    with pytest.raises(InputError, match="damaged"):
        AnnData(path=written(X)).generate()
    with pytest.raises(InputError, match="write_h5ad"):
        AnnData(path=saved("text", "other.h5ad")).generate()
