"""The study's part of report.html."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from aeroprog.reporting.page import Section
from aeroprog.studies.upsampling.fitted import Fitted, PerChannel
from aeroprog.studies.upsampling.problem.splits import Split
from aeroprog.studies.upsampling.results import figures
from aeroprog.studies.upsampling.results.metrics import channel_scores

SCORES = (
    "Errors are in each channel's own units. Peaks are the 1% of samples furthest from their "
    "flight's median. A channel that linear interpolation restores exactly has no ratio, and is "
    f"left out of the geometric mean. Figures show the first {figures.MAX_PANELS} channels."
)


def sections(
    fitted: Fitted,
    data: Split,
    predictions: pd.DataFrame,
    baselines: Mapping[str, pd.DataFrame],
) -> list[Section]:
    layout, methods = data.layout, {"this model": predictions, **baselines}
    scores = {name: channel_scores(table) for name, table in methods.items()}
    table = scores["this model"].reset_index()
    if isinstance(fitted.model, PerChannel):
        table.insert(1, "method", table.channel.map(fitted.model.choice))
    sizes = ", ".join(f"{len(flights)} {part}" for part, flights in data.parts.items())
    task = (
        f"Flights: {sizes}. One sample in {layout.factor} was kept, and the rest restored. That "
        "tests filling slower recordings up to these flights' rate, not going above it."
    )
    return [
        Section("Scores by channel", task, table, SCORES, figures.scores_by_channel(scores)),
        *details(methods),
        Section(
            "The channels in the training flights",
            channel_statistics(data.train.values(), layout.channels),
            figures.distributions(data.train.values(), layout.channels),
        ),
    ]


def details(methods: figures.Methods) -> list[Section]:
    return [
        Section("The sharpest manoeuvre in the test flights", figures.zoom(methods)),
        Section("Symmetric absolute percentage error", figures.sape_boxes(methods)),
    ]


def channel_statistics(flights: Iterable[pd.DataFrame], channels: Sequence[str]) -> pd.DataFrame:
    """Spread, excess kurtosis, and the spread of the step from one sample to the next."""
    flights, rows = list(flights), []
    for channel in channels:
        recorded = [flight[channel].to_numpy() for flight in flights]
        series = [values[~np.isnan(values)] for values in recorded]
        samples = pd.Series(np.concatenate(series))
        steps = pd.Series(np.concatenate([np.diff(values) for values in series]))
        rows.append([channel, samples.mean(), samples.std(), samples.kurt(), steps.std()])
    return pd.DataFrame(rows, columns=["channel", "mean", "sd", "kurtosis", "sd of differences"])
