import pytest

from betting import InputError, import_files, load_event, read_quotes
from betting.records.moments import moment_of
from tests.support import event, write


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"entrant": ["Ann"]}, "entrant is not a known key. Did you mean 'entrants'"),
        ({"size": ["Ann Lee", "LEE Ann"]}, "entered twice"),
        ({"size": 1}, "needs 2 to 1,024 entrants"),
        ({"size": [f"R{n}" for n in range(1025)]}, "at most 1024"),
        ({"size": [f"R{n}" for n in range(31)], "format_name": "olympic-keirin"}, "seats 30"),
        ({"format_name": "knokout"}, "Did you mean 'knockout'"),
        ({"draw": ["Ann", "Bea", "Cat"]}, "the draw has 3 lines"),
        ({"draw": ["Ann", "Bea", "Cat", "Cat"]}, "Cat is in the draw 2 times"),
        ({"best_of": 2}, "odd number"),
        ({"results": "heats,1,Ann,1 heats,1,Dee,2"}, "line 2: knockout has no round 'heats'"),
        ({"results": "sf,1,Ann,1 sf,1,Zoe,2"}, "line 3: 'Zoe' is not entered"),
        ({"extra": "host = GBR"}, "not valid TOML"),
    ],
)
def test_a_bad_event_is_refused(keys, message):
    with pytest.raises(InputError, match=message) as refusal:
        load_event(event(**keys))
    assert len(str(refusal.value)) < 400


def test_entrants_taken_from_results_say_nothing_of_the_result():
    tokyo = load_event("tokyo-sprint")
    assert len(tokyo.entrants) == 30
    assert not tokyo.is_seeded
    assert tokyo.entrants[0] == "Azizulhasni Awang"


@pytest.mark.parametrize(
    ("after", "heats"),
    [("start", 0), (None, 1), ("1/32", 13), ("1/32:5", 6), ("quarterfinal", 41), ("final", 46)],
)
def test_a_moment_holds_nothing_later(after, heats):
    moment = moment_of(load_event("tokyo-sprint"), after)
    assert len(moment.heats) == heats
    assert max(heat.day for heat in moment.history) < moment.event.meeting.start


def test_history_stops_at_the_moment():
    path = event()
    rows = ("2026-03-06,Trial,", "2027-03-05,Cup,", "2027-03-06,Same day,", "2027-05-01,Later,")
    late = "2027-03-01,Late news,2027-03-09"
    write(
        "results.csv", "date,event,known_at,winner,loser\n" + ",Ann,Bea\n".join([*rows, late, ""])
    )
    assert [heat.meeting.name for heat in moment_of(load_event(path)).history] == ["Trial", "Cup"]


def test_a_round_with_no_results_is_no_moment():
    with pytest.raises(InputError, match="has no semifinal results"):
        moment_of(load_event(event()), "semifinal")


def test_a_layout_of_the_users_own():
    write(
        "mine.toml",
        'kind = "quotes"\n[columns]\nselection = "{First} {Last name}"\nodds = "{Price}"',
    )
    write("theirs.csv", "First;Last name;Price\n=Ann;Lee;5/2\n")
    out = write("out.csv", "precious")
    with pytest.raises(InputError, match="--force"):
        import_files(["theirs.csv"], layout="mine.toml", out=out)
    import_files(["theirs.csv"], layout="mine.toml", out=out, force=True)
    assert out.read_text() == "selection,odds\n'=Ann Lee,3.5\n"


def test_the_tokyo_archive_holds_the_bundled_prices(reference, tmp_path):
    archive = reference("data/tokyo-odds/tokyo-2020-sprint-odds.csv")
    import_files([archive], layout="tokyo-odds", out=tmp_path / "quotes.csv")
    for name, absent in (("tokyo-sprint", "GLAETZER"), ("tokyo-sprint-women", "VAN RIESSEN")):
        tokyo = load_event(name)
        quotes = [quote for quote in read_quotes("quotes.csv") if quote.event == name]

        def facts(quote, tokyo=tokyo):
            return (
                tokyo.roster.exact(quote.selection),
                quote.quoted_at,
                quote.after,
                quote.decimal_odds,
            )

        assert set(map(facts, read_quotes(tokyo.quotes_path))) <= set(map(facts, quotes))
        unknown = {quote.selection for quote in quotes if not tokyo.roster.exact(quote.selection)}
        assert sorted(n.rpartition(" ")[0] for n in unknown) == sorted([absent, "Rest of"])
