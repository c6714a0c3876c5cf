"""Settle which of a date's numbers is the year, the month and the day."""

from collections.abc import Mapping

import pandas as pd

from aeroprog.tables.date_parts import full_year
from aeroprog.tables.findings import CellError
from aeroprog.tables.layout import Conventions

_MONTH_ENDS = {1, 28, 29, 30, 31}


class DateOrder:
    """The evidence of all a table's date columns, since one may settle another."""

    def __init__(
        self, parts: Mapping[str, pd.DataFrame], cells: Mapping[str, pd.Series], file: str
    ) -> None:
        self.parts = parts  # by column, from `date_parts.split`
        self.cells = cells
        self.file = file
        self.notes: list[str] = []

    def settle(self, conventions: Conventions) -> bool:
        """Whether the day comes before the month. Corrects `parts` where the year leads."""
        if self._year_comes_first(conventions):
            self.notes.append(f"{self.file}: short dates are read as year, month, day.")
            for parts in self.parts.values():
                short = parts.open & (parts.c <= 31)
                parts["a"] = parts.a.mask(short, full_year(parts.a.to_numpy()))
                parts["open"] &= ~short
        dayfirst = conventions.dayfirst
        if dayfirst is None:
            dayfirst = self._day_comes_first()
        for name in self.parts:
            self._undo_spreadsheet_swap(name, dayfirst)
        return dayfirst

    def _year_comes_first(self, conventions: Conventions) -> bool:
        """In dates such as 21/01/12, the end that takes more values is the day."""
        dates = pd.concat({name: parts[_is_short(parts)] for name, parts in self.parts.items()})
        could = dates.a_padded & (dates.b <= 12) & dates.c.between(1, 31)
        if not dates.open.any() or could.mean() < 0.9:
            return False
        if conventions.yearfirst is not None:
            return conventions.yearfirst
        could_be_months = dates.a.max() <= 12
        if _has_the_days(dates.c, dates.a) and not could_be_months:
            return True
        if (dates.a > 31).mean() > 0.05:  # years of the last century
            return True
        if conventions.dayfirst is not None or _has_the_days(dates.a, dates.c):
            return False
        # On weaker evidence the year is last, as is usual, unless dashes suggest ISO's order.
        name, line = dates.index[dates.open][0]
        likely = dates.a.nunique() > dates.c.nunique() and not set(dates.c) <= _MONTH_ENDS
        if likely and self.cells[name][line][2] != "-":
            return False
        raise self._error(
            name,
            line,
            "could start or end with its year. Set dataset.yearfirst=true or "
            "dataset.yearfirst=false.",
        )

    def _day_comes_first(self) -> bool:
        """From the dates that read only one way."""
        dates = pd.concat({name: p.loc[p.open, ["a", "b"]] for name, p in self.parts.items()})
        day_first = (dates.a > 12) & (dates.b <= 12)
        month_first = (dates.b > 12) & (dates.a <= 12)
        doubtful = (dates.a <= 12) & (dates.b <= 12) & (dates.a != dates.b)
        if day_first.any() and month_first.any():
            doubtful = day_first if day_first.sum() <= month_first.sum() else month_first
            problem = "has its day and month in another order than other dates in the table"
        elif day_first.any() or month_first.any() or not doubtful.any():
            return bool(day_first.any())
        else:
            problem = "could be day first or month first"
        name, line = doubtful.idxmax()
        remedy = "Set dataset.dayfirst=true or dataset.dayfirst=false."
        raise self._error(name, line, f"{problem}. {remedy}")

    def _undo_spreadsheet_swap(self, name: str, dayfirst: bool) -> None:
        """Repair a column that was opened in a spreadsheet with the other order of day and month.

        That turns 03/04/2021 into a true date, the wrong one, and leaves 13/04/2021 as text. So
        every text has a day over 12, and no true date has.
        """
        parts = self.parts[name]
        is_true_date = (parts.a > 999) & parts.c.notna() & ~parts.b_named
        if not (is_true_date.any() and parts.open.any()):
            return
        texts = parts.loc[parts.open, ["a", "b", "c"]].drop_duplicates()
        true_dates = parts.loc[is_true_date, ["a", "b", "c"]].drop_duplicates()
        if (texts["a" if dayfirst else "b"] <= 12).any() or (true_dates.c > 12).any():
            return
        by_chance = (12 / 31) ** len(true_dates) * (19 / 31) ** len(texts)
        if by_chance < 0.1:
            parts.loc[is_true_date, ["b", "c"]] = parts.loc[is_true_date, ["c", "b"]].to_numpy()
            self.notes.append(
                f"{self.file}: in column {name}, a spreadsheet has swapped the day and month of "
                f"{is_true_date.sum():,} dates. They are swapped back."
            )

    def _error(self, name: str, line: int, problem: str) -> CellError:
        cell = self.cells[name][line]
        return CellError(self.file, line, f"'{cell}' in column '{name}' {problem}")


def _is_short(parts: pd.DataFrame) -> pd.Series:
    """Which dates are three numbers, none of them a year of four digits."""
    return (parts.a < 100) & (parts.c < 100) & ~parts.a_named & ~parts.b_named


def _has_the_days(end: pd.Series, other: pd.Series) -> bool:
    """Whether one end of the dates plainly holds the days, so that the other holds the years."""
    is_monthly = set(other) <= _MONTH_ENDS
    return end.nunique() > 12 and end.nunique() >= 2 * other.nunique() and not is_monthly
