"""The merge-mode sweep's figure, after the paper's Figures 10 and 11."""

from dataclasses import dataclass
from typing import get_args

import pandas as pd

from aeroprog.core.outcome import Outcome
from aeroprog.core.sweep import Summary, Sweep, by_settings
from aeroprog.reporting.page import Section
from aeroprog.reporting.plots import COLOURS, panels
from aeroprog.settings import MergeMode


@dataclass(kw_only=True)
class MergeModeSweep(Sweep):
    def summarise(self, outcomes: list[Outcome]) -> Summary:
        summary = super().summarise(outcomes)
        panel_lines: dict[str, dict[str, pd.DataFrame]] = {}
        for labels, seeds in by_settings(outcomes):
            panel = " ".join(v for k, v in labels.items() if k != "merge_mode" and v is not None)
            curves = [c for outcome in seeds for c in outcome.curves() if c.name != "autoencoder"]
            losses = pd.concat(
                pd.DataFrame({"training": c.train, "validation": c.validation}) for c in curves
            )
            mode = seeds[0].job.choices.get("merge_mode", "forward")
            panel_lines.setdefault(panel, {})[mode] = losses.groupby(level=0).mean()
        count, colours = len(panel_lines), dict(zip(get_args(MergeMode), COLOURS, strict=False))
        figure, axes = panels("loss_curves", 2 * count, count, 3.0)
        for column, (panel, lines) in enumerate(panel_lines.items()):
            for ax, part in zip(axes[column::count], ["training", "validation"], strict=True):
                for mode, losses in lines.items():
                    style = "--" if mode in ("forward", "backward") else "-"
                    ax.plot(losses.index + 1, losses[part], style, color=colours[mode], label=mode)
                ax.set(title=panel, xlabel="epoch", ylabel=f"{part} loss")
        axes[0].legend(ncols=2)
        text = "Means over seeds and components. Dashed lines read in one direction only."
        summary.sections.append(Section("Loss curves", text, figure))
        return summary
