"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
    "Corrector": "aeroprog.studies.upsampling.cross_channel.Corrector",
    "Fitted": "aeroprog.studies.upsampling.fitted.Fitted",
    "FittedCrossChannel": "aeroprog.studies.upsampling.cross_channel.FittedCrossChannel",
    "FittedLSTM": "aeroprog.studies.upsampling.models.FittedLSTM",
    "ForwardFill": "aeroprog.studies.upsampling.baselines.ForwardFill",
    "InputScaler": "aeroprog.studies.upsampling.correction.InputScaler",
    "LinearThenLSTM": "aeroprog.studies.upsampling.models.LinearThenLSTM",
    "Neighbours": "aeroprog.studies.upsampling.baselines.Neighbours",
    "OwnSignals": "aeroprog.studies.upsampling.datasets.OwnSignals",
    "PacketLayout": "aeroprog.studies.upsampling.sampling.PacketLayout",
    "PerChannel": "aeroprog.studies.upsampling.fitted.PerChannel",
    "SimulatedSorties": "aeroprog.studies.upsampling.datasets.SimulatedSorties",
    "Spline": "aeroprog.studies.upsampling.baselines.Spline",
    "SquaredError": "aeroprog.studies.upsampling.learning.SquaredError",
    "Upsampling": "aeroprog.studies.upsampling.study.Upsampling",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
