import gzip

import numpy as np
import pytest


@pytest.fixture
def write(tmp_path):
    """Write lines to a file. A space stands for `separator`."""

    def write(name, *lines, separator="\t"):
        content = "".join(f"{line}\n" for line in lines).replace(" ", separator).encode()
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def links():
    """A prior's confidences or a network's weights as {"regulator>target": value}, times any known sign."""

    def links(found):
        matrix = (
            found.weights
            if hasattr(found, "weights")
            else np.where(found.signs < 0, -1, 1) * found.confidence
        )
        return {f"{found.genes[j]}>{found.genes[i]}": round(matrix[i, j], 6) for i, j in np.argwhere(matrix)}

    return links


@pytest.fixture(scope="session")
def yeast_genes(public_data):
    lines = (public_data / "yeast/kemmeren/tf50_log2fc.derived.tsv").read_text().splitlines()
    return [line.split("\t")[0] for line in lines[1:]]
