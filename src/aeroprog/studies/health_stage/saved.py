"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
    "Cmapss": "aeroprog.studies.health_stage.public.Cmapss",
    "FeatureSettings": "aeroprog.studies.health_stage.features.FeatureSettings",
    "Features": "aeroprog.studies.health_stage.features.Features",
    "Fitted": "aeroprog.studies.health_stage.fitted.Fitted",
    "FittedBoosting": "aeroprog.studies.health_stage.baselines.FittedBoosting",
    "FittedFrequencies": "aeroprog.studies.health_stage.baselines.FittedFrequencies",
    "FittedGru": "aeroprog.studies.health_stage.models.FittedGru",
    "FittedMixture": "aeroprog.studies.health_stage.life_mixture.FittedMixture",
    "HealthStage": "aeroprog.studies.health_stage.study.HealthStage",
    "OwnFlights": "aeroprog.studies.health_stage.datasets.OwnFlights",
    "OwnSeries": "aeroprog.studies.health_stage.datasets.OwnSeries",
    "SimulatedB737": "aeroprog.studies.health_stage.datasets.SimulatedB737",
    "Stages": "aeroprog.studies.health_stage.stages.Stages",
    "Units": "aeroprog.studies.health_stage.splits.Units",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
