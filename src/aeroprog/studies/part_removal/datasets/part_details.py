"""The optional `parts` table: what the spares plan should know of each part number."""

from collections.abc import Iterable

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.spelling import respellings
from aeroprog.tables.findings import Findings
from aeroprog.tables.layout import Layout
from aeroprog.tables.reader import Reader

LAYOUT = Layout(
    {"part_number": "id"},
    {"turnaround_days": "number", "on_hand": "number", "price": "number", "group": "id"},
)


def read_part_details(reader: Reader, part_numbers: pd.Series) -> pd.DataFrame:
    """A row per part number, spelled as in `part_numbers`, with every column of the layout."""
    parts = reader.table("parts").reindex(columns=["part_number", *LAYOUT.optional])
    changes = part_respellings(parts["part_number"], part_numbers.unique(), reader.findings)
    parts["part_number"] = parts["part_number"].replace(changes)
    parts["group"] = parts["group"].astype("str")
    faults = {
        "the part number already has a row, with other values": parts["part_number"].duplicated(),
        "turnaround_days is not above 0": parts["turnaround_days"] <= 0,
        "on_hand is not a count": (parts["on_hand"] < 0) | (parts["on_hand"] % 1 > 0),
        "price is negative": parts["price"] < 0,
    }
    for fault, bad in faults.items():
        if bad.any():
            raise UserError(f"{reader.place('parts', parts.index[bad][0])}: {fault}. Correct it.")

    unused = parts.loc[~parts["part_number"].isin(part_numbers), "part_number"]
    if len(unused):
        reader.findings.notes.append(
            f"parts: {len(unused):,} part numbers have no installation: {listing(unused, 5)}."
        )
    return parts


def part_respellings(given: pd.Series, usual: Iterable[str], findings: Findings) -> dict[str, str]:
    """The `usual` spelling of each part number that differs from it only in form.

    Where one table has both 123-1 and 123-01, they are two part numbers, and stay so.
    """
    names = set(given.unique())
    usual = set(usual)
    changes = respellings(sorted(names - usual), usual - names)
    if changes:
        examples = listing((f"'{old}' as '{new}'" for old, new in changes.items()), 3)
        findings.notes.append(f"In column part_number, read {examples}.")
    return changes
