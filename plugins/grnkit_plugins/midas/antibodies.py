"""Find a protein among readouts that are named by their phosphorylation site."""

from collections.abc import Sequence

from grnkit import positions


def readouts_of(protein: str, readouts: Sequence[str]) -> list[int]:
    """The readout of this name, or else all of the protein's sites: `AKT` finds `AKT_pS473`."""
    if (exact := int(positions([protein], readouts)[0])) >= 0:
        return [exact]
    stem = f"{protein}_p".casefold()
    return [row for row, name in enumerate(readouts) if name.casefold().startswith(stem)]
