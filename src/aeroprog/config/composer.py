"""Expand a command line, a ready sweep and an experiment's `hydra:` block into jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from aeroprog.config import launch_block
from aeroprog.config import overrides as grammar
from aeroprog.config.resolver import PLAIN_SWEEP, Resolved, Resolver
from aeroprog.core.job import PLACES, Job, Settings, key_of
from aeroprog.errors import UserError


@dataclass
class Plan:
    """The jobs of one launch."""

    jobs: list[Job]
    sweep: Settings | None  # the sweep's class and settings, if there are several jobs
    launcher: list[str]  # overrides that compose Hydra's launcher


class Composer:
    """The way from overrides to jobs. Nothing heavy is imported until they are known to be good."""

    def __init__(self, config_dir: str | Path | None = None) -> None:
        self.resolver = Resolver(config_dir)
        self.catalogue = self.resolver.catalogue

    def sweep(self, overrides: Sequence[str]) -> Settings:
        """The settings of the sweep that these overrides choose and change."""
        return self.resolver.sweep(overrides)

    def job(self, overrides: Sequence[str]) -> Job:
        """The one job that these overrides describe. It must read them all."""
        resolved = self.resolver.resolve(grammar.last_wins(overrides))
        _refuse_unread(overrides, [resolved])
        return resolved.job

    def plan(
        self,
        arguments: Sequence[str],
        multirun: bool = False,
        optional: Sequence[str] = (),
    ) -> Plan:
        """An override that no job reads is refused, unless it is `optional`."""
        hydras = [word for word in arguments if launch_block.is_hydras(word)]
        sweeps = [word for word in arguments if key_of(word).partition(".")[0] == "sweep"]
        words = [word for word in arguments if word not in hydras + sweeps]
        for word in hydras:
            launch_block.check_override(word)
        sweep = self.resolver.sweep(sweeps) if sweeps else None
        lines = [line.split() for line in sweep.pop("jobs")] if sweep else [[]]
        expansion = _Expansion(self.resolver, hydras, multirun or sweep is not None)
        resolved = []
        for line in lines:
            jobs = [self.resolver.resolve(job) for job in expansion.jobs([*line, *words])]
            _refuse_unread(line, jobs, "In the sweep's jobs: ")
            resolved += jobs
        _refuse_unread([word for word in words if word not in optional], resolved)
        _refuse_unread(expansion.swept, resolved, "In hydra.sweeper.params: ")
        if expansion.multirun and not sweep:
            title = " ".join(word for word in words if not _is_place(word))
            sweep = {"_target_": PLAIN_SWEEP, "title": title or "sweep"}
        launchers = list(filter(launch_block.is_launchers, hydras))
        distinct = {job.identity: job for job in (each.job for each in resolved)}
        first = resolved[0].job.overrides
        experiment = self.resolver.choices([word for word in first if key_of(word) == "experiment"])
        return Plan(list(distinct.values()), sweep, [*experiment, *launchers])


class _Expansion:
    """Expands lines of overrides, and remembers what their experiments' `hydra:` blocks said."""

    def __init__(self, resolver: Resolver, hydras: list[str], multirun: bool) -> None:
        self.resolver = resolver
        self.hydras = [launch_block.as_hydra_takes_it(word) for word in hydras]
        self.multirun = multirun
        self.swept: list[str] = []

    def jobs(self, words: Sequence[str]) -> list[list[str]]:
        words = grammar.last_wins(words)
        experiments = [word for word in words if key_of(word) == "experiment"]
        jobs = []
        for experiment in grammar.expand(experiments, self.resolver.loader):
            swept = self._swept_by(experiment)
            line = grammar.last_wins([*swept, *words, *experiment])
            jobs += self._fitting(grammar.expand(line, self.resolver.loader), line)
        if len(jobs) > 1 and not self.multirun:
            raise UserError(
                "A list of values makes several jobs. Add -m to run them all, or write it "
                "as KEY=[a,b] if it is one setting."
            )
        return jobs

    def _swept_by(self, experiment: list[str]) -> list[str]:
        config = self.resolver.compose([*self.resolver.choices(experiment), *self.hydras])
        block = launch_block.read_block(config, self.resolver.compose([]))
        self.multirun = self.multirun or block.multirun
        if not self.multirun:  # as in Hydra, where only a multirun has a sweeper
            return []
        self.swept += block.swept
        return block.swept

    def _fitting(self, jobs: list[list[str]], line: Sequence[str]) -> list[list[str]]:
        """Drop the options that only glob() named, and that belong to another study."""
        globbed = {key_of(word) for word in line if "=glob(" in word}
        kept = [job for job in jobs if all(self._fits(job, word, globbed) for word in job)]
        if not kept:
            raise UserError("glob() finds no option of this study. `aeroprog list` shows them.")
        return kept

    def _fits(self, job: list[str], word: str, globbed: set[str]) -> bool:
        group = key_of(word)
        name = word.partition("=")[2]
        if group not in globbed:
            return True
        options = self.resolver.catalogue[group]
        # Files whose names start with _ are only parts of options. auto only refits the others.
        if name not in options or name == "auto":
            return False
        deciding = {"experiment", "dataset"} - {group}
        study = self.resolver.study_of([other for other in job if key_of(other) in deciding])
        return options[name].fits(study)


def _refuse_unread(words: Sequence[str], jobs: Sequence[Resolved], where: str = "") -> None:
    for key in map(key_of, words):
        if all(key in job.unread for job in jobs):
            raise UserError(f"{where}{jobs[0].unread[key]}")


def _is_place(word: str) -> bool:
    return key_of(word).partition(".")[0] in PLACES
