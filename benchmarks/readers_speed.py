"""The readers against pandas and scanpy. `--large` runs 13 million links and 200,000 cells."""

import gzip
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from grnkit.io.table import read_table
from grnkit_plugins.anndata import AnnData
from grnkit_plugins.anndata.pseudobulk import group_sums
from harness import isolated, print_table, seconds

LARGE = "--large" in sys.argv


def write_expression(path: Path, genes: int, samples: int) -> Path:
    import pandas as pd

    values = np.random.default_rng(0).lognormal(3, 2, (genes, samples)).round(4)
    names = pd.Index([f"G{k}" for k in range(genes)], name="gene")
    pd.DataFrame(values, names, [f"S{k}" for k in range(samples)]).to_csv(path)
    return path


def write_links(path: Path, rows: int) -> Path:
    rng = np.random.default_rng(0)
    names = [f"9606.ENSP{k:011}" for k in range(19_000)]
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write("protein1 protein2 combined_score\n")
        for name in names:
            partners, scores = rng.integers(
                [[0], [150]], [[len(names)], [1000]], (2, rows // len(names))
            ).tolist()
            file.writelines(f"{name} {names[k]} {score}\n" for k, score in zip(partners, scores, strict=True))
    return path


def write_cells(path: Path, cells: int, genes: int, per_cell: int = 1000) -> None:
    import anndata
    import pandas as pd
    from scipy.sparse import csr_matrix

    rng = np.random.default_rng(0)
    stride = genes // per_cell
    indices = rng.integers(stride, size=(cells, per_cell), dtype=np.int32)
    indices += np.arange(per_cell, dtype=np.int32) * stride
    counts = rng.integers(1, 9, indices.size, dtype=np.int8).astype(np.float32)
    X = csr_matrix((counts, indices.ravel(), np.arange(cells + 1) * per_cell), (cells, genes))
    labels = ["control", *(f"G{k}" for k in range(200))]
    obs = pd.DataFrame({"target": rng.choice(labels, cells), "batch": rng.choice(list("abcd"), cells)})
    var = pd.DataFrame(index=[f"G{k}" for k in range(genes)])
    anndata.AnnData(X, obs.rename(index=str), var).write_h5ad(path)


def our_matrix(path: Path) -> np.ndarray:
    table = read_table(path)
    return table.read([0], range(1, table.width)).numbers


def cold(code: str) -> float:
    return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True), 2)


def table_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    import pandas as pd

    def row(case: str, ours: float, path: Path, **options: object) -> tuple[object, ...]:
        plain, arrow = (seconds(partial(pd.read_csv, path, engine=e, **options)) for e in ("c", "pyarrow"))
        return case, ours, plain / ours, arrow / ours

    for genes, samples in [(20, 40), (100, 200), (2000, 100), (20_000, 200), (200, 5000)] + LARGE * [
        (60_000, 500)
    ]:
        path = write_expression(folder / "expression.csv", genes, samples)
        np.testing.assert_allclose(our_matrix(path), pd.read_csv(path, index_col=0))
        yield row(f"{genes:,} × {samples:,}", seconds(partial(our_matrix, path)), path, index_col=0)
    path = write_expression(folder / "expression.csv", 100, 200)
    ours = cold(f"from grnkit.io.table import read_table; read_table({str(path)!r}).read([0], range(1, 201))")
    theirs = (cold(f"import pandas; pandas.read_csv({str(path)!r}, engine={e!r})") for e in ("c", "pyarrow"))
    yield "100 × 200, in a new process", ours, *(each / ours for each in theirs)
    rows = 13_000_000 if LARGE else 1_300_000
    path = write_links(folder / "links.txt.gz", rows)
    ours = seconds(lambda: sum(len(batch.lines) for batch in read_table(path).batches([0, 1], [2])))
    yield row(f"{rows:,} links, gzipped", ours, path, sep=" ")


def our_pseudobulk(path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    total = AnnData(path=path).generate().values.sum()
    return time.perf_counter() - start, total


def their_pseudobulk(path: Path) -> tuple[float, float]:
    start = time.perf_counter()
    import scanpy

    total = scanpy.get.aggregate(scanpy.read_h5ad(path), ["target", "batch"], "sum").layers["sum"].sum()
    return time.perf_counter() - start, total


def loaded_times(path: Path) -> tuple[float, float, float]:
    """With imports done: ours from the file, and then both on a matrix in memory."""
    import scanpy

    cells = scanpy.read_h5ad(path)

    def ours() -> None:
        groups = cells.obs.groupby(["target", "batch"], observed=True).ngroup().to_numpy()
        group_sums(cells.X, groups, cells.n_vars)

    ours()
    theirs = seconds(lambda: scanpy.get.aggregate(cells, ["target", "batch"], "sum"), 3)
    return seconds(AnnData(path=path).generate, 3), seconds(ours), theirs


def cell_rows(folder: Path) -> Iterator[tuple[object, ...]]:
    path, cells = folder / "cells.h5ad", 200_000 if LARGE else 40_000
    isolated(write_cells, path, cells, 8000)
    (from_file, in_memory, aggregate), _ = isolated(loaded_times, path)
    (ours, total), our_peak = isolated(our_pseudobulk, path)
    (theirs, expected), their_peak = isolated(their_pseudobulk, path)
    np.testing.assert_allclose(total, expected)
    size = f"{cells:,} × 8,000"
    yield f"{size}, both already loaded", in_memory, aggregate / in_memory, "", ""
    yield f"{size}, ours from the file and scanpy loaded", from_file, aggregate / from_file, "", ""
    yield f"{size}, both from the file in a new process", ours, theirs / ours, our_peak, their_peak


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        print_table(
            ["Table", "Seconds", "× pandas.read_csv", "× its pyarrow engine"], table_rows(Path(scratch))
        )
        print()
        print_table(["Pseudobulk", "Seconds", "× scanpy", "Peak MB", "scanpy's MB"], cell_rows(Path(scratch)))
