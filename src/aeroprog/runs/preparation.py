"""Read, split and prepare a job's data. A sweep's jobs share that work where it is the same."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from aeroprog.core.dataset import Dataset, Records
from aeroprog.core.job import Job, digest
from aeroprog.core.journal import Journal
from aeroprog.core.study import Audit, Study


@dataclass
class Prepared:
    records: Records
    audit: Audit
    data: Any
    notes: list[str]  # what preparing it wrote in the journal


# The latest only, so that a worker's memory does not grow with the sweep.
_shared: dict[str, Prepared] = {}


def prepare(dataset: Dataset, study: Study, journal: Journal) -> Prepared:
    with journal.stage("reading"):
        records = dataset.load()
    with journal.stage("features"):
        split = study.split(records)
        audit = study.audit(split)
        data = study.prepare(split)
    return Prepared(records, audit, data, list(journal.notes))


def prepare_or_share(
    job: Job, dataset: Dataset, study: Study, journal: Journal, fingerprint: str
) -> Prepared:
    """What this process's last job prepared, if its data set and study had the same settings."""
    models = [settings["model"] for settings in job.candidates.values()] or [job.settings["model"]]
    targets = [group["_target_"] for group in [job.settings["dataset"], *models]]
    if not all(target.startswith("aeroprog.") for target in targets):
        return prepare(dataset, study, journal)  # outside code may change what it is given
    key = digest([fingerprint, repr(dataset), repr(study)])
    if key not in _shared:
        forget()
        _shared[key] = prepare(dataset, study, journal)
    journal.notes = list(_shared[key].notes)
    return _shared[key]


def forget() -> None:
    _shared.clear()


def grouped_by_data(jobs: Sequence[Job]) -> list[Job]:
    """The jobs, in an order in which those that can share their data follow each other."""
    groups: dict[str, list[Job]] = {}
    for job in jobs:
        deciding = ("dataset", "seed", "horizon", "protocol", "threshold")
        groups.setdefault(digest([job.settings.get(name) for name in deciding]), []).append(job)
    return [job for group in groups.values() for job in group]
