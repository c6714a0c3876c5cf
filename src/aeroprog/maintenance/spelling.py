"""One spelling for each asset and column, where systems write it differently: T-07, T07 and T7."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from aeroprog.errors import UserError, listing
from aeroprog.tables.cells import key
from aeroprog.tables.findings import Findings
from aeroprog.tables.reader import fold

_MARKS = r"[-\u2010-\u2015_./]+"
# Between two digits a separator matters: 1-11 is not 11-1.
_SEPARATOR = re.compile(rf"(?<=[^\W\d_]){_MARKS}(?=\w)|(?<=\d){_MARKS}(?=[^\W\d_])")
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")


def match_assets(tables: Mapping[str, pd.DataFrame], findings: Findings) -> dict[str, pd.DataFrame]:
    """The tables, with their column `asset` spelled as the first table most often has it."""
    first_name, first_table = next(iter(tables.items()))
    counts = first_table["asset"].value_counts().sort_index()
    commonest_first = counts.sort_values(ascending=False, kind="stable").index
    usual = [names[0] for names in _grouped(commonest_first, _unpunctuated).values()]
    matched = {}
    for name, table in tables.items():
        given = table["asset"].dropna().unique()
        changes = respellings(given, usual)
        if changes:
            examples = listing((f"'{old}' as '{new}'" for old, new in sorted(changes.items())), 3)
            findings.notes.append(f"{name}: in column asset, read {examples}.")
            table = table.assign(asset=_replaced(table["asset"], changes))
        else:
            _refuse_other_naming({first_name: usual, name: list(given)})
        matched[name] = table
    return matched


def spelled_like(ids: pd.Series, usual: Iterable[str]) -> pd.Series:
    """The ids, each in its `usual` spelling if it has one."""
    return _replaced(ids, respellings(ids.dropna().unique(), usual))


def columns_like(table: pd.DataFrame, usual: list[str]) -> pd.DataFrame:
    """The table, with each column in its `usual` spelling: "Asset Age" as asset_age."""
    absent = {key(name): name for name in usual if name not in table}
    changes = {}
    for name in table.columns.difference(usual, sort=False):
        if key(name) in absent:
            changes[name] = absent.pop(key(name))
    return table.rename(columns=changes)


def respellings(ids: Iterable[str], usual: Iterable[str]) -> dict[str, str]:
    """For each id that is not among `usual`, the one of those that it can only be.

    Case, spacing, punctuation and leading zeros may differ.
    """
    known = set(usual)
    strangers = [name for name in ids if name not in known]
    changes = {}
    for simplify in (fold, _unpunctuated, _unpadded):
        candidates = _grouped(known, simplify)
        for name in strangers:
            matches = candidates.get(simplify(name), [])
            if len(matches) == 1 and name not in changes:
                changes[name] = matches[0]
    return changes


def _refuse_other_naming(assets: Mapping[str, list[str]]) -> None:
    """Stop if two tables share no asset because one shortens the names: G-ABCD and ABCD."""
    if len(assets) < 2:
        return
    ours, theirs = assets.values()
    if set(ours) & set(theirs):
        return
    for full, short in [(ours, theirs), (theirs, ours)]:
        by_spelling = {_unpadded(name): name for name in short}
        pairs = [
            (name, by_spelling[form])
            for name in sorted(full)
            for form in _short_forms(name)
            if form in by_spelling
        ]
        if len(pairs) > min(len(full), len(short)) / 2:
            raise UserError(
                f"The tables {' and '.join(assets)} share no asset: one has '{pairs[0][0]}' where "
                f"the other has '{pairs[0][1]}'. Export the same names in both, or choose another "
                "column with dataset.tables.TABLE.columns.asset=NAME."
            )


def _short_forms(name: str) -> set[str]:
    """A registration without its country's prefix, and its digits alone."""
    forms = [name.partition("-")[2], name[1:], re.sub(r"\D", "", name)]
    return {_unpadded(form) for form in forms if form}


def _unpunctuated(name: str) -> str:
    return _SEPARATOR.sub("", fold(name))


def _unpadded(name: str) -> str:
    return _LEADING_ZEROS.sub("", _unpunctuated(name))


def _grouped(names: Iterable[str], simplify: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[simplify(name)].append(name)
    return groups


def _replaced(ids: pd.Series, changes: Mapping[str, str]) -> pd.Series:
    return ids.map(changes).astype("str").fillna(ids) if changes else ids
