"""A fleet's message log, simulated from causes: wear, then messages, then removals.

The fleet's size and each component's share of positive legs are published. All else is assumed.
"""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

START = pd.Timestamp("2011-01-01")
WARNING_LEGS = 10  # the horizon behind the published positive shares

CODES = 150
MESSAGES_PER_LEG = 1.2
WEAR_SHAPE = 1.5  # Weibull; 1, which is no ageing, without signal
HARD_TIME = 2.5  # a part is replaced at this many mean lives
WARNED = 0.75  # of failures; the rest are sudden
CLEARING_PER_FAILURE = 0.6  # warnings that end with no removal
WARNING_LENGTH = 18  # legs, the median
PRECURSOR_RATES = np.array([0.5, 0.35, 0.25, 0.15])  # per leg, by the end of a warning
NUISANCE_EVERY = 150  # legs between bursts of one unrelated code
HANGAR_DAYS = 21  # every two years

Columns = dict[str, np.ndarray]  # a table; hundreds of small frames would be slow


def simulate(
    shares: Mapping[str, float],
    aircraft: int,
    years: float,
    legs_per_day: float,
    signal: float,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`shares` gives each component's share of legs that lie within ten of its failure."""
    rng = np.random.default_rng(seed)
    days = round(years * 365.25)
    # Precursors are ordinary codes of middling frequency, which healthy aircraft also log.
    precursors = rng.permutation(np.arange(10, 90))[: 4 * len(shares)].reshape(-1, 4)
    tails = [f"AC{number:03}" for number in range(1, aircraft + 1)]
    fleet = [
        _one_aircraft(rng, _departures(rng, days, legs_per_day), shares, precursors, signal)
        for _ in tails
    ]
    tables = {}
    for name in ("legs", "messages", "removals"):
        parts = [_dated(one[name]) for one in fleet]
        table = pd.DataFrame({key: np.concatenate([p[key] for p in parts]) for key in parts[0]})
        table.insert(0, "asset", np.repeat(range(aircraft), [len(p["time"]) for p in parts]))
        table = table.sort_values("time", kind="stable", ignore_index=True)
        tables[name] = table.assign(asset=_named(table.asset, tails))
    codes = [f"M{number:03}" for number in range(CODES + len(shares))]
    tables["messages"]["code"] = _named(tables["messages"].code, codes)
    tables["assets"] = pd.DataFrame({"asset": tails, "built": rng.integers(1995, 2011, aircraft)})
    return tables


def _dated(columns: Columns) -> Columns:
    """One aircraft's rows to the second, without repeats, and in order: that eases the merge."""
    seconds = (columns["time"] * 86400).astype(int)
    distinct = np.flatnonzero(~pd.DataFrame(columns | {"time": seconds}).duplicated())
    rows = distinct[np.argsort(seconds[distinct], kind="stable")]
    time = START + seconds.astype("timedelta64[s]")
    return {name: values[rows] for name, values in (columns | {"time": time}).items()}


def _named(numbers: pd.Series, names: list[str]) -> pd.Series:
    return pd.Series(pd.array(names, "str").take(numbers.to_numpy()))


def _one_aircraft(
    rng: np.random.Generator,
    departures: np.ndarray,
    shares: Mapping[str, float],
    precursors: np.ndarray,
    signal: float,
) -> dict[str, Columns]:
    """Its legs, messages and removals, with times in days and codes as numbers."""
    legs = len(departures)
    gaps = np.diff(departures, append=departures[-1] + 1).clip(max=0.5)

    def in_flight(leg: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return departures[leg] + gaps[leg] * rng.uniform(0.02, 0.4, len(leg))

    leg, code = _routine_messages(rng, legs)
    times = [in_flight(leg, rng)]
    codes = [code]
    removals = []
    for index, (component, share) in enumerate(shares.items()):
        ends, failed = _lives(rng, legs, WARNING_LEGS / share, signal)
        coming = ends[failed & (ends >= legs)]
        failed = failed[ends < legs]
        ends = ends[ends < legs]
        removed = departures[ends] + 0.9 * gaps[ends]
        reason = np.where(failed, "unscheduled", "scheduled")
        removals.append((removed, np.full(len(ends), component), reason))

        # Mechanics' tests set off a message of their own, minutes before the sign-off.
        times.append(removed - 0.01)
        codes.append(np.full(len(ends), CODES + index))

        warnings = _warnings(rng, legs, ends[failed], share)
        leg, code = _precursor_messages(rng, warnings, precursors[index], signal)
        times.append(in_flight(leg, rng))
        codes.append(code)

        # A part that will fail just after the records end is already warning of it. A generator
        # of its own leaves the rest of the log as it would be without.
        (own_rng,) = rng.spawn(1)
        warnings = _warnings(own_rng, legs, coming, share=0)
        leg, code = _precursor_messages(own_rng, warnings, precursors[index], signal)
        times.append(in_flight(leg[leg < legs], own_rng))
        codes.append(code[leg < legs])
    removed, components, reasons = map(np.concatenate, zip(*removals, strict=True))
    return {
        "legs": {"time": departures},
        "messages": {"time": np.concatenate(times), "code": np.concatenate(codes)},
        "removals": {"time": removed, "component": components, "reason": reasons},
    }


def _departures(rng: np.random.Generator, days: int, legs_per_day: float) -> np.ndarray:
    """Departure times in days. Aircraft differ in utilisation, and spend weeks in the hangar."""
    rate = legs_per_day * rng.uniform(0.85, 1.15) / (1 - HANGAR_DAYS / 730)
    times = np.cumsum(rng.uniform(0.7, 1.3, int(days * rate * 1.1) + 10) / rate)
    return times[(times < days) & ((times + rng.uniform(0, 730)) % 730 > HANGAR_DAYS)]


def _routine_messages(rng: np.random.Generator, legs: int) -> tuple[np.ndarray, np.ndarray]:
    """The leg and code of background messages, in this aircraft's own mix, and of bursts."""
    rates = rng.lognormal(0, 0.4, CODES) / np.arange(1, CODES + 1)
    count = rng.poisson(legs * MESSAGES_PER_LEG * rng.lognormal(0, 0.25))
    bursts = rng.poisson(legs / NUISANCE_EVERY)
    burst = np.repeat(np.arange(bursts), rng.poisson(6, bursts))
    burst_leg = (rng.integers(0, legs, bursts)[burst] + rng.integers(0, 12, len(burst))) % legs
    leg = np.append(rng.integers(0, legs, count), burst_leg)
    code = np.append(
        rng.choice(CODES, count, p=rates / rates.sum()), rng.integers(0, CODES, bursts)[burst]
    )
    return leg, code


def _lives(
    rng: np.random.Generator, legs: int, mean: float, signal: float
) -> tuple[np.ndarray, np.ndarray]:
    """The last leg of each part that flies, which may follow the records, and whether it failed."""
    shape = 1 + (WEAR_SHAPE - 1) * min(signal, 1)
    lives = rng.weibull(shape, int(3 * legs / mean) + 30) * mean / math.gamma(1 + 1 / shape)
    limit = HARD_TIME * mean if signal else np.inf
    # Starting five lives early leaves the fleet with parts of every age on the first day.
    ends = (np.cumsum(np.ceil(np.minimum(lives, limit))) - 5 * mean).astype(int)
    flies = (ends >= 0) & (np.append(-1, ends[:-1]) < legs)
    return ends[flies], lives[flies] < limit


def _warnings(rng: np.random.Generator, legs: int, failures: np.ndarray, share: float) -> Columns:
    """Spells of degradation: the last leg, the length in legs, and whether a failure ends it."""
    warned = failures[rng.random(len(failures)) < WARNED]
    clearing = rng.integers(
        0, legs, rng.poisson(CLEARING_PER_FAILURE * legs * share / WARNING_LEGS)
    )
    last = np.append(warned, clearing)
    length = np.ceil(WARNING_LENGTH * rng.lognormal(0, 0.4, len(last))).astype(int)
    return {"last_leg": last, "legs": length, "fails": np.arange(len(last)) < len(warned)}


def _precursor_messages(
    rng: np.random.Generator, warnings: Columns, codes: np.ndarray, signal: float
) -> tuple[np.ndarray, np.ndarray]:
    """Rates rise through a spell. One that clears gets only half as bad."""
    lengths = warnings["legs"]
    spell = np.repeat(np.arange(len(lengths)), lengths)
    left = np.arange(len(spell)) - (lengths.cumsum() - lengths)[spell]
    severity = (1 - left / lengths[spell]) * np.where(warnings["fails"][spell], 1, 0.5)
    leg = warnings["last_leg"][spell] - left
    counts = rng.poisson(signal * np.outer(severity * (leg >= 0), PRECURSOR_RATES))
    row, column = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(codes))
    return leg[row], codes[column]
