"""Changing a user's results file while leaving the rest of it as they wrote it."""

import io
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from betting.errors import InputError
from betting.records import results
from betting.records.documents import BUNDLE
from betting.records.files import read_text, write_text
from betting.records.heats import Heat
from betting.records.tables import SPREADSHEETS, Table, format_rows, parse_table


class ResultsFile:
    """The lines of a results file, edited in memory until `save`."""

    def __init__(self, path: Path) -> None:
        if path.resolve().is_relative_to((BUNDLE / "config").resolve()):
            raise InputError("Bundled results cannot be changed. Start an event with `bet new`.")
        if path.suffix.lower() in SPREADSHEETS:
            raise InputError(
                f"{path}: results can only be entered into a CSV file. Save it as one."
            )
        self._path, text = path, read_text(path)
        # Spreadsheets need a byte-order mark to recognise UTF-8, so any other encoding gets one.
        self._mark = "" if path.read_bytes() == text.encode() else "\ufeff"
        self._lines = io.StringIO(text, newline="").readlines()
        self._end = "\r\n" if "\r\n" in text else "\n"
        if "competitor" not in self.table().keys:
            raise InputError(
                f"{path}: results can only be entered into a file with a row for each competitor "
                "(date,event,competitor,place), not the short form."
            )

    def table(self) -> Table:
        return parse_table("".join(self._lines), str(self._path), *results.LAYOUTS)

    def heats(self) -> tuple[Heat, ...]:
        return results.heats_of(self.table())

    def remove(self, lines: Collection[int]) -> None:
        """Remove the rows that start on these lines."""
        for line in sorted(lines, reverse=True):
            end = line
            while "".join(self._lines[line - 1 : end]).count('"') % 2 and end < len(self._lines):
                end += 1  # a quoted cell runs on
            del self._lines[line - 1 : end]

    def append(self, rows: Sequence[Mapping[str, object]]) -> None:
        """Add rows, and any columns that they fill and the file lacks."""
        table = self.table()
        filled = {key: None for row in rows for key, cell in row.items() if cell not in (None, "")}
        added = [key for key in filled if key not in table.keys]
        if added:
            header = format_rows([table.header + added], table.delimiter, self._end)
            self._lines[table.header_line - 1] = header
        if not self._lines[-1].endswith(("\n", "\r")):
            self._lines[-1] += self._end
        for row in rows:
            cells = [row.get(key) for key in table.keys + added]
            self._lines.append(format_rows([cells], table.delimiter, self._end))

    def save(self) -> None:
        write_text(self._path, self._mark + "".join(self._lines))
