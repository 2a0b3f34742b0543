import csv
import io
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from betting import InputError, read_results
from betting.records import tables
from tests.support import write

CLEAN = """\
date,event,round,competitor,place,time
2021-08-14,Cup,qualifying,Stefan Bötticher,1,9.215
2021-08-14,Cup,qualifying,Sébastien Vigier,2,9.551
"""
SEMICOLONS = CLEAN.replace(",", ";").replace("9.", "9,")


def contents(source):
    return [(h.meeting, h.day, [f[:4] for f in h.finishes]) for h in read_results(source)]


@pytest.mark.parametrize(
    "saved",
    [
        SEMICOLONS.encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace("\n", "\r").encode(),
        ("Results, 2021\n\n" + CLEAN.replace("\n", "\n,,,,,\n")).encode(),
        CLEAN.replace("competitor,place", " Competitor , PLACE").encode(),
        CLEAN.replace("2021-08-14", "14/08/2021").encode(),
        CLEAN.replace("2021-08-14", "14 Aug 2021").encode(),
        CLEAN.replace("9.215", '"9,215"').replace("9.551", "0:09.551").encode(),
        CLEAN.replace("\n", ",,\n").encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(saved):
    Path("saved.csv").write_bytes(saved)
    assert contents("saved.csv") == contents(write("clean.csv", CLEAN))


def test_spreadsheets_and_dataframes_read_like_csv():
    frame = pd.read_csv(io.StringIO(CLEAN), parse_dates=["date"])
    book = openpyxl.Workbook()
    for row in (["A title"], list(frame), *frame.to_numpy().tolist()):
        book.active.append(row)
    book.save("saved.xlsx")
    assert contents("saved.xlsx") == contents(frame) == contents(write("clean.csv", CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n1,2\n", "no header row with the columns date,event,competitor,place"),
        (CLEAN.replace("9.215", "9,215"), "line 2: more cells"),
        (CLEAN.replace("9.551", "fast"), "line 3: time is 'fast'"),
        (CLEAN.replace("2021-08-14", "03/04/2021"), "line 2: .*either way round"),
        (CLEAN.replace("time", "Place"), "two columns are called 'place'"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        read_results(write("bad.csv", text))


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="limit of 2 rows"):
        read_results(write("long.csv", CLEAN))


def test_terminal_escapes_do_not_survive():
    assert "\x1b" not in tables.parse_table("a,b\n\x1b[31mAnn,1\n", "text").rows[0][0]


@given(st.text('=+-@,;" aé1', min_size=1).map(tables.tidy).filter(bool))
def test_written_text_is_never_a_formula_and_reads_back(name):
    text = tables.format_rows([["name", "n"], [name, 1]])
    cell = list(csv.reader(io.StringIO(text)))[1][0]
    assert cell[0] not in "=+-@" or cell[1:].isdigit()
    assert tables.parse_table(text, "text", ["name", "n"]).rows == [[name, "1"]]


@pytest.mark.parametrize("name", ["救淳岛龚" * 9, "Суби Зуниме", "Urszula Łoś"])
def test_utf8_is_never_taken_for_another_encoding(name):
    (heat,) = read_results(write("r.csv", CLEAN.replace("Stefan Bötticher", name)))
    assert heat.competitors[0] == name
