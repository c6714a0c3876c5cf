"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
    "AeBgru": "aeroprog.studies.rare_failure.models.AeBgru",
    "AeCnnBgru": "aeroprog.studies.rare_failure.models.AeCnnBgru",
    "AeDetector": "aeroprog.studies.rare_failure.models.AeDetector",
    "Alarm": "aeroprog.studies.rare_failure.fitted.Alarm",
    "AzurePdm": "aeroprog.studies.rare_failure.public.AzurePdm",
    "Encoder": "aeroprog.studies.rare_failure.encoder.Encoder",
    "Features": "aeroprog.studies.rare_failure.features.Features",
    "Fitted": "aeroprog.studies.rare_failure.fitted.Fitted",
    "Gru": "aeroprog.studies.rare_failure.models.Gru",
    "MessageBoosting": "aeroprog.studies.rare_failure.baselines.MessageBoosting",
    "MessageCount": "aeroprog.studies.rare_failure.baselines.MessageCount",
    "OwnLogs": "aeroprog.studies.rare_failure.datasets.OwnLogs",
    "PrecursorNet": "aeroprog.studies.rare_failure.precursor_net.PrecursorNet",
    "RareFailure": "aeroprog.studies.rare_failure.study.RareFailure",
    "SimulatedLogs": "aeroprog.studies.rare_failure.datasets.SimulatedLogs",
    "ToySequences": "aeroprog.studies.rare_failure.datasets.ToySequences",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
