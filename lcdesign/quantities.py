"""What each quantity is called, its unit, and which headers and units mean it. Every reader goes through here."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from lcdesign.units import ANY_UNIT, UNITS, Unit, folded


@dataclass(frozen=True)
class Quantity:
    name: str  # of its column in our output
    label: str
    unit: str = ""
    # Patterns for a header without its unit, case and punctuation. An earlier one beats a later one.
    headers: tuple[str, ...] = ()
    conflict: float = 0.0  # reports of one compound that differ by more than this are a conflict, not scatter
    is_class: bool = False

    def rank(self, header: str) -> int | None:
        """How surely a header means this quantity: 0 for its own name, and None for not at all."""
        stem, unit = split_header(header)
        if name_key(header) == name_key(self.name):
            return 0
        for rank, pattern in enumerate(self.headers, 1):
            if re.fullmatch(pattern, name_key(stem)) and not (unit and self.unit and unit.base != self.unit):
                return rank
            if unit and not header.endswith((")", "]")) and re.fullmatch(pattern, name_key(header)):  # T_c, peak_nm
                return rank if unit.base == self.unit or not self.unit else None
        return None


_POINT = "(p|pt|point|t|temp|temperature|at)?"
_PHASE = "(n|ch|sm[a-z]?|lc|col[a-z]?)"
_MELTS = f"mpt?|tm|t?(melt(ing|s)?|fus(ion)?){_POINT}|(t?cr|tk)(to)?({_PHASE}|i|iso)"
_CLEARS = f"t(cl|clr|iso)|clp|t?(clear(ing|s)?|isotropi[sz]ation){_POINT}|t?{_PHASE}(to)?(i|iso)"
_HEAT = "(enthalp|heatof|(d|δ|delta)(fus)?h|hfus)"
# Said of a transition, these make a column something other than its temperature.
_PLAIN = f"(?!.*({_HEAT}|entrop|δ|delta|err|std|uncert|domain|source|note|method|(lo|hi|sd|ref)$))"

LC = Quantity("lc", "Mesogen", "", ("(is)?(lc|mesogen(ic)?|liquidcrystal)", "label|class"), is_class=True)
MELTING = Quantity("melting_c", "Melting point", "°C", (_MELTS, f"{_PLAIN}(.*melt.*|(mp|tm)[ck])"), 10)
CLEARING = Quantity("clearing_c", "Clearing point", "°C", (_CLEARS, f"{_PLAIN}(.*clear.*|(cp|tc|tni)[ck]?|ti)"), 10)
_OF_MELTING = (f"(?=.*(melt|fus|hm$)).*{_HEAT}.*", f"(?!.*(clear|iso|ni$)).*{_HEAT}.*")
ENTHALPY = Quantity("enthalpy_kj_mol", "Melting enthalpy", "kJ/mol", _OF_MELTING, 5)
MOLAR_MASS = Quantity("molar_mass", "Molar mass", "g/mol", ("mol(ar|ecular)?(mass|weight|wt)|mw|mr|fw", "m"))
TEMPERATURE = Quantity("temperature", "Temperature", "°C", ("temp(erature)?", "t", "temp.*"))
WAVELENGTH = Quantity("wavelength_nm", "Wavelength", "nm", ("wavelength", "peak|lambda|nm|"))
RESPONSE = Quantity("response", "Response", "", ("y",))
SCALE = Quantity("um_per_pixel", "Scale", "", ("[uμ]m(per)?(pixel|px)",))
STRUCTURE = Quantity(
    "smiles", "Structure", "", ("canonicalsmiles", "isomericsmiles", "structure(smiles)?|smilesstring")
)
NAME = Quantity("name", "Name", "", ("component", "compound", "title", "id", "nr|no"))
FILE = Quantity("file", "File", "", ("filename", "path", "image", "folder", "name"))
SAMPLE = Quantity("sample", "Sample", "", ("file", "name"))
GROUP = Quantity("group", "Group", "", ("compound", "sample", "video", "run"))
LABEL = Quantity("label", "Label", "", ("class", "phase", "sequence", "phasesequence", "phases"))
BLOCK_KIND = Quantity("kind", "Kind of block", "", ("type",))
BLOCK = Quantity("smiles", "Building block", "", ("block",))
# What can be measured of a compound, and so learnt from its structure.
OF_COMPOUNDS = {quantity.name: quantity for quantity in (LC, MELTING, CLEARING, ENTHALPY)}

_ENDS_IN_UNIT = rf"(?:^|[\s_,/(\[]+(?:in )?|(?=°))(?:{ANY_UNIT})[\s)\]]*$"


def name_key(name: object) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


@lru_cache(maxsize=1024)
def split_header(header: str) -> tuple[str, Unit | None]:
    """What stands before the unit, in lower case, and the unit; as in `Tm (K)`, `ΔH / J g-1` or `melting_c`."""
    text = folded(header[:200])
    if found := re.search(_ENDS_IN_UNIT, text):
        return text[: found.start()], UNITS[(found.lastindex or 0) - 1]
    return re.sub(r"(?<=.)(\(.*\)|\[.*\])\s*$", "", text), None
