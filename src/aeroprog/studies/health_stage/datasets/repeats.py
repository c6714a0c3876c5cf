"""Readings that share an asset and a time: of one moment, or of several positions or lives."""

import numpy as np
import pandas as pd

from aeroprog.errors import UserError

MAX_POSITIONS = 8
_IF_REPEATS = "If they are one unit's at one moment, set dataset.repeated_times=average."


def refuse_separate_readings(series: pd.DataFrame, removals: pd.DataFrame) -> None:
    """Stop where averaging the rows of one asset and time would mix different units."""
    moment = [name for name in ("asset", "condition", "time") if name in series]
    if pd.api.types.is_numeric_dtype(series["time"]):
        restarted = _asset_that_restarts(series, removals, moment)
        if restarted is not None:
            raise UserError(
                f"series: the cycles of {restarted}'s readings seem to start again with each life. "
                "If so, set dataset.repeated_times=restart, with both tables in the order of "
                f"events. {_IF_REPEATS}"
            )
    position = _position_column(series, moment)
    if position is not None:
        raise UserError(
            f"series: rows of one asset and time differ in the column '{position}'. If it names "
            f"the operating point, set dataset.tables.series.columns.condition='{position}'. If it "
            f"names separate units, make each an asset in both tables. {_IF_REPEATS}"
        )


def running_count(series: pd.DataFrame, removals: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Both tables with one count per asset, from counts that start again with each life.

    A life starts wherever the count falls, in the order of the rows. An asset's first removal
    ends its first life, and so on.
    """
    removals_by_asset = dict(list(removals.groupby("asset")))
    all_readings = []
    all_removals = [removals[~removals["asset"].isin(series["asset"])]]
    for asset, readings in series.groupby("asset"):
        counts = readings["time"]
        life = (counts.diff() < 0).cumsum()
        own = removals_by_asset.get(asset, removals.iloc[:0])
        ends = own.iloc[_ending_removals(str(asset), counts, life, own["time"].tolist())]
        # A reading at a count of 0 must not fall on the removal that ended the life before.
        spacing = 1 if counts.min() <= 0 else 0
        starts = np.cumsum([0, *(ends["time"] + spacing)])
        all_readings.append(readings.assign(time=counts + starts[life]))
        all_removals.append(ends.assign(time=ends["time"] + starts[:-1]))
    return {
        "series": pd.concat(all_readings),
        "removals": pd.concat(all_removals, ignore_index=True),
    }


def _ending_removals(
    asset: str, counts: pd.Series, life: pd.Series, removals: list[float]
) -> list[int]:
    """For each life that has ended, the position in `removals` of the one that ends it."""
    last_counts = counts.groupby(life).max().tolist()
    step = counts.diff().max()
    ends: list[int] = []
    taken = 0
    for number, last in enumerate(last_counts):
        following = removals[taken] if taken < len(removals) else -np.inf
        is_final = number == len(last_counts) - 1
        if not is_final and last in last_counts[:number] and not last <= following <= last + step:
            # Lives of one length have like rows in the removals, which were read as one.
            ends.append(ends[last_counts.index(last)])
        elif following >= last:
            ends.append(taken)
            taken += 1
        else:
            break
    if taken < len(removals) or len(ends) < len(last_counts) - 1:
        raise UserError(
            f"{asset} has {len(last_counts)} lives in 'series', which its {len(removals)} "
            "removals do not fit. With dataset.repeated_times=restart, give every life in order, "
            "and for each but the last a removal at or after its last count."
        )
    return ends


def _asset_that_restarts(
    series: pd.DataFrame, removals: pd.DataFrame, moment: list[str]
) -> str | None:
    """An asset that shows a restart, if most of those with readings after a removal do."""
    first_removal = series["asset"].map(removals.groupby("asset")["time"].min())
    last_reading = series.groupby("asset")["time"].transform("max")
    unit = [series[name].fillna("") for name in moment if name != "time"]

    # Where lives are laid over each other, all have the low counts and only the longest the high.
    copies = series.groupby(moment, dropna=False)["time"].transform("size")
    progress = series.groupby("asset")["time"].rank(method="dense", pct=True)
    early = copies.where(progress <= 0.1).groupby(series["asset"]).median()
    late = copies.where(progress >= 0.9).groupby(series["asset"]).median()
    overlaid = early >= 1.5 * late

    # Sparse readings may share no count, but in the order of the rows their count falls back.
    previous = series["time"].groupby(unit).shift()
    falls = series["time"] < previous
    rarely_falls = falls.groupby(series["asset"]).mean() < 0.1
    # A second batch of readings of the same cycles ends at the same count; another life does not.
    ends_run = falls.groupby(unit).shift(-1, fill_value=True)
    ends_differ = series["time"].where(ends_run).groupby(series["asset"]).nunique() > 1
    after_removal = falls & (series["time"] < first_removal)
    restarts = overlaid | (
        rarely_falls & ends_differ & after_removal.groupby(series["asset"]).any()
    )

    several_lives = first_removal.notna() & ((first_removal < last_reading) | falls | (copies > 1))
    candidates = restarts[several_lives.groupby(series["asset"]).any()]
    return str(candidates.idxmax()) if candidates.mean() > 0.5 else None


def _position_column(series: pd.DataFrame, moment: list[str]) -> str | None:
    """A column of a few values, such as left and right, that tells most repeated rows apart."""
    repeated = series[series.duplicated(moment, keep=False)]
    if len(repeated) <= len(series) / 2:
        return None
    for name in repeated.columns.drop(moment):
        few_values = 1 < repeated[name].nunique() <= MAX_POSITIONS
        if few_values and repeated.duplicated([*moment, name]).mean() < 0.01:
            return str(name)
    return None
