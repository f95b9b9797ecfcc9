"""The reader `midas`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

import numpy as np
from pydantic import BeforeValidator, Field

from grnkit import (
    DataGenerator,
    Dataset,
    InputError,
    Network,
    Perturbation,
    Sample,
    Scale,
    hookimpl,
    listing,
    suggestion,
)
from grnkit_plugins.midas.antibodies import readouts_of
from grnkit_plugins.midas.layouts import Treatment, Well, read_wells, recognised
from grnkit_plugins.network_file import NetworkFile

UNSTIMULATED = "unstimulated"


def _split_targets(targets: object) -> object:
    if isinstance(targets, str):
        return [name.strip() for name in targets.split("+") if name.strip()]
    return () if targets is None else targets


class Midas(DataGenerator):
    """Signalling data under stimuli and inhibitors, from a MIDAS file or an HPN-DREAM8 `*_main.csv`.

    A sample's condition is its stimulus. Unstimulated samples at time 0 are the start of every time
    course with the same inhibitors. Saez-Rodriguez et al. 2008, Bioinformatics 24:840.
    """

    name = "midas"
    needs_network = False

    path: Path
    """The file, or a folder of them."""
    files: str = Field(default="*", min_length=1)
    """In a folder, the pattern of the files to read. Each is a dataset of its own."""
    inhibitors: dict[str, Annotated[tuple[str, ...], BeforeValidator(_split_targets)]] = {}  # noqa: RUF012
    """Each inhibitor's targets, as in `{GSK690693: AKT, PD173074: []}`. `AKT` covers `AKT_pS473`."""
    cell_line: str | None = None
    """Read only this cell line. By default, each is a dataset of its own."""
    stimulus: str | None = None
    """Read only this stimulus."""
    by_stimulus: bool = False
    """Make each stimulus a dataset of its own."""
    time: float | None = None
    """Read only this time, as steady states. A file with a single time is always read that way."""
    scale: Scale = "linear"
    """The scale that the values are on."""
    log: bool = False
    """Take log2 of the values, which must be positive."""
    truth: Path | None = None
    """A reference network for these data, such as the challenge's `TrueGraph.csv`."""

    @classmethod
    def claims(cls, path: Path) -> int:
        return 2 if recognised(path) else 0

    def split(self) -> Sequence[Self]:
        if self.path.is_dir():
            found = [
                file for file in sorted(self.path.iterdir()) if file.match(self.files) and recognised(file)
            ]
            if not found:
                raise InputError(f"{self.path} has no MIDAS or HPN file that matches '{self.files}'.")
            return [part for file in found for part in self.model_copy(update={"path": file}).split()]
        wells = self._chosen(self._read()[1])
        several = len({well.cell_line for well in wells}) > 1
        parts = dict.fromkeys(
            (
                well.cell_line if several else self.cell_line,
                well.stimulus if self.by_stimulus else self.stimulus,
            )
            for well in wells
        )
        return [self.model_copy(update={"cell_line": line, "stimulus": stimulus}) for line, stimulus in parts]

    def generate(self, network: Network | None = None, rng: np.random.Generator | None = None) -> Dataset:
        readouts, in_file = self._read()
        wells = self._chosen(in_file)
        if len(lines := dict.fromkeys(well.cell_line for well in wells)) > 1:
            raise InputError(
                f"{self.path} holds the cell lines {listing(lines)}. Choose one with `cell_line`."
            )
        effects, notes = self._effects(readouts, wells)
        notes += self._unused(in_file)
        timed = len({well.time for well in wells}) > 1
        counts: Counter[str] = Counter()
        samples = []
        for well in wells:
            name = f"{'+'.join([well.stimulus, *map(str, well.inhibitors)])} t={well.time:g}"
            counts[name] += 1
            applied = tuple(effect for inhibitor in well.inhibitors for effect in effects[inhibitor])
            time, replicate = well.time if timed else None, str(counts[name])
            samples.append(Sample(f"{name} #{replicate}", applied, well.stimulus, time, replicate))
        values = np.column_stack([well.values for well in wells])
        if self.log:
            for row, column in np.argwhere(values <= 0)[:1]:
                raise InputError(
                    f"{self.path}: {readouts[row]} is {values[row, column]:g} in the sample "
                    f"{samples[column].name}, which has no logarithm. Leave out `log`."
                )
            values = np.log2(values)
        title = [wells[0].cell_line or self.path.stem, *([wells[0].stimulus] if self.stimulus else [])]
        scale = "log" if self.log else self.scale
        truth = NetworkFile(path=self.truth).build(readouts) if self.truth else None
        return Dataset(tuple(readouts), values, tuple(samples), scale, " ".join(title), truth, notes=notes)

    def _read(self) -> tuple[list[str], list[Well]]:
        if self.path.is_dir():
            raise InputError(
                f"{self.path} is a folder. Name one of its files, or read each part of `split()`."
            )
        readouts, wells = read_wells(self.path, self.inhibitors)
        return readouts, _with_shared_starts(wells)

    def _chosen(self, wells: list[Well]) -> list[Well]:
        for field in ("cell_line", "stimulus", "time"):
            if (wanted := getattr(self, field)) is not None:
                offered = [str(getattr(well, field)) for well in wells]
                wanted = str(wanted)
                wells = [
                    w for w, own in zip(wells, offered, strict=True) if own.casefold() == wanted.casefold()
                ]
                if not wells:
                    what = field.replace("_", " ")
                    raise InputError(f"{self.path} has no {what} '{wanted}'. {suggestion(wanted, offered)}")
        return wells

    def _unused(self, wells: list[Well]) -> tuple[str, ...]:
        """Notes on mapped inhibitors that the file lacks, since a misspelt one would pass for a stimulus."""
        applied = {each.name for well in wells for each in well.inhibitors}
        drugs = applied.union(*(name.split("_") for name in applied))
        known = {drug.casefold() for drug in drugs}
        treatments = sorted(drugs.union(*(well.stimulus.split("+") for well in wells)))
        return tuple(
            f"No sample of {self.path.name} has the inhibitor {name}. {suggestion(name, treatments)}"
            for name in self.inhibitors
            if name.casefold() not in known
        )

    def _effects(
        self, readouts: list[str], wells: list[Well]
    ) -> tuple[dict[Treatment, list[Perturbation]], tuple[str, ...]]:
        """What each inhibitor does, and notes on those whose targets are not among the readouts."""
        given = {name.casefold(): targets for name, targets in self.inhibitors.items()}
        effects: dict[Treatment, list[Perturbation]] = {}
        notes: list[str] = []
        for inhibitor in dict.fromkeys(each for well in wells for each in well.inhibitors):
            name, key = inhibitor.name, inhibitor.name.casefold()
            # HPN joins a combination's names with _, and a MIDAS column `TR:MEKi` names its own target.
            drugs = [key] if key in given else key.split("_")
            found: list[str] = []
            if all(drug in given for drug in drugs):
                for target in (target for drug in drugs for target in given[drug]):
                    rows = readouts_of(target, readouts)
                    found += [readouts[row] for row in rows] or [target]
                    if not rows:
                        notes.append(
                            f"{name}'s target {target} is not measured. {suggestion(target, readouts)}"
                        )
            elif not (found := [readouts[row] for row in readouts_of(name, readouts)]):
                notes.append(
                    f"The targets of {name} are unknown. Give them as `inhibitors: {{{name}: TARGET}}`."
                )
            targets: list[str | None] = [*dict.fromkeys(found)] or [None]
            effects[inhibitor] = [
                Perturbation(target, "inhibitor", label=str(inhibitor)) for target in targets
            ]
        return effects, tuple(dict.fromkeys(notes))


def _with_shared_starts(wells: list[Well]) -> list[Well]:
    """Start each time course that lacks a time 0 from the unstimulated wells with the same inhibitors."""
    started = {well[:3] for well in wells if well.time == 0}
    courses = dict.fromkeys(well[:3] for well in wells if well.time != 0)
    shared: list[Well] = []
    for well in wells:
        stimuli = [well.stimulus]
        if well.time == 0 and not well.stimulus:
            later = [course for course in courses if course[::2] == (well.cell_line, well.inhibitors)]
            if later:
                stimuli = [course[1] for course in later if not course[1] or course not in started]
        shared += [well._replace(stimulus=stimulus or UNSTIMULATED) for stimulus in stimuli]
    return shared


@hookimpl
def grnkit_data_generators() -> list[type[DataGenerator]]:
    return [Midas]
