"""Columns of cells that know which file and line they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import UmlpError
from .column import Column
from .dataset import Array
from .labels import listed, name_of
from .options import Columns
from .sources import quoted as quoted


@dataclass(frozen=True, eq=False)
class Table:
    names: tuple[str, ...]
    """Empty if there is no header."""
    columns: list[Column]
    paths: list[Path]
    files: Array
    """Each row's index in `paths`."""
    lines: Array
    opens: Array
    """Whether each row is the first of a recording."""
    garbled: Array
    """Whether each row is a cut or garbled line, whose cells are left empty."""
    notes: tuple[str, ...] = ()
    places: Sequence[int] = ()
    """Where the columns lie in the file, once some have been picked."""

    line_times: Array | None = None
    """The seconds of each of one file's lines, if it gives them outside its columns."""

    @classmethod
    def of(
        cls, path: Path, columns: list[Column], lines: Array, names: tuple[str, ...] = ()
    ) -> "Table":
        steps = np.diff(lines)
        # A blank line after every row comes from doubled line ends, and separates nothing.
        opens = np.append(True, steps > (2 if (steps > 1).all() else 1))
        files, garbled = np.zeros(len(lines), np.intp), np.zeros(len(lines), bool)
        return cls(names, columns, [path], files, lines, opens, garbled)

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.columns)

    def name(self, column: int) -> str:
        return self.names[column] if self.names else ""

    def title(self, column: int) -> str:
        """A column as `find` takes it: its name, or its number counting from 1."""
        return self.name(column) or str((self.places or range(self.width))[column] + 1)

    def where(self, row: int) -> str:
        return f"{self.paths[self.files[row]]}, line {self.lines[row]}"

    def find(self, wanted: Columns) -> list[int]:
        """The columns that a user names: by name, number or range, separated by commas."""
        if isinstance(wanted, str):
            wanted = [wanted] if name_of(wanted) in self.names else wanted.split(",")
        found = [at for each in wanted or () for at in self._find(name_of(each))]
        return list(dict.fromkeys(found))

    def match(self, names: Sequence[str]) -> list[int]:
        """The column for each of another table's names. Repeated names pair up in order."""
        spell = str if set(names) <= set(self.names) else str.casefold
        places: dict[str, list[int]] = {}
        for at, name in enumerate(self.names):
            places.setdefault(spell(name), []).append(at)
        found = [(places.get(spell(name)) or [-1]).pop(0) for name in names]
        if missing := [name for name, at in zip(names, found, strict=True) if at < 0]:
            raise UmlpError(
                f"{self.paths[0]} has no column {listed([*map(repr, missing)])}:"
                f" its columns are {listed(self.names)}"
            )
        for name in names:
            if name and places[spell(name)]:
                raise UmlpError(f"{self.paths[0]} has a second column {name!r}: rename one")
        return found

    def pick(self, columns: Sequence[int]) -> "Table":
        names = tuple(self.names[at] for at in columns) if self.names else ()
        picked = [self.columns[at] for at in columns]
        return replace(self, names=names, columns=picked, places=columns)

    def without(self, dropped: Array) -> "Table":
        """Without the marked rows. Each ends a recording, so that no window spans the gap."""
        if not dropped.any():
            return self
        rows = np.flatnonzero(~dropped)
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            files=self.files[rows],
            lines=self.lines[rows],
            opens=(self.opens | np.append(True, dropped[:-1]))[rows],
            garbled=self.garbled[rows],
        )

    def numbers(self, columns: Sequence[int]) -> Array:
        """Those columns as float32 rows."""
        with np.errstate(over="ignore"):
            values = np.array([self.columns[at].values for at in columns], np.float32)
        return np.ascontiguousarray(values.T)

    def pasted(self, columns: Sequence[int]) -> str:
        """Those columns as an option takes them, ready for a shell."""
        titles = [
            str(at + 1) if "," in title or self.names.count(title) > 1 else title
            for at, title in {at: self.title(at) for at in columns}.items()
        ]
        return quoted(",".join(titles))

    def _find(self, wanted: str) -> Sequence[int]:
        first, _, last = wanted.partition("-")
        is_name = wanted.casefold() in map(str.casefold, self.names)
        if (first + last).isdecimal() and first and not is_name:
            if not 1 <= int(first) <= int(last or first) <= self.width:
                raise UmlpError(f"{self.paths[0]} has columns 1 to {self.width}, not {wanted}")
            return range(int(first) - 1, int(last or first))
        if not self.names:
            raise UmlpError(f"{self.paths[0]} has no header: give {wanted!r} as a column number")
        return self.match([wanted])


def join(tables: Sequence[Table]) -> Table:
    """The rows of several files, whose columns are already in the same order."""
    if len(tables) == 1:
        return tables[0]
    return replace(
        tables[0],
        columns=[Column.join(parts) for parts in zip(*(t.columns for t in tables), strict=True)],
        paths=[table.paths[0] for table in tables],
        files=np.repeat(np.arange(len(tables)), [len(table) for table in tables]),
        lines=np.concatenate([table.lines for table in tables]),
        opens=np.concatenate([table.opens for table in tables]),
        garbled=np.concatenate([table.garbled for table in tables]),
        notes=tuple(note for table in tables for note in table.notes),
    )
