"""What the terminal shows: a progress bar, short tables, and no library chatter."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from aeroprog.core import journal

if TYPE_CHECKING:
    import pandas as pd


def show(table: "pd.DataFrame") -> None:
    from aeroprog.reporting.page import cell_text

    if table.empty:
        return
    shown = Table(*map(str, table.columns), box=box.SIMPLE_HEAD, pad_edge=False)
    for column in shown.columns:
        column.overflow = "fold"
    for row in table.astype(object).to_numpy():
        shown.add_row(*map(cell_text, row))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:  # a file or a pipe has no edge to wrap at
        console.width = 400
    console.print(shown)


@contextmanager
def progress_bar() -> Iterator[journal.Progress]:
    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=1.01)  # never complete, which would stop the clock
        yield lambda what, share: bar.update(task, description=what, completed=share or 0)
