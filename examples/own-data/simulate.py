"""Write the tutorial's files: simulated counts from a knockdown screen, its design, a prior and the truth."""

import csv
from collections.abc import Iterable
from pathlib import Path

import numpy as np

GENES = [f"TF{k}" for k in range(1, 13)] + [f"GENE{k}" for k in range(1, 49)]
REGULATORS, REPLICATES = 12, 3


def write(name: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    with Path(__file__).with_name(name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


rng = np.random.default_rng(0)
size = len(GENES)
effects = np.zeros((size, size))  # [target, regulator], in log2 units
for target in range(1, size):
    parents = rng.choice(min(target, REGULATORS), min(target, int(rng.integers(1, 3))), replace=False)
    effects[target, parents] = rng.choice([-1, 1], len(parents)) * rng.uniform(0.15, 0.6, len(parents))

targets = np.repeat(["control", *GENES[:REGULATORS]], REPLICATES)
samples = [f"S{k:02}" for k in range(1, len(targets) + 1)]
pushes = -2.0 * (np.array(GENES)[:, None] == targets)
logs = rng.normal(9, 1.2, (size, 1)) + np.linalg.solve(np.eye(size) - effects, pushes)
counts = rng.poisson(2 ** (logs + rng.normal(0, 0.25, logs.shape)) * rng.uniform(0.6, 1.6, len(samples)))
write("expression.csv", ["gene", *samples], ([gene, *row] for gene, row in zip(GENES, counts, strict=True)))
write("design.csv", ["sample", "target"], zip(samples, targets, strict=True))

links = np.argwhere(effects.T)
write(
    "truth.csv",
    ["regulator", "target", "sign"],
    ((GENES[j], GENES[i], "+-"[int(effects[i, j] < 0)]) for j, i in links),
)
listed = rng.random((REGULATORS, size)) < np.where(effects.T[:REGULATORS], 0.7, 0.05)
believed = ((GENES[j], GENES[i], round(rng.uniform(0.5, 0.95), 2)) for j, i in np.argwhere(listed) if i != j)
write("prior.csv", ["regulator", "target", "confidence"], believed)
