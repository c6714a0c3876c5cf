"""The watch list: each aircraft's risk per component after its latest step."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar

import numpy as np
import pandas as pd

from aeroprog.core.study import Forecast
from aeroprog.errors import UserError, listing
from aeroprog.reporting.page import Section
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.datasets.own import LogRecords
from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.problem import comparison
from aeroprog.studies.rare_failure.problem.features import Steps
from aeroprog.studies.rare_failure.problem.staleness import staleness
from aeroprog.studies.rare_failure.problem.timeline import Timeline, lay_out, times_of
from aeroprog.studies.rare_failure.results.history import (
    EVIDENCE_STEPS,
    AlertHistory,
    alert_histories,
    telling_codes,
)
from aeroprog.studies.rare_failure.results.watch_page import WatchPage
from aeroprog.tables.reader import fold

STATUSES = ["alert", "unknown", "replaced", "no alert"]  # in the order of the list
COLUMNS = [
    "asset",
    "component",
    "status",
    "risk",
    "base_rate",
    "messages",
    "time",
    "data_age_days",
    "note",
    "threshold",
    "last_removal",
]


class WatchList(Forecast):
    title: ClassVar[str] = "Watch list"

    def __init__(
        self, fitted: Fitted, logs: LogRecords, as_of: pd.Timestamp, horizon: Horizon
    ) -> None:
        features, logs = comparison.aligned(fitted.features, logs)
        self.fitted = replace(fitted, features=features)
        self.as_of = as_of
        self.horizon = fitted.reach(horizon)
        if features.by_leg and "legs" not in logs.tables:
            raise UserError("This model counts legs, so it needs the table 'legs'. Add that file.")
        comparison.require_removals(logs, as_of)
        timeline = lay_out(logs, as_of, features.by_leg, guarded=True)
        steps = features.transform(timeline, logs)
        table = self._watch_list(timeline, steps, self._fleet(timeline, logs))
        self.histories = alert_histories(
            self.fitted, timeline, steps, table[table.status == "alert"]
        )
        self.table = _with_alert_ages(table, self.histories)
        self.caveats = self._caveats(timeline.removals)
        logs.findings.notes += [*self.caveats, *self._novelties(timeline, steps)]

    def _fleet(self, timeline: Timeline, logs: LogRecords) -> pd.DataFrame:
        """A row for every aircraft, with any reason why its data cannot be trusted."""
        limits = self.fitted.silences
        if logs.settings.stale_days is not None:
            limits = dict.fromkeys(limits, logs.settings.stale_days)
        fleet = staleness(timeline, self.as_of, limits)
        doubts = pd.Series(comparison.attribute_doubts(self.fitted.features, logs), dtype="str")
        fleet["unknown"] = doubts.reindex(fleet.index).fillna(fleet["unknown"])
        listed = [*logs.tables.get("assets", {"asset": []})["asset"], *self.fitted.features.assets]
        # The last spelling of a name wins: the log's, else the assets table's, else training's.
        names = {fold(name): name for name in [*reversed(listed), *timeline.assets]}
        fleet = fleet.reindex(sorted(names.values())).fillna({"unknown": "no records"})
        fleet["cut_short"] = self._cut_short(timeline).reindex(fleet.index, fill_value="")
        return fleet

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
        components = self.fitted.features.components
        folded = removals.component.map(fold)
        caveats = []
        for why, names in self.fitted.silent_components().items():
            caveats.append(f"{listing(names)} can never alert: {why}.")
        ageless = [name for name in components if not (folded == fold(name)).any()]
        if ageless and self.fitted.features.inputs != "paper":
            caveats.append(
                f"No removal of {listing(ageless)} is on record, so the parts' ages are unknown "
                "and their risks may be too low. Export the removals from the start."
            )
        others = removals.component[removals.failure & ~folded.isin(list(map(fold, components)))]
        if len(others):
            caveats.append(f"This model does not watch: {listing(sorted(others.unique()))}.")
        return caveats

    def _watch_list(self, timeline: Timeline, steps: Steps, fleet: pd.DataFrame) -> pd.DataFrame:
        last = np.flatnonzero(np.diff(steps.asset, append=-1))  # each aircraft's latest step
        risk = self.fitted.risk(steps, last)
        tables = []
        for number, alarm in enumerate(self.fitted.alarms):
            scored = self._scored(timeline, steps, last, number, risk[:, number])
            table = _with_unknowns(fleet.join(scored))
            table["component"] = self.fitted.features.components[number]
            table["base_rate"] = alarm.base_rate
            table["threshold"] = alarm.threshold if alarm.can_alert else np.nan
            tables.append(table)
        table = pd.concat(tables).rename_axis("asset").reset_index()
        table["order"] = table.status.map(STATUSES.index)
        table = table.sort_values(
            ["order", "risk", "asset", "component"], ascending=[True, False, True, True]
        )
        return table[COLUMNS].reset_index(drop=True)

    def _scored(
        self, timeline: Timeline, steps: Steps, last: np.ndarray, number: int, risk: np.ndarray
    ) -> pd.DataFrame:
        """One component's status and risk at the steps `last`, by aircraft."""
        alarm = self.fitted.alarms[number]
        component = self.fitted.features.components[number]
        removals = timeline.removals[timeline.removals.component.map(fold) == fold(component)]
        replaced = np.isin(last, removals.step)
        status = np.select([replaced, risk >= alarm.threshold], ["replaced", "alert"], "no alert")
        counts = steps.trailing(last, EVIDENCE_STEPS, steps.fitted_at[:, number]) @ steps.counts
        columns = {
            "status": status,
            "risk": np.where(replaced, np.nan, risk),
            "time": times_of(timeline.keys[last]),
            "messages": [self._evidence(row, alarm.lift) for row in counts.toarray()],
        }
        scored = pd.DataFrame(columns, index=timeline.assets[steps.asset[last]])
        last_removal = pd.Series(times_of(removals.key.to_numpy()), removals.asset.astype(str))
        return scored.assign(last_removal=last_removal.groupby(level=0).max())

    def _evidence(self, counts: np.ndarray, lift: np.ndarray) -> str:
        codes = self.fitted.features.codes
        return ", ".join(f"{codes[i]} ({counts[i]:.0f})" for i in telling_codes(counts, lift))

    def _novelties(self, timeline: Timeline, steps: Steps) -> list[str]:
        features = self.fitted.features
        codes = timeline.messages.code
        notes = []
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
        new = [name for name in timeline.assets if fold(name) not in known]
        if new:
            notes.append(f"{len(new):,} aircraft were not in the training data: {listing(new)}.")
        bare = int(np.isnan(steps.attributes).any(1).sum())
        if bare:
            notes.append(f"{bare:,} aircraft lack an attribute that the training data had.")
        return notes

    def tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        yield "watch_list", self.table

    def sections(self) -> list[Section]:
        page = WatchPage(
            self.table, self.histories, self.caveats, self.as_of, self.horizon, self.fitted.unit
        )
        return page.sections()


def _with_alert_ages(
    table: pd.DataFrame, histories: Mapping[tuple[str, str], AlertHistory]
) -> pd.DataFrame:
    since = []
    is_new = []
    for key in zip(table.asset, table.component, strict=True):
        history = histories.get(key)
        since.append(history.since if history else pd.NaT)
        is_new.append(history.is_new if history else False)
    return table.assign(alert_since=pd.Series(since, dtype="datetime64[us]"), new_alert=is_new)


def _with_unknowns(table: pd.DataFrame) -> pd.DataFrame:
    """Withdraw the status and risk of aircraft whose data cannot be trusted, and note why."""
    # Part of the history can be enough for an alert, but not to rule one out.
    needs_history = (table.unknown == "") & (table.status == "no alert")
    table = table.assign(note=table.unknown.mask(needs_history, table.cut_short))
    untrusted = table.note != ""
    table.loc[untrusted, "status"] = "unknown"
    table.loc[untrusted, "risk"] = np.nan
    table.loc[untrusted, "messages"] = ""
    return table
