"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import State, Upgrade, class_named, restore

CLASSES = {
    "Blend": "aeroprog.studies.health_stage.models.blend.Blend",
    "Cmapss": "aeroprog.studies.health_stage.datasets.public.Cmapss",
    "FeatureSettings": "aeroprog.studies.health_stage.problem.features.FeatureSettings",
    "Features": "aeroprog.studies.health_stage.problem.features.Features",
    "Fitted": "aeroprog.studies.health_stage.fitted.Fitted",
    "FittedBoosting": "aeroprog.studies.health_stage.models.stage_boosting.FittedBoosting",
    "FittedFrequencies": "aeroprog.studies.health_stage.models.class_frequencies.FittedFrequencies",
    "FittedGru": "aeroprog.studies.health_stage.models.multiclass_gru.FittedGru",
    "FittedMixture": "aeroprog.studies.health_stage.models.life_mixture.FittedMixture",
    "HealthStage": "aeroprog.studies.health_stage.study.HealthStage",
    "HustCells": "aeroprog.studies.health_stage.datasets.public.HustCells",
    "Norms": "aeroprog.studies.health_stage.problem.comparison.Norms",
    "OwnFlights": "aeroprog.studies.health_stage.datasets.own_flights.OwnFlights",
    "OwnSeries": "aeroprog.studies.health_stage.datasets.own_series.OwnSeries",
    "SimulatedB737": "aeroprog.studies.health_stage.datasets.own_flights.SimulatedB737",
    "Stages": "aeroprog.studies.health_stage.problem.stages.Stages",
    "Units": "aeroprog.studies.health_stage.problem.splits.Units",
}


def _with_format_1_rules(name: str) -> Upgrade:
    """A model goes on segmenting flights as it did in training."""

    def upgrade(state: State) -> object:
        return restore(class_named(f"health_stage/{name}"), state | {"format_1_rules": True})

    return upgrade


FROM_FORMAT_1: dict[str, Upgrade] = {
    "OwnFlights": _with_format_1_rules("OwnFlights"),
    "SimulatedB737": _with_format_1_rules("SimulatedB737"),
}
