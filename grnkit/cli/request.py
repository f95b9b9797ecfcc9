"""The arguments of `grnkit infer`, as a recipe of one network."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from grnkit.components import Component, Method
from grnkit.errors import InputError, listing
from grnkit.recipe.document import Node, typed
from grnkit.recipe.options import missing_file
from grnkit.recipe.schema import FORMAT, Recipe, recipe_from
from grnkit.registry import DATA, EVALUATORS, METHODS, NETWORKS, PRIORS, Role, installed, own_first

# The default method, what scores a network that has a reference, and what joins several priors.
METHOD, SCORER, COMBINER = "bayes", "ranking", "combined"
OWN_FORMAT = 2


@dataclass(frozen=True)
class Request:
    data: str
    design: Path | None
    priors: tuple[str, ...]
    aliases: tuple[Path, ...]
    truth: str | None
    method: str | None
    options: dict[str, str]
    data_options: dict[str, str]
    prior_options: dict[str, str]
    evaluators: tuple[str, ...]
    seed: int

    def recipe(self) -> Recipe:
        registry = installed() if self.method else own_first()
        method = cast(type[Method], registry.find(METHODS, self.method or METHOD))
        if self.priors and not method.uses_prior:
            raise InputError(
                f"The method {method.name} takes no prior. Leave out --prior, or choose another."
            )
        if self.prior_options and not self.priors:
            raise InputError("--prior-option needs a --prior.")
        reader, given = _reader(DATA, self.data)
        if self.design:
            given["design"] = typed(self.design, "--design")
        # The scorer is skipped where the data turn out to have no reference.
        evaluators = [own_first().find(EVALUATORS, SCORER)]
        evaluators += [installed().find(EVALUATORS, name) for name in self.evaluators]
        sections = {
            "recipe": FORMAT,
            "title": f"Network from {Path(self.data).resolve().name}",
            "seed": self.seed,
            NETWORKS.key: self.truth and self._entry(*_reader(NETWORKS, self.truth)),
            DATA.key: self._entry(reader, given, self.data_options, "--data-option"),
            PRIORS.key: self._prior(),
            METHODS.key: self._entry(method, {}, self.options, "--option"),
            EVALUATORS.key: [self._entry(kind, {}) for kind in dict.fromkeys(evaluators)],
        }
        return recipe_from(typed(sections, ""), "", installed())

    def _prior(self) -> dict[str, Any] | None:
        readers = [_reader(PRIORS, source) for source in self.priors]
        known = {option for kind, _ in readers for option in kind.model_fields}
        entries = [
            # An option goes to each prior that has it. One that none has goes to all, and is refused.
            self._entry(kind, given, options, "--prior-option")
            for kind, given in readers
            for options in [
                {k: v for k, v in self.prior_options.items() if k in kind.model_fields or k not in known}
            ]
        ]
        if len(entries) < 2:
            return entries[0] if entries else None
        return self._entry(own_first().find(PRIORS, COMBINER), {"priors": typed(entries, "--prior")})

    def _entry(
        self,
        kind: type[Component],
        given: dict[str, Node],
        options: dict[str, str] | None = None,
        flag: str = "",
    ) -> dict[str, Any]:
        if self.aliases and "aliases" in kind.model_fields:
            given = given | {"aliases": typed(self.aliases, "--aliases")}
        typed_in = {name: typed(value, f"{flag} {name}") for name, value in (options or {}).items()}
        return {"use": installed().address(kind), "with": given | typed_in}


def _reader(role: Role, source: str) -> tuple[type[Component], dict[str, Node]]:
    """The component that reads a file, with the file as its option. Or else the component of that name."""
    path = Path(source).expanduser()
    offers = installed().offers if path.exists() else []
    claims = {offer.kind: _claim(offer.kind, path) for offer in offers if offer.role == role}
    # A new plugin's folder has the plugin's name, and is not data.
    if installed().named(role, source) and not path.is_file() and OWN_FORMAT not in claims.values():
        return installed().find(role, source), {}
    if not path.exists():
        raise InputError(missing_file(path))
    best = [kind for kind, claim in claims.items() if claim == max(1, *claims.values())]
    if len(best) == 1:
        return best[0], {"path": typed(path, "")}
    flag = {DATA: "NAME --data-option", PRIORS: "--prior NAME --prior-option"}.get(role)
    readers = listing(
        (installed().address(kind) for kind in best or claims if "path" in kind.model_fields), 12
    )
    raise InputError(
        (
            f"Several plugins could read {path}: {readers}."
            if best
            else f"{path} is in no format of {readers}."
        )
        + (f" To choose one, write: {flag} path={path}" if flag else " Choose one in a recipe.")
    )


def _claim(kind: type[Component], path: Path) -> int:
    # One plugin's fault must not stop the others from reading their own files.
    try:
        return int(kind.claims(path))
    except Exception:
        return 0
