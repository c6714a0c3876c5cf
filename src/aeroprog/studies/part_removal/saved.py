"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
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
    "Planner": "aeroprog.studies.part_removal.spares.Planner",
    "SimulatedMro": "aeroprog.studies.part_removal.datasets.own.SimulatedMro",
    "Synthetic": "aeroprog.studies.part_removal.datasets.public.Synthetic",
    "Task": "aeroprog.studies.part_removal.problem.splits.RemovalTask",
    "TitanGpu": "aeroprog.studies.part_removal.datasets.public.TitanGpu",
    "TrainingValues": "aeroprog.studies.part_removal.problem.training_values.TrainingValues",
    "WeibullTable": "aeroprog.studies.part_removal.models.weibull.WeibullTable",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
