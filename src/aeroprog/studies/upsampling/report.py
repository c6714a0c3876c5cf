"""The study's part of a run's report, and the sweep that compares every method per channel."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from aeroprog.outcome import Outcome
from aeroprog.reporting.page import Section
from aeroprog.studies.upsampling import figures
from aeroprog.studies.upsampling.metrics import channel_scores, channel_statistics
from aeroprog.studies.upsampling.splits import Splits
from aeroprog.studies.upsampling.upsampler import PerChannel, Upsampler
from aeroprog.sweep import Summary, Sweep, by_settings

SCORES = (
    "Errors are in each channel's own units. Peaks are the 1% of samples furthest from their "
    "flight's median. A channel that linear interpolation restores exactly has no ratio, and is "
    f"left out of the geometric mean. Figures show the first {figures.MAX_PANELS} channels."
)


def sections(
    fitted: Upsampler,
    data: Splits,
    predictions: pd.DataFrame,
    baselines: Mapping[str, pd.DataFrame],
) -> list[Section]:
    layout, methods = data.layout, {"this model": predictions, **baselines}
    scores = {name: channel_scores(table) for name, table in methods.items()}
    table = scores["this model"].reset_index()
    if isinstance(fitted.method, PerChannel):
        table.insert(1, "method", table.channel.map(fitted.method.choice))
    sizes = ", ".join(f"{len(flights)} {part}" for part, flights in data.parts.items())
    task = (
        f"Flights: {sizes}. One sample in {layout.factor} was kept, and the rest restored. That "
        "tests filling slower recordings up to these flights' rate, not going above it."
    )
    return [
        Section("Scores by channel", task, table, SCORES, figures.scores_by_channel(scores)),
        *_details(methods),
        Section(
            "The channels in the training flights",
            channel_statistics(data.train.values(), layout.channels),
            figures.distributions(data.train.values(), layout.channels),
        ),
    ]


def _details(methods: figures.Methods) -> list[Section]:
    return [
        Section("The sharpest manoeuvre in the test flights", figures.zoom(methods)),
        Section("Symmetric absolute percentage error", figures.sape_boxes(methods)),
    ]


@dataclass(kw_only=True)
class PerAxis(Sweep):
    """The paper's comparison: every method on every channel, with each channel's winner."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        groups = {
            " ".join(filter(None, labels.values())): group
            for labels, group in by_settings(outcomes)
        }
        scores = {name: _mean_scores(group) for name, group in groups.items()}
        ratios = pd.DataFrame({name: table.mse_vs_linear for name, table in scores.items()})
        table = ratios.assign(winner=ratios.dropna(how="all").idxmin(axis=1)).reset_index()
        r2 = pd.DataFrame({name: table.r2 for name, table in scores.items()})
        networks = pd.DataFrame(
            {
                "method": name,
                "trainer": group[0].job.choices["trainer"],
                "network": curve.name,
                "epochs": len(curve.validation),
                "still improving": curve.still_improving,
            }
            for name, group in groups.items()
            for curve in group[0].curves()
        )
        text = (
            "Mean squared error on the test flights, relative to linear interpolation. These "
            "winners describe the test flights: model=auto chooses on validation flights."
        )
        page = [
            Section("The winner per channel", text, table, figures.scores_by_channel(scores)),
            Section("R²", r2.map("{:.8f}".format).reset_index()),
            Section("Over all channels", self.table(outcomes)),
            *_details({name: group[0].predictions() for name, group in groups.items()}),
        ]
        if len(networks):
            caution = (
                "Every schedule but trainer=paper is shortened. A network that was still "
                "improving might win with the full one."
            )
            page.insert(1, Section("Training", caution, networks))
        return Summary(table, page)


def _mean_scores(seeds: list[Outcome]) -> pd.DataFrame:
    scores = pd.concat([channel_scores(outcome.predictions()) for outcome in seeds])
    return scores.groupby("channel", sort=False).mean()
