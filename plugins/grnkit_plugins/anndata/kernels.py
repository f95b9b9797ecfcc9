"""Add a sparse matrix's entries into groups of cells. Each returns whether all indices were in range."""

import numpy as np

from grnkit import Floats, Ints
from grnkit.jit import kernel


@kernel()
def add_cells(
    starts: Ints, genes: Ints, values: Floats, groups: Ints, sums: Floats, thread: int, threads: int
) -> bool:
    """Rows are cells, and `sums` is groups × genes. A thread takes whole groups."""
    for cell in range(len(starts) - 1):
        if groups[cell] < 0 or groups[cell] % threads != thread:
            continue
        total = sums[groups[cell]]
        for entry in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            gene = np.uint64(genes[entry])
            if gene >= np.uint64(len(total)):
                return False
            total[gene] += values[entry]
    return True


@kernel()
def add_genes(
    starts: Ints, cells: Ints, values: Floats, groups: Ints, sums: Floats, thread: int, threads: int
) -> bool:
    """Rows are genes, and `sums` is genes × groups. A thread takes whole genes."""
    for gene in range(thread, len(starts) - 1, threads):
        total = sums[gene]
        for entry in range(np.uint64(starts[gene]), np.uint64(starts[gene + 1])):
            cell = np.uint64(cells[entry])
            if cell >= np.uint64(len(groups)):
                return False
            if groups[cell] >= 0:
                total[groups[cell]] += values[entry]
    return True
