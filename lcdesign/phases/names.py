"""One name for each phase, however it is spelt."""

import re
import unicodedata
from functools import lru_cache

CRYSTAL, GLASS, LIQUID, DECOMPOSED = "Cr", "glass", "Iso", "dec"
UNIDENTIFIED = "X"
SOLIDS = (CRYSTAL, GLASS)

# Patterns are for the name in lower case, without spaces, subscript marks or the star of a chiral phase.
_NAMES = {
    CRYSTAL: r"(cr|cry|crys|cryst|crystal|crystalline|solid|kr?)(\d|i{1,3}|iv|'+|[αβγ])?|c(\d|'+)",
    LIQUID: "i|is|iso|isot|isotr|isotrop|isotropic|il|l|liq|liquid|isoliq|oil",
    GLASS: "g|tg|gl|glass|glassy|ng|gn",
    DECOMPOSED: "d|dec|decomp|decomposes|decomposed|decomposition",
    "N": "n|nem|nematic|nu|ncyb[ac]?",
    "N*": "ch|chol|cholesteric|clc",
    "NTB": "ntb",
    "NTBF": "ntbf",
    "NF": "nf",
    "Nx": "nx",  # twist-bend in older work on dimers, but antiferroelectric in work on polar rods
    "Nre": "nre?|ren",
    "Nb": "nb",
    "NCol": "nc|ncol",
    "Sm": "s|sm|smectic",
    "SmB": "hexb|(sm?)?bhex",
    "CrB": "crb|(sm?)?bcr(yst)?",
    "CrX": "crx",
    "Col": "col|columnar",
    "Colh": "(col|d|φ)(h|hex)[od]?",
    "Colr": "(col|d|φ)(r|rec|rect)[od]?",
    "Colob": "(col|d|φ)obl?|colo",
    "Colt": "col(t|tet|sq|squ)",
    "Cub": "cub(ic|v|bi|i)?",
    "BP": "bp",
    "BPI": "bp(i|1)",
    "BPII": "bp(ii|2)",
    "BPIII": "bp(iii|3)",
    "Lam": "lam|lamellar",
    "Hex": "hex",
    "Bx": "bx",
    "Mx": "mx",
}
_CAPITALS = r"b[1-8]|tgb[ac]?|n([12dls]|sb|af)|dc|lc\d?|[mx]\d?"
_CAPITALISED = r"col(h|r|ob|x|p|hp|l|lam)?\d?|cub\d|b[1-8](rev|revtilt|'+)|(sm|s)x?\d|hex[fi]|lam(n|sm|iso)"
_SMECTIC = re.compile(
    r"(?:smectic|sm)(?P<full>[a-mqxz]|[acz](?:[abdfprs12αβγ']|fi|tb|re|h){1,4})"
    r"|s(?P<short>[a-cefghikx]|a[d12]|c[aαγ])|cr(?:ystal)?(?P<soft>[eghjk])|(?P<bare>[a-cefhj])"
)
# Where a phase usually lies, from hot to cold. This only tells which way `N 33 SmA` runs.
_HOT_TO_COLD = ("dec|Iso", "BP.*", "N|ND", "N(?!re).*|TGB.*", "SmA.*", "SmC.*", "(?!Cr$|glass).*", ".*")
SPACE_GROUP = r"(?:[cp][1-6][mg/a\d]{0,3}|[IP][amn] ?-?3̄?-?[dmn])"


@lru_cache(maxsize=4096)
def phase_name(word: str) -> str | None:
    """Our spelling of a phase, as `NTB` for `N_{tb}`; None if the word is no phase."""
    text = unicodedata.normalize("NFKC", word[:60]).replace("∗", "*").replace("′", "'")
    text = re.sub(rf"(?<=\w) ?[(/] ?{SPACE_GROUP}\)?$", "", text.strip())
    text = re.sub(r"^(sm|smectic)-|[\s_{}^$]|\.$", r"\1", text.casefold()).replace("alpha", "α").replace("gamma", "γ")
    star = "*" if "*" in text else ""
    name = _achiral_name(text.replace("*", ""), star)
    if name is None and text.endswith("'") and (unprimed := phase_name(text.rstrip("'"))):  # a second phase of one kind
        return unprimed + "'" * text.count("'") if is_mesophase(unprimed) else None
    if name is None or not is_mesophase(name):
        return name
    return name if name.endswith("*") or name.startswith(("BP", "TGB")) else name + star


def _achiral_name(text: str, star: str) -> str | None:
    for name, pattern in _NAMES.items():
        if re.fullmatch(pattern, text):
            return name
    if re.fullmatch(_CAPITALS, text):
        return text.upper()
    if re.fullmatch(_CAPITALISED, text):
        return re.sub("^Sm?", "Sm", text.capitalize()).replace("Smx", "SmX")
    smectic = _SMECTIC.fullmatch(f"sm{text}" if star and text in ("ca", "cα", "cγ") else text)
    return "Sm" + _smectic_letters(smectic[smectic.lastgroup]) if smectic and smectic.lastgroup else None


def _smectic_letters(letters: str) -> str:
    """Capitals, but for the customary small letters of SmAd, SmAb, SmCsPF, SmCaPA and SmCα."""
    capitals = "".join(letter.upper() if letter.isascii() else letter for letter in letters)
    return re.sub(r"(?<=^A)[DB]|(?<=^C)(S|A(?=P))", lambda found: found[0].lower(), capitals)


def is_phase_name(word: str) -> bool:
    return phase_name(word) is not None


def is_mesophase(name: str) -> bool:
    return name not in (CRYSTAL, GLASS, LIQUID, DECOMPOSED)


def usual_place(phase: str) -> int:
    """From hot to cold."""
    return next(i for i, pattern in enumerate(_HOT_TO_COLD) if re.fullmatch(pattern, phase.replace("*", "")))


def usually_hotter(name: str, other: str) -> bool:
    return usual_place(name) < usual_place(other)


def joined_names(word: str) -> tuple[str, str] | None:
    """The two phases, as written, of a subscript such as the `NI` of `TNI`, or `CrSmA`."""
    for cut in range(1, min(len(word), 12)):
        first, second = word[:cut], word[cut:]
        if second[0].isupper() and first[0].isupper() and is_phase_name(first) and is_phase_name(second):
            return None if is_phase_name(word) and word != "CrI" else (first, second)
    return None
