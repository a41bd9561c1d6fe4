"""The short codes that the field knows its common mesogens by."""

import re
import unicodedata

LONGEST_CHAIN = 18  # beyond this a code is more likely a slip: 20CB or 80CB for 2OCB or 8OCB
_MAX_CHARACTERS = 16
_CB = "c1ccc(-c2ccc(C#N)cc2)cc1"
_BC = "N#Cc1ccc(cc1)-c1ccc(cc1)"
_CT = "c1ccc(-c2ccc(-c3ccc(C#N)cc3)cc2)cc1"
_PCH = "C1CCC(c2ccc(C#N)cc2)CC1"
_REACTIVE = "C=CC(=O)O{0}Oc1ccc(cc1)C(=O)Oc1ccc(c(C)c1)OC(=O)c1ccc(cc1)O{0}OC(=O)C=C"

# Each # in a code is a number of carbons, which go in the braces.
SERIES = {
    "#CB": "{}" + _CB,
    "#OCB": "{}O" + _CB,
    "#CT": "{}" + _CT,
    "#OCT": "{}O" + _CT,
    "CB#CB": _BC + "{}" + _CB,
    "CB#OCB": _BC + "{}O" + _CB,
    "CBO#CB": _BC + "O{}" + _CB,
    "CBO#OCB": _BC + "O{}O" + _CB,
    "#O.#": "{}Oc1ccc(C=Nc2ccc({})cc2)cc1",
    "PCH#": "{}" + _PCH,
    "#PCH": "{}" + _PCH,
    "CCH#": "{}C1CCC(C2CCC(C#N)CC2)CC1",
    "#CHBT": "{}C1CCC(c2ccc(N=C=S)cc2)CC1",
    "#OBA": "{}Oc1ccc(C(=O)O)cc1",
    "#OBAC": "{}Oc1ccc(C(=O)O)cc1",
}
COMPOUNDS = {
    "MBBA": "COc1ccc(C=Nc2ccc(CCCC)cc2)cc1",
    "EBBA": "CCOc1ccc(C=Nc2ccc(CCCC)cc2)cc1",
    "TBBA": "CCCCc1ccc(N=Cc2ccc(C=Nc3ccc(CCCC)cc3)cc2)cc1",
    "PAA": "COc1ccc(N=[N+]([O-])c2ccc(OC)cc2)cc1",
    "CB15": "CC[C@H](C)C" + _CB,
    "RM257": _REACTIVE.format("CCC"),
    "RM82": _REACTIVE.format("CCCCCC"),
    "RM734": "COc1ccc(C(=O)Oc2ccc(C(=O)Oc3ccc([N+](=O)[O-])cc3)cc2)c(OC)c1",
    "DIO": "CCCC1COC(c2cc(F)c(C(=O)Oc3ccc(-c4cc(F)c(F)c(F)c4)c(F)c3)c(F)c2)OC1",
}
_DASH_BESIDE_A_NUMBER = re.compile(r"(?<=[A-Z])[-‐–](?=[0-9])|(?<=[0-9])[-‐–](?=[A-Z])")
_NUMBER = re.compile(r"[1-9][0-9]*")


def smiles_of_code(text: str) -> str | None:
    """In any letter case, with subscripts or a hyphen: 5CB, pch-5, CB₇CB."""
    if len(text) > _MAX_CHARACTERS or "#" in text:
        return None
    code = _DASH_BESIDE_A_NUMBER.sub("", unicodedata.normalize("NFKC", text).upper())
    if code in COMPOUNDS:
        return COMPOUNDS[code]
    pattern, lengths = SERIES.get(_NUMBER.sub("#", code)), [int(number) for number in _NUMBER.findall(code)]
    if pattern is None or max(lengths) > LONGEST_CHAIN:
        return None
    return pattern.format(*("C" * length for length in lengths))
