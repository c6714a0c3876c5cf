"""The sweep that compares every method on every channel."""

from dataclasses import dataclass

import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep, by_settings
from aeroprog.errors import listing
from aeroprog.reporting.page import Section
from aeroprog.studies.upsampling.results import figures
from aeroprog.studies.upsampling.results.metrics import channel_scores
from aeroprog.studies.upsampling.results.report import details, r2_text

OURS = "cross_channel"
TIE = 0.05  # a squared error within this share of linear's is no material gain


@dataclass(kw_only=True)
class PerAxisSweep(Sweep):
    """The paper's comparison: every method on every channel, with each channel's winner."""

    def summarise(self, outcomes: list[Outcome]) -> Summary:
        groups = {
            " ".join(filter(None, labels.values())): group
            for labels, group in by_settings(outcomes)
        }
        scores = {name: mean_scores(group) for name, group in groups.items()}
        ratios = pd.DataFrame({name: table.mse_vs_linear for name, table in scores.items()})
        table = ratios.assign(winner=ratios.dropna(how="all").idxmin(axis=1)).reset_index()
        r2 = pd.DataFrame({name: table.r2 for name, table in scores.items()})
        ours = [name for name, group in groups.items() if group[0].job.choices["model"] == OURS]
        found = finding(ratios, ours)
        text = (
            "Mean squared error on the test flights, relative to linear interpolation. These "
            "winners describe the test flights: model=auto chooses on validation flights."
        )
        if ours:
            text += f" {OURS} also reads the other channels, unless dataset.inputs=paper."
        page = [
            Section("The result", found),
            Section("The winner per channel", text, table, figures.scores_by_channel(scores)),
            Section("R²", r2.map(r2_text).reset_index()),
            Section("Over all channels", self.table(outcomes)),
            *details({name: group[0].predictions() for name, group in groups.items()}),
        ]
        return Summary(table, page, finding=found)


def finding(ratios: pd.DataFrame, ours: list[str]) -> str:
    """One sentence on who wins where. `ratios` is (channels, methods), where linear has 1."""
    ratios = ratios.dropna(how="all")
    if ratios.empty:
        return "No channel has an error of linear interpolation to improve on."
    rivals = ratios.drop(columns=ours).dropna(how="all")
    if rivals.empty:
        return f"By squared error, {_winners(ratios)}."
    sentence = f"By squared error, {_winners(rivals)}"
    if ours:
        best = rivals.min(axis=1).reindex(ratios.index).fillna(1).clip(upper=1)
        wins = (ratios[ours].min(axis=1) < (1 - TIE) * best).sum()
        sentence += f"; our {OURS} gains over {TIE:.0%} more on {wins} of {len(ratios)} channels"
    return f"{sentence}."


def _winners(ratios: pd.DataFrame) -> str:
    best = ratios.min(axis=1)
    gains = best < 1 - TIE
    clauses = []
    for method, won in best[gains].groupby(ratios.idxmin(axis=1), sort=False):
        named = (f"{channel} ({ratio:.2f} of linear's)" for channel, ratio in won.items())
        clauses.append(f"{method} is best on {listing(named, 6)}")
    if not gains.all():
        clauses.append(f"none beats linear by {TIE:.0%} on {listing(best.index[~gains], 6)}")
    return "; ".join(clauses)


def mean_scores(outcomes: list[Outcome]) -> pd.DataFrame:
    """`channel_scores`, each a mean over the jobs that filled its channel."""
    scores = pd.concat([channel_scores(outcome.predictions()) for outcome in outcomes])
    return scores.groupby("channel", sort=False).mean()
