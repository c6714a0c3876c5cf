"""The ACD trend of every life, fitted in parallel and kept in the cache."""

import numpy as np
from joblib import Parallel, delayed

from aeroprog.core import journal
from aeroprog.core.cache import Cache, cache_key, code_key, workers


def cached_trends(
    values: np.ndarray,
    lives: list[slice],
    window: int | None,
    every: int,
    wanted: np.ndarray,
    cache: Cache,
) -> np.ndarray:
    """`acd.trends` for each of the `lives` in `values` (rows, indicators)."""
    method = cache_key(code_key(__file__, "acd.py"), f"{window} {every} {values.shape[1]}")
    keys = [cache_key(method, values[life].tobytes(), wanted[life].tobytes()) for life in lives]
    known = cache.get(keys)
    missing = {key: life for key, life in zip(keys, lives, strict=True) if key not in known}
    if missing:
        from aeroprog.studies.health_stage.problem.acd import trends  # numba is slow to import

        journal.current().progress("monotone trends", None)
        tasks = (
            delayed(trends)(values[life], window, wanted[life], every) for life in missing.values()
        )
        fitted = Parallel(workers(), prefer="threads")(tasks)
        fresh = {key: trend.tobytes() for key, trend in zip(missing, fitted, strict=True)}
        cache.put(fresh)
        known |= fresh
    return np.frombuffer(b"".join(known[key] for key in keys)).reshape(values.shape)
