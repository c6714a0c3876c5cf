"""Where each class of a saved model is today, by its name on disk. The names never change."""

from aeroprog.saving.names import Upgrade

CLASSES = {
    "Centred": "aeroprog.studies.upsampling.models.lstm_windows.Centred",
    "Corrector": "aeroprog.studies.upsampling.models.cross_channel.Corrector",
    "Fitted": "aeroprog.studies.upsampling.fitted.Fitted",
    "FittedCrossChannel": "aeroprog.studies.upsampling.models.cross_channel.FittedCrossChannel",
    "FittedLSTM": "aeroprog.studies.upsampling.models.lstm.FittedLSTM",
    "ForwardFill": "aeroprog.studies.upsampling.models.forward_fill.ForwardFill",
    "InputScaler": "aeroprog.studies.upsampling.models.ridge.InputScaler",
    "LinearFill": "aeroprog.studies.upsampling.fitted.LinearFill",
    "LinearThenLSTM": "aeroprog.studies.upsampling.models.lstm.LinearThenLSTM",
    "NanoBench": "aeroprog.studies.upsampling.datasets.public.NanoBench",
    "Neighbours": "aeroprog.studies.upsampling.models.knn.Neighbours",
    "OtherChannels": "aeroprog.studies.upsampling.models.lstm_others.OtherChannels",
    "OwnSignals": "aeroprog.studies.upsampling.datasets.own.OwnSignals",
    "PacketLayout": "aeroprog.studies.upsampling.problem.layout.PacketLayout",
    "PerChannel": "aeroprog.studies.upsampling.fitted.PerChannel",
    "Separately": "aeroprog.studies.upsampling.fitted.Separately",
    "SimulatedSorties": "aeroprog.studies.upsampling.datasets.simulator.SimulatedSorties",
    "Spline": "aeroprog.studies.upsampling.models.spline.Spline",
    "SquaredError": "aeroprog.studies.upsampling.models.batches.SquaredError",
    "Upsampling": "aeroprog.studies.upsampling.study.Upsampling",
}

FROM_FORMAT_1: dict[str, Upgrade] = {}
