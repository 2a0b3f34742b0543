"""Layouts: other people's columns to our results or quotes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import Field

from betting.errors import InputError
from betting.records import documents, quotes, results
from betting.records.odds import OddsFormat
from betting.records.tables import Table, column_key, read_table

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class Column(documents.Document):
    """Text built from `{source columns}`, then rewritten by the first rule that matches it all."""

    text: str
    rules: list[tuple[re.Pattern[str], str]] = Field(default_factory=list)


class Layout(documents.Document):
    description: str = ""
    kind: Literal["results", "quotes"]
    odds_format: OddsFormat = OddsFormat.DECIMAL
    columns: dict[str, str | Column]

    @property
    def sources(self) -> dict[str, Column]:
        return {n: c if isinstance(c, Column) else Column(text=c) for n, c in self.columns.items()}

    @property
    def needs(self) -> list[str]:
        """The source's columns that it reads."""
        texts = (column.text for column in self.sources.values())
        return sorted({column_key(name) for text in texts for name in PLACEHOLDER.findall(text)})


def load_layout(name: str | Path, beside: Path = Path()) -> Layout:
    path = documents.locate("layout", name, beside)
    layout = documents.load(Layout, path)
    accepted = results.LAYOUTS if layout.kind == "results" else (quotes.REQUIRED,)
    if not any(set(required) <= set(layout.columns) for required in accepted):
        raise InputError(f"{path}: {layout.kind} need the columns {', '.join(accepted[0])}.")
    return layout


def apply(layout: Layout, source: Table) -> Table:
    """Return a table in our own columns, with the source's line numbers."""
    filled = [_fill(source, name, column) for name, column in layout.sources.items()]
    rows = [list(row) for row in zip(*filled, strict=True)]
    return Table(source.source, list(layout.columns), rows, source.lines)


def convert(files: Sequence[Path], layout_name: str | Path) -> tuple[str, Table]:
    """Return the layout's kind, and the files as one validated table in our own columns."""
    layout = load_layout(layout_name)
    rows = [row for file in files for row in _convert_file(file, layout)]
    whole = Table("the imported rows", list(layout.columns), rows, list(range(2, len(rows) + 2)))
    if layout.kind == "results" and len(files) > 1:
        results.heats_of(whole)  # files that overlap would count a heat twice
    return layout.kind, whole


def _convert_file(file: Path, layout: Layout) -> list[list[str]]:
    table = apply(layout, read_table(file, layout.needs))
    if layout.kind == "results":
        results.heats_of(table)
    else:
        for row, quote in zip(table.rows, quotes.quotes_of(table, layout.odds_format), strict=True):
            row[table.keys.index("odds")] = f"{quote.decimal_odds:.10g}"
    return table.rows


def _fill(source: Table, name: str, column: Column) -> list[str]:
    # Splitting on the placeholders leaves fixed text at even positions and columns at odd ones.
    pieces = [
        source.text(column_key(piece)) if index % 2 else [piece] * len(source.rows)
        for index, piece in enumerate(PLACEHOLDER.split(column.text))
    ]
    texts = ["".join(row) for row in zip(*pieces, strict=True)]

    def rewrite(text: str) -> str:
        for pattern, replacement in column.rules:
            if match := pattern.fullmatch(text):
                try:
                    return match.expand(replacement)
                except (re.error, IndexError) as error:
                    raise ValueError(f"the layout's {replacement!r} is wrong: {error}") from None
        raise ValueError("no rule of the layout matches that; copy the layout and add one")

    if not column.rules:
        return texts
    table = Table(source.source, [name], [[text] for text in texts], source.lines)
    return [text or "" for text in table.optional(column_key(name), rewrite)]
