"""The paper's preprocessing: mean imputation, min-max scaling and one-hot categories."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from aeroprog.errors import UserError

MISSING = "(missing)"
MAX_LEVELS = 20
MAX_PART_NUMBERS = 200


@dataclass(frozen=True)
class Features:
    """Fitted on training rows. A rare or unseen category is all zeros."""

    numbers: dict[str, list[float]]  # minimum, mean, maximum
    levels: dict[str, list[str]]

    @classmethod
    def fit(cls, rows: pd.DataFrame, columns: list[str]) -> "Features":
        numbers = {}
        levels = {}
        for name in columns:
            values = rows[name]
            if not pd.api.types.is_numeric_dtype(values):
                counts = _categories(values).value_counts().sort_index()
                most = MAX_PART_NUMBERS if name == "part_number" else MAX_LEVELS
                levels[name] = sorted(counts.nlargest(most).index)
            elif values.nunique() > 1:
                numbers[name] = [float(values.min()), float(values.mean()), float(values.max())]
        return cls(numbers, levels)

    @property
    def names(self) -> list[str]:
        flags = [f"{name}={level}" for name, levels in self.levels.items() for level in levels]
        return [*self.numbers, *flags] or ["constant"]

    def transform(self, rows: pd.DataFrame) -> np.ndarray:
        """[rows, names], float32. Later rows may fall outside [0, 1]: fleets grow older."""
        columns = [
            (_numbers(rows[name]).fillna(mean).to_numpy() - low) / (high - low)
            for name, (low, mean, high) in self.numbers.items()
        ]
        for name, levels in self.levels.items():
            codes = pd.Index(levels).get_indexer(pd.Index(_categories(rows[name])))
            columns += [codes == code for code in range(len(levels))]
        return np.column_stack(columns or [np.zeros(len(rows))]).astype(np.float32)


def _numbers(values: pd.Series) -> pd.Series:
    try:
        return values.astype(float)
    except ValueError:
        raise UserError(
            f"The column {values.name} held numbers in training, and now holds text. Correct it."
        ) from None


def _categories(values: pd.Series) -> pd.Series:
    """A column of codes is read as numbers when it happens to hold no letter."""
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    names = pd.Series(distinct).astype("str").str.casefold().str.removesuffix(".0")
    return names.fillna(MISSING).take(codes)
