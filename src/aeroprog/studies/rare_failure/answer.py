"""The watch list: each aircraft's risk per component after its latest step."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError, listing
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.problem.features import Steps
from aeroprog.studies.rare_failure.problem.staleness import staleness
from aeroprog.studies.rare_failure.problem.timeline import Timeline, lay_out, times_of
from aeroprog.tables.reader import fold

STATUSES = ["alert", "unknown", "replaced", "no alert"]  # in the order of the list
EVIDENCE_STEPS, EVIDENCE_LIFT = 20, 2.0
QUIET_SHOWN = 15


class WatchList(Forecast):
    title: ClassVar[str] = "Watch list"

    def __init__(
        self, fitted: Fitted, logs: LogRecords, as_of: pd.Timestamp, horizon: Horizon
    ) -> None:
        self.fitted, self.as_of, self.horizon = fitted, as_of, fitted.reach(horizon)
        features = fitted.features
        if features.by_leg and "legs" not in logs.tables:
            raise UserError("This model counts legs, so it needs the table 'legs'. Add that file.")
        timeline = lay_out(logs, as_of, features.by_leg, guarded=True)
        steps = features.transform(timeline, logs)
        limits = fitted.silences
        if logs.settings.stale_days is not None:
            limits = dict.fromkeys(limits, logs.settings.stale_days)
        fleet = staleness(timeline, as_of, limits)
        listed = [*logs.tables.get("assets", {"asset": []})["asset"], *features.assets]
        names = {fold(name): name for name in [*reversed(listed), *timeline.assets]}
        fleet = fleet.reindex(sorted(names.values())).fillna({"unknown": "no records"})
        fleet["cut_short"] = self._cut_short(timeline).reindex(fleet.index, fill_value="")
        self.table = self._watch_list(timeline, steps, fleet)
        self.caveats = self._caveats(timeline.removals)
        logs.findings.notes += [*self.caveats, *self._novelties(timeline, steps)]

    def _cut_short(self, timeline: Timeline) -> pd.Series:
        """By aircraft that training saw, a remark if this export holds too little of its past."""
        since = timeline.messages.time.dt.floor("D").min()
        if timeline.by_leg:
            covered = timeline.asset[pd.DatetimeIndex(times_of(timeline.keys)) >= since]
            steps = np.bincount(covered, minlength=len(timeline.assets))
        else:
            days = 0 if pd.isna(since) else (self.as_of - since).days + 1
            steps = np.full(len(timeline.assets), days)
        seen = timeline.assets.map(fold).isin(list(map(fold, self.fitted.features.assets)))
        remarks = [
            f"the messages cover only {count} of the last {EVIDENCE_STEPS} {self.fitted.unit}"
            for count in steps
        ]
        return pd.Series(remarks, timeline.assets).where(seen & (steps < EVIDENCE_STEPS), "")

    def _caveats(self, removals: pd.DataFrame) -> list[str]:
        components, caveats = self.fitted.features.components, []
        folded = removals.component.map(fold)
        if ageless := [name for name in components if not (folded == fold(name)).any()]:
            caveats.append(
                f"No removal of {listing(ageless)} is on record, so the parts' ages are unknown "
                "and their risks may be too low. Export the removals from the start."
            )
        others = removals.component[removals.failure & ~folded.isin(list(map(fold, components)))]
        if len(others):
            caveats.append(f"This model does not watch: {listing(sorted(others.unique()))}.")
        return caveats

    def _watch_list(self, timeline: Timeline, steps: Steps, fleet: pd.DataFrame) -> pd.DataFrame:
        last = np.flatnonzero(np.diff(steps.asset, append=-1))
        risk, removals = self.fitted.risk(steps, last), timeline.removals
        tables = []
        for i, alarm in enumerate(self.fitted.alarms):
            component = self.fitted.features.components[i]
            replaced = np.isin(last, removals.step[removals.component.map(fold) == fold(component)])
            counts = steps.trailing(last, EVIDENCE_STEPS, steps.fitted_at[:, i]) @ steps.counts
            scored = {
                "status": np.select(
                    [replaced, risk[:, i] >= alarm.threshold], ["replaced", "alert"], "no alert"
                ),
                "risk": np.where(replaced, np.nan, risk[:, i]),
                "time": times_of(timeline.keys[last]),
                "messages": [self._evidence(row, alarm.lift) for row in counts.toarray()],
            }
            table = fleet.join(pd.DataFrame(scored, timeline.assets[steps.asset[last]]))
            # Part of the history can be enough for an alert, but not to rule one out.
            doubtful = (table.unknown == "") & (table.status == "no alert")
            table["unknown"] = table.unknown.mask(doubtful, table.cut_short)
            stale = table.unknown != ""
            table.loc[stale, ["status", "risk", "messages"]] = "unknown", np.nan, ""
            tables.append(table.assign(component=component, base_rate=alarm.base_rate))
        table = (
            pd.concat(tables).rename_axis("asset").reset_index().rename(columns={"unknown": "note"})
        )
        table["order"] = table.status.map(STATUSES.index)
        table = table.sort_values(
            ["order", "risk", "asset", "component"], ascending=[True, False, True, True]
        )
        columns = ["asset", "component", "status", "risk", "base_rate", "messages", "time"]
        return table[[*columns, "data_age_days", "note"]].reset_index(drop=True)

    def _evidence(self, counts: np.ndarray, lift: np.ndarray) -> str:
        """The recent codes that were much commoner before this component's past failures."""
        weight = (counts * np.log(lift) * (lift >= EVIDENCE_LIFT))[
            : len(self.fitted.features.codes)
        ]
        top = [i for i in np.argsort(-weight, kind="stable")[:4] if weight[i] > 0]
        return ", ".join(f"{self.fitted.features.codes[i]} ({counts[i]:.0f})" for i in top)

    def _novelties(self, timeline: Timeline, steps: Steps) -> list[str]:
        features, codes, notes = self.fitted.features, timeline.messages.code, []
        unseen = codes[features.code_numbers(codes) == len(features.codes)]
        if len(unseen) > len(codes) / 2:
            raise UserError(
                f"Most messages have codes new to this model ({listing(unseen.unique(), 4)})."
                " Check the code column, or train a model on this fleet."
            )
        if len(unseen):
            notes.append(
                f"{len(unseen):,} messages have one of {unseen.nunique():,} codes that the model "
                f"does not know, and count as 'other': {listing(sorted(unseen.unique()))}."
            )
        known = set(map(fold, features.assets))
        if new := [name for name in timeline.assets if fold(name) not in known]:
            notes.append(f"{len(new):,} aircraft were not in the training data: {listing(new)}.")
        if bare := int(np.isnan(steps.attributes).any(1).sum()):
            notes.append(f"{bare:,} aircraft lack an attribute that the training data had.")
        return notes

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "watch_list", self.table

    def sections(self) -> list[Section]:
        table = self.table.rename(columns={"time": "last step"})
        by_status = {
            status: table[table.status == status].drop(columns="status") for status in STATUSES
        }
        alerts = by_status["alert"].drop(columns="note")
        unknown = by_status["unknown"].drop_duplicates("asset")[["asset", "note"]]
        lead = (
            f"As of {self.as_of:%Y-%m-%d %H:%M} UTC. Alerts: {len(alerts)}. Aircraft: "
            f"{table.asset.nunique()}, of which unknown: {len(unknown)}. Risk is the probability "
            f"of an unscheduled removal within {self.horizon}; the base rate is the fleet's usual "
            f"one. Messages are those of the last {EVIDENCE_STEPS} {self.fitted.unit} that were at "
            "least twice as common before past failures, with their counts."
        )
        sections = [Section("Alerts", lead, *self.caveats, *([alerts] if len(alerts) else []))]
        if len(unknown):
            why = "Their data is stale or missing. That does not mean that they are healthy."
            sections.append(Section("Unknown", why, unknown))
        if len(replaced := by_status["replaced"][["asset", "component"]]):
            sections.append(Section("Replaced since the last leg", replaced))
        quiet = by_status["no alert"].drop(columns="note").head(QUIET_SHOWN)
        return [*sections, Section("Highest risks below the threshold", quiet)]
