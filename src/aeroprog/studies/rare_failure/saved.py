"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
    "AeBgru": "aeroprog.studies.rare_failure.models.paper.AeBgru",
    "AeCnnBgru": "aeroprog.studies.rare_failure.models.paper.AeCnnBgru",
    "AeDetector": "aeroprog.studies.rare_failure.models.paper.AeDetector",
    "Alarm": "aeroprog.studies.rare_failure.fitted.Alarm",
    "AzurePdm": "aeroprog.studies.rare_failure.datasets.public.AzurePdm",
    "Encoder": "aeroprog.studies.rare_failure.models.encoder.Encoder",
    "Features": "aeroprog.studies.rare_failure.problem.features.Features",
    "Fitted": "aeroprog.studies.rare_failure.fitted.Fitted",
    "Gru": "aeroprog.studies.rare_failure.models.paper.Gru",
    "MessageBoosting": "aeroprog.studies.rare_failure.models.baselines.MessageBoosting",
    "MessageCount": "aeroprog.studies.rare_failure.models.baselines.MessageCount",
    "OwnLogs": "aeroprog.studies.rare_failure.datasets.own.OwnLogs",
    "PrecursorNet": "aeroprog.studies.rare_failure.models.precursor_net.PrecursorNet",
    "RareFailure": "aeroprog.studies.rare_failure.study.RareFailure",
    "SimulatedLogs": "aeroprog.studies.rare_failure.datasets.own.SimulatedLogs",
    "ToySequences": "aeroprog.studies.rare_failure.datasets.own.ToySequences",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
