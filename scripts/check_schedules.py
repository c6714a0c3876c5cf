"""Is each network's default schedule finished? Train it once and three times as long, and compare.

python scripts/check_schedules.py [MODEL ...] [--seeds 3] [--set trainer.learning_rate=0.01 ...]

The jobs are trials, which never look at test data. It exits with 1 if a schedule is unfinished.
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass, replace
from time import process_time

import pandas as pd

from aeroprog import UserError
from aeroprog.claims.fairness import MOST_ERROR_SHARE, MOST_GAIN, longer_training
from aeroprog.config.composer import Composer
from aeroprog.core.job import Job
from aeroprog.runs.build import build_study
from aeroprog.runs.execute import execute

TRAINING = ["trainer.epochs", "model.encoder_epochs"]
# The experiments on which a study's networks are checked.
EXPERIMENTS = {
    "rare_failure": ["ae_cnn_bgru_a330"],
    "health_stage": ["multiclass_gru_b737", "multiclass_gru_cmapss"],
    "part_removal": ["deephit_mro", "deephit_synthetic"],
    "upsampling": ["bilstm_sorties"],
}
OWN_EXPERIMENTS = {"deephit_small": ["deephit_metabric"]}  # for a model that suits other data
COLUMNS = ["model", "data", "metric", "default", "3x", "gain", "CPU s", "CPU s, 3x", "finished"]


@dataclass
class Trials:
    """One schedule's validation score with each seed, and a job's mean CPU seconds."""

    scores: pd.Series
    seconds: float

    @classmethod
    def run(cls, jobs: list[Job]) -> "Trials":
        start = process_time()
        scores = [execute(replace(job, trial=True)).validation_score for job in jobs]
        return cls(pd.Series(scores), (process_time() - start) / len(jobs))


def networks(composer: Composer) -> dict[str, list[str]]:
    """The experiments of each model that is trained on a schedule."""
    found = {}
    for study, experiments in EXPERIMENTS.items():
        for model in composer.catalogue.readers("trainer", study):
            found[model] = OWN_EXPERIMENTS.get(model, experiments)
    return found


def check(composer: Composer, overrides: list[str], seeds: int) -> bool:
    """Print one row, and say whether the schedule is finished."""
    job = composer.job(overrides)
    study = build_study(job)

    def trials(*more: str) -> Trials:
        jobs = [composer.job([*overrides, *more, f"seed={seed}"]) for seed in range(seeds)]
        return Trials.run(jobs)

    # A short job pays for imports, compiled code and cached data.
    Trials.run([composer.job([*overrides, "trainer=smoke"])])
    default = trials()
    longer = trials(*longer_training(job, TRAINING))
    if study.higher_is_better:
        gains = longer.scores - default.scores
        limit = MOST_GAIN
        style = ".3f"
    else:
        gains = 1 - longer.scores / default.scores
        limit = MOST_ERROR_SHARE
        style = ".1%"
    finished = gains.mean(skipna=False) < limit
    gain = f"{gains.mean():+{style}}"
    if seeds > 1:
        gain += f" ± {gains.sem():{style}}"
    print_row(
        [
            f"`{job.choices['model']}`",
            f"`{job.choices['dataset']}`",
            f"`{study.headline[0]}`",
            f"{default.scores.mean():.3f}",
            f"{longer.scores.mean():.3f}",
            gain,
            f"{default.seconds:.1f}",
            f"{longer.seconds:.1f}",
            "yes" if finished else "no",
        ]
    )
    return bool(finished)


def print_row(cells: list[str]) -> None:
    blanks = [""] * (len(COLUMNS) - len(cells))
    print(f"| {' | '.join(cells + blanks)} |", flush=True)


def main() -> None:
    composer = Composer()
    experiments = networks(composer)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(experiments), help="by default, all")
    parser.add_argument("--seeds", type=int, default=3, help="how many")
    parser.add_argument("--set", nargs="+", default=[], help="overrides, to try another schedule")
    arguments = parser.parse_args()
    if not set(arguments.models) <= set(experiments):
        parser.error(f"the models with a schedule are {', '.join(experiments)}")
    if arguments.seeds < 1:
        parser.error("--seeds must be at least 1")

    print_row(COLUMNS)
    print_row(["---"] * len(COLUMNS))
    verdicts = []
    with tempfile.TemporaryDirectory() as output_dir:
        shared = [f"output_dir={output_dir}", "report=false", *arguments.set]
        for model in arguments.models:
            for experiment in experiments[model]:
                overrides = [f"+experiment={experiment}", f"model={model}", *shared]
                try:
                    verdicts.append(check(composer, overrides, arguments.seeds))
                except UserError as error:  # such as public data that is not there
                    print_row([f"`{model}`", experiment, f"not run: {error}"])
                    verdicts.append(False)
    print("\nValidation scores: means over the seeds, ± one standard error of the paired gain.")
    print("CPU seconds are a whole trial's, with its reading and features.")
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
