import pytest

from betting import InputError
from betting.records.names import Roster, name_key

LEES = ["Wai Sze Lee", "Hyejin Lee", "Hoi Yan Jessica Lee"]
ROSTER = Roster(
    ["Harrie Lavreysen", "Stefan Bötticher", "Mia Lindstrøm", *LEES], {"Sarah Lee": "Wai Sze Lee"}
)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("LAVREYSEN HARRIE", "Harrie Lavreysen"),
        ("Lavreysen, H.", "Harrie Lavreysen"),
        ("BOTTICHER STEFAN", "Stefan Bötticher"),
        ("Lindstrom", "Mia Lindstrøm"),
        ("LEE Sarah", "Wai Sze Lee"),
    ],
)
def test_a_name_that_fits_one_entrant(typed, name):
    assert ROSTER.resolve(typed, "here") == name


def test_an_ambiguous_name_is_refused_with_the_candidates():
    with pytest.raises(InputError, match=" or ".join(LEES)):
        ROSTER.resolve("Lee", "here")


def test_a_similar_name_only_suggests_an_alias():
    assert ROSTER.matches("Harry Lavreysen") == []
    assert '"Harry Lavreysen" = "Harrie Lavreysen"' in ROSTER.why_unmatched("Harry Lavreysen")
    assert ROSTER.similar("Lavreisen") == "Harrie Lavreysen"
    assert ROSTER.similar("Harrie Glaetzer") is None


def test_names_that_merely_sound_or_sort_alike_stay_apart():
    assert name_key("张伟") != name_key("章伟")
    assert name_key("Team 1-2") != name_key("Team 2-1")
