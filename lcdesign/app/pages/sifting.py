"""Which rows of a table of molecules are shown, and in what order."""

import operator
import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from lcdesign.app.forms import Form
from lcdesign.errors import InputError
from lcdesign.files.amounts import typed_value
from lcdesign.files.numbers import to_number
from lcdesign.phases import KINDS
from lcdesign.quantities import OF_COMPOUNDS, name_key, quantity_of
from lcdesign.reports.headings import heading

VERDICTS = ("measured not LC", "unlikely", "unsure", "likely", "measured LC")  # worst first
_SIGNS = {"<=": operator.le, ">=": operator.ge, "≤": operator.le, "≥": operator.ge, "<": operator.lt, ">": operator.gt}
_CONDITION = re.compile(rf"(.*?)\s*({'|'.join(_SIGNS)}|\s=)\s*(.*)")
_SEARCHED = ("canonical_smiles", "phases", "family", "novelty", "reason", "measured_name")
_MOST_CHARACTERS = 500


@dataclass(frozen=True)
class View:
    filter: str = ""
    show: str = ""  # sound, promising or faulty; by default all
    sort: str = ""  # a column, after a minus for the highest first

    @classmethod
    def of(cls, form: Form) -> Self:
        return cls(**form.options(form.text, "filter", "show", "sort"))

    def rows(self, table: pd.DataFrame) -> np.ndarray:
        if len(self.filter) > _MOST_CHARACTERS:
            raise InputError(f"`filter` takes at most {_MOST_CHARACTERS} characters")
        kept = _shown(table, self.show)
        for term in filter(None, map(str.strip, re.split(r";|,(?!\d)|\band\b", self.filter))):
            kept = kept & _passing(table, term)
        if (column := self.sort[1:]) not in table:
            return np.flatnonzero(kept)
        keys = _sort_keys(table[column])[kept]
        return keys.sort_values(ascending=self.sort[0] != "-", kind="stable").index.to_numpy()


def _shown(table: pd.DataFrame, show: str) -> np.ndarray:
    if show == "sound":
        return table["in_domain"].to_numpy(dtype=bool, na_value=False)
    if show == "promising":
        return table["verdict"].isin(VERDICTS[-2:]).to_numpy()
    return (table["status"] == "error").to_numpy() if show == "faulty" else np.ones(len(table), dtype=bool)


def _texts(column: pd.Series) -> pd.Series:
    return column.astype(object).fillna("").astype(str).str.casefold()


def _numbers(column: pd.Series) -> pd.Series:
    """The user's own columns are as they were typed."""
    return column.astype(float) if column.dtype.kind in "biuf" else _texts(column).map(to_number).astype(float)


def _sort_keys(column: pd.Series) -> pd.Series:
    if column.name == "verdict":
        return column.map(dict(map(reversed, enumerate(VERDICTS))))  # type: ignore[arg-type]
    texts, numbers = _texts(column), _numbers(column)
    if numbers.notna().sum() > (texts != "").sum() / 2:
        return numbers
    return texts.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True).mask(texts == "")  # 2 before 10


def _passing(table: pd.DataFrame, term: str) -> np.ndarray:
    if found := _CONDITION.fullmatch(term):
        column = _column(table, found[1])
        quantity = OF_COMPOUNDS.get(column.removeprefix("measured_"))
        limit = typed_value(found[3], quantity) if quantity else to_number(found[3])
        if np.isnan(limit):
            raise InputError(f"`filter` needs a number after {found[1]} {found[2]}")
        limit /= 100 if column.startswith("p_") and found[3].endswith("%") else 1
        return _SIGNS.get(found[2], operator.eq)(_numbers(table[column]).to_numpy(), limit)
    word = term.casefold()
    if word.startswith(("no ", "not ")) and word != "not lc":
        return ~_passing(table, term.split(None, 1)[1]) & (table["status"] == "ok").to_numpy()
    if word in map(str.casefold, VERDICTS):  # likely is part of unlikely
        return (_texts(table["verdict"]) == word).to_numpy()
    if word in (kind.words for kind in KINDS.values()):  # and not "perhaps"
        return _texts(table["phases"]).str.partition("perhaps")[0].str.contains(word, regex=False).to_numpy()
    given = table.columns[: table.columns.get_loc("canonical_smiles")].drop("varied_atoms", errors="ignore")
    searched = table.filter([*given, "verdict", *_SEARCHED])
    return np.any([_texts(column).str.contains(word, regex=False) for _, column in searched.items()], axis=0)


def _column(table: pd.DataFrame, name: str) -> str:
    """By its name or heading; else the quantity that it means; else the first of ours that starts so."""
    key, quantity = name_key(name), quantity_of(name)
    spellings = {column: (name_key(column), name_key(heading(column))) for column in table}
    ours = table.iloc[:, table.columns.get_loc("canonical_smiles") :].select_dtypes("number")
    found = [column for column, own in spellings.items() if key in own]
    found += [quantity.name] if quantity and quantity.name in ours else []
    found += [column for column in ours if key and any(one.startswith(key) for one in spellings[column])]
    if not found:
        raise InputError(f"`filter` finds no column {name!r}; write it like clearing > 100, or chance > 0.7")
    return found[0]
