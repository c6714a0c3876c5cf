"""The study's part of report.html."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from aeroprog.errors import listing
from aeroprog.reporting.page import Section
from aeroprog.studies.upsampling.fitted import Fitted, PerChannel
from aeroprog.studies.upsampling.problem.splits import Split
from aeroprog.studies.upsampling.results import figures
from aeroprog.studies.upsampling.results.metrics import channel_scores

CLEARLY_WORSE = 1.005  # a ratio that would not be printed as 1.00
SCORES = (
    "The relative squared error is 1 for linear interpolation, and lower is better. Peaks are "
    "the 1% of samples furthest from their flight's median. The typical error is a root mean "
    "square, in the channel's own units. A channel that linear interpolation or forward fill "
    "restores exactly has no ratio, and does not count in the headline."
)


def sections(
    fitted: Fitted,
    data: Split,
    predictions: pd.DataFrame,
    baselines: Mapping[str, pd.DataFrame],
) -> list[Section]:
    channels = data.layout.channels
    sizes = ", ".join(f"{len(flights)} {part}" for part, flights in data.parts.items())
    task = (
        f"{'Pieces' if data.in_pieces else 'Flights'}: {sizes}. One sample in "
        f"{data.layout.factor} was kept, and the rest restored. That tests filling slower "
        "recordings up to these flights' rate, not going above it."
    )
    methods = {
        name: table[table.channel.isin(channels)]
        for name, table in {"this model": predictions, **baselines}.items()
    }
    if methods["this model"].empty:
        return [Section("Scores by channel", task), *_held(predictions)]
    scores = {name: channel_scores(table) for name, table in methods.items()}
    table = _score_table(scores["this model"], fitted)
    text = SCORES
    if len(channels) > figures.MAX_PANELS:
        text += f" Figures show the first {figures.MAX_PANELS} channels."
    return [
        Section("Scores by channel", task, table, text, figures.scores_by_channel(scores)),
        *_held(predictions),
        *details(methods),
        _training_flights(data),
    ]


def _training_flights(data: Split) -> Section:
    """The paper's Tables 1 and 3, and its Figures 1 to 3."""
    layout = data.layout
    statistics = channel_statistics(data.train.values(), layout.channels)
    drawn = [figures.distributions(data.train.values(), layout.channels)]
    kurtosis = statistics.set_index("channel")["kurtosis"].dropna()
    if len(kurtosis):
        drawn.append(figures.contrast(data.train, kurtosis))
    if layout.full_rate:
        drawn.append(figures.outliers(data.train, layout.full_rate[0], layout.channels[0]))
    return Section("The channels in the training flights", statistics, *drawn)


def worse_than_linear(predictions: pd.DataFrame) -> list[str]:
    """A warning that names the channels on which the linear fill was closer, if there are any."""
    ratios = channel_scores(predictions).mse_vs_linear
    losers = ratios[ratios > CLEARLY_WORSE].sort_values(ascending=False)
    if losers.empty:
        return []
    named = (f"{name} ({ratio:,.{2 if ratio < 100 else 0}f})" for name, ratio in losers.items())
    return [
        "Worse than linear interpolation on the test flights, in times its squared error: "
        f"{listing(named, 20)}. model=linear is the safer fill for these."
    ]


def details(methods: figures.Methods) -> list[Section]:
    percentages = (
        "The paper's symmetric absolute percentage error. Each box holds half of the samples."
    )
    return [
        Section("The sharpest manoeuvre in the test flights", figures.zoom(methods)),
        Section("Errors as a percentage of the value", percentages, figures.sape_boxes(methods)),
    ]


def r2_text(r2: float) -> str:
    """R² to the first two digits in which it falls short of 1, so that 0.99997 is not 1.00."""
    if np.isnan(r2):
        return "–"
    if r2 > 0.999999:
        return "over 0.999999"
    shortfall = min(1 - r2, 0.1)
    return f"{r2:.{1 - math.floor(math.log10(shortfall))}f}"


def channel_statistics(flights: Collection[pd.DataFrame], channels: Sequence[str]) -> pd.DataFrame:
    """Spread, excess kurtosis, and the spread of the step from one sample to the next."""
    rows = []
    for channel in channels:
        series = [flight[channel].dropna().to_numpy() for flight in flights]
        samples = pd.Series(np.concatenate(series))
        steps = pd.Series(np.concatenate([np.diff(values) for values in series]))
        rows.append([channel, samples.mean(), samples.std(), samples.kurt(), steps.std()])
    columns = ["channel", "mean", "standard deviation", "kurtosis", "standard deviation of steps"]
    return pd.DataFrame(rows, columns=columns)


def _score_table(scores: pd.DataFrame, fitted: Fitted) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "relative squared error": scores.mse_vs_linear,
            "the same at peaks": scores.peak_mse_vs_linear,
            "typical error": scores.rmse,
            "typical error at peaks": scores.peak_rmse,
            "R²": scores.r2.map(r2_text),
        }
    ).reset_index()
    if isinstance(fitted.model, PerChannel):
        table.insert(1, "method", table.channel.map(fitted.model.choice))
    return table


def _held(predictions: pd.DataFrame) -> list[Section]:
    """How often a held state was wrong."""
    held = predictions[predictions.kind.isin(["discrete", "constant"])]
    if held.empty:
        return []
    wrong = (held.estimate != held.truth).groupby(held.channel, sort=False).agg(["size", "sum"])
    parts: list[str | pd.DataFrame] = [
        "A discrete keeps its state until its next sample, so a change may show late. Discretes "
        "and constants do not count in the headline."
    ]
    exact = wrong.index[wrong["sum"] == 0]
    if len(exact):
        parts.append(f"Right in every test sample: {listing(exact, 30)}.")
    if len(exact) < len(wrong):
        table = wrong.drop(exact).set_axis(["samples filled", "wrong"], axis=1)
        parts.append(table.reset_index())
    return [Section("Discretes and constants", *parts)]
