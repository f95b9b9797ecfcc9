"""What each file in a folder is, going by GeneNetWeaver's, the challenge's or Bioconductor's names."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from grnkit import InputError
from grnkit.io.table import peek

STEADY = ("knockouts", "knockdowns", "dualknockouts", "multifactorial")
SERIES = {f"{kind.removesuffix('s')}_timeseries": kind for kind in STEADY} | {"timeseries": "timeseries"}
"""Each kind of time series, and the kind whose perturbations it applies."""
STANDARD = ("wildtype", *STEADY, *SERIES)

_ENDING = re.compile(r"(\.derived)?\.(tsv|txt|csv)(\.gz)?$", re.IGNORECASE)
_CHALLENGE_GOLD = re.compile(r"dream4_goldstandard_(insilico_size\d+)(_multifactorial)?(_\d+)", re.IGNORECASE)


class Role(NamedTuple):
    """What a file holds."""

    kind: str
    part: str = ""
    """Empty for measurements; else `perturbations`, `indexes` or `signed`."""
    variant: str = ""
    """Such as `nonoise` or `noexpnoise_proteins`; empty for the measured mRNA."""
    replicate: int = 0


def find_networks(path: Path) -> dict[str, dict[Role, Path]]:
    """Each network's files, from a folder and two levels below it, or from the folder that a file is in."""
    patterns = ("*", "*/*", "*/*/*") if path.is_dir() else ("*",)
    folder = path if path.is_dir() else path.parent
    stems = {
        file: _ENDING.sub("", file.name)
        for pattern in patterns
        for file in sorted(folder.glob(pattern))
        if _ENDING.search(file.name) and not file.name.startswith(".")
    }
    grammar = _grammar(list(stems.values()))
    found: dict[str, dict[Role, Path]] = defaultdict(dict)
    spelling: dict[str, str] = {}
    for file, stem in stems.items():
        if parsed := _parse(file, stem, grammar):
            name, role = parsed
            files = found[spelling.setdefault(name.lower(), name)]
            if files.setdefault(role, file) != file and files[role].read_bytes() != file.read_bytes():
                raise InputError(
                    f"{files[role]} and {file} are both the {role.kind} of {name}. Keep only one."
                )
    return {
        name: files
        for name, files in sorted(found.items(), key=lambda item: _natural(item[0]))
        if measured_kinds(files) and (path.is_dir() or path in files.values())
    }


def measured_kinds(files: dict[Role, Path], variant: str | None = None) -> list[str]:
    """The kinds of experiment among some files, besides the wild type."""
    kinds = {role.kind for role in files if not role.part and variant in (None, role.variant)}
    order = [*STANDARD, *sorted(kinds - set(STANDARD), key=_natural)]
    return [kind for kind in order if kind in kinds - {"wildtype", "goldstandard"}]


def _grammar(stems: list[str]) -> re.Pattern[str]:
    """Besides the standard kinds, any name that has a file of perturbations is a kind."""
    own = {m[1].lower() for stem in stems if (m := re.search(r"([^_]+)_perturbations$", stem, re.IGNORECASE))}
    kinds = "|".join(map(re.escape, {*STANDARD, "goldstandard", *own}))
    return re.compile(
        r"(?:(?P<network>.+?)_)??(?P<variant>(?:nonoise_|noexpnoise_)?(?:proteins_)?)(?:dream4_)?"
        rf"(?P<kind>{kinds})(?:_(?P<part>perturbations|indexes|signed)|_rep(?P<replicate>\d+))?",
        re.IGNORECASE,
    )


def _parse(file: Path, stem: str, grammar: re.Pattern[str]) -> tuple[str, Role] | None:
    if gold := _CHALLENGE_GOLD.fullmatch(stem):
        return f"{gold[1]}{gold[3]}{gold[2] or ''}".lower(), Role("goldstandard")
    if not (match := grammar.fullmatch(stem)):
        return None
    kind, part, variant = ((match[group] or "").lower() for group in ("kind", "part", "variant"))
    name = match["network"] or file.absolute().parent.name
    if kind == "multifactorial" and re.fullmatch(r"insilico_size100_\d", name, re.IGNORECASE):
        name += "_multifactorial"  # This part of the challenge has five networks of its own.
    if (kind, part) == ("dualknockouts", "") and not match["network"] and _lists_pairs(file):
        part = "indexes"  # Bioconductor's file of this name holds only the pairs.
    return name, Role(kind, part, variant.rstrip("_"), int(match["replicate"] or 0))


def _lists_pairs(file: Path) -> bool:
    table = peek(file)
    return table is not None and table.has("G_i", "G_j")


def _natural(name: str) -> list[str]:
    return [piece.zfill(12) for piece in re.split(r"(\d+)", name.lower())]
