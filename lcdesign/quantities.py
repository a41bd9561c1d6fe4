"""What each quantity is called, its unit, and which headers mean it. Every reader goes through here."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from lcdesign.units import ANY_UNIT, UNITS, Unit, find_unit, folded

IN_ITS_UNIT = "any header with a unit of the right kind"
LIKE_KELVIN = 250  # one mesogen may melt above this many °C, but hardly all on a sheet
_ENDS_IN_UNIT = rf"(?:^|[\s_,/(\[]+(?:in )?|(?=°))(?:{ANY_UNIT})[\s)\]]*$"
_BRACKETS = r"[(\[]([^()\[\]]*)[)\]]"
_AT_A_TEMPERATURE = r"((?:[(\[@,] ?| at |ε[ _]?)\d+) ?(?:°? ?c|k)\b(?!/)"  # a condition, and not the unit
_HOW_MEASURED = r"(?<![a-z])((on|1st|2nd|first|second) )?(heating|cooling|onset|peak|dsc|pom|exp|obs|found)(?![a-z])"


@dataclass(frozen=True)
class Quantity:
    name: str  # of its column in our output
    label: str
    unit: str = ""
    # Patterns for a header without its unit, case and punctuation. An earlier one beats a later one.
    headers: tuple[str, ...] = ()
    conflict: float = 0.0  # reports of one compound that differ by more than this are a conflict, not scatter
    possible: tuple[float, float] = (-math.inf, math.inf)
    usual: tuple[float, float] | None = None  # beyond this, a value needs its unit stated to be believed
    is_class: bool = False
    never: str = "(?!)"  # a pattern that rules a header out, even in its brackets

    @lru_cache(maxsize=4096)  # noqa: B019 - quantities are constants
    def rank(self, header: str) -> int | None:
        """How surely a header means this quantity: 0 for its own name, and None for not at all."""
        stem, unit = split_header(header)
        if name_key(header) == name_key(self.name):
            return 0
        if (unit and (self.unit or self.conflict) and unit.base != self.unit) or re.search(self.never, name_key(stem)):
            return None
        keys = {name_key(stem), name_key(re.sub(_BRACKETS, "", stem))}  # T(N-I), and Tm (onset)
        if self.conflict:  # what is measured of a compound
            keys.add(name_key(re.sub(_HOW_MEASURED, "", stem)))
        if unit and not re.search(r"[()\[\]°/]", header):  # the unit may be a subscript, as in T_c
            keys.add(name_key(header))
        for rank, pattern in enumerate((name_key(self.name), *self.headers), 1):
            if unit if pattern is IN_ITS_UNIT else any(re.fullmatch(pattern, key) for key in keys):
                return rank + 10 * ("cool" in stem and bool(self.conflict))  # heating leads
        return None

    def believes(self, value: float, unit: Unit | None) -> bool:
        """Whether a value, converted from the `unit` that was stated, can be meant."""
        low, high = self.usual or self.possible
        if unit:  # a converted value that is too low was in our unit already
            low, high = self.possible[0] if unit.symbol == self.unit else low, self.possible[1]
        return math.isnan(value) or low <= value <= high

    def likely_unit(self, written: Iterable[float]) -> Unit | None:
        """The first unit in which all these numbers are usual."""
        numbers = [number for number in written if number and not math.isnan(number)]
        units = (unit for unit in UNITS if unit.base == self.unit and not unit.per_gram)
        return next((unit for unit in units if all(self.believes(unit.to_base(x), None) for x in numbers)), None)


_POINT = "(p|pt|point|t|temp|temperature|at)?"
_PHASE = "(n|ch|sm[a-z]?|lc|col[a-z]?)"
_MELTS = f"mpt?|tm|tmp[ck]|t?(melt(ing|s)?|fus(ion)?){_POINT}|(t?cr|tk)(to)?({_PHASE}|i|iso)|schmelzpunkt|smp"
_CLEARS = f"t(cl|clr|clp|iso)|[ck]lp|t?(clear(ing|s)?|isotropi[sz]ation){_POINT}|t?{_PHASE}(to)?(i|iso)|kl(ä|ae)rpunkt"
_HEAT = "(enthalp|heatof|(d|δ|∆|delta)(fus)?h|hfus)"
_OF_CLEARING = f"(clear|iso|h(cl?|{_PHASE}i)$)"
_UNMEASURED = "calc|predict|estimat|extrap|virtual"
_OTHER_HEAT = f"{_UNMEASURED}|vap|decomp|subl|formation|reaction|combust|other|mj$|hm?r$"
# Said of a quantity, these make a column something else.
_ASIDE = "err|std|uncert|domain|source|note|method|rate|step|(lo|hi|sd|ref)$"
_PLAIN = f"(?!.*({_HEAT}|entrop|δ|∆|delta|cool|{_ASIDE}))"
_NO_WIDTH = f"(?!.*(fwhm|width|pitch|thick|gap|height|shift|area|intens|edge|δ|{_ASIDE}))"

LC = Quantity("lc", "Mesogen", "", ("(is)?(lc|mesogen(ic)?|liquidcrystal(line)?)", "label|class"), is_class=True)
MELTING = Quantity(
    "melting_c",
    "Melting point",
    "°C",
    (_MELTS, f"{_PLAIN}(.*melt.*|(mp|tm)[ck])"),
    10,
    (-273, 500),
    (-150, 420),
    never=f"cool|{_UNMEASURED}",
)
CLEARING = Quantity(
    "clearing_c",
    "Clearing point",
    "°C",
    (_CLEARS, f"{_PLAIN}(.*clear.*|(cp|tc|tni)[ck]?|ti)"),
    10,
    (-273, 600),
    (-150, 450),
    never=f"tc(on)?cool|cooling(tc|cp)$|{_UNMEASURED}",
)
ENTHALPY = Quantity(
    "enthalpy_kj_mol",
    "Melting enthalpy",
    "kJ/mol",
    (f"(?=.*(melt|fus|h[mf]$|hcr)).*{_HEAT}.*", f"(?!.*({_ASIDE})).*{_HEAT}.*"),
    5,
    (0.2, 500),
    never=f"{_OTHER_HEAT}|cool|cryst(?!al$)|^(?!.*(melt|fus|hcr|hk)).*({_OF_CLEARING}|h(sm|col|ntb|nsm))",
)
CLEARING_ENTHALPY = Quantity(
    "clearing_enthalpy_kj_mol",
    "Clearing enthalpy",
    "kJ/mol",
    (f"(?=.*{_OF_CLEARING}).*{_HEAT}.*",),
    2,
    (0, 100),
    never=f"{_OTHER_HEAT}|hcr",
)
DELTA_EPS = Quantity(
    "delta_eps",
    "Dielectric anisotropy",
    "",
    (r"((d|δ|∆|delta)(ε|eps|epsilon)|deltae|dielectricanisotropy(δε|∆ε)?)(extrap[a-z]*)?((at)?\d[\dckhz]*)?", "de|εa"),
    10,  # it is extrapolated from a host, and hosts differ
    (-100, 500),
    never="calc|predict|estimat",
)
PHASES = Quantity("phases", "Phase sequence", "", ("(phase)?(sequence|transitions?)s?",))
MOLAR_MASS = Quantity(
    "molar_mass", "Molar mass", "g/mol", ("mol(ar|ecular)?(mass|weight|wt)|mw|mr|fw", "m"), 0, (2, 1e5)
)
TEMPERATURE = Quantity(
    "temperature",
    "Temperature",
    "°C",
    (
        "temp",
        "(sample|stage|actual|measured)(t|temp.*)?|pv|thermocouple|sensor|probe",
        f"{_PLAIN}(?!.*(set|target)).*temp.*",
        IN_ITS_UNIT,
        "t",
    ),
    0,
    (-273, 1000),
    (-200, 450),
)
TIME = Quantity("time_s", "Time", "s", ("(elapsed)?time|elapsed", "timestamp|datetime|dateandtime|clock", IN_ITS_UNIT))
WAVELENGTH = Quantity(
    "wavelength_nm",
    "Wavelength",
    "nm",
    ("wave(length|number)?s?|lambda|λ|nm|wl|", "(lambda|λ)(max|0|peak)|peak", f"{_NO_WIDTH}.*(wavel|lambda|λ|peak).*"),
    0,
    (100, 1e5),
    (100, 5000),
    never="^(tm|mp|tiso|tni|melt|clear)",  # the peak of a DSC trace
)
CHAIN_LENGTH = Quantity("n", "Chain length", "", ("(alk(yl|oxy))?chainlengthn?|(n|no|number)(of)?carbons?(atoms)?",))
RESPONSE = Quantity("response", "Response", "", ("y",))
SCALE = Quantity("um_per_pixel", "Scale", "", ("[uμ]m(per)?(pixel|px)",))
STRUCTURE = Quantity("smiles", "Structure", "", (".*smiles.*", "structure|molblock|molfile", "(std|standard)?inchi"))
NAME = Quantity(
    "name",
    "Name",
    "",
    ("component", "compound|co?m?pd|(compound|cpd|sample)(no|id|code|name)", "title", "code", "id", "nr|no"),
)
FILE = Quantity("file", "File", "", ("filename", "path", "image|photo|picture", "folder", "name"))
SAMPLE = Quantity("sample", "Sample", "", ("file", "name"))
GROUP = Quantity("group", "Group", "", ("compound", "sample", "video", "run"))
LABEL = Quantity("label", "Label", "", ("class", "phase", "sequence", "phasesequence", "phases"))
BLOCK_KIND = Quantity("kind", "Kind of block", "", ("type",))
BLOCK = Quantity("smiles", "Building block", "", ("block",))
# What can be measured of a compound, and so learnt from its structure.
OF_COMPOUNDS = {quantity.name: quantity for quantity in (LC, MELTING, CLEARING, ENTHALPY, CLEARING_ENTHALPY, DELTA_EPS)}
OF_MESOPHASE = (LC, MELTING, CLEARING)


def quantity_of(name: str) -> Quantity | None:
    return next((quantity for quantity in OF_COMPOUNDS.values() if quantity.rank(name) is not None), None)


def name_key(name: object) -> str:
    """A name without case, spaces or punctuation."""
    return re.sub(r"[^\w∆]+|_+", "", folded(str(name)))


@lru_cache(maxsize=1024)
def split_header(header: str) -> tuple[str, Unit | None]:
    """The header without its unit, in lower case, and the unit; as in `Tm (K)`, `ΔH / J g-1` or `melting_c`."""
    text = folded(header[:200]).strip()
    text = re.sub(_AT_A_TEMPERATURE, r"\1", text)
    two = re.fullmatch(r"(.+?) ?[(\[] ?[δ∆] ?[hs].*[)\]]", text)  # Tm/°C (ΔH/kJ mol-1)
    if two and (first := split_header(two[1]))[1] and first[1].base == "°C":
        return first
    for found in re.finditer(_BRACKETS, text):
        if unit := find_unit(found[1]):
            return text[: found.start()] + text[found.end() :], unit
    if ending := re.search(_ENDS_IN_UNIT, text):
        # A lone letter is as often a subscript or a name: T_f is no Fahrenheit, nor a component C a temperature.
        stem, written = text[: ending.start()], ending[0].strip(" _")
        if not (len(written) == 1 and written.isalpha() and (not stem or written == "h" or stem + written == "tf")):
            return stem, UNITS[(ending.lastindex or 0) - 1]
    if joined := re.fullmatch("(temp|temperature|tdeg)([ckf])", text):
        return joined[1].removesuffix("deg"), find_unit(joined[2])
    return text, find_unit("cm-1") if name_key(text).startswith("wavenumber") else None
