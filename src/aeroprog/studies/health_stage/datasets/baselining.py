"""Baselining: a fleet's recordings become a row per leg. Streamed, in parallel, and cached."""

import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from aeroprog.core import journal
from aeroprog.core.cache import Cache, cache_key, code_key, workers
from aeroprog.errors import listing
from aeroprog.recordings.channels import Channel, agree, announce
from aeroprog.studies.health_stage.datasets.altitude import UnusableFlight
from aeroprog.studies.health_stage.datasets.flights import Columns, Recording
from aeroprog.studies.health_stage.datasets.segmentation import REGIMES
from aeroprog.tables.findings import Findings

FLIGHTS_PER_TASK = 100
PARALLEL_FROM = 500  # flights; a worker takes seconds to start
COUNTS = ["leg", "start_s", *REGIMES, "left_out"]  # a leg's whole numbers, before its means


@dataclass(frozen=True)
class Baselined:
    legs: pd.DataFrame  # `recording` (its position), the COUNTS, and `odd`
    means: pd.DataFrame  # row for row with `legs`, in the columns `Columns.indicators`
    skipped: dict[int, UnusableFlight]  # by the recording's position


def baseline(
    recordings: Sequence[Recording], columns: Columns, cache: Cache, findings: Findings
) -> Baselined:
    """Memory holds one recording per worker. What reading them assumed goes to `findings`."""
    summaries, skipped = _summaries(recordings, columns, cache)
    numbers = []
    remarks = {}
    parsed = functools.cache(json.loads)  # most flights have the same remarks
    for position, summary in summaries.items():
        text, _, binary = summary.partition(b"\0")
        remarks[position] = parsed(text)
        numbers.append(binary)
    _add_notes({recordings[position].name: remarks[position] for position in remarks}, findings)

    names = [*COUNTS, *columns.indicators]
    table = pd.DataFrame(np.frombuffer(b"".join(numbers)).reshape(-1, len(names)), columns=names)
    positions = [position for position, remark in remarks.items() for _ in remark["odd"]]
    odd = [oddities for remark in remarks.values() for oddities in remark["odd"]]
    legs = table[COUNTS].assign(recording=positions).astype(int)
    legs["odd"] = pd.Series(odd, dtype="str")
    return Baselined(legs, table[columns.indicators], skipped)


def _summaries(
    recordings: Sequence[Recording], columns: Columns, cache: Cache
) -> tuple[dict[int, bytes], dict[int, UnusableFlight]]:
    """By position, the `_summary` of each usable recording, and why each other one is not."""
    method = cache_key(code_key(__file__, "*.py"), json.dumps(asdict(columns)))
    keys = [cache_key(method, recording.fingerprint()) for recording in recordings]
    known = cache.get(keys)
    missing = [position for position, key in enumerate(keys) if key not in known]
    tasks = [missing[i : i + FLIGHTS_PER_TASK] for i in range(0, len(missing), FLIGHTS_PER_TASK)]
    processes = workers() if len(missing) >= PARALLEL_FROM else 1
    results = Parallel(processes, return_as="generator")(
        delayed(_attempt)([recordings[position] for position in task], columns) for task in tasks
    )
    skipped = {}
    for done, (task, outcomes) in enumerate(zip(tasks, results, strict=True)):
        journal.current().progress("segmenting flights", done / len(tasks))
        fresh = {}
        for position, outcome in zip(task, outcomes, strict=True):
            if isinstance(outcome, UnusableFlight):
                skipped[position] = outcome
            else:
                fresh[keys[position]] = outcome
        cache.put(fresh)
        known |= fresh
    return {position: known[key] for position, key in enumerate(keys) if key in known}, skipped


def _attempt(recordings: Iterable[Recording], columns: Columns) -> list[bytes | UnusableFlight]:
    outcomes: list[bytes | UnusableFlight] = []
    for recording in recordings:
        try:
            outcomes.append(_summary(recording, columns))
        except UnusableFlight as reason:
            # A new exception, since the traceback would keep the recording in memory.
            outcomes.append(type(reason)(*reason.args))
    return outcomes


def _summary(recording: Recording, columns: Columns) -> bytes:
    """Remarks in JSON, a zero byte, then each leg's COUNTS and means as float64."""
    findings = Findings()
    signals = recording.read(findings)
    legs = columns.legs(signals)
    means = np.array([columns.means(signals, leg) for leg in legs])
    if np.isnan(means).all():
        raise UnusableFlight("no sensor has values, or no pair has them on both sides")
    counts = []
    for number, leg in enumerate(legs, 1):
        seconds = np.bincount(leg.regimes + 1, minlength=1 + len(REGIMES))[1:]
        counts.append([number, leg.start, *seconds, leg.left_out])
    absent = [column for column in columns.named if column not in signals.values]
    if absent:
        findings.notes.append(f"There is no column {listing(absent)}, so there are fewer regimes.")
    remarks = {
        "odd": ["; ".join(leg.oddities) for leg in legs],
        "notes": findings.notes,
        "channels": {name: asdict(channel) for name, channel in signals.channels.items()},
        "blanked": signals.blanked,
    }
    return json.dumps(remarks).encode() + b"\0" + np.hstack([counts, means]).tobytes()


def _add_notes(remarks: dict[str, dict], findings: Findings) -> None:
    """Each note once, with the files that it is about; then the kinds of the channels."""
    files = defaultdict(list)
    blanked: dict[str, int] = defaultdict(int)
    channels: dict[str, Channel] = {}
    for file, remark in remarks.items():
        for note in remark["notes"]:
            files[note].append(file)
        for name, count in remark["blanked"].items():
            blanked[name] += count
        in_this_file = {name: Channel(**fields) for name, fields in remark["channels"].items()}
        channels = agree([channels, in_this_file])
    findings.notes += [f"{listing(names, 3)}: {note}" for note, names in files.items()]
    findings.notes += announce(channels, blanked)
