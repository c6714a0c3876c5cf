"""Which further columns of an export are features, and what they are called here."""

import re
from collections.abc import Iterable

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.maintenance.profile import codes_in
from aeroprog.studies.part_removal.problem.fleet import AGES, COLUMNS
from aeroprog.tables.cells import key
from aeroprog.tables.findings import Findings

# The columns that this study adds, which a user's column must not overwrite.
_DERIVED = re.compile(
    r"cause|entry|exit|age|rate|duration|as_of|status|rare|alert|.*_now"
    r"|(label|risk|ahead|earlier|total)(_.*)?"
)


def covariate_name(column: str) -> str:
    """A further column's name in the records."""
    ages = {key(age): age for age in AGES}
    name = ages.get(key(column), column.casefold())
    return f"given_{name}_column" if _DERIVED.fullmatch(name) else name


def check_names(names: Iterable[str]) -> None:
    ours = {key(column) for column in (*COLUMNS, "reason")}
    taken = [name for name in names if key(name) in ours]
    if taken:
        raise UserError(
            f"dataset.covariates names {taken[0]}, which is read in its own right. Remove it, "
            "and name only further columns that describe a part as it was fitted."
        )


def further_columns(rows: pd.DataFrame) -> pd.Index:
    return rows.columns.drop([*COLUMNS, "cause"])


def without_codes(rows: pd.DataFrame, covariates: list[str], findings: Findings) -> pd.DataFrame:
    """Blank values such as -999 in training data, where they would set a covariate's scale."""
    rows = rows.copy(deep=False)
    for name, column in rows[covariates].select_dtypes("number").items():
        codes = codes_in(column)
        if codes:
            coded = column.isin(codes)
            rows[name] = column.mask(coded)
            findings.notes.append(
                f"{name}: {coded.sum():,} cells hold {listing(f'{code:.12g}' for code in codes)}, "
                "far from the other values, and count as empty."
            )
    return rows


def chosen_covariates(rows: pd.DataFrame, named: Iterable[str], findings: Findings) -> list[str]:
    """The further columns that are `named`, with a note on the rest."""
    further = further_columns(rows)
    wanted = {key(covariate_name(name)) for name in named}
    chosen = [name for name in further if key(name) in wanted]
    others = further.drop(chosen)
    if len(others):
        findings.notes.append(
            f"Training does not use these columns: {listing(others, 30)}. Name those that "
            "describe a part as it was fitted in dataset.covariates."
        )
    return sorted(chosen)
