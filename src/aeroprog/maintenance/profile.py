"""The range of each column in training, by which new data shows other units and sentinels.

Wear also takes a value out of that range, and must not be mistaken for either. It differs in that
it starts from ordinary values, does not jump in a whole fleet at once, and does not repeat one
exact number.
"""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

TAIL = 0.001  # the share of training values that may lie beyond each end of the range
DEVIATIONS = 4  # the half-width of a range that is known only by its mean and deviation
FLEET = 3  # this many units, or more, do not all wear alike
SHRUNK = 8  # a fleet whose values vary so many times less is in a larger unit
_CODE = re.compile(r"-99(\.9+)?|-?9{3,}(\.9+)?|-?3276[78]|65535|-?214748364[78]")


@dataclass(frozen=True)
class Profile:
    """By column, the ends of the training range. Columns that never varied are absent.

    The methods take `values` as (rows, columns), and ignore the columns that the profile lacks.
    `units` says whose each row is, and each unit's rows are in order of time.
    """

    low: dict[str, float]
    high: dict[str, float]
    spread: dict[str, float] = field(default_factory=dict)  # the interquartile range
    step: dict[str, float] = field(default_factory=dict)  # the median change between readings

    @classmethod
    def of(cls, values: pd.DataFrame, units: pd.Series | None = None) -> "Profile":
        """The profile of the numeric columns of training data. `units` is for series."""
        numbers = values.select_dtypes("number").astype(float)
        low = numbers.quantile(TAIL)
        high = numbers.quantile(1 - TAIL)
        rarely_varies = low == high
        low = low.mask(rarely_varies, numbers.min())
        high = high.mask(rarely_varies, numbers.max())
        profile = cls._between(low, high)
        if units is None:
            return profile
        spread = _spread(numbers).dropna().to_dict()
        return replace(profile, spread=spread, step=_step(numbers, units).dropna().to_dict())

    @classmethod
    def from_scalers(cls, mean: pd.Series, deviation: pd.Series) -> "Profile":
        """For a model that was saved without a profile. Both are indexed by column."""
        return cls._between(mean - DEVIATIONS * deviation, mean + DEVIATIONS * deviation)

    @classmethod
    def _between(cls, low: pd.Series, high: pd.Series) -> "Profile":
        varies = low < high
        return cls(low[varies].to_dict(), high[varies].to_dict())

    def outside(self, values: pd.DataFrame, widths: float = 1) -> pd.DataFrame:
        """True where a value lies beyond the range by over `widths` times the range's width."""
        names = [name for name in self.low if name in values]
        low = np.array([self.low[name] for name in names])
        high = np.array([self.high[name] for name in names])
        margin = widths * (high - low)
        numbers = values[names].astype(float)
        return (numbers < low - margin) | (numbers > high + margin)

    def sentinels(
        self, values: pd.DataFrame, units: pd.Series, repeated: bool = True
    ) -> dict[str, list[float]]:
        """By column, the numbers that stand for "not measured".

        Each lies far from the range and from every other value, and is zero, or a code such as
        -999, or is `repeated` exactly in several units. Turn that off for values that units
        may truly share, such as a year of build.
        """
        found = {}
        for name, far in self.outside(values).items():
            if not far.any():
                continue
            column = values[name]
            width = self.high[name] - self.low[name]
            units_by_value = units[far].groupby(column[far]).nunique()
            suspects = [
                float(value)
                for value, count in units_by_value.items()
                if value == 0 or is_code(value) or (repeated and count >= FLEET)
            ]
            others = column[~column.isin(suspects)].dropna()
            isolated = _isolated(suspects, others, width)
            if isolated:
                found[name] = isolated
        return found

    def other_units(self, values: pd.DataFrame, units: pd.Series) -> list[str]:
        """The columns in which a whole fleet has left the range, or has shrunk within it."""
        beyond = self.outside(values, widths=0)
        far = self.outside(values)
        changed = []
        for name in far:
            column = values[name].dropna()
            owner = units[column.index]
            if owner.nunique() < FLEET:
                continue
            change = column.groupby(owner).diff()
            # A counter, such as hours since new, passes the end of the range as time goes by.
            is_counter = (change.dropna() >= 0).mean() > 0.95 and (change > 0).any()
            is_beyond = (far if is_counter else beyond).loc[column.index, name]
            all_along = is_beyond.mean() > 0.5 and is_beyond.groupby(owner).first().mean() > 0.5

            # An export can also change its unit part of the way through: all units jump at once.
            jump = change.abs() > self.high[name] - self.low[name]
            ends_far = far.loc[column.index, name].groupby(owner).last()
            jumped = ends_far & jump.groupby(owner).any()
            of_late = len(jumped) >= 2 * FLEET and jumped.mean() > 0.8
            if all_along or of_late or self._has_shrunk(column, owner):
                changed.append(name)
        return changed

    def _has_shrunk(self, column: pd.Series, units: pd.Series) -> bool:
        """A young fleet has little spread too, but keeps its noise from reading to reading."""
        name = str(column.name)
        if name not in self.step or len(column) < 100:
            return False
        values = column.to_frame()
        narrower = _spread(values)[name] < self.spread[name] / SHRUNK
        return bool(narrower and 0 < _step(values, units)[name] < self.step[name] / SHRUNK)

    def contrast(self, column: pd.Series) -> str:
        """For a message: where a named column's values lie now, and where they lay in training."""
        name = str(column.name)
        return (
            f"{name} runs from {column.min():.4g} to {column.max():.4g}, "
            f"but from {self.low[name]:.4g} to {self.high[name]:.4g} in training"
        )


def is_code(value: float) -> bool:
    """Whether a number is one that loggers write for "not measured", such as -999 or 65535."""
    return bool(_CODE.fullmatch(f"{value:.12g}"))


def codes_in(column: pd.Series) -> list[float]:
    """The codes in a column of training data that lie far from all its other values."""
    codes = [value for value in column.dropna().unique() if is_code(value)]
    others = column[~column.isin(codes)].dropna()
    if others.nunique() < 2:
        return []
    return _isolated([float(code) for code in codes], others, others.max() - others.min())


def _spread(values: pd.DataFrame) -> pd.Series:
    return values.quantile(0.75) - values.quantile(0.25)


def _step(values: pd.DataFrame, units: pd.Series) -> pd.Series:
    return values.groupby(units).diff().abs().median()


def _isolated(suspects: list[float], others: pd.Series, width: float) -> list[float]:
    """The suspects that have none of the `others` within `width` of them."""
    ordered = np.sort(others.to_numpy(float))
    below = np.searchsorted(ordered, np.array(suspects) - width)
    above = np.searchsorted(ordered, np.array(suspects) + width, side="right")
    return [value for value, alone in zip(suspects, below == above, strict=True) if alone]
