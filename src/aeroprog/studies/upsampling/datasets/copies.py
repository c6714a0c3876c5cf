"""Find flights that were exported twice. A copy among the test flights would flatter a model."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

PASSAGE = 32  # rows; two real flights never share so many, unless they stand still


def find_copies(flights: Mapping[str, pd.DataFrame]) -> dict[str, str]:
    """The original of each flight that mostly repeats an earlier one.

    A copy may have another clock, another order of columns, or be cut short.
    """
    if len(flights) < 2:
        return {}
    names = list(flights)
    passages = [_passages(signals) for signals in flights.values()]
    lengths = [len(hashes) for hashes in passages]
    owner = np.repeat(np.arange(len(names)), lengths)
    _, first, same_as = np.unique(np.concatenate(passages), return_index=True, return_inverse=True)
    first_owners = np.split(owner[first][same_as], np.cumsum(lengths)[:-1])
    copies = {}
    for number, owners in enumerate(first_owners):
        earlier = owners[owners < number]
        if len(earlier) <= len(owners) / 2:
            continue
        name = names[number]
        original = names[np.bincount(earlier).argmax()]
        # Any two flights share the few passages of a switch that is thrown once.
        if len(earlier) > 4 * PASSAGE or np.array_equal(
            flights[name], flights[original], equal_nan=True
        ):
            copies[name] = original
    return copies


def _passages(signals: pd.DataFrame) -> np.ndarray:
    """The distinct hashes of all runs of `PASSAGE` rows. Single precision ignores re-saving."""
    values = signals.sort_index(axis=1).astype(np.float32)
    rows = pd.util.hash_pandas_object(values, index=False).to_numpy()
    weights = np.random.default_rng(0).integers(2**63, size=PASSAGE, dtype=np.uint64)
    return np.unique(np.convolve(rows, weights, "valid"))
