"""What lies behind one aircraft's risk: its telling messages, and how the risk has moved."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.studies.rare_failure.fitted import Fitted
from aeroprog.studies.rare_failure.problem.features import Steps
from aeroprog.studies.rare_failure.problem.timeline import Timeline, times_of

EVIDENCE_STEPS = 20  # the recent steps whose messages are shown beside a risk
EVIDENCE_LIFT = 2.0  # a shown code was at least so many times as common before failures
EVIDENCE_CODES = 4


@dataclass
class AlertHistory:
    risk: pd.Series  # by the time of each of the aircraft's steps
    threshold: float
    messages: pd.DataFrame  # time, code and lift of the recent telling ones

    @property
    def since(self) -> pd.Timestamp:
        """The first step of the present, unbroken alert."""
        below = np.flatnonzero(self.risk.to_numpy()[:-1] < self.threshold)
        return self.risk.index[below[-1] + 1 if len(below) else 0]

    @property
    def is_new(self) -> bool:
        """Whether the alert began within a day of the latest step."""
        return bool(self.risk.index[-1] - self.since < pd.Timedelta(days=1))


def telling_codes(counts: np.ndarray, lift: np.ndarray) -> list[int]:
    """The columns of the recent `counts` that were much commoner before past failures."""
    weight = counts * np.log(lift) * (lift >= EVIDENCE_LIFT)
    weight = weight[:-1]  # the column of all other codes has no name to show
    heaviest = np.argsort(-weight, kind="stable")[:EVIDENCE_CODES]
    return [column for column in heaviest if weight[column] > 0]


def alert_histories(
    fitted: Fitted, timeline: Timeline, steps: Steps, alerts: pd.DataFrame
) -> dict[tuple[str, str], AlertHistory]:
    """By aircraft and component, for the watch list's rows `alerts`."""
    if alerts.empty:
        return {}
    features = fitted.features
    rows = np.flatnonzero(np.isin(steps.asset, timeline.assets.get_indexer(alerts.asset)))
    risk = fitted.risk(steps, rows)
    positions = pd.Series(rows).groupby(timeline.assets[steps.asset[rows]]).indices
    recent = timeline.messages[timeline.messages.step.isin(_recent_steps(steps, rows))]
    recent = recent.assign(column=features.code_numbers(recent.code))
    histories = {}
    for asset, component in zip(alerts.asset, alerts.component, strict=True):
        number = features.components.index(component)
        alarm = fitted.alarms[number]
        own = positions[asset]
        last = rows[own[-1]]
        earliest = max(last - EVIDENCE_STEPS + 1, steps.fitted_at[last, number])
        logged = recent[recent.step.between(earliest, last)]
        counts = np.bincount(logged.column, minlength=len(alarm.lift))
        logged = logged[logged.column.isin(telling_codes(counts, alarm.lift))]
        histories[asset, component] = AlertHistory(
            risk=pd.Series(risk[own, number], times_of(timeline.keys[rows[own]])),
            threshold=alarm.threshold,
            messages=logged[["time", "code"]].assign(lift=alarm.lift[logged.column]),
        )
    return histories


def _recent_steps(steps: Steps, rows: np.ndarray) -> np.ndarray:
    """Of all the steps `rows` of some aircraft, each one's last EVIDENCE_STEPS."""
    return pd.Series(rows).groupby(steps.asset[rows]).tail(EVIDENCE_STEPS).to_numpy()
