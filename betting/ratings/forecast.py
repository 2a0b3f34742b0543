"""The plain arrays that every model hands to the simulator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from betting.arrays import Floats


@dataclass(frozen=True)
class QualifyingModel:
    """Times still to be ridden are `lap` plus logistic noise, and each second costs strength."""

    lap: Floats  # (draws, competitors) seconds, from any origin
    noise: Floats  # (draws, competitors) scale, which is 0 for a time already ridden
    per_second: Floats  # (draws,)


@dataclass(frozen=True)
class Forecast:
    """One competitor wins a leg from another with chance logistic(difference in strength).

    `form_scale` is the scale of a logistic effect on that difference, which lasts for one match.
    """

    competitors: tuple[str, ...]
    strength: Floats  # (draws, competitors)
    form_scale: Floats | None = None  # (draws,)
    qualifying: QualifyingModel | None = None

    def of(self, names: Sequence[str]) -> "Forecast":
        """Return the forecast for these competitors, in this order."""
        positions = {name: column for column, name in enumerate(self.competitors)}
        columns = [positions[name] for name in names]
        times = self.qualifying
        if times:
            times = replace(times, lap=times.lap[:, columns], noise=times.noise[:, columns])
        return Forecast(tuple(names), self.strength[:, columns], self.form_scale, times)

    def adjusted(self, changes: Mapping[str, float]) -> "Forecast":
        """Return the forecast with amounts added to some competitors' strengths."""
        added = np.array([changes.get(name, 0.0) for name in self.competitors])
        return replace(self, strength=self.strength + added)


def forecast_from(
    competitors: Sequence[str], arrays: Mapping[str, Floats], is_pending: Floats
) -> Forecast:
    """Return the forecast in stored draws. `is_pending` marks those yet to ride at the meeting."""
    qualifying = None
    if "lap" in arrays:
        noise = np.outer(arrays["time_noise"], is_pending)
        qualifying = QualifyingModel(arrays["lap"], noise, arrays["per_second"])
    return Forecast(tuple(competitors), arrays["strength"], arrays.get("form_scale"), qualifying)
