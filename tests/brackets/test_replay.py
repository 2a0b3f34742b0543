import pytest

import betting
from betting.brackets.bracket import bracket_at
from betting.brackets.seeding import seeding_at
from betting.records.moments import moment_of
from tests.support import chances, draws, event, write


def replay_heat_by_heat(path):
    """Return the finished bracket, having checked that each real heat was due when it came."""
    loaded = betting.load_event(path)

    def bracket(after):
        moment = moment_of(loaded, after)
        return bracket_at(moment, seeding_at(moment, (), None))

    for name in loaded.format.rounds:
        for done in range(len(loaded.format.in_round(name))):
            before, after = bracket(f"{name}:{done}"), bracket(f"{name}:{done + 1}")
            (fixture,) = after.ridden.keys() - before.ridden.keys()
            due = [sorted(before.names(race.sources)) for race in before.coming]
            assert sorted(after.ridden[fixture].competitors) in due
    assert len(after.ridden) == len(loaded.format.fixtures)
    return after


def top(bracket, places):
    return [name for tier in bracket.tiers[:places] for name in bracket.names(tier.slots)]


@pytest.mark.parametrize(
    ("name", "podium"),
    [
        ("tokyo-sprint", ["Harrie Lavreysen", "Jeffrey Hoogland", "Jack Carlin"]),
        ("tokyo-sprint-women", ["Kelsey Mitchell", "Olena Starikova", "Wai Sze Lee"]),
    ],
)
def test_tokyo_replays(name, podium):
    bracket = replay_heat_by_heat(name)
    assert top(bracket, 3) == podium
    assert sum(len(tier.slots) for tier in bracket.tiers) == len(bracket.entrants)


@pytest.mark.parametrize(
    ("name", "format_name", "podium"),
    [
        ("Men's Sprint", "olympic-sprint", ["LAVREYSEN", "RICHARDSON", "CARLIN"]),
        ("Women's Keirin", "olympic-keirin", ["ANDREWS", "van", "FINUCANE"]),
    ],
)
def test_paris_replays(reference, tmp_path, name, format_name, podium):
    source = reference("data/paris-2024/cycling-track.csv")
    betting.import_files([source], layout="olympic-results", out=tmp_path / "paris.csv")
    text = f'name = "Olympic Games 2024 {name}"\nformat = "{format_name}"\nresults = "paris.csv"'
    bracket = replay_heat_by_heat(write("paris.toml", text))
    assert [rider.split()[0] for rider in top(bracket, 3)] == podium
    assert all(str(fixture.number) == heat.label for fixture, heat in bracket.ridden.items())


def test_a_later_heat_settles_an_unknown_order():
    path = event(results="sf,1,Ann,1 sf,1,Dee,1 sf,2,Bea,1 sf,2,Cat,2 final,1,Dee,1 final,1,Bea,2")
    found = chances(path, draws([0, 0, 0, 0]), "reach-final", after="final", runs=100)
    assert found == {"Dee": 1, "Bea": 1, "Ann": 0, "Cat": 0}


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ("sf,1,Ann,1 sf,1,Bea,2", "line 2: Ann v Bea .* which has Ann v Dee"),
        ("sf,1,Ann,1 sf,1,Dee,2 sf,2,Dee,1 sf,2,Ann,2", "line 4: .*second result"),
        ("sf,1,Ann,1 sf,1,Dee,2 final,1,Dee,,0 final,1,Bea,,0", "do not put Dee in that round"),
    ],
)
def test_a_result_that_contradicts_the_bracket_is_named(results, message):
    with pytest.raises(betting.InputError, match=message):
        betting.simulate(event(results=results), draws=draws([0, 0, 0, 0]))


def test_own_draws_cannot_finish_a_qualifying_round():
    path = event(4, "worlds-sprint", results="qualifying,1,Bea,,,9.9")
    with pytest.raises(betting.InputError, match="no result for Ann, Cat, Dee"):
        betting.simulate(path, draws=draws([0, 0, 0, 0]))


def test_a_cut_made_without_times_is_pointed_out():
    names = [f"Rider {number}" for number in range(30)]
    outlook = betting.simulate(event(names, "olympic-sprint"), draws=draws([0] * 30, names=names))
    assert "the last 6 seeds" in outlook.basis.cautions[0]
    assert [
        price.selection for price in outlook.markets["winner"] if not price.probability
    ] == names[24:]
