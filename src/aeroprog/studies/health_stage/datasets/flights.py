"""Baselining: each recording's sensor means per regime, streamed, in parallel and cached."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import product
from typing import Any, Protocol

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from aeroprog.core import journal
from aeroprog.core.cache import Cache, cache_key, code_key, workers
from aeroprog.errors import UserError, listing
from aeroprog.studies.health_stage.datasets.segmentation import (
    DISCRETES,
    REGIMES,
    UnusableFlight,
    segment,
)
from aeroprog.tables.findings import Findings

SIDES = ("left", "right")
FEET_PER = {"ft": 1.0, "m": 1 / 0.3048}
FLIGHTS_PER_TASK = 100
PARALLEL_FROM = 500  # flights; a worker takes seconds to start


@dataclass(kw_only=True)
class Channels:
    """Where a recording keeps its signals."""

    altitude: str
    pairs: dict[str, list[str]]  # sensor: [left column, right column]
    discretes: dict[str, Any] = field(
        default_factory=dict
    )  # discrete: {column, and `above` or `below`}
    altitude_unit: str = "ft"

    def __post_init__(self) -> None:
        self.discretes = {name: rule for name, rule in self.discretes.items() if rule}
        if not self.pairs or any(
            not isinstance(pair, list) or len(pair) != 2 for pair in self.pairs.values()
        ):
            raise UserError(
                "dataset.pairs must name each sensor's two columns, as in "
                "+dataset.pairs.pressure=[PRESS_L,PRESS_R]."
            )
        for name, rule in self.discretes.items():
            if name not in DISCRETES:
                raise UserError(
                    f"dataset.discretes has no {name}. Choose from: {listing(DISCRETES)}."
                )
            if not isinstance(rule, dict) or set(rule) not in (
                {"column", "above"},
                {"column", "below"},
            ):
                raise UserError(
                    f"dataset.discretes.{name} needs a column and one limit, "
                    "as in {column: WOW, above: 0.5} or {column: LGDN, below: 0.5}."
                )

    @property
    def required(self) -> list[str]:
        return [self.altitude, *(column for pair in self.pairs.values() for column in pair)]

    @property
    def columns(self) -> list[str]:
        return list(
            dict.fromkeys([*self.required, *(rule["column"] for rule in self.discretes.values())])
        )

    def regimes(self, signals: Mapping[str, np.ndarray]) -> np.ndarray:
        """Each second's regime, using whichever of the discretes the recording has."""
        discretes = {}
        for name, rule in self.discretes.items():
            values = signals.get(rule["column"], np.array([np.nan]))
            known = np.flatnonzero(np.isfinite(values))
            if 0 < len(known) < len(values):  # a discrete holds its state between samples
                values = values[
                    known[(np.searchsorted(known, np.arange(len(values)), "right") - 1).clip(0)]
                ]
            if len(known):
                discretes[name] = (
                    values > rule["above"] if "above" in rule else values < rule["below"]
                )
        return segment(signals[self.altitude] * FEET_PER[self.altitude_unit], discretes)


class Recording(Protocol):
    @property
    def name(self) -> str: ...

    def fingerprint(self) -> bytes:
        """A digest of the content."""

    def read(self, findings: Findings) -> dict[str, np.ndarray]:
        """The signals by column, at 1 Hz. Raises `UnusableFlight`."""


def regime_means(signals: Mapping[str, np.ndarray], channels: Channels) -> np.ndarray:
    """(sides, pairs, regimes), over the seconds that both sides have; NaN where there are none."""
    regimes = channels.regimes(signals).astype(int) + 1  # bin 0 takes the seconds left out
    means = np.full((len(SIDES), len(channels.pairs), len(REGIMES)), np.nan)
    for p, (left, right) in enumerate(channels.pairs.values()):
        bins = regimes * np.isfinite(signals[left] - signals[right])
        seconds = np.bincount(bins, minlength=1 + len(REGIMES))[1:]
        for s, column in enumerate((left, right)):
            totals = np.bincount(bins, signals[column], 1 + len(REGIMES))[1:]
            np.divide(totals, seconds, out=means[s, p], where=seconds > 0)
    if np.isnan(means).all():
        raise UnusableFlight("no sensor pair has values on both sides")
    return means


def flight_means(
    recordings: Sequence[Recording], channels: Channels, cache: Cache, findings: Findings
) -> pd.DataFrame:
    """The usable recordings' means, indexed by position, in columns "side pair regime".

    The others are named in `findings`. Memory holds one recording per worker.
    """
    code = code_key(__file__, "flights.py", "segmentation.py")
    method = cache_key(code, json.dumps(asdict(channels)))
    keys = [cache_key(method, recording.fingerprint()) for recording in recordings]
    results = cache.get(keys)
    missing = [i for i, key in enumerate(keys) if key not in results]
    tasks = [missing[i : i + FLIGHTS_PER_TASK] for i in range(0, len(missing), FLIGHTS_PER_TASK)]
    processes = workers() if len(missing) >= PARALLEL_FROM else 1
    outcomes = Parallel(processes, return_as="generator")(
        delayed(_summarise)([recordings[i] for i in task], channels) for task in tasks
    )
    for done, (task, outcome) in enumerate(zip(tasks, outcomes, strict=True)):
        journal.current().progress("segmenting flights", done / len(tasks))
        fresh = {}
        for i, result in zip(task, outcome, strict=True):
            if isinstance(result, UnusableFlight):
                findings.reject(recordings[i].name, [None], f"the flight is skipped: {result}")
            else:
                fresh[keys[i]] = result
        cache.put(fresh)
        results |= fresh

    names = [" ".join(parts) for parts in product(SIDES, channels.pairs, REGIMES)]
    usable = {i: results[key] for i, key in enumerate(keys) if key in results}
    size, remarked = 8 * len(names), defaultdict(list)
    for i, result in usable.items():
        if remark := result[size:].decode():
            remarked[remark].append(recordings[i].name)
    findings.notes += [f"{listing(files, 3)}: {remark}." for remark, files in remarked.items()]
    means = np.frombuffer(b"".join(result[:size] for result in usable.values()))
    return pd.DataFrame(means.reshape(-1, len(names)), list(usable), names)


def _summarise(recordings: Sequence[Recording], channels: Channels) -> list[bytes | UnusableFlight]:
    """Each recording's means, followed by a remark on what it lacks; or why it is unusable."""
    outcomes: list[bytes | UnusableFlight] = []
    for recording in recordings:
        findings = Findings()
        try:
            signals = recording.read(findings)
            means = regime_means(signals, channels)
        except UnusableFlight as reason:
            outcomes.append(reason.with_traceback(None))
            continue
        remarks = findings.notes
        if absent := [column for column in channels.columns if column not in signals]:
            remarks.append(f"no column {listing(absent)}, so there are fewer regimes")
        outcomes.append(means.tobytes() + "; ".join(remarks).encode())
    return outcomes
