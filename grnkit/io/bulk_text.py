"""Millions of lines from one template, put together by pyarrow on threads."""

from collections.abc import Iterable
from typing import Any, BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from grnkit.model.arrays import Ints
from grnkit.runtime import thread_map

ROWS_AT_ONCE = 50_000


class Words(NamedTuple):
    """A column whose row k is `choices[codes[k]]`."""

    choices: list[str]
    codes: Ints


def write_lines(file: BinaryIO, template: str, *columns: Words | NDArray[Any]) -> None:
    """The template for each row, with its `{}`s filled from the columns. Numbers keep every digit."""
    literals = _strings(template.split("{}"))
    arrays = [_numbers(column.codes if isinstance(column, Words) else column + 0.0) for column in columns]
    choices = [_strings(column.choices) if isinstance(column, Words) else None for column in columns]

    def lines(start: int) -> Any:
        parts = [literals[0]]
        for place, (array, words) in enumerate(zip(arrays, choices, strict=True), 1):
            rows = array.slice(start, ROWS_AT_ONCE)
            parts += [rows.cast(pa.string()) if words is None else words.take(rows), literals[place]]
        joined = compute.binary_join_element_wise(*parts, _strings([""])[0])
        _, offsets, text = joined.buffers()
        return text.slice(0, np.frombuffer(offsets, np.int32)[len(joined)])

    file.writelines(thread_map(lines, range(0, len(arrays[0]), ROWS_AT_ONCE)))


# `pyarrow.array` would import pandas, which takes longer than writing a million lines.
def _numbers(values: NDArray[Any]) -> Any:
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def _strings(texts: Iterable[str]) -> Any:
    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(encoded), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
