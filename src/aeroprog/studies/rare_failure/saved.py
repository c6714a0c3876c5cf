"""Where each class of a saved model is today, by its name on disk. The names never change."""

from dataclasses import fields
from functools import partial
from typing import Any

from aeroprog.saving.names import State, Upgrade, class_named, restore

_MODELS = "aeroprog.studies.rare_failure.models"

CLASSES = {
    "Alarm": "aeroprog.studies.rare_failure.fitted.Alarm",
    "AzurePdm": "aeroprog.studies.rare_failure.datasets.public.AzurePdm",
    "Features": "aeroprog.studies.rare_failure.problem.features.Features",
    "Fitted": "aeroprog.studies.rare_failure.fitted.Fitted",
    "LanlFailures": "aeroprog.studies.rare_failure.datasets.public.LanlFailures",
    "OwnLogs": "aeroprog.studies.rare_failure.datasets.own.OwnLogs",
    "RareFailure": "aeroprog.studies.rare_failure.study.RareFailure",
    "SimulatedLogs": "aeroprog.studies.rare_failure.datasets.own.SimulatedLogs",
    "ToySequences": "aeroprog.studies.rare_failure.datasets.own.ToySequences",
    "AeBgru": f"{_MODELS}.ae_bgru.AeBgru",
    "AeCnnBgru": f"{_MODELS}.ae_cnn_bgru.AeCnnBgru",
    "TrainedAeDetector": f"{_MODELS}.ae_detector.TrainedAeDetector",
    "Average": f"{_MODELS}.average.Average",
    "CodeWindows": f"{_MODELS}.encoder.CodeWindows",
    "Encoder": f"{_MODELS}.encoder.Encoder",
    "WithContext": f"{_MODELS}.context.WithContext",
    "CountWindows": f"{_MODELS}.gru.CountWindows",
    "Gru": f"{_MODELS}.gru.Gru",
    "TrainedMessageBoosting": f"{_MODELS}.message_boosting.TrainedMessageBoosting",
    "TrainedMessageCount": f"{_MODELS}.message_count.TrainedMessageCount",
    "TrainedNetworks": f"{_MODELS}.network_model.TrainedNetworks",
    "TrainedPastRate": f"{_MODELS}.past_rate.TrainedPastRate",
    "TrainedRecentFailures": f"{_MODELS}.recent_failures.TrainedRecentFailures",
    "SharedFeatures": f"{_MODELS}.pooled_boosting.SharedFeatures",
    "TrainedPooledBoosting": f"{_MODELS}.pooled_boosting.TrainedPooledBoosting",
    "PrecursorInputs": f"{_MODELS}.precursor_net.PrecursorInputs",
    "PrecursorNet": f"{_MODELS}.precursor_net.PrecursorNet",
}

# In format 1 a model was its own trained form: its settings and all that it learned were the
# attributes of one object. The upgrades below deal those out among today's classes.


def _make(name: str, state: State, **changed: Any) -> Any:
    """Today's class from those attributes that it declares. Only its own module is imported."""
    kind = class_named(f"rare_failure/{name}")
    declared = {field.name for field in fields(kind)}
    kept = {attribute: value for attribute, value in state.items() if attribute in declared}
    return restore(kind, kept | changed)


def _networks(model: str, state: State, inputs: Any, old_prefix: str, new_prefix: str) -> Any:
    """Trained networks, in which the weights whose names had `old_prefix` have moved."""

    def renamed(name: str) -> str:
        return new_prefix + name.removeprefix(old_prefix) if name.startswith(old_prefix) else name

    weights = []
    for network in state["weights"]:
        weights.append({renamed(name): value for name, value in network.items()})
    return _make(
        "TrainedNetworks", state, model=_make(model, state), inputs=inputs, weights=weights
    )


def _gru(state: State) -> Any:
    inputs = _make("CountWindows", state, columns=state["width"])
    return _networks("Gru", state, inputs, "gru.", "recurrent.gru.")


def _two_stages(model: str, state: State) -> Any:
    inputs = _make("CodeWindows", state, detection_error=state.get("alarm"))
    return _networks(model, state, inputs, "gru.", "recurrent.gru.")


def _precursor_net(state: State) -> Any:
    inputs = _make("PrecursorInputs", state, since_fitted=not state["multiclass"])
    return _networks("PrecursorNet", state, inputs, "", "layers.")


def _trailing_sums(trained: str, state: State) -> Any:
    return _make(trained, state, windows=state["chosen"])


FROM_FORMAT_1: dict[str, Upgrade] = {
    "AeBgru": partial(_two_stages, "AeBgru"),
    "AeCnnBgru": partial(_two_stages, "AeCnnBgru"),
    "AeDetector": partial(_trailing_sums, "TrainedAeDetector"),
    "Gru": _gru,
    "MessageBoosting": partial(_make, "TrainedMessageBoosting"),
    "MessageCount": partial(_trailing_sums, "TrainedMessageCount"),
    "PrecursorNet": _precursor_net,
}
