"""The printable page of `predict`. Everything on it counts from the page's date."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.errors import listing
from aeroprog.reporting.page import Section, percent
from aeroprog.studies.health_stage.fitted import Fitted
from aeroprog.studies.health_stage.problem.lives import UNIT
from aeroprog.studies.health_stage.problem.outlook import OVERDUE, RANGE, chance_columns
from aeroprog.studies.health_stage.results import figures

RISK_PLOTS = 8


@dataclass
class AnswerPage:
    fitted: Fitted
    units: pd.DataFrame  # health_stages.csv
    history: pd.DataFrame  # history.csv
    now: pd.Timestamp | None  # None where time counts cycles

    def sections(self) -> list[Section]:
        is_known = self.units["status"] == "ok"
        known = self.units[is_known].sort_values(["life_left", *UNIT])
        sections = []
        if not is_known.all():
            sections.append(self._unknown(self.units[~is_known]))
        if known.empty:
            return sections
        if not self.fitted.model.tells_units_apart:
            return [*sections, self._frequencies(known)]
        return [*sections, self._lives(known), self._stages(known), self._risk_plots(known)]

    @property
    def _start(self) -> str:
        return f"{self.now:%Y-%m-%d}" if self.now else "each unit's last reading"

    def _unknown(self, units: pd.DataFrame) -> Section:
        table = pd.DataFrame(
            {
                "unit": _names(units),
                "why": units["status"].str.removeprefix("unknown: "),
            }
        ).join(self._last_readings(units))
        warning = "These units have no answer. That does not mean that they are healthy."
        return Section("Unknown", warning, table)

    def _frequencies(self, known: pd.DataFrame) -> Section:
        stages = self.fitted.stages
        shares = known[chance_columns(stages)].iloc[0]
        table = pd.DataFrame(
            {f"{stages.unit} left": stages.names, "probability": shares.map(percent).to_numpy()}
        )
        return Section(
            "The same answer for every unit",
            "Training found no way to tell the units apart, so they are not ranked. Each of "
            f"these {len(known):,} units gets the class frequencies: how soon an unscheduled "
            f"removal has followed a reading in the fleet. They count from {self._start}.",
            table[::-1],
        )

    def _lives(self, known: pd.DataFrame) -> Section:
        stages = self.fitted.stages
        within = known[chance_columns(stages)[-1]]
        ranges = [self._range(unit.life_low, unit.life_high) for unit in known.itertuples()]
        table = pd.DataFrame(
            {
                "unit": _names(known),
                f"{stages.unit} left": known["life_left"].round().astype(int),
                "likely range": ranges,
                f"removal within {stages.length:g} {stages.unit}": within.map(percent),
            }
        ).join(self._last_readings(known))
        paragraphs = [
            f"{len(known):,} of {len(self.units):,} units have an answer. The {stages.unit} to an "
            f"unscheduled removal count from {self._start}. They are a mean, in which any life "
            f"over {stages.cap:g} counts as {stages.cap:g}. The model gives the likely range a "
            f"probability of {percent(RANGE[1] - RANGE[0])}."
        ]
        overdue = known[known["overdue"].astype(bool)]
        if len(overdue):
            paragraphs.append(
                f"At their last readings, these had under a {percent(OVERDUE)} chance of lasting "
                f"until now, and count as due: {listing(list(_names(overdue)))}."
            )
        new = sorted(self.units.loc[self.units["new_asset"], "asset"].unique())
        if new:
            paragraphs.append(f"{len(new):,} assets were not in training: {listing(new, 5)}.")
        return Section("Shortest life first", *paragraphs, table)

    def _range(self, low: float, high: float) -> str:
        cap = self.fitted.stages.cap
        if low >= cap:
            return f"over {cap:g}"
        if high >= cap:
            return f"{low:.0f}–{cap:g}+"
        return f"{low:.0f}–{high:.0f}"

    def _stages(self, known: pd.DataFrame) -> Section:
        stages = self.fitted.stages
        table = known[chance_columns(stages)].map(percent).set_axis(stages.names, axis=1)
        table = table[stages.names[::-1]]
        table.insert(0, "unit", _names(known))
        return Section(
            "The stages",
            f"The probability of an unscheduled removal in each range of {stages.unit} from "
            f"{self._start}.",
            table,
        )

    def _risk_plots(self, known: pd.DataFrame) -> Section:
        by_unit = self.history.groupby(UNIT)
        first = known[UNIT].head(RISK_PLOTS).itertuples(index=False, name=None)
        lives = [by_unit.get_group(unit) for unit in first]
        return Section(
            "The risk so far",
            f"The stages' probabilities at each reading of the first {len(lives)} units, since "
            "their last maintenance. history.csv has them for every unit.",
            figures.stacked_risks(lives, self.fitted.stages),
        )

    def _last_readings(self, units: pd.DataFrame) -> pd.Series:
        if self.now:
            days = (self.now.floor("D") - units["time"].dt.floor("D")).dt.days
            return days.astype("Int64").rename("days since read")
        return units["time"].round().astype("Int64").rename("last cycle read")


def _names(units: pd.DataFrame) -> pd.Series:
    return units.apply(figures.unit_name, axis=1)
