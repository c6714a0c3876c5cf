"""The predict output: each unit's stage probabilities and expected remaining life."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError
from aeroprog.maintenance.spelling import columns_like, spelled_like
from aeroprog.reporting.page import Section
from aeroprog.studies.health_stage.datasets.flights import SIDES
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.studies.health_stage.fitted import Fitted
from aeroprog.studies.health_stage.problem.comparison import Norms
from aeroprog.studies.health_stage.problem.features import Inputs
from aeroprog.studies.health_stage.problem.lives import DAY, UNIT, Lives, elapsed
from aeroprog.studies.health_stage.problem.outlook import from_today
from aeroprog.studies.health_stage.results.answer_page import AnswerPage
from aeroprog.tables.reader import fold


class StageForecast(Forecast):
    """A row per unit from its latest reading, the unknown first, then the shortest lives."""

    title: ClassVar[str] = "Health stages"

    def __init__(self, fitted: Fitted, records: StageRecords, as_of: pd.Timestamp | None) -> None:
        self.fitted = fitted
        self.records = records
        self.now = as_of or records.end  # None where time counts cycles
        lives = self._current_lives(as_of)
        inputs = fitted.features.transform(lives, records.cache)
        self.norms = fitted.norms or Norms.from_scalers(fitted.features)
        if self.now:
            self.norms.require_removals(lives, records, fitted.stages, self.now)
        self.history = fitted.predict(inputs).assign(age=lives.rows["age"])
        latest = self._latest(lives)
        self.units = latest.join(self._from_today(latest, inputs))

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "health_stages", self.units
        yield "history", self.history

    def sections(self) -> list[Section]:
        return AnswerPage(self.fitted, self.units, self.history, self.now).sections()

    def _current_lives(self, as_of: pd.Timestamp | None) -> Lives:
        """Each unit's latest life, as it was known on `as_of`."""
        stages = self.fitted.stages
        in_cycles = self.records.end is None
        if in_cycles != (stages.unit == "cycles"):
            raise UserError(f"This model counts {stages.unit}, and the column time must too.")
        if as_of and in_cycles:
            raise UserError("Time counts cycles here, so --as-of does not apply. Leave it out.")
        just_after = as_of + pd.Timedelta(1, "us") if as_of else None
        lives = self.fitted.units.lives(self.records, stages, before=just_after)
        if lives.rows.empty:
            raise UserError(f"There are no readings up to {as_of}. Choose a later --as-of.")
        lives = Lives(lives.rows, columns_like(lives.indicators, self.fitted.features.names))
        latest_life = lives.rows.groupby(UNIT)["life"].transform("max")
        return lives.select(lives.rows["life"] == latest_life)

    def _latest(self, lives: Lives) -> pd.DataFrame:
        stages = self.fitted.stages
        latest = self.history.drop_duplicates(UNIT, keep="last").set_index(UNIT)
        latest["status"] = self._status(lives, latest["time"])
        latest = latest.reindex(self._roster())
        latest["status"] = latest["status"].fillna("unknown: no readings")
        known = latest["status"] == "ok"
        answers = latest[["expected_life", *stages.columns]].where(known, axis=0)
        likeliest = pd.Series(answers[stages.columns].to_numpy().argmax(1), latest.index)
        table = latest[["time", "status"]].assign(stage=likeliest.where(known).astype("Int64"))
        table = table.join(answers).reset_index()
        trained = self.fitted.assets
        table["new_asset"] = ~spelled_like(table["asset"], trained).isin(trained)
        return table.sort_values(["expected_life", *UNIT], na_position="first", ignore_index=True)

    def _from_today(self, latest: pd.DataFrame, inputs: Inputs) -> pd.DataFrame:
        """The columns of `latest` that count from the page's date, and not from the reading."""
        model = self.fitted.model
        stages = self.fitted.stages
        known = latest[latest["status"] == "ok"]
        last_rows = self.history[UNIT].drop_duplicates(keep="last").reset_index(names="row")
        rows = known[UNIT].merge(last_rows, on=UNIT)["row"].to_numpy(int)
        timing = model.timing(inputs, stages)[rows]
        by_step = stages.spread(known[stages.columns].to_numpy(float), timing)
        waited = np.zeros(len(known))
        if self.now and model.tells_units_apart:  # the class frequencies hold on any day
            waited = elapsed(self.now - known["time"]).to_numpy()
        table = from_today(by_step, waited, stages).set_axis(known.index)
        table["life_left"] = table["life_left"].where(waited > 0, known["expected_life"])
        table = table.astype({"overdue": "boolean"}).reindex(latest.index)
        table.insert(0, "as_of", self.now.floor("D") if self.now else pd.NaT)
        table.insert(1, "life_unit", stages.unit)
        return table

    def _roster(self) -> pd.MultiIndex:
        """Every unit that these records name, whether or not it has a usable reading."""
        named = pd.concat([self.records.tables[name] for name in ("listed", "removals")])
        assets = named.loc[named["time"] <= self.now, "asset"] if self.now else named["asset"]
        sides = SIDES if self.fitted.units.by_side else ("",)
        return pd.MultiIndex.from_product([sorted(assets.unique()), sides], names=UNIT)

    def _status(self, lives: Lives, last_reading: pd.Series) -> pd.Series:
        """Per unit, "ok", or why its latest reading cannot speak for it as it is now.

        Where there are several reasons, the one that is set last here is given.
        """
        features = self.fitted.features
        unit = [lives.rows[key] for key in UNIT]
        recent = self._is_recent(lives.rows)
        measured = pd.DataFrame(features.scaled(lives), columns=features.names).notna()
        fresh = measured.where(recent, False, axis=0).groupby(unit).any()
        status = pd.Series("ok", fresh.index)
        for name in reversed(features.regular):
            status[~fresh[name]] = f"unknown: no recent value of {name}"
        status[~fresh.any(axis=1)] = "unknown: no recent reading"

        trained_conditions = {fold(condition) for condition in features.conditions}
        seen = lives.rows["condition"].map(fold).isin(trained_conditions)
        only_unseen = recent.groupby(unit).any() & ~(recent & seen).groupby(unit).any()
        status[only_unseen] = "unknown: the column condition has no value seen in training"
        doubts = self.norms.doubts(lives, self.records).groupby(unit).max()
        status = status.mask(doubts != "", "unknown: " + doubts)
        undated = self._is_of_unclear_life(last_reading.reindex(status.index))
        status[undated] = "unknown: last read on the day of a removal that has no time of day"
        replaced = self._is_replaced(last_reading.reindex(status.index))
        return status.mask(replaced, "unknown: no reading since maintenance")

    def _is_recent(self, rows: pd.DataFrame) -> pd.Series:
        if self.now:
            return elapsed(self.now - rows["time"]) <= self.records.stale_days
        latest = rows.groupby(UNIT)["time"].transform("max")
        return latest - rows["time"] <= self.fitted.stages.length

    def _is_of_unclear_life(self, last_reading: pd.Series) -> pd.Series:
        """Per unit, whether its last reading may be the old part's or the new one's."""
        if not self.now:
            return pd.Series(False, last_reading.index)
        actions = self.fitted.units.actions(self.records)
        actions = actions[actions["date_only"] & (actions["time"] <= self.now)]
        last_day = actions.groupby(UNIT)["time"].max().reindex(last_reading.index)
        return last_reading < last_day + DAY

    def _is_replaced(self, last_reading: pd.Series) -> pd.Series:
        """Per unit, whether there was maintenance after its last reading."""
        actions = self.fitted.units.actions(self.records)
        if self.now:
            actions = actions[actions["time"] <= self.now]
        last_action = actions.groupby(UNIT)["time"].max().reindex(last_reading.index)
        # On a clock of cycles, a removal comes after the reading of its own cycle.
        return last_action > last_reading if self.now else last_action >= last_reading
