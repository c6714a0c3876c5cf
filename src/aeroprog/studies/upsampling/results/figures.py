"""The study's figures. `methods` holds each method's test predictions by name."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from aeroprog.reporting.plots import COLOURS, GREY, legend_on_top, panels, plain_log
from aeroprog.studies.upsampling.problem.cleaning import MOVING
from aeroprog.studies.upsampling.results.metrics import sape

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Methods = Mapping[str, pd.DataFrame]
MAX_PANELS = 12
ZOOM_SAMPLES = 36
OUTLIER_Z = 3
_METHOD_COLOURS = [COLOURS[0], GREY, *COLOURS[1:6], COLOURS[7]]  # black is the truth


def distributions(flights: Iterable[pd.DataFrame], channels: Sequence[str]) -> "Figure":
    shown = list(channels[:MAX_PANELS])
    samples = pd.concat(flight[shown] for flight in flights)
    figure, axes = panels("distributions", len(shown), height=2)
    for ax, channel in zip(axes, shown, strict=True):
        values = samples[channel].dropna().to_numpy()
        ax.hist(values, bins=60, log=True, histtype="stepfilled")
        ax.set(title=channel, ylabel="samples")
        plain_log(ax.yaxis)
    return figure


def contrast(flights: Mapping[str, pd.DataFrame], kurtosis: pd.Series) -> "Figure":
    """The channels with the fewest and the most outliers, in the flight with the largest one."""
    shown = list(dict.fromkeys([kurtosis.idxmin(), kurtosis.idxmax()]))
    spans = pd.Series({name: _span(flight[shown[-1]]) for name, flight in flights.items()})
    name = str(spans.idxmax())
    figure, axes = panels("contrast", len(shown), columns=1, height=1.9, sharex=True)
    for ax, channel in zip(axes, shown, strict=True):
        ax.plot(_from_start(flights[name])[channel].dropna(), linewidth=0.8)
        ax.set(title=f"{channel} (kurtosis {kurtosis[channel]:.3g})")
    axes[-1].set_xlabel(f"seconds into {name}")
    return figure


def outliers(flights: Mapping[str, pd.DataFrame], control: str, channel: str) -> "Figure":
    """A control above a channel and its outliers, in the flight where they move most alike."""
    alike = {}
    for name, flight in flights.items():
        has_outliers = _is_outlier(flight[channel]).any()
        likeness = flight[[control, channel]].corr().abs().fillna(0).iloc[0, 1]
        alike[name] = (has_outliers, likeness)
    name = max(alike, key=alike.__getitem__)
    flight = _from_start(flights[name])
    values = flight[channel].dropna()
    figure, (upper, lower) = panels("outliers", 2, columns=1, height=1.9, sharex=True)
    upper.plot(flight[control].dropna(), linewidth=0.8)
    upper.set(title=control)
    lower.plot(values, linewidth=0.8)
    lower.plot(values[_is_outlier(values)], ".", color=COLOURS[1], markersize=3)
    lower.set(title=f"{channel}, with z-scores beyond ±{OUTLIER_Z} marked")
    lower.set_xlabel(f"seconds into {name}")
    return figure


def _span(values: pd.Series) -> float:
    return values.max() - values.min()


def _is_outlier(values: pd.Series) -> pd.Series:
    return (values - values.mean()).abs() > OUTLIER_Z * values.std()


def _from_start(flight: pd.DataFrame) -> pd.DataFrame:
    return flight.set_axis(flight.index - flight.index[0])


def zoom(methods: Methods) -> "Figure":
    """Every channel around the moment where the hardest one bends most sharply."""
    first = next(iter(methods.values()))
    shown = first.channel.unique()[:MAX_PANELS]
    first = first[first.channel.isin(shown)]
    miss = (first.linear - first.truth).abs() / first.groupby("channel").truth.transform("std")
    worst = first.loc[miss.where(first.kind.isin(MOVING)).fillna(0).idxmax()]
    flights = {name: table[table.flight == worst.flight] for name, table in methods.items()}
    flight = first[first.flight == worst.flight]
    shown = flight.channel.unique()
    figure, axes = panels("manoeuvre", len(shown), height=2.5)
    for ax, channel in zip(axes, shown, strict=True):
        rows = flight[flight.channel == channel]
        rows = rows.loc[(rows.time - worst.time).abs().nsmallest(ZOOM_SAMPLES).index]
        kept = rows.groupby("last_kept_time").last_kept.first()
        truth = rows.set_index("time").truth.combine_first(kept)
        ax.plot(truth, color="black", linewidth=2.2, alpha=0.75, label="truth")
        for number, (name, table) in enumerate(flights.items()):
            estimates = table[(table.channel == channel) & table.time.isin(rows.time)]
            line = estimates.set_index("time").estimate.combine_first(kept)
            ax.plot(line, color=_colour(number), linewidth=1, label=name)
        ax.plot(kept, "o", color="black", markersize=3.5, label="kept")
        ax.set(title=channel, xlabel="seconds")
        ax.locator_params(nbins=5)
    axes[0].set_xlabel(f"seconds in {worst.flight}")
    legend_on_top(figure)
    return figure


def sape_boxes(methods: Methods) -> "Figure":
    """Whiskers reach 1.5 interquartile ranges; outliers are not drawn, as in the paper."""
    shown = next(iter(methods.values())).channel.unique()[:MAX_PANELS]
    figure, axes = panels("sape", len(shown), height=1 + 0.2 * len(methods), sharey=True)
    for ax, channel in zip(axes, shown, strict=True):
        tables = [table[table.channel == channel] for table in methods.values()]
        boxes = ax.boxplot(
            [sape(rows.truth.to_numpy(), rows.estimate.to_numpy()) for rows in tables],
            orientation="horizontal",
            showfliers=False,
            patch_artist=True,
            medianprops={"color": "black"},
        )
        for number, box in enumerate(boxes["boxes"]):
            box.set_facecolor(_colour(number))
        ax.set(title=channel, xlabel="error (% of the value)", ylim=(len(methods) + 0.5, 0.5))
        ax.set_yticks(range(1, len(methods) + 1), list(methods))
        ax.locator_params("x", nbins=4)
    return figure


def scores_by_channel(scores: Mapping[str, pd.DataFrame]) -> "Figure":
    """R² and the error relative to linear, from each method's `channel_scores`."""
    shown = next(iter(scores.values())).index[:MAX_PANELS]
    height = 1.2 + len(shown) * (0.15 + 0.045 * len(scores))
    figure, (left, right) = panels("scores_by_channel", 2, height=height, sharey=True)
    for number, (name, table) in enumerate(scores.items()):
        rows = table.reindex(shown)
        places = np.arange(len(shown)) + 0.7 * ((number + 0.5) / len(scores) - 0.5)
        # On a log scale of 1 - R², 0.99 and 0.9999 can be told apart.
        for ax, values in ((left, 1 - rows.r2), (right, rows.mse_vs_linear)):
            ax.plot(values.clip(lower=1e-15), places, "o", color=_colour(number), label=name)
    ratios = pd.DataFrame({name: table.mse_vs_linear for name, table in scores.items()})
    for row, (_, values) in enumerate(ratios.reindex(shown).iterrows()):
        if values.notna().any():
            best = values[::-1].idxmin()  # on a tie, the baseline that this model is using
            edge = right.get_yaxis_transform()
            right.text(1.02, row, f"best: {best}", va="center", transform=edge)
    right.axvline(1, color=GREY, linewidth=1, zorder=0)
    for ax, title in (
        (left, "1 − R² (lower is better)"),
        (right, "Squared error, where linear is 1"),
    ):
        if not any(np.isfinite(line.get_xdata()).any() for line in ax.lines):
            ax.set_xlim(0.1, 1)  # constant channels have no R², and a log scale needs a range
        ax.set(title=title, xscale="log", ylim=(len(shown) - 0.5, -0.5))
        plain_log(ax.xaxis)
        if ax.get_xlim()[1] < 100 * ax.get_xlim()[0]:
            ax.locator_params("x", subs=(1, 2, 5))
        else:
            ax.locator_params("x", numticks=6)
        for border in np.arange(len(shown) - 1) + 0.5:
            ax.axhline(border, color=GREY, linewidth=0.4)
    left.set_yticks(range(len(shown)), shown)
    legend_on_top(figure)
    return figure


@dataclass(frozen=True)
class Excerpt:
    """A few rows of a filled flight, indexed by seconds."""

    flight: str
    values: pd.DataFrame
    estimated: pd.DataFrame
    sharpness: float  # the channels' steps, each in its own standard deviations, added up


def sharpest_change(
    flight: str, values: pd.DataFrame, estimated: pd.DataFrame, channels: Sequence[str]
) -> Excerpt:
    """The rows around the sharpest change in the first `channels`, or else in the held ones."""
    shown = list(channels or estimated)[:MAX_PANELS]
    steps = values[shown].ffill().diff()
    sizes = (steps.abs() / steps.std()).fillna(0).sum(axis=1)
    sharpness = sizes.rolling(ZOOM_SAMPLES // 2, center=True).mean().fillna(0)
    middle = int(sharpness.argmax())
    rows = slice(max(0, middle - ZOOM_SAMPLES), middle + ZOOM_SAMPLES)
    return Excerpt(
        flight, values[shown].iloc[rows].copy(), estimated[shown].iloc[rows].copy(), sharpness.max()
    )


def filled_excerpt(excerpt: Excerpt) -> "Figure":
    figure, axes = panels("filled_excerpt", excerpt.values.shape[1], height=2.2)
    seconds = excerpt.values.index
    start = seconds[0] if seconds[0] > 1e6 else 0  # a clock such as Unix time is hard to read
    for ax, channel in zip(axes, excerpt.values, strict=True):
        values = excerpt.values[channel].set_axis(seconds - start)
        filled = excerpt.estimated[channel].to_numpy()
        ax.plot(values[filled], ".", label="filled")
        ax.plot(values[~filled], "o", color="black", markersize=4, label="recorded")
        ax.set(title=channel, xlabel=f"seconds after {start:.2f}" if start else "seconds")
        ax.locator_params(nbins=5)
        ax.ticklabel_format(useOffset=False)
    legend_on_top(figure)
    return figure


def _colour(number: int) -> str:
    return _METHOD_COLOURS[number % len(_METHOD_COLOURS)]
