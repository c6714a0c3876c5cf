"""Which days a set of installation records covers."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.errors import UserError
from aeroprog.maintenance.coverage import QUIET_DAYS, ends_early
from aeroprog.maintenance.dataset import DatedDataset
from aeroprog.tables.dates import read_moment
from aeroprog.tables.findings import Findings


@dataclass(frozen=True)
class Period:
    start: pd.Timestamp
    end: pd.Timestamp
    exported: pd.Timestamp  # later than `end` if dataset.records_end cuts the records short


def period_of(
    rows: pd.DataFrame,
    still_installed: pd.Timestamp | None,
    dataset: DatedDataset,
    findings: Findings,
) -> Period:
    """From the first removal to the last date, unless the settings say otherwise.

    Parts that came off before the first removal on record are unseen, however long ago the
    survivors were fitted. `still_installed` is often the export's date, and then ends the period.
    """
    removals = rows["removed"].dropna()
    events = pd.concat([removals, rows["installed"].dropna()])
    if events.empty:
        events = pd.Series([still_installed or _given_end(dataset)])
    last = events.max()
    if still_installed is not None and last < still_installed <= pd.Timestamp.now():
        if not ends_early(removals, still_installed, QUIET_DAYS):
            last = still_installed
        elif dataset.records_end is None:
            findings.warnings.append(
                f"The removals end on {removals.max():%Y-%m-%d}, long before "
                f"dataset.still_installed, so the records are taken to end on {last:%Y-%m-%d}. "
                f"If none happened since, set dataset.records_end={still_installed:%Y-%m-%d}."
            )
    start, end = dataset.period(removals if len(removals) else events, pd.Series([last]))
    return Period(start, end, exported=max(last, end))


def _given_end(dataset: DatedDataset) -> pd.Timestamp:
    end = read_moment(dataset.records_end, "dataset.records_end", dataset)
    if end is None:
        raise UserError(
            "The installations hold no date at all. Give the day on which their hours were read, "
            "as in dataset.records_end=2024-06-30."
        )
    return end
