"""NASA DASHlink recordings: a MATLAB file with one struct of `data` and `Rate` per channel."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from aeroprog.errors import UserError
from aeroprog.tables.cells import key


def read_dashlink(path: Path, channels: Collection[str] | None, time: str) -> pd.DataFrame:
    """A row per sample of the fastest channel, with seconds in `time`. Slower ones have NaN."""
    from scipy.io import loadmat

    wanted = {key(channel) for channel in channels or ()}
    try:
        recorded = {
            name: (float(struct["Rate"]), np.atleast_1d(struct["data"]).astype(float))
            for name, struct in loadmat(path, simplify_cells=True).items()
            if not name.startswith("__") and (channels is None or key(name) in wanted)
        }
    except Exception as error:  # SciPy has many errors for a damaged file
        raise UserError(f"{path.name} is not a DASHlink recording ({error}).") from None
    series = {
        name: pd.Series(values, np.arange(len(values)) / rate)
        for name, (rate, values) in recorded.items()
    }
    return pd.DataFrame(series).rename_axis(time).reset_index()
