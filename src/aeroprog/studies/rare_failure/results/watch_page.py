"""The watch list as a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from aeroprog.reporting.page import Section, percent
from aeroprog.reporting.plots import COLOURS, GREY, panels
from aeroprog.settings import Horizon
from aeroprog.studies.rare_failure.results.history import EVIDENCE_STEPS, AlertHistory

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DETAILED = 12  # alerts with a section of their own
QUIET_SHOWN = 10  # rows without an alert
STEPS_DRAWN = 60


@dataclass
class WatchPage:
    table: pd.DataFrame  # the watch list
    histories: Mapping[tuple[str, str], AlertHistory]
    caveats: list[str]
    as_of: pd.Timestamp
    horizon: Horizon
    unit: str  # legs or days

    def sections(self) -> list[Section]:
        alerts = self._with_status("alert")
        sections = [self._alerts(alerts)]
        sections += [self._one_alert(row) for _, row in alerts.head(DETAILED).iterrows()]
        unknown = self._with_status("unknown").drop_duplicates("asset")
        if len(unknown):
            why = "Their data is stale, missing or faulty. That does not mean they are healthy."
            reasons = pd.DataFrame({"aircraft": unknown.asset, "why": unknown.note})
            sections.append(Section("Unknown", why, reasons))
        replaced = self._with_status("replaced")
        if len(replaced):
            parts = pd.DataFrame({"aircraft": replaced.asset, "component": replaced.component})
            sections.append(Section("Just replaced", parts))
        quiet = self._with_status("no alert").dropna(subset="threshold").head(QUIET_SHOWN)
        if len(quiet):
            risks = _risks(quiet).assign(threshold=quiet.threshold.map(percent))
            risks["messages"] = quiet.messages
            sections.append(Section("Highest risks below the threshold", risks))
        return sections

    def _with_status(self, status: str) -> pd.DataFrame:
        return self.table[self.table.status == status]

    def _alerts(self, alerts: pd.DataFrame) -> Section:
        fleet = f"{self.table.asset.nunique():,} aircraft"
        found = f"none of {fleet} is in alert."
        if len(alerts):
            count = alerts.asset.nunique()
            found = f"{count:,} of {fleet} {'is' if count == 1 else 'are'} in alert."
        lead = [f"As of {self.as_of:%Y-%m-%d %H:%M} UTC, {found}"]
        unknown = self._with_status("unknown").asset.nunique()
        if unknown:
            lead.append(f"For {unknown:,} the data allows no answer.")
        lead.append(
            f"Risk is the probability of an unscheduled removal within {self.horizon}, and the "
            "base rate is the fleet's usual risk."
        )
        parts: list[str | pd.DataFrame] = [" ".join(lead), *self.caveats]
        if len(alerts):
            table = _risks(alerts)
            since = "since " + alerts.alert_since.dt.strftime("%Y-%m-%d")
            table["alert"] = since.mask(alerts.new_alert, "new")
            table["last removal"] = alerts.last_removal.dt.floor("D")
            table["messages"] = alerts.messages
            parts.append(table)
            parts.append(
                f"Messages are those of the last {EVIDENCE_STEPS} {self.unit} that were at least "
                "twice as common before past failures, with their counts."
            )
        if len(alerts) > DETAILED:
            parts.append(f"The {DETAILED} highest risks follow in detail.")
        return Section("Alerts", *parts)

    def _one_alert(self, row: pd.Series) -> Section:
        history = self.histories[row.asset, row.component]
        began = "is new" if row.new_alert else f"has stood since {row.alert_since:%Y-%m-%d}"
        removed = "No removal of this component is on record."
        if pd.notna(row.last_removal):
            removed = f"The component was last removed on {row.last_removal:%Y-%m-%d}."
        text = (
            f"The risk is {percent(row.risk)}, and the threshold {percent(row.threshold)}. "
            f"The alert {began}. {removed}"
        )
        messages: str | pd.DataFrame = (
            "No recent message stands out, so the risk may rest on the part's age or on this "
            "aircraft's past failures."
        )
        if len(history.messages):
            messages = _dated(history.messages)
        return Section(f"{row.asset}: {row.component}", text, _recent_risk(history), messages)


def _risks(rows: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "aircraft": rows.asset,
        "component": rows.component,
        "risk": rows.risk.map(percent),
        "base rate": rows.base_rate.map(percent),
    }
    return pd.DataFrame(columns)


def _dated(messages: pd.DataFrame) -> pd.DataFrame:
    """A row for each day, the latest first, with the codes logged on it."""
    day = messages.time.dt.floor("D").rename("date")
    counts = messages.groupby([day, "code"], observed=True).size().reset_index(name="times")
    counts["messages"] = counts.code.astype(str) + " (" + counts.times.astype(str) + ")"
    by_day = counts.groupby("date", as_index=False).messages.agg(", ".join)
    return by_day.sort_values("date", ascending=False)


def _recent_risk(history: AlertHistory) -> "Figure":
    from matplotlib.dates import AutoDateLocator, DateFormatter
    from matplotlib.ticker import PercentFormatter

    recent = history.risk.tail(STEPS_DRAWN)
    figure, (ax,) = panels("recent_risk")
    figure.set_size_inches(4.8, 1.5)  # narrow enough to be read on a phone
    ax.plot(recent.index, recent, color=COLOURS[1], marker="o", markevery=[-1], clip_on=False)
    ax.axhline(history.threshold, color=GREY, linestyle=":", label="threshold")
    ax.set(ylabel="risk", ylim=(0, min(1, 1.15 * recent.max())))
    ax.xaxis.set_major_locator(AutoDateLocator(minticks=3, maxticks=6))
    ax.xaxis.set_major_formatter(DateFormatter("%d %b"))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.legend(loc="upper left")
    return figure
