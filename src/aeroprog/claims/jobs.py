"""From lines of overrides in a claims file to jobs, and to their outcomes."""

import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aeroprog.claims.schema import DataSet, Looks, SweepChoice
from aeroprog.config import overrides as grammar
from aeroprog.config.composer import Composer
from aeroprog.core.job import Job, digest, key_of
from aeroprog.core.outcome import Outcome
from aeroprog.errors import UserError
from aeroprog.runs.launcher import Runner
from aeroprog.settings import build

FIRST_SEED = 100  # models, schedules and margins were developed on lower ones
_USUAL = ("report=false", "refit=false", "jackknife=true")


@dataclass(kw_only=True)
class Jobs:
    composer: Composer
    runner: Runner
    extra: Sequence[str]  # overrides for each job that reads them
    data_dir: Path
    full: bool = False
    most_seeds: int | None = None
    _planned: dict[tuple[str, ...], list[Job]] = field(default_factory=dict)
    _sweeps: dict[str, Outcome] = field(default_factory=dict)

    def is_available(self, data: DataSet) -> bool:
        return data.needs is None or (self.data_dir / data.needs).is_dir()

    def looks(self, data: DataSet, usual: Looks, own: Looks | None = None) -> list[int]:
        """How many seeds there are at each look."""
        chosen = (data.full_seeds if self.full else None) or own or data.seeds or usual
        counts = chosen if isinstance(chosen, list) else [chosen]
        return sorted({min(count, self.most_seeds or count) for count in counts})

    def plan(self, data: DataSet, line: str, seeds: int) -> list[Job]:
        """The jobs of a line, which may list values, for the first seeds."""
        return [job for number in range(seeds) for job in self._plan(data, line, number)]

    def run(self, jobs: Iterable[Job]) -> list[Outcome]:
        """Run those that have not run. Give them all at once, to keep every worker busy."""
        return self.runner.launch(list(jobs))

    def run_sweep(self, choice: SweepChoice, job: Job) -> Outcome:
        """A whole sweep on that job, as an outcome that has its summary's metrics."""
        key = digest([vars(choice), job.identity])
        if key not in self._sweeps:
            settings = self.composer.sweep([f"+sweep={choice.name}"]) | choice.settings
            del settings["jobs"]
            sweep = build(settings, "sweep", {"seed": job.settings["seed"]})
            unread = self.composer.resolver.resolve(job.overrides).unread
            read = [word for word in job.overrides if key_of(word) not in unread]
            try:
                summary = sweep.run([read], self.runner)
                self._sweeps[key] = Outcome(job=job, metrics=summary.metrics)
            except UserError as error:
                if not any(outcome.error for outcome in self.runner.outcomes.values()):
                    raise
                self._sweeps[key] = Outcome(job=job, error=str(error))
        return self._sweeps[key]

    def _plan(self, data: DataSet, line: str, number: int) -> list[Job]:
        split = data.splits[number % len(data.splits)] if data.splits else ""
        names = data.names | {"data_dir": str(self.data_dir)}
        own = [filled(word, names) for word in shlex.split(f"{data.run} {split} {line}")]
        if "trainer=paper" in self.extra or "trainer=smoke" in self.extra:
            own = [word for word in own if not word.startswith("trainer.")]
        seed = f"seed={FIRST_SEED + number}"
        words = tuple(grammar.last_wins([*_USUAL, *own, *self.extra, seed]))
        if words not in self._planned:
            plan = self.composer.plan(words, multirun=True, optional=self.extra)
            self._planned[words] = plan.jobs
        return self._planned[words]


def filled(text: str, names: dict[str, str]) -> str:
    """The text with each {name} replaced. Other braces are Hydra's, and stay."""
    for name, value in names.items():
        text = text.replace(f"{{{name}}}", value)
    return text
