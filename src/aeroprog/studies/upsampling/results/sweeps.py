"""The sweep that compares every method on every channel."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep, by_settings
from aeroprog.reporting.page import Section
from aeroprog.reporting.sections import networks_table
from aeroprog.studies.upsampling.results import figures
from aeroprog.studies.upsampling.results.metrics import channel_scores
from aeroprog.studies.upsampling.results.report import details, r2_text


@dataclass(kw_only=True)
class PerAxisSweep(Sweep):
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
        networks = pd.concat(
            networks_table(group[0].curves()).assign(
                method=name, trainer=group[0].job.choices.get("trainer")
            )
            for name, group in groups.items()
        ).convert_dtypes()
        text = (
            "Mean squared error on the test flights, relative to linear interpolation. These "
            "winners describe the test flights: model=auto chooses on validation flights."
        )
        page = [
            Section("The winner per channel", text, table, figures.scores_by_channel(scores)),
            Section("R²", r2.map(r2_text).reset_index()),
            Section("Over all channels", self.table(outcomes)),
            *details({name: group[0].predictions() for name, group in groups.items()}),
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
