"""The merge-mode sweep's verdict and figures, after the paper's Figures 10 and 11."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, get_args

import numpy as np
import pandas as pd

from aeroprog.core.journal import Curve
from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep, by_settings
from aeroprog.evaluation.intervals import Interval, over_seeds
from aeroprog.reporting.page import Section
from aeroprog.reporting.plots import COLOURS, GREY, panels
from aeroprog.settings import MergeMode
from aeroprog.studies.rare_failure.models import encoder

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Contest = dict[str, list[Outcome]]  # by merge mode, the seeds of jobs that are otherwise alike

MODE_COLOURS = dict(zip(get_args(MergeMode), COLOURS, strict=False))


@dataclass(kw_only=True)
class MergeModeSweep(Sweep):
    def summarise(self, outcomes: list[Outcome]) -> Summary:
        summary = super().summarise(outcomes)
        contests = _contests(outcomes)
        if not contests:
            return summary
        gaps = {name: gaps_to_best(_best_losses(contest)) for name, contest in contests.items()}
        verdicts = [f"{name}: {verdict(own)}" for name, own in gaps.items()]
        summary.finding = " ".join(f"By validation loss, {line}" for line in verdicts)
        rule = (
            "As in the paper, the loss decides: here each network's lowest on validation data. "
            "Modes are compared seed by seed, with 95% intervals (Student's t). "
            "A mode whose interval reaches zero ties with the best: these seeds cannot part them."
        )
        legend = "Means over seeds and components. Dashed lines read in one direction only."
        summary.sections = [
            Section("Which merge is best", *verdicts, rule, _gaps_figure(gaps)),
            *summary.sections,
            Section("Loss curves", legend, _curves_figure(contests)),
        ]
        return summary


def gaps_to_best(losses: pd.DataFrame) -> dict[str, Interval]:
    """From (seeds, modes) losses, how far each mode is above the best, in percent. Best first."""
    means = losses.mean().sort_values(kind="stable")
    best = losses[means.index[0]]
    return {mode: over_seeds(100 * (losses[mode] - best) / best.mean()) for mode in means.index}


def verdict(gaps: dict[str, Interval]) -> str:
    """Name the winner, or the modes that tie."""
    best, *rivals = gaps
    if not rivals:
        return f"only {best} was run, so there is nothing to compare."
    if any(np.isnan(gaps[mode].low) for mode in rivals):
        return f"{best} has the lowest loss, but naming a winner needs more seeds."
    beaten = [mode for mode in rivals if gaps[mode].low > 0]
    tied = [mode for mode in gaps if mode not in beaten]
    result = f"{best} wins." if tied == [best] else f"a tie between {_in_words(tied)}."
    return f"{result} Worse than {best}: {_in_words(beaten)}." if beaten else result


def _in_words(modes: list[str]) -> str:
    *others, last = modes
    return f"{', '.join(others)} and {last}" if others else last


def _contests(outcomes: list[Outcome]) -> dict[str, Contest]:
    """The jobs that read merge_mode, named by model, data and whatever else sets them apart."""
    by_model_and_data: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        choices = outcome.job.choices
        if "merge_mode" in choices:
            name = f"{choices['model']} on {choices['dataset']}"
            by_model_and_data.setdefault(name, []).append(outcome)
    contests: dict[str, Contest] = {}
    for name, alike in by_model_and_data.items():
        for labels, seeds in by_settings(alike):
            others = [f"{k}={v}" for k, v in labels.items() if k not in ("model", "merge_mode")]
            contest = contests.setdefault(", ".join([name, *others]), {})
            contest[seeds[0].job.choices["merge_mode"]] = seeds
    return contests


def _network_curves(outcome: Outcome) -> list[Curve]:
    return [curve for curve in outcome.curves() if curve.name != encoder.CURVE]


def _best_losses(contest: Contest) -> pd.DataFrame:
    """(seeds, modes) lowest validation losses, as means over the components."""
    losses: dict[str, dict[int, float]] = {}
    for mode, seeds in contest.items():
        losses[mode] = {}
        for outcome in seeds:
            lowest = [np.nanmin(curve.validation) for curve in _network_curves(outcome)]
            losses[mode][outcome.job.settings["seed"]] = float(np.mean(lowest))
    return pd.DataFrame(losses)


def _mean_curve(seeds: list[Outcome]) -> pd.DataFrame:
    """(epochs, 2) training and validation loss, over the networks that reached each epoch."""
    frames = []
    for outcome in seeds:
        for curve in _network_curves(outcome):
            frames.append(pd.DataFrame({"training": curve.train, "validation": curve.validation}))
    return pd.concat(frames).groupby(level=0).mean()


def _gaps_figure(gaps: dict[str, dict[str, Interval]]) -> "Figure":
    figure, axes = panels("gap_to_best_merge", len(gaps), columns=2, height=2.4)
    for ax, (name, own) in zip(axes, gaps.items(), strict=True):
        ax.axvline(0, linestyle=":", color=GREY)
        for row, (mode, gap) in enumerate(own.items()):
            ax.plot([gap.low, gap.high], [row, row], color=MODE_COLOURS[mode])
            ax.plot(gap.value, row, "o", color=MODE_COLOURS[mode])
        ax.set_yticks(range(len(own)), list(own))
        ax.invert_yaxis()
        ax.set(title=name, xlabel="validation loss above the best, %")
    return figure


def _curves_figure(contests: dict[str, Contest]) -> "Figure":
    """Training loss above and validation loss below, with a column for each contest."""
    count = len(contests)
    figure, axes = panels("loss_curves", 2 * count, count, 3.0)
    for column, (name, contest) in enumerate(contests.items()):
        curves = {mode: _mean_curve(seeds) for mode, seeds in contest.items()}
        for ax, part in zip(axes[column::count], ["training", "validation"], strict=True):
            for mode, losses in curves.items():
                style = "--" if mode in ("forward", "backward") else "-"
                ax.plot(losses.index + 1, losses[part], style, color=MODE_COLOURS[mode], label=mode)
            ax.set(title=name, xlabel="epoch", ylabel=f"{part} loss")
            ax.locator_params("x", integer=True)
    axes[0].legend(ncols=2)
    return figure
