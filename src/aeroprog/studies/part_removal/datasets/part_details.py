"""The optional `parts` table: what the spares plan should know of each part number."""

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.studies.part_removal.problem.fleet import spelled_like
from aeroprog.tables.layout import Layout
from aeroprog.tables.reader import Reader

LAYOUT = Layout(
    {"part_number": "id"},
    {"turnaround_days": "number", "on_hand": "number", "price": "number", "group": "id"},
)


def read_part_details(reader: Reader, part_numbers: pd.Series) -> pd.DataFrame:
    """A row per part number, spelled as in `part_numbers`, with every column of the layout."""
    parts = reader.table("parts").reindex(columns=["part_number", *LAYOUT.optional])
    parts["part_number"] = spelled_like(parts["part_number"], part_numbers.unique())
    parts["group"] = parts["group"].astype("str")
    faults = {
        "the part number already has a row, with other values": parts["part_number"].duplicated(),
        "turnaround_days is not above 0": parts["turnaround_days"] <= 0,
        "on_hand is not a count": (parts["on_hand"] < 0) | (parts["on_hand"] % 1 > 0),
        "price is negative": parts["price"] < 0,
    }
    for fault, bad in faults.items():
        if bad.any():
            lines = listing(parts.index[bad], 5)
            raise UserError(f"In the table 'parts', {fault}: line {lines}. Correct it.")

    unused = parts.loc[~parts["part_number"].isin(part_numbers), "part_number"]
    if len(unused):
        reader.findings.notes.append(
            f"parts: {len(unused):,} part numbers have no installation: {listing(unused, 5)}."
        )
    return parts
