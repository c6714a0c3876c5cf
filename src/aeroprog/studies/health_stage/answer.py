"""The predict output: each unit's stage probabilities and expected remaining life."""

from collections.abc import Iterator
from typing import ClassVar

import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError, listing
from aeroprog.reporting.page import Section
from aeroprog.studies.health_stage.datasets.flights import SIDES
from aeroprog.studies.health_stage.datasets.records import StageRecords
from aeroprog.studies.health_stage.fitted import Fitted
from aeroprog.studies.health_stage.problem.lives import UNIT, Lives, elapsed
from aeroprog.studies.health_stage.results import figures
from aeroprog.tables.reader import fold

RISK_PLOTS = 12


class StageForecast(Forecast):
    """A row per unit from its latest reading, the unknown first, then the shortest lives."""

    title: ClassVar[str] = "Health stages"

    def __init__(self, fitted: Fitted, records: StageRecords, as_of: pd.Timestamp | None) -> None:
        stages, self.fitted, self.records = fitted.stages, fitted, records
        if (records.end is None) != (stages.unit == "cycles"):
            raise UserError(f"This model counts {stages.unit}, and the column time must too.")
        if as_of and records.end is None:
            raise UserError("Time counts cycles here, so --as-of does not apply. Leave it out.")
        self.now = as_of or records.end
        just_after = as_of and as_of + pd.Timedelta(1, "us")
        lives = fitted.units.lives(records, stages, before=just_after)
        if lives.rows.empty:
            raise UserError(f"There are no readings up to {as_of}. Choose a later --as-of.")
        lives = lives.select(
            lives.rows["life"] == lives.rows.groupby(UNIT)["life"].transform("max")
        )
        inputs = fitted.features.transform(lives, records.cache)
        self.history = fitted.predict(inputs).assign(age=lives.rows["age"])
        self.units = self._latest(lives)

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "health_stages", self.units
        yield "history", self.history

    def sections(self) -> list[Section]:
        stages, units = self.fitted.stages, self.units
        known = units["status"] == "ok"
        when = f" on {self.now:%Y-%m-%d}" if self.now else ""
        summary = (
            f"{known.sum():,} of {len(units):,} units have an answer{when}. Each column of "
            f"{stages.unit} is the probability that an unscheduled removal falls in that range, "
            f"counted from the last reading. Expected life is capped at {stages.cap:g}."
        )
        if strangers := sorted(units.loc[units["new_asset"], "asset"].unique()):
            summary += f" {len(strangers):,} assets were not in training: {listing(strangers, 5)}."
        table = units.rename(columns=dict(zip(stages.columns, stages.names, strict=True)))
        table = table.rename(columns={"time": "last reading"})
        names = [*(UNIT if self.fitted.units.by_side else ["asset"]), "last reading"]
        answers = table.loc[known, [*names, "expected_life", *stages.names[::-1]]]
        parts = [
            Section(
                "Shortest expected life first",
                summary,
                answers.round(dict.fromkeys(stages.names, 3)),
            )
        ]
        if not known.all():
            warning = "These units have no answer. That does not mean that they are healthy."
            parts.insert(0, Section("Unknown", warning, table.loc[~known, [*names, "status"]]))
        if known.any():
            by_unit = self.history.groupby(UNIT)
            first = units.loc[known, UNIT].head(RISK_PLOTS).itertuples(index=False, name=None)
            lives = [by_unit.get_group(unit) for unit in first]
            text = f"The first {len(lives)} units. history.csv has these curves for every unit."
            parts.append(Section("Risk plots", text, figures.risk_plots(lives, stages, False)))
        return parts

    def _latest(self, lives: Lives) -> pd.DataFrame:
        stages = self.fitted.stages
        latest = self.history.drop_duplicates(UNIT, keep="last").set_index(UNIT)
        latest = latest.assign(status=self._status(lives, latest["time"])).reindex(self._roster())
        latest["status"] = latest["status"].fillna("unknown: no readings")
        known = latest["status"] == "ok"
        answers = latest[["expected_life", *stages.columns]].where(known, axis=0)
        likeliest = pd.Series(answers[stages.columns].to_numpy().argmax(1), latest.index)
        table = latest[["time", "status"]].assign(stage=likeliest.where(known).astype("Int64"))
        table = table.join(answers).reset_index()
        table["new_asset"] = ~table["asset"].map(fold).isin({*map(fold, self.fitted.assets)})
        return table.sort_values(["expected_life", *UNIT], na_position="first", ignore_index=True)

    def _roster(self) -> pd.MultiIndex:
        """Every unit that these records name, whether or not it has a usable reading."""
        named = pd.concat([self.records.tables[name] for name in ("listed", "removals")])
        assets = named.loc[named["time"] <= self.now, "asset"] if self.now else named["asset"]
        sides = SIDES if self.fitted.units.by_side else ("",)
        return pd.MultiIndex.from_product([sorted(assets.unique()), sides], names=UNIT)

    def _status(self, lives: Lives, last_reading: pd.Series) -> pd.Series:
        """ "ok", or why the latest reading cannot speak for the unit as it is now."""
        rows, features = lives.rows, self.fitted.features
        actions = self.fitted.units.actions(self.records)
        if self.now:
            actions = actions[actions["time"] <= self.now]
            recent = elapsed(self.now - rows["time"]) <= self.records.stale_days
        else:
            latest = rows.groupby(UNIT)["time"].transform("max")
            recent = latest - rows["time"] <= self.fitted.stages.length
        measured = pd.DataFrame(features.scaled(lives), columns=features.names).notna()
        fresh = measured.where(recent, False, axis=0).groupby([rows[key] for key in UNIT]).any()
        status = pd.Series("ok", fresh.index)
        for name in features.regular[::-1]:
            status[~fresh[name]] = f"unknown: no recent value of {name}"
        status[~fresh.any(axis=1)] = "unknown: no recent reading"
        unseen = ~rows["condition"].map(fold).isin({*map(fold, features.conditions)})
        only_unseen = unseen.where(recent).astype(float).groupby([rows[key] for key in UNIT]).min()
        status[only_unseen == 1] = "unknown: the column condition has no value seen in training"
        last_action = actions.groupby(UNIT)["time"].max().reindex(status.index)
        replaced = last_action > last_reading if self.now else last_action >= last_reading
        return status.mask(replaced, "unknown: no reading since maintenance")
