"""The test scores in plain words: what each was scored on, and what they warn of."""

import pandas as pd

from aeroprog.core.study import Described
from aeroprog.evaluation.intervals import from_draws
from aeroprog.studies.health_stage.problem.stages import Stages
from aeroprog.studies.health_stage.results import metrics


def described(predictions: pd.DataFrame, unit: str) -> dict[str, Described]:
    """The headline metrics, and those that the report sets beside them."""
    scored = predictions[predictions["stage"].notna()]
    timed = predictions[predictions["remaining_life"].notna()]
    error = "the root mean square error of the expected life"
    cap = f"Lives over {timed['remaining_life'].max():,.0f} {unit} count as that many."
    return {
        "macro_auc": Described(
            "macro AUC",
            "how well each stage's probability tells the readings in that stage from the rest, "
            "averaged over the stages: 0.5 is no skill and 1 is perfect. It is scored on the "
            f"{len(scored):,} of {len(predictions):,} test readings whose stage is known.",
        ),
        "micro_auc": Described(
            "micro AUC",
            "the same readings, with the stages pooled. It rewards knowing which stages are "
            "common, so even the class frequencies score over 0.5.",
        ),
        "rmse": Described(
            f"error at the last reading ({unit})",
            f"{error}, at the last reading of each of {timed['asset'].nunique():,} test assets "
            f"and at no other. {cap}",
        ),
        "last_stage_auc": Described(
            "last-stage AUC", "how well the readings in the last stage are told from the rest."
        ),
        "accuracy": Described(
            "right stage", "the share of readings whose likeliest stage was the true one."
        ),
        "rmse_all_readings": Described(
            f"error over all readings ({unit})",
            f"{error}, over the {len(timed):,} test readings whose life is known. {cap}",
        ),
    }


def cautions(predictions: pd.DataFrame, stages: Stages) -> list[str]:
    if metrics.found_no_signal(predictions):
        return _without_signal(predictions, stages)
    stage, probabilities = metrics.scored(predictions)
    last = stages.count - 1
    if (stage == last).any() and not (probabilities.argmax(1) == last).any():
        return [
            f"In the test, {stages.names[last]} {stages.unit} was never the likeliest stage, even "
            "just before a removal. Go by the probabilities, and not by the likeliest stage."
        ]
    return []


def _without_signal(predictions: pd.DataFrame, stages: Stages) -> list[str]:
    """Wear that shows only late may be lost in the mean over all the stages."""
    texts = ["The test found no signal: do not rank units or plan removals by this model."]
    last_stage = from_draws(metrics.auc_draws(predictions)[-1])
    if last_stage.low > 0.5:
        texts.append(
            f"Only the last {stages.length:g} {stages.unit} before a removal could be told from "
            f"the rest, with an AUC of {last_stage:.2f}. To forecast just those, train again with "
            "horizon.stages=2."
        )
    return texts
