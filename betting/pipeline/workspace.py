"""`events`, `new` and `import`: finding and making the files that the rest works from."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from secrets import token_hex

from betting.errors import InputError
from betting.records import documents, layouts
from betting.records.files import refuse_overwrite, write_text
from betting.records.format_files import load_format
from betting.records.tables import format_rows, tidy

RESULTS_HEADER = "date,event,round,heat,competitor,place,wins,best_of,time,nation,host\n"
EVENT_TEMPLATE = """\
name = {name}  # as in the `event` column of results and quotes
id = "{id}"  # keeps its stored prices apart from any namesake's
format = {format}
date = {date}  # the first day
results = "results.csv"  # earlier events, and this one so far
quotes = "prices.csv"
# host = "GBR"

# In seed order, which counts when there is no qualifying to go by.
entrants = [
{entrants}]

# [aliases]
# "A bookmaker's spelling" = "Your spelling"

# `bet odds search` prints [[feeds]] tables to paste here.
"""


@dataclass(frozen=True)
class Listing:
    """Names that `--event` takes, then the other bundled names with their descriptions."""

    events: list[dict[str, str]]
    formats: dict[str, str]
    models: dict[str, str]
    layouts: dict[str, str]
    strategies: dict[str, str]


@dataclass(frozen=True)
class Written:
    files: list[str]
    event: str | None = None
    kind: str | None = None
    rows: int | None = None


def list_events(folder: Path = Path()) -> Listing:
    """List the bundled events and those in a folder, and what else is bundled."""
    paths = {name: documents.locate("event", name) for name in documents.bundled("event")}
    paths |= {str(path.parent): path for path in sorted(folder.glob("*/event.toml"))}
    paths |= {str(path): path for path in sorted(folder.glob("*.toml"))}
    events = []
    for name, path in paths.items():
        try:
            file = documents.read_toml(path)
        except InputError:
            continue  # any TOML file may lie here; a broken event is named when it is used
        if {"name", "format"} <= file.keys():
            events.append(
                {"event": name} | {k: str(file.get(k, "")) for k in ("name", "format", "date")}
            )
    return Listing(events, *map(_described, ("format", "model", "layout", "strategy")))


def new_event(
    name: str, *, format_name: str, day: date, entrants: Sequence[str] = (), folder: Path = Path()
) -> Written:
    """Start a folder with an event file, and empty files for results and prices."""
    short_name = re.sub(r"\W+", "-", name.casefold()).strip("-")[:80]
    if not short_name or short_name in documents.bundled("event"):
        raise InputError(f"{name!r} cannot name an event: it is bundled or has no letters.")
    format_path = documents.locate("format", format_name)
    load_format(format_path, 2)
    if format_name not in documents.bundled("format"):
        format_name = format_path.resolve().as_posix()
    if (target := folder / short_name).exists():
        raise InputError(f"{target} already exists. Choose another name.")
    target.mkdir(parents=True)
    lines = [f"    {_quoted(entrant)},\n" for entrant in entrants] or ['    # "First Seed",\n']
    contents = {
        "event.toml": EVENT_TEMPLATE.format(
            name=_quoted(name),
            id=token_hex(4),
            format=_quoted(format_name),
            date=day,
            entrants="".join(lines),
        ),
        "results.csv": RESULTS_HEADER,
        "prices.csv": "selection,odds\n",
    }
    for file, text in contents.items():
        write_text(target / file, text)
    return Written([str(target / file) for file in contents], event=str(target))


def import_files(
    files: Sequence[Path], *, layout: str | Path, out: Path, force: bool = False
) -> Written:
    """Convert other people's files, through a layout, into one results or quotes file."""
    refuse_overwrite(out, force)
    kind, table = layouts.convert(files, layout)
    write_text(out, format_rows([table.header, *table.rows]))
    return Written([str(out)], kind=kind, rows=len(table.rows))


def _described(kind: str) -> dict[str, str]:
    files = {name: documents.locate(kind, name) for name in documents.bundled(kind)}
    return {name: documents.read_toml(path)["description"] for name, path in files.items()}


def _quoted(text: str) -> str:
    return json.dumps(tidy(text), ensure_ascii=False)  # a JSON string is also a TOML string
