"""A table's header: which column means what. Each choice is kept, so that the user can be told."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lcdesign.errors import InputError
from lcdesign.quantities import CLEARING, ENTHALPY, MELTING, Quantity, name_key, split_header
from lcdesign.units import Unit

_MOST_NAMED = 8


class MissingColumn(InputError):
    """The table lacks what is needed, which another sheet of the workbook may have."""


def without_unit(name: str) -> str:
    """`COC` for `COC (wt%)`, `COC [g]` or `COC / %`."""
    return (
        re.sub(
            r"\s*([(（].*[)）]|\[.*\]|[/_, ]\s*((wt|mol|mass)\.?[ -]?)?%|/\s*(°C|K|nm|[km]?g))\s*$",
            "",
            name,
            flags=re.IGNORECASE,
        )
        or name
    )


def tells_more(group: str, name: str) -> bool:
    """Whether what stands above a name changes its meaning, as "Cooling" over "mp", or "ΔH" over "melting"."""
    is_heat = ENTHALPY.rank(group) is not None and not split_header(name)[1]
    return group != name and (is_heat or bool(re.search("heating|cooling", group, re.IGNORECASE)))


def unique_names(names: Iterable[str]) -> list[str]:
    unique: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in unique:
            count += 1
            candidate = f"{name}_{count}"
        unique[candidate] = None
    return list(unique)


def some_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(repr(name[:60]) for name in names[:_MOST_NAMED]) + more


@dataclass(frozen=True, kw_only=True)
class Heading:
    columns: list[str]
    origin: str = "the table"
    has_header: bool = True
    # For a name that is repeated or needs it: the group written above it, if any, and the name as it was written.
    repeated: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    units_above: Mapping[str, Unit] = field(default_factory=dict)  # from a title, by our unit of that kind
    use: Mapping[str, str] = field(default_factory=dict)  # the user's own choices: a column for a quantity
    roles: dict[str, str] = field(default_factory=dict)  # what each column that was taken stands for
    obeyed: set[str] = field(default_factory=set)  # the keys of `use` that were asked for

    def written(self, column: str) -> str:
        return self.repeated.get(column, ("", column))[1]

    def unit(self, column: str) -> Unit | None:
        return split_header(self.written(column))[1] or split_header(self.repeated.get(column, ("", ""))[0])[1]

    def meaning(self, column: str) -> str:
        """The header in full. Of several enthalpies called alike, each belongs to the temperature before it."""
        group, name = self.repeated.get(column, ("", column))
        if group:
            return f"{name} {group}" if split_header(group)[1] else f"{group} {name}"
        if column in self.repeated and ENTHALPY.rank(name) is not None and self.columns.index(column):
            before = self.written(self.columns[self.columns.index(column) - 1])
            kind = next((q.label.split()[0] for q in (MELTING, CLEARING) if q.rank(before) is not None), "other")
            return f"{kind} {name}"
        return name

    def take(self, column: str, role: str) -> str:
        if not self.roles.get(column, "").startswith(role):  # keep a word on its unit
            self.roles[column] = role
        return column

    def chosen(self, wanted: Quantity | str) -> str | None:
        """The user's choice of a column for a quantity: "" for none at all, and None if they made no choice."""
        for key, column in self.use.items():
            if name_key(key) == name_key(wanted) if isinstance(wanted, str) else wanted.rank(key) is not None:
                self.obeyed.add(key)
                found = "" if column.lower() in ("", "none") else self._named(column)
                if found is None:
                    raise self.lacks(column)
                return found
        return None

    def find(self, wanted: Quantity | str, among: Sequence[str] | None = None, option: str = "use") -> str | None:
        """Take the column that most surely means a quantity, or that goes by a name. `option` settles a tie."""
        name = wanted if isinstance(wanted, str) else wanted.name
        column = self.chosen(wanted)
        if column is None and isinstance(wanted, str):
            column = self._named(wanted)
        elif column is None and isinstance(wanted, Quantity):
            header = self.meaning if wanted.conflict else self.written
            ranks = {c: wanted.rank(header(c)) for c in (self.columns if among is None else among)}
            column = self._best({c: rank for c, rank in ranks.items() if rank is not None}, name, option)
        return self.take(column, name) if column else None

    def require(self, wanted: Quantity | str, option: str = "use") -> str:
        if column := self.find(wanted, option=option):
            return column
        if isinstance(wanted, str):
            raise self.lacks(wanted)
        raise self.lacks(wanted.name, f"; name it with {_how(option, wanted.name)}")

    def question(self, candidates: Sequence[str], name: str, option: str = "use") -> InputError:
        doubt = f"columns {some_of(candidates)} could each be {name}"
        return InputError(f"{self.origin}: {doubt}; which is it? Say with {_how(option, name)}")

    def summary(self) -> str:
        taken = [
            repr(column) if role == column else f"{column!r} as {role}"
            for column in self.columns
            if (role := self.roles.get(column))
        ]
        more = f" and {len(taken) - 2 * _MOST_NAMED} more" if taken[2 * _MOST_NAMED :] else ""
        left = [column for column in self.columns if column not in self.roles]
        used = f"Read {self.origin}: used {', '.join(taken[: 2 * _MOST_NAMED]) or 'no column'}{more}"
        return f"{used}; left {some_of(left)}." if left else f"{used}."

    def _named(self, name: str) -> str | None:
        if name in self.columns:
            return name
        keys = {
            column: (name_key(column), name_key(without_unit(column)), name_key(split_header(column)[0]))
            for column in self.columns
        }
        stem, unit = split_header(name)
        for wanted in filter(None, (name_key(name), name_key(stem) if unit else "")):  # T (K) is T (°C), converted
            if ranks := {column: own.index(wanted) for column, own in keys.items() if wanted in own}:
                return self._best(ranks, name, "use")
        return None

    def _best(self, ranks: dict[str, int], name: str, option: str) -> str | None:
        best = min(ranks.values(), default=None)
        found = [column for column, rank in ranks.items() if rank == best]
        if len(found) > 1:
            raise self.question(found, name, option)
        return found[0] if found else None

    def lacks(self, name: str, advice: str = "") -> MissingColumn:
        return MissingColumn(f"{self.origin} has no column {name!r}; its columns are {some_of(self.columns)}{advice}")


def _how(option: str, name: str) -> str:
    return f"`use` {name}=COLUMN" if option == "use" else f"`{option}`"
