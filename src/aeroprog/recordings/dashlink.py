"""NASA DASHlink recordings: a MATLAB file with one struct of `data` and `Rate` per channel."""

from pathlib import Path

import numpy as np
import pandas as pd

from aeroprog.errors import UserError


def read_dashlink(path: Path) -> dict[str, tuple[float, np.ndarray]]:
    """Each channel's rate in Hz, and its samples from second 0 on."""
    from scipy.io import loadmat

    try:
        return {
            name: (float(struct["Rate"]), np.atleast_1d(struct["data"]).astype(float))
            for name, struct in loadmat(path, simplify_cells=True).items()
            if not name.startswith("__")
        }
    except Exception as error:  # SciPy has many errors for a damaged file
        raise UserError(f"{path.name} is not a DASHlink recording ({error}).") from None


def on_one_timeline(channels: dict[str, tuple[float, np.ndarray]]) -> pd.DataFrame:
    """A row for each second at which any channel has a sample. The others have NaN there."""
    clocks = {name: np.arange(len(values)) / rate for name, (rate, values) in channels.items()}
    timeline = np.unique(np.concatenate([np.empty(0), *clocks.values()]))
    table = np.full((len(channels), len(timeline)), np.nan)
    for row, (name, (_, values)) in zip(table, channels.items(), strict=True):
        row[timeline.searchsorted(clocks[name])] = np.where(np.isfinite(values), values, np.nan)
    return pd.DataFrame(table.T, timeline, list(channels), copy=False)
