"""How the model types print, in a terminal and in a notebook."""

from html import escape


class Described:
    name: str
    notes: tuple[str, ...]

    def facts(self) -> dict[str, str]:
        """A few labelled lines that sum the object up."""
        raise NotImplementedError

    def _title(self) -> str:
        return f"{type(self).__name__} {self.name}".strip()

    def __repr__(self) -> str:
        facts = [f"{label}: {text}" for label, text in self.facts().items()]
        return "\n  ".join([self._title(), *facts, *self.notes])

    def _repr_html_(self) -> str:
        rows = "".join(f"<tr><th>{escape(k)}</th><td>{escape(v)}</td></tr>" for k, v in self.facts().items())
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return f"<b>{escape(self._title())}</b><table>{rows}</table>{notes}"
