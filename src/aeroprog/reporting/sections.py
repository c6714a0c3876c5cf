"""The parts of a report that are the same in every study."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from aeroprog.core.journal import Curve
from aeroprog.reporting import plots
from aeroprog.reporting.page import Section
from aeroprog.settings import Threshold
from aeroprog.tables.findings import Findings

_ORIGINS = {
    "simulated": "simulated data. These numbers say nothing about a real fleet.",
    "public": "public data, not an airline's records.",
    "own": "your own files.",
    "example": "the template's simulated example tables. These numbers say nothing about a fleet.",
}
REJECTED_SHOWN = 50


def origin_banner(origin: str) -> str:
    return _ORIGINS[origin]


def findings_section(findings: Findings, *more: str | pd.DataFrame) -> Section:
    """What was read and what was left out."""
    parts: list[str | pd.DataFrame] = [pd.DataFrame(findings.read)] if findings.read else []
    parts += findings.notes[:REJECTED_SHOWN]
    rejected = findings.rejected
    if len(rejected):
        parts.append(f"Rejected rows: {len(rejected):,}. rejected_rows.csv lists them all.")
        parts.append(rejections_by_reason(rejected).head(REJECTED_SHOWN))
    return Section("The data", *(parts or ["Every row was usable."]), *more)


def rejections_by_reason(rejected: pd.DataFrame) -> pd.DataFrame:
    """A row for each file and kind of reason, with its count and its first example."""
    # Reasons of one kind differ only in the values that they quote.
    kind = rejected["reason"].str.replace(r"'[^']*'|\"[^\"]*\"|[\d.,:/-]*\d", "", regex=True)
    groups = rejected.groupby([rejected["file"], kind.rename("kind")], sort=False)
    table = groups.agg(
        rows=("reason", "size"), first_line=("line", "first"), why=("reason", "first")
    )
    table = table.reset_index(level="file").reset_index(drop=True)
    return table.sort_values("rows", ascending=False, kind="stable")


def threshold_section(
    curves: Mapping[str, pd.DataFrame], chosen: Mapping[str, float], rule: Threshold
) -> Section:
    text = (
        f"On test data, where a missed removal costs {rule.miss_cost:g} (threshold.miss_cost) "
        f"and a false alert {rule.false_alert_cost:g} (threshold.false_alert_cost)."
    )
    return Section("Threshold and cost", text, plots.threshold_and_cost(curves, chosen, rule))


def networks_table(curves: Sequence[Curve]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "network": curve.name,
            "epochs": len(curve.train),
            "best validation loss": min(curve.validation),
            "best epoch": curve.validation.index(min(curve.validation)) + 1,
        }
        for curve in curves
    )


def training_section(curves: Sequence[Curve], trainer: Mapping[str, Any]) -> Section:
    """The schedule, and the losses under it."""
    published = ", ".join(trainer.get("published", [])).replace("_", " ")
    source = f"The paper gives: {published}. The rest is ours." if published else "It is ours."
    if trainer["name"] != "paper":
        source = "It is ours, and shortened: trainer=paper runs the full one."
    schedule = (
        f"trainer={trainer['name']}: up to {trainer['epochs']} epochs, batches of "
        f"{trainer['batch_size']}, learning rate {trainer['learning_rate']}. {source}"
    )
    return Section("Training", schedule, networks_table(curves), plots.loss_curves(curves))


def settings_section(params: Mapping[str, Any]) -> Section:
    shown = {k: v for k, v in params.items() if v is not None and not k.endswith("_target_")}
    return Section(
        "Settings", ", ".join(f"{name}={value}" for name, value in sorted(shown.items()))
    )
