"""Our side of the benchmark: an ordinary job, watched by the stock code's stopwatch."""

from functools import cache
from typing import Any
from unittest.mock import patch

from stock.common import Fit, Stopwatch, Weights

from aeroprog.core import journal
from aeroprog.core.job import Job
from aeroprog.nn import trainer
from aeroprog.nn.lightning import NetworkData, NetworkModule
from aeroprog.runs.build import build_dataset, build_model, build_study
from aeroprog.runs.execute import execute


def fit(job: Job, metric: str) -> Fit:
    """Run the job. The epochs are those of its last network: any before it are pretraining."""
    train = trainer.train
    stopwatch = Stopwatch()
    trained: list[Weights] = []  # of every network, in order
    watched = 0  # the place among them of the one whose epochs the stopwatch holds

    def start_with_the_fit(stage: str, share: float | None) -> None:
        if stage == "fit":
            stopwatch.restart()

    def watched_train(module: NetworkModule, batches: NetworkData, name: str) -> None:
        nonlocal watched
        is_fold = journal.current().lightning_dir is None  # as within `Journal.aside`
        if is_fold:
            train(module, batches, name)
        else:
            watched = len(trained)
            stopwatch.epochs.clear()
            with patch.object(module, "configure_callbacks", return_value=[stopwatch]):
                train(module, batches, name)
        trained.append(module.network.state_dict())

    with patch.object(trainer, "train", watched_train):
        outcome = execute(job, progress=start_with_the_fit)

    study = build_study(job)

    @cache
    def data() -> Any:
        return study.prepare(study.split(build_dataset(job).load()))

    def score_of(weights: Weights) -> float:
        """The study's own test score, from a fit that loads weights in place of training them."""
        networks = iter([*trained[:watched], weights, *trained[watched + 1 :]])

        def load(module: NetworkModule, batches: NetworkData, name: str) -> None:
            module.network.load_state_dict(next(networks))
            module.eval()

        with patch.object(trainer, "train", load):
            fitted = study.fit(build_model(job.settings), data())
        return study.metrics(study.predict_test(fitted, data()))[metric]

    return Fit(
        seconds=outcome.metrics["time/fit_s"],
        score=outcome.metrics[f"test/{metric}"],
        epochs=stopwatch.epochs,
        score_of=score_of,
    )
