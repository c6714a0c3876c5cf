"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import State, Upgrade, restore
from aeroprog.studies.part_removal.fitted import Fitted

CLASSES = {
    "Average": "aeroprog.studies.part_removal.models.average.Average",
    "DeepHitLoss": "aeroprog.studies.part_removal.models.deephit_loss.DeepHitLoss",
    "Features": "aeroprog.studies.part_removal.problem.features.Features",
    "Fitted": "aeroprog.studies.part_removal.fitted.Fitted",
    "FittedClassifier": "aeroprog.studies.part_removal.models.classifiers.FittedClassifier",
    "FittedDeepHit": "aeroprog.studies.part_removal.models.deephit.FittedDeepHit",
    "FittedHazards": "aeroprog.studies.part_removal.models.boosted_hazards.FittedHazards",
    "KitchenerMains": "aeroprog.studies.part_removal.datasets.kitchener.KitchenerMains",
    "LatentCode": "aeroprog.studies.part_removal.models.autoencoder.LatentCode",
    "MadisonBuses": "aeroprog.studies.part_removal.datasets.madison.MadisonBuses",
    "Metabric": "aeroprog.studies.part_removal.datasets.public.Metabric",
    "OwnParts": "aeroprog.studies.part_removal.datasets.own.OwnParts",
    "PartRemoval": "aeroprog.studies.part_removal.study.PartRemoval",
    "SimulatedMro": "aeroprog.studies.part_removal.datasets.own.SimulatedMro",
    "Synthetic": "aeroprog.studies.part_removal.datasets.public.Synthetic",
    "Task": "aeroprog.studies.part_removal.problem.splits.RemovalTask",
    "TitanGpu": "aeroprog.studies.part_removal.datasets.public.TitanGpu",
    "TrainingValues": "aeroprog.studies.part_removal.problem.training_values.TrainingValues",
    "WeibullTable": "aeroprog.studies.part_removal.models.weibull.WeibullTable",
}


def _without_planner(state: State) -> Fitted:
    """Format 1 stored what the plan had learnt. Now the plan learns from the latest records."""
    return restore(Fitted, {name: value for name, value in state.items() if name != "planner"})


FROM_FORMAT_1: dict[str, Upgrade] = {"Fitted": _without_planner, "Planner": lambda state: None}
