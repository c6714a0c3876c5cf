"""The paper's tables, for `reproduce`."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep
from aeroprog.reporting.page import Section, cell_text
from aeroprog.studies.upsampling.results import figures
from aeroprog.studies.upsampling.results.report import channel_statistics, r2_text
from aeroprog.studies.upsampling.results.sweeps import mean_scores

MEASURES = {
    "unexplained": "R²",
    "sape_mean": "SAPE, mean",
    "sape_iqr": "SAPE, IQR",
    "mse_vs_linear": "squared error, linear = 1",
}


@dataclass(kw_only=True)
class ChannelStatistics(Sweep):
    """Tables 1 and 3, on the test flights. The jobs need protocol=paper, to list every sample."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        tables = [outcome.predictions() for outcome in outcomes]
        flights = [
            rows.pivot(index="time", columns="channel", values="truth")
            for table in tables
            for _, rows in table.groupby("flight")
        ]
        statistics = channel_statistics(flights, list(tables[0].channel.unique()))
        return Summary(statistics, [Section(self.title, statistics)])


@dataclass(kw_only=True)
class MethodScores(Sweep):
    """Table 2 and Figure 6. A method's channels may come from separate jobs."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        methods: dict[str, list[Outcome]] = {}
        for outcome in outcomes:
            methods.setdefault(outcome.job.choices["model"], []).append(outcome)
        scores = {name: mean_scores(group) for name, group in methods.items()}
        by_channel = pd.concat(scores, names=["method"]).groupby("channel", sort=False)
        rows = []
        for channel, of_channel in by_channel:
            for measure, label in MEASURES.items():
                errors = of_channel[measure].droplevel("channel").dropna()
                shown = (1 - errors).map(r2_text) if label == "R²" else errors.map(cell_text)
                best = errors.idxmin() if len(errors) else None
                rows.append({"channel": channel, "score": label, **shown, "best": best})
        table = pd.DataFrame(rows, columns=["channel", "score", *methods, "best"])
        boxes = figures.sape_boxes({name: _first_seed(group) for name, group in methods.items()})
        return Summary(
            table, [Section(self.title, table, boxes, figures.scores_by_channel(scores))]
        )


def _first_seed(outcomes: list[Outcome]) -> pd.DataFrame:
    seed = min(outcome.job.settings["seed"] for outcome in outcomes)
    first = [outcome for outcome in outcomes if outcome.job.settings["seed"] == seed]
    return pd.concat([outcome.predictions() for outcome in first], ignore_index=True)
