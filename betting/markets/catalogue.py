"""Markets by the names that users type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from betting.brackets.bracket import Bracket, Race
from betting.errors import InputError, choices
from betting.markets import kinds
from betting.markets.kinds import Market
from betting.records.events import Event

FORMS = (
    "winner", "medal", "top-N", "reach-ROUND", "ahead:A,B", "match", "score", "final-pairing",
    "nation", "rest-of-field:A,B,...",
)  # fmt: skip
NOT_COMING = "is not among the coming heats that `bet next` shows"
SYNONYMS = {"gold": "winner", "outright": "winner", "podium": "medal", "winning-nation": "nation"}


def kind_of(typed: str) -> str:
    """Return one spelling for a kind of market: `Top 8` and `top8` are `top-8`."""
    kind = re.sub(r"[\s_-]+", "-", typed.strip().casefold())
    return SYNONYMS.get(kind, re.sub(r"^top(?=\d)", "top-", kind))


@dataclass(frozen=True)
class Catalogue:
    """The markets on a bracket. `favourites` are the entrants' numbers, strongest first."""

    event: Event
    bracket: Bracket
    favourites: Sequence[int]

    def defaults(self) -> list[Market]:
        """Return `winner`, `medal`, and reaching each main round that not everyone starts in."""
        format_ = self.bracket.format
        rounds = format_.rounds[0 if format_.has_qualifying else 1 :]
        main = [name for name in reversed(rounds) if name not in format_.side_rounds]
        reached = [f"reach-{name}" for name in main if format_.in_round(name)]
        return [self.market(name) for name in ("winner", "medal", *reached)]

    def market(self, typed: str) -> Market:
        """Return the market that `--market` names."""
        kind, _, argument = typed.partition(":")
        if kind_of(kind) in ("top", "reach") and argument:
            kind, argument = f"{kind}-{argument}", ""
        place = f"--market {typed}"
        names = [self.event.roster.resolve(name, place) for name in argument.split(",") if name]
        return self.build(kind_of(kind), names, place)

    def build(self, kind: str, names: Sequence[str], place: str) -> Market:
        """Return a market of a kind, about some entrants. `place` says where it was asked for."""
        return replace(self._build(kind, names, place), rivals=names)

    def _build(self, kind: str, names: Sequence[str], place: str) -> Market:
        bracket = self.bracket
        name = f"{kind}:{','.join(names)}" if names else kind
        places = {"winner": 1, "medal": 3}.get(kind)
        if size := re.fullmatch(r"top-([1-9]\d{0,3})", kind):
            places = int(size[1])
        match kind, len(set(names)):
            case _, 0 if places:
                return kinds.top(name, bracket, places)
            case _, 0 if kind.startswith("reach-"):
                return self._reach(kind.removeprefix("reach-"), place)
            case "ahead", 2 if len(names) == 2:
                return kinds.ahead(name, bracket, [bracket.entrants.index(n) for n in names])
            case "match", _:
                return kinds.heat_winners(name, bracket, self.coming(names, place))
            case "score", _:
                return kinds.match_scores(name, bracket, self.coming(names, place, size=2))
            case "final-pairing", 0:
                return kinds.final_pairing(name, bracket, self.favourites)
            case "nation", 0:
                return kinds.grouped_winner(name, bracket, self.event.nations, kinds.NO_NATION)
            case "rest-of-field", _ if names:
                return kinds.grouped_winner(
                    name, bracket, {n: n for n in names}, kinds.REST_OF_FIELD
                )
        raise InputError(f"{place}: there is no market {name!r}. {choices(kind, FORMS)}")

    def _reach(self, typed_round: str, place: str) -> Market:
        format_ = self.bracket.format
        stage = format_.stage(typed_round, place)
        slots = [slot for fixture in format_.in_round(stage) for slot in fixture.sources]
        if not slots:
            raise InputError(f"{place}: nobody has to reach the {stage}. Name a later round.")
        name = "final" if stage == format_.rounds[-1] else stage
        return kinds.occupying(f"reach-{name}", self.bracket, slots)

    def coming(self, names: Sequence[str], place: str, size: int | None = None) -> list[Race]:
        races = [
            race
            for race in self.bracket.coming
            if set(names) <= set(self.bracket.names(race.sources))
            and size in (None, len(race.sources))
        ]
        if not races:
            wanted = " v ".join(names) or "any match"
            raise InputError(f"{place}: {wanted} {NOT_COMING}.")
        return races
