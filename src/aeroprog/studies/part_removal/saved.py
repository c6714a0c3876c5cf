"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
    "DeepHitLoss": "aeroprog.studies.part_removal.deephit.DeepHitLoss",
    "Features": "aeroprog.studies.part_removal.features.Features",
    "Fitted": "aeroprog.studies.part_removal.fitted.Fitted",
    "FittedClassifier": "aeroprog.studies.part_removal.classifiers.FittedClassifier",
    "FittedDeepHit": "aeroprog.studies.part_removal.networks.FittedDeepHit",
    "FittedHazards": "aeroprog.studies.part_removal.boosted_hazards.FittedHazards",
    "LatentCode": "aeroprog.studies.part_removal.networks.LatentCode",
    "Metabric": "aeroprog.studies.part_removal.public.Metabric",
    "OwnParts": "aeroprog.studies.part_removal.datasets.OwnParts",
    "PartRemoval": "aeroprog.studies.part_removal.study.PartRemoval",
    "Planner": "aeroprog.studies.part_removal.spares.Planner",
    "SimulatedMro": "aeroprog.studies.part_removal.datasets.SimulatedMro",
    "Synthetic": "aeroprog.studies.part_removal.public.Synthetic",
    "Task": "aeroprog.studies.part_removal.splits.Task",
    "TitanGpu": "aeroprog.studies.part_removal.public.TitanGpu",
    "WeibullTable": "aeroprog.studies.part_removal.weibull.WeibullTable",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
