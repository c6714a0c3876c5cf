"""What the terminal shows: a progress bar, short tables, and no library chatter."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from aeroprog.core import journal
from aeroprog.core.outcome import Outcome

if TYPE_CHECKING:
    import pandas as pd

REASONS_SHOWN = 12
CELL_WIDTH = 80  # characters, past which a cell wraps


def show(table: "pd.DataFrame") -> None:
    from aeroprog.reporting.page import cell_text

    if table.empty:
        return
    shown = Table(*map(str, table.columns), box=box.SIMPLE_HEAD, pad_edge=False)
    for column in shown.columns:
        column.overflow = "fold"
        column.max_width = CELL_WIDTH
    for row in table.astype(object).to_numpy():
        shown.add_row(*map(cell_text, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:  # a file or a pipe has no edge to wrap at
        console.width = 400
    console.print(shown)


def say(*lines: str | None) -> None:
    """Print the lines that have something to say."""
    for line in filter(None, lines):
        print(line)


def show_rejections(rejected: "pd.DataFrame", listed: Path | None) -> None:
    from aeroprog.reporting.sections import rejections_by_reason

    if rejected.empty:
        say("Rejected rows: 0.")
        return
    say(f"Rejected rows: {len(rejected):,}. {listed} lists them all.")
    show(rejections_by_reason(rejected).head(REASONS_SHOWN))


def show_outcome(outcome: Outcome) -> None:
    """What `check` would say of a job's data, and then its scores and verdict."""
    import pandas as pd

    from aeroprog.reporting.sections import origin_banner

    summary = outcome.summary()
    say(f"{outcome.job.choices['dataset']}: {origin_banner(summary['origin'])}")
    if "period" in summary:
        say(f"The records cover {summary['period']}.")
    say(*summary["warnings"])
    if summary["origin"] in ("own", "example"):  # how built-in data is read never changes
        say(*summary["reading"])
    if summary["rejected_rows"] and not outcome.job.trial:
        listed = outcome.folder / "rejected_rows.csv"
        show_rejections(pd.read_csv(listed, dtype={"line": "Int64", "file": str}), listed)
    scores = pd.DataFrame(summary.get("scores", {})).T
    show(scores.add_prefix("test/").rename_axis("model").reset_index())
    say(summary.get("decision"), *summary.get("cautions", ()), *summary["notes"])
    if summary["leak"]:
        say(f"protocol=paper leaks: {summary['leak']}")
    say(f"run id: {outcome.run_id}")
    if outcome.report.exists():
        say(f"report: {outcome.report}")


def show_old_and_new(earlier: Mapping[str, float], outcome: Outcome) -> None:
    import pandas as pd

    names = ["validation/score", *(f"test/{name}" for name in outcome.summary()["headline"])]
    table = pd.DataFrame({"old": earlier, "new": outcome.metrics}).reindex(names)
    table = table.dropna(how="all").map(lambda score: "–" if pd.isna(score) else f"{score:.4f}")
    show(table.rename_axis("metric").reset_index())


@contextmanager
def progress_bar() -> Iterator[journal.Progress]:
    """What is under way and, during a network's training, the time that it has left."""
    console = Console(stderr=True)
    columns = [TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()]
    columns.append(TextColumn("{task.fields[left]}"))
    clock = _Countdown()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with bar:
        task = bar.add_task("starting", total=1.01, left="")  # a full bar would stop its clock

        def update(what: str, share: float | None) -> None:
            bar.update(task, description=what, completed=share or 0, left=clock.left(share))

        yield update


class _Countdown:
    """The time left, from the pace since the share last started again."""

    def __init__(self) -> None:
        self.share = 0.0
        self.started = monotonic()
        self.updated = monotonic()

    def left(self, share: float | None) -> str:
        now = monotonic()
        if not share or share <= self.share or not self.share:  # a stage, or a new network
            self.started = self.updated if share else now
        self.share = share or 0.0
        self.updated = now
        if not share:
            return ""
        seconds = round((now - self.started) * (1 - share) / share)
        return f"{timedelta(seconds=seconds)} left"
