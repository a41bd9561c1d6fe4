"""Units as laboratories write them, and their conversion to ours."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple


class Unit(NamedTuple):
    symbol: str
    base: str  # our unit for this kind of quantity
    spelling: str  # a pattern for the `folded` text
    scale: float = 1.0
    offset: float = 0.0
    per_gram: bool = False  # converting needs the molar mass
    reciprocal: bool = False

    def to_base(self, value: Any, molar_mass: Any = 1.0) -> Any:
        """For a number or an array."""
        if self.reciprocal:
            return self.scale / (value + 1e-300)  # zero gives an impossible value, and no error
        return value * self.scale * (molar_mass if self.per_gram else 1) + self.offset

    def from_base(self, value: Any, molar_mass: Any = 1.0) -> Any:
        if self.reciprocal:
            return self.to_base(value)
        return (value - self.offset) / self.scale / (molar_mass if self.per_gram else 1)


def _per(unit: str) -> str:
    return rf"(?:(?: ?/ ?|[_ ]?per[_ ]?|_){unit}|[ ·⋅∙.*]{{0,3}}{unit} ?\^?-1)"


_DEGREES = r"(?:[°o˚] ?|deg(?:rees?)?[._ ]?)?"
_PER_MOL, _PER_GRAM, _PER_KG = _per("mole?"), _per("g"), _per("kg")
_AND = r"(?:\^?-1)?[ /()·⋅.*]+"
CELSIUS = Unit("°C", "°C", f"{_DEGREES}[cс](?:elsius)?|°")  # Cyrillic keyboards have their own C and K
KELVIN = Unit("K", "°C", f"{_DEGREES}[kк](?:elvins?)?", offset=-273.15)
FAHRENHEIT = Unit("°F", "°C", f"{_DEGREES}f(?:ahrenheit)?", 5 / 9, -160 / 9)
UNITS = (
    CELSIUS,
    KELVIN,
    FAHRENHEIT,
    Unit("kJ/mol", "kJ/mol", f"k ?j(?:{_PER_MOL}|mol)?"),
    Unit("J/mol", "kJ/mol", f"j{_PER_MOL}", 1e-3),
    Unit("kcal/mol", "kJ/mol", f"k ?cal(?:{_PER_MOL}|mol)?", 4.184),
    Unit("cal/mol", "kJ/mol", f"cal{_PER_MOL}", 4.184e-3),
    Unit("J/g", "kJ/mol", f"j{_PER_GRAM}|kj{_PER_KG}|mj{_per('mg')}", 1e-3, per_gram=True),
    Unit("kJ/g", "kJ/mol", f"kj{_PER_GRAM}", per_gram=True),
    Unit("J/kg", "kJ/mol", f"j{_PER_KG}", 1e-6, per_gram=True),
    Unit("cal/g", "kJ/mol", f"cal{_PER_GRAM}|kcal{_PER_KG}", 4.184e-3, per_gram=True),
    Unit("g/mol", "g/mol", f"g{_PER_MOL}|da"),
    Unit("kg/mol", "g/mol", f"kg{_PER_MOL}|kda", 1e3),
    Unit("nm", "nm", "nm|nanomet(?:er|re)s?"),
    Unit("µm", "nm", "[μu]m|microns?|micromet(?:er|re)s?", 1e3),
    Unit("cm⁻¹", "nm", r"cm ?\^?-1|1? ?/ ?cm", 1e7, reciprocal=True),
    Unit("Å", "nm", "å|angstroms?", 0.1),
    Unit("eV", "nm", "ev", 1239.84198, reciprocal=True),
    Unit("s", "s", "s|sec(?:ond)?s?"),
    Unit("ms", "s", "ms", 1e-3),
    Unit("min", "s", "min(?:ute)?s?", 60),
    Unit("h", "s", "h|hr|hours?", 3600),
    # No quantity of ours has these; they rule a column out.
    Unit("mol%", "mol%", r"mole?\.?[ -]?(?:%|percent|fraction)"),
    Unit("%", "%", r"(?:(?:wt|mass|w/w)\.?[ -]?)?%"),
    Unit("K/min", "K/min", f"{_DEGREES}[ck]{_per('(?:min|s|h)')}"),
    Unit(
        "J/(mol K)", "J/(mol K)", f"k?(?:j|cal){_AND}(?:(?:mol|k?g){_AND}°?[kc]|k{_AND}(?:mol|k?g))(?:{_AND}|\\^?-1)?"
    ),
    Unit("W/g", "W/g", f"m?w(?:{_per('m?g')})"),
)
ANY_UNIT = "|".join(f"({unit.spelling})" for unit in UNITS)  # one group for each, in order


def folded(text: str) -> str:
    """In lower case, with superscripts, ℃ and the like written plainly."""
    return unicodedata.normalize("NFKC", text.replace("˚", "°")).casefold().replace("−", "-").replace("–", "-")


@lru_cache(maxsize=1024)
def find_unit(text: str) -> Unit | None:
    """The unit that the whole text spells."""
    found = re.fullmatch(ANY_UNIT, folded(text[:40]).strip())
    return UNITS[(found.lastindex or 0) - 1] if found else None
