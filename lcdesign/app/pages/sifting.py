"""Which rows of a table of molecules are shown, and in what order."""

import operator
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from rdkit import Chem

from lcdesign.app.forms import Form
from lcdesign.design.goals import RANGE
from lcdesign.errors import InputError
from lcdesign.files.amounts import read_amount, typed_value
from lcdesign.files.numbers import plain, to_number
from lcdesign.molecules.substructures import Sieve
from lcdesign.phases import KINDS
from lcdesign.quantities import CLEARING, DELTA_EPS, MELTING, OF_COMPOUNDS, name_key, quantity_of, split_header
from lcdesign.reports.headings import heading

VERDICTS = ("measured not LC", "unlikely", "unsure", "likely", "measured LC")  # worst first
_SIGNS = {"<=": operator.le, ">=": operator.ge, "≤": operator.le, "≥": operator.ge, "<": operator.lt, ">": operator.gt}
_SIGN = rf"\s*({'|'.join(_SIGNS)}|(?<=\s)=)\s*"
_NUMBER = r"-?\d+(?:[.,]\d+)?"
_TURNED = {"<": ">", "<=": ">=", "≤": "≥", ">": "<", ">=": "<=", "≥": "≤", "=": "="}
_SEARCHED = ("canonical_smiles", "phases", "family", "novelty", "reason", "measured_name", "measured_phases")
_MOST_CHARACTERS = 500


@dataclass(frozen=True)
class View:
    filter: str = ""
    show: str = ""  # sound, promising or faulty; by default all
    sort: str = ""  # a column, after a minus for the highest first

    @classmethod
    def of(cls, form: Form) -> Self:
        return cls(**form.options(form.text, "filter", "show", "sort"))

    def terms(self, table: pd.DataFrame) -> list["Term"]:
        if len(self.filter) > _MOST_CHARACTERS:
            raise InputError(f"`filter` takes at most {_MOST_CHARACTERS} characters")
        written = filter(None, map(str.strip, re.split(r";|,(?!\d)(?![^[]*])|\band\b", self.filter)))
        return [term for text in written for term in _conditions(table, text) or [_words(text)]]

    def rows(self, table: pd.DataFrame) -> np.ndarray:
        kept = np.all([_shown(table, self.show), *(term.passing(table) for term in self.terms(table))], axis=0)
        if (column := self.sort[1:]) not in table:
            return np.flatnonzero(kept)
        keys = _sort_keys(table[column])[kept]
        return keys.sort_values(ascending=self.sort[0] != "-", kind="stable").index.to_numpy()


class Term(NamedTuple):
    meaning: str  # shown, so that nobody takes a prediction for a column of their own
    passing: Callable[[pd.DataFrame], np.ndarray]


def _shown(table: pd.DataFrame, show: str) -> np.ndarray:
    if show == "sound":
        return table["in_domain"].to_numpy(dtype=bool, na_value=False)
    if show == "promising":
        return table["verdict"].isin(VERDICTS[-2:]).to_numpy()
    return (table["status"] == "error").to_numpy() if show == "faulty" else np.ones(len(table), dtype=bool)


def _texts(column: pd.Series) -> pd.Series:
    return column.astype(object).fillna("").astype(str).str.casefold()


def _numbers(column: pd.Series) -> pd.Series:
    """The user's own columns are as they were typed, and 54-55 counts as its middle."""
    if column.dtype.kind in "biuf":
        return column.astype(float)
    texts = column.astype(object).fillna("").astype(str)
    amounts = {text: read_amount(text) for text in texts.unique()}
    return texts.map({text: one.number if one else np.nan for text, one in amounts.items()}).astype(float)


def _sort_keys(column: pd.Series) -> pd.Series:
    if column.name == "verdict":
        return column.map(dict(map(reversed, enumerate(VERDICTS))))  # type: ignore[arg-type]
    texts, numbers = _texts(column), _numbers(column)
    if numbers.notna().sum() > (texts != "").sum() / 2:
        return numbers
    return texts.str.replace(r"\d+", lambda digits: digits[0].zfill(12), regex=True).mask(texts == "")  # 2 before 10


def _given(table: pd.DataFrame) -> pd.Index:
    return table.columns[: table.columns.get_loc("canonical_smiles")].drop("varied_atoms", errors="ignore")


def _conditions(table: pd.DataFrame, text: str) -> list[Term]:
    """From clearing > 40, 40 < clearing < 60, or clearing 40-60. Other text gives none."""
    if span := re.fullmatch(rf"(\D+?) +({_NUMBER}) ?(?:-|–|to) ?({_NUMBER}( ?\D*))", text):
        with suppress(InputError):  # such as: batch 2024-11
            return [_condition(table, span[1], "≥", span[2] + span[4]), _condition(table, span[1], "≤", span[3])]
    first, *rest = re.split(_SIGN, text)
    if len(rest) in (2, 4) and read_amount(first, footnotes=False):
        turned = _condition(table, rest[1], _TURNED[rest[0]], first)
        return [turned, *([_condition(table, *rest[1:])] if rest[2:] else [])]
    return [_condition(table, first, rest[0], "".join(rest[1:]))] if rest else []


def _condition(table: pd.DataFrame, name: str, sign: str, written: str) -> Term:
    column = _column(table, name)
    quantity = OF_COMPOUNDS.get(column.removeprefix("measured_"))
    if np.isnan(limit := typed_value(written, quantity) if quantity else to_number(written)):
        raise InputError(f"`filter` needs a number after {name} {sign}")
    limit /= 100 if column.startswith("p_") and written.endswith("%") else 1

    def passing(table: pd.DataFrame) -> np.ndarray:
        values = table[column] if column in table else table[CLEARING.name] - table[MELTING.name]
        return _SIGNS.get(sign, operator.eq)(_numbers(values).to_numpy().round(9), round(limit, 9))

    whose = "your column " if column in _given(table) else "" if column.startswith("measured_") else "predicted "
    return Term(f"{whose}“{heading(column)}” {sign} {plain(limit)}", passing)


def _words(text: str) -> Term:
    word, (first, _, rest) = text.casefold(), text.partition(" ")
    if first.casefold() in ("no", "not") and rest and word != "not lc":
        opposite = _words(rest.strip())
        return Term(f"not {opposite.meaning}", lambda table: ~opposite.passing(table) & (table["status"] == "ok"))
    if first.casefold() == "has" and rest:
        return Term(f"the substructure {rest}", partial(_holding, Sieve.of([rest.strip()], None, None)))
    if word in map(str.casefold, VERDICTS):  # likely is part of unlikely
        return Term(f"the verdict {text}", lambda table: _texts(table["verdict"]) == word)
    if word in (kind.words for kind in KINDS.values()):
        return Term(word, lambda table: _texts(table["phases"]).map(lambda own: word in own.partition("perhaps")[0]))
    return Term(f"the text “{text}”", partial(_containing, word))


def _holding(sieve: Sieve, table: pd.DataFrame) -> np.ndarray:
    mols = map(Chem.MolFromSmiles, table["canonical_smiles"].fillna(""))
    return np.array([bool(mol) and sieve.passes(mol) for mol in mols])


def _containing(word: str, table: pd.DataFrame) -> np.ndarray:
    searched = table.filter([*_given(table), "verdict", *_SEARCHED])
    return np.any([_texts(column).str.contains(word, regex=False) for _, column in searched.items()], axis=0)


def _column(table: pd.DataFrame, name: str) -> str:
    """The user's column of that name; else the quantity that it means; else the first of ours that starts so."""
    key, given = name_key(name), _given(table)
    ours = [*table.drop(columns=given).select_dtypes("number"), RANGE.name]
    found = [column for column in given if key in (name_key(column), name_key(split_header(column)[0]))]
    found += [column for column in ours if key in (name_key(column), name_key(heading(column)))]
    if quantity := quantity_of(plain_name := re.sub(r"(?i)^measured[ _]", "", name)):
        found.append(("" if plain_name == name else "measured_") + quantity.name)
    found += [one for one in ours if key and (name_key(one).startswith(key) or name_key(heading(one)).startswith(key))]
    if not found or found[0] not in (*given, *ours):
        advice = "tick Also predict Δε" if quantity is DELTA_EPS else "write it like clearing > 100, or chance > 0.7"
        raise InputError(f"`filter` finds no column {name!r}; {advice}")
    return found[0]
