"""Phase sequences, read as a chemist reads them. The temperatures are invented."""

import csv
import math
import re
import time
from itertools import permutations

import openpyxl
import pytest
from conftest import CB5, INPUTS, ROOT
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lcdesign import InputError
from lcdesign.phases import (
    combine,
    dot_columns,
    gives_enthalpies,
    looks_like_sequence,
    parse_sequence,
    phase_name,
    sequence_of_dots,
    sequence_of_transitions,
    transition_columns,
)
from lcdesign.units import CELSIUS, KELVIN, find_unit

NAN = math.nan
PLAIN, MONOTROPIC = "Cr 85 N 130 Iso", "Cr 112 (N 98) Iso"


def table(name):
    return list(csv.reader((INPUTS / name).read_text(encoding="utf-8").splitlines()))


def read(text, **header):
    """The normal spelling, or the reason for refusing."""
    try:
        return str(parse_sequence(text, **header))
    except InputError as error:
        return str(error).split("': ", 1)[1].split(";")[0]


@pytest.mark.parametrize(
    "row",
    [
        *table("phase-sequences.csv")[1:],
        ["Cr24N35I", 1, 24, 35],
        ["Cr-24-N-35-I", 1, 24, 35],
        ["Cr 112 I (98 N)", 1, 112, 98],
        ["Cr 112 N (98) I", 1, 112, 98],
        ["Cr 24 [17.2] N 35 [0.3] I", 1, 24, 35],
        ["C 54 C 60 N 80 I", 1, 54, 80],
        ["Iso 149 SmA* 122 SmC*", 1, "", 149],
        ["Cr 90 N >300 dec", 1, 90, ""],
        ["cr 80 (sma 60) n 100 iso", 1, 80, 100],
        [table("tables/dashes.csv")[1][1], 1, -20, 35],
        ["Cr 31 (N [-60]) I", 0, 31, ""],
        ["I 85 Cr", 0, "", ""],
        ["Cr 85 SmA 100 N", 1, 85, ""],
        ["Cr 112 (SmA 80 N) I", 1, 112, ""],
    ],
)
def test_class_melting_and_clearing(row):
    found = parse_sequence(row[0])
    wanted = [NAN if value == "" else float(value) for value in row[1:]]
    assert [found.lc, found.melting_c, found.clearing_c] == pytest.approx(wanted, nan_ok=True)


def test_every_written_sequence():
    lines = (INPUTS / "tables" / "written-sequences.txt").read_text(encoding="utf-8").splitlines()
    assert list(map(read, lines)) == [
        "it names no phases",
        "Cr 85 [32.1 kJ/mol] SmC 110 [1.2 kJ/mol] N 130 [0.8 kJ/mol] Iso",
        "Cr 85 [32.1 kJ/mol] N 130 [0.8 kJ/mol] Iso",
        "Cr 85 [32.1] N 130 [0.8] Iso",
        "Cr 85 [78.2 J/g] N 130 [1.8 J/g] Iso",
        "Cr 112 [40.1] (N 98 [0.5]) Iso",
        "Cr 112 (N 98 [0.5]) Iso",
        MONOTROPIC,
        *["Cr 102 NTB 103 N 116 Iso"] * 2,
        "Cr 110 B2 160 Iso",
        "Cr 69 Colr 122 Iso",
        "Cr 60 Cr 85 N 130 Iso",
        PLAIN,
        *["Cr 180 N >290 dec"] * 2,
        *[PLAIN] * 2,
        "Cr 84.85 N 129.85 Iso",
        *[PLAIN] * 2,
        "Cr 85 (SmA 70) N 130 Iso",
        *[MONOTROPIC] * 2,
        "mp 85",
        "Cr 85 Iso",
        "oil",
        PLAIN,
        "Cr 31 (N [-60]) Iso",
        "Cr 85 SmC ? N 130 Iso",
        "1300 °C is too hot for an organic compound, so it is probably a typo",
        PLAIN,
    ]
    assert [line for line in lines if not looks_like_sequence(line)] == ["oil"]


SPELLINGS = {
    PLAIN: [
        "Cr 85 C N 130 C I",
        "Cr85 N130 I",
        "cr85n130i",
        "Cr 185 °F N 266 °F I",
        "Cr 358.15 N 403.15 K",
        "K 358.15 K N 403.15 K I",
        "Cr 358.15 N 403.15 I (K)",
        "Cr - 85 - N - 130 - I",
        "Cr−85−N−130−I",
        "Cr 85; N 130; I",
        "Cr (85 °C) N (130 °C) I",
        "Cr 84-6 N 129.5–130.5 I",
        "Cr 85 ± 1 N 130 I (DSC, 10 K/min)",
        "Cr 85ᵃ N 130[b] I",
        "Cr 85 (60) N 130 (128) I",
        "Cr 85 N 130 I 300 dec",
        "I 128 N 60 Cr 85 N 130 I",
        "Cr 85 N 130 I\nI 128 N 60 K",
        "TCr-N = 85 °C, TNI = 130 °C",
        "T(Cr-N) 85; T(N-I) 130",
        "85 (Cr-N), 130 (N-I)",
        "mp 85, T_NI 130",
        "crystal 85 nematic 130 isotropic liquid",
    ],
    MONOTROPIC: [
        "Cr 112 (N) 98 I",
        "Cr 112 N 98 I",
        "Cr 112 [N 98] I",
        "mp 112 (N 98)",
        "I 98 N 60 Cr (mp 112)",
        "Cr 112 (monotropic N at 98) I",
        "Cr 112 I (cooling: I 98 N 60 Cr)",
        "Cr 112 I (heating); I 98 N 60 Cr (cooling)",
        "Cr 112 I, N 98 on cooling",
        "1st heating: Cr 112 I; cooling: I 97 N 20 g; 2nd heating: g 22 N 98 I",
        "first heating Cr 112 I, second heating Cr 90 N 98 I",
        "Cr-I 112, (N-I 98)",
        "Cr→I 112; I→N 98",
    ],
    "Cr -20 N 35 Iso": ["Cr--20-N-35-I", "Cr-20 N 35 I", "Cr − 20 N 35 I", "Cr –20 – N 35 – I", "Cr -21 to -19 N 35 I"],
    "Cr 50 SmG 60 SmF 70 SmC 80 Iso": ["Cr 50 G 60 SmF 70 SmC 80 I", "K 50 CrG 60 F 70 C 80 Is"],
    "glass 20 N 80 Iso": ["G 20 N 80 I", "Tg 20 N 80 I", "g 20 N 80 I"],
    "glass 20 Cr 100 N 130 Iso": ["g 20 N 50 Cr 100 N 130 I"],
    "Cr 50 SmI 60 SmC 80 Iso": ["Cr 50 I 60 C 80 Is"],
    "Iso 128 N 60 Cr": ["I 128 N 60 K", "I-N 128, N-Cr 60", "cooling: Cr 60 N 128 I", "I 401.15 K N 333.15 K Cr"],
    "cooling: N 33.5 SmA": ["N 33.5 SmA"],
    "Cr 150 [30.1] Iso": ["Cr 150 (30.1) I", "Cr (30.1) 150 I", "Cr 150 (30.1, 71.2) I"],
    "Cr 69 [35.2] Iso": ["Cr 69 (35.2) I 40 (-30.1) Cr"],
    "oil": ["liquid at rt"],
    "Cr 112 (X 98) Iso": ["Cr 112 (98 °C) I"],
    "Cr 31 (N [-60]) Iso": ["Cr 31 (N -60, extrapolated) I", "Cr 31 (N -60) (virtual) I"],
    "Cr 435 N 565 °C Iso": ["Cr 435 N 565 I (°C)"],
    "no mesophase": ["none", "No mesophase", "non-mesogenic", "not LC", "not liquid crystalline"],
}


@pytest.mark.parametrize(("text", "normal"), [(text, normal) for normal in SPELLINGS for text in SPELLINGS[normal]])
def test_other_spellings(text, normal):
    assert read(text) == normal
    assert looks_like_sequence(text) == any(map(str.isdigit, text))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table("tables/bare-bracket.csv")[1][1], "monotropic transition or an enthalpy"),
        ("Cr 458 N 503 I", "kelvin"),
        ("Cr 24 K N 35 K I", "look like °C"),
        ("Cr 24 °K N 35 °K I", "look like °C"),
        ("Cr - 20 N 35 I", "minus sign or a separator"),
        ("Cr -24- N -35- I", "minus sign or a separator"),
        ("I 128 N 60 C", "crystal, smectic C or Celsius"),
        ("I 401 N 333 K", "crystal or kelvin"),
        ("Cr 31 [N -60] I", "virtual"),
        ("Cr 85 Nn 130 I", "'Nn' is no phase"),
        ("Cr 85 SmA 130 N 100 I", "out of order"),
        ("Cr 185 N 19 I", "out of order"),
        ("Cr 85 SmC N 130 I", "no temperature stands between SmC and N"),
        ("Cr 85 N 85-130 I", "too wide a range"),
        ("Cr 85 (N 70 I", "not closed"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_sequence(text)
    assert looks_like_sequence(text)


def test_what_the_header_says():
    found = parse_sequence(table("tables/sequences-in-kelvin.csv")[1][1], unit=KELVIN)
    assert (found.melting_c, found.clearing_c) == (23.85, 34.85)
    assert read("Cr 85 °C N 130 I", unit=KELVIN) == PLAIN
    assert "look like °C" in read(PLAIN, unit=KELVIN)
    assert parse_sequence("Cr 435 N 565 I", unit=CELSIUS).clearing_c == 565
    assert read("Cr 69 (35.2) I", enthalpy_unit=find_unit("J/g")) == "Cr 69 [35.2 J/g] Iso"
    assert read("Cr 69 (35.2) I", brackets_are_enthalpies=True) == "Cr 69 [35.2] Iso"
    assert gives_enthalpies("Cr 137 (35.1) N 186 (2.1) Iso") and not gives_enthalpies("Cr 85 (60) N 130 (128) I")
    assert read("Cr 60 N 128 I", cooling=True) == "Iso 128 N 60 Cr"


def test_bounds_enthalpies_and_what_is_not_said():
    found = parse_sequence("Cr <25 (-7.2 kcal/mol) N >350 (1.1) dec.")
    assert (found.melting_bound, found.clearing_bound) == (("<", 25), (">", 350))
    assert math.isnan(found.melting_c) and math.isnan(found.clearing_c)
    assert (found.melting_enthalpy, found.clearing_enthalpy) == ((7.2, find_unit("kcal")), (1.1, find_unit("kcal")))
    assert parse_sequence("Cr 85 [32.1] I").melting_enthalpy == (32.1, None)
    assert [parse_sequence(text).lc for text in ("mp 85", "oil", "mp 250 (dec.)", "none")] == [None, None, None, False]
    assert parse_sequence("Cr 31 (N [-60]) I").virtual[0].upper_c == -60


def test_only_one_plain_run_can_label_frames():
    assert parse_sequence("Iso 149 SmA* 122 SmC*").names_every_temperature
    for text in ("oil", "none", "mp 85", MONOTROPIC, "Cr 85 N 130 I 128 N 60 Cr", "Cr <25 N 60 I"):
        assert not parse_sequence(text).names_every_temperature


@pytest.mark.parametrize(
    ("runs", "wanted"),
    [
        (["Cr 150 [30.1] I", "I 97 N 92 NTB"], "Cr 150 [30.1] (NTB 92) (N 97) Iso"),
        (["Cr 102 NTB 103 N 116 I", "I 115 N 102 Ntb 5 g"], "Cr 102 NTB 103 N 116 Iso"),
        (["Cr 85 N 130 I", "Cr 80 N 129 I", "I 128 N 70 SmA"], "Cr 85 (SmA 70) N 130 Iso"),
        (["mp 85", "I 128 N 70 SmA 60 Cr"], "Cr 85 (SmA 70) N 128 Iso"),
        (["Cr 85 SmC - N 130 I", "I 128 N 100 SmC"], "Cr 85 SmC 100 N 130 Iso"),
        (["Cr 85 N", "I 128 N"], "Cr 85 N 128 Iso"),
        (["Cr 112 I", "none", "I 98 N"], MONOTROPIC),
        (["mp 85", "none"], "Cr 85 Iso"),
        (["oil", "I 5 N -40 g"], "Iso 5 N -40 glass"),
    ],
)
def test_runs_combine_in_any_order(runs, wanted):
    assert {str(combine(*map(parse_sequence, order))) for order in permutations(runs)} == {wanted}


def test_a_sheet_of_heating_and_cooling():
    rows = list(openpyxl.load_workbook(INPUTS / "tables" / "heating-and-cooling.xlsx").active.values)[3:]
    found = {row[0]: combine(*(parse_sequence(cell) for cell in row[2:] if cell)) for row in rows}
    assert [s.melting_c for s in found.values()] == [float(re.search(r"\d+", row[2])[0]) for row in rows]
    families = {phase.family for sequence in found.values() for phase in sequence.mesophases}
    assert families == {"N", "NTB", "NF", "B1", "B2", "SmC", "Colh"}
    assert [found[code].clearing_c for code in ("JK-1", "JK-9", "JK-17")] == [97, 188, 99]
    assert [code for code in found if not found[code].lc] == [f"JK-{n}" for n in range(22, 27)]


NAMES = {
    "Cr": ["Cr", "K", "Cr1", "Cr II", "Cryst", "cr"],
    "Colh": ["Colh", "Colhex", "Colₕ", "Dh", "Col_h", "Col h", "Colho", "Colh(p6mm)"],
    "Colr": ["Colr", "Colr(c2mm)", "Col_{rec}", "Colr/p2gg"],
    "Cub": ["Cub", "cubic", "Cub (Ia3d)", "Cub/Im-3m"],
    "B2": ["B2", "B₂", "B_2"],
    "SmCPA": ["SmCPA", "SmCP_A", "SmCPa"],
    "SmCA*": ["SmCA*", "SmC*A", "SmC_A^*", "SmC*_{A}", "SCA*"],
    "SmC*": ["SmC*", "Sc*", "C*", "Sm C*"],
    "SmA": ["SmA", "SA", "S_A", "Sm A", "Sm-A", "smectic A", "SMA", "A"],
    "NF": ["NF", "N_F", "Nf", "N F"],
    "NTB": ["NTB", "Ntb", "N_TB", "N_{TB}", "N TB"],
    "N*": ["N*", "Ch", "cholesteric"],
    "BPII": ["BPII", "BP II", "BP2"],
    "Iso": ["I", "Iso", "Isotr", "is", "IL"],
}


def test_one_phase_has_one_name():
    assert {name: {phase_name(word) for word in words} for name, words in NAMES.items()} == {n: {n} for n in NAMES}
    assert not any(map(phase_name, ["none", "name", "notes", "colour", "smiles", "small", "code", "sample", "T1", ""]))


@pytest.mark.parametrize(
    "text",
    [
        *[
            "85",
            "-20",
            "120-122",
            "1,5",
            "5CB",
            "K15",
            "K 15",
            "I52",
            "C8",
            "Cr2",
            "B2",
            "N-12",
            "C8-N-12",
            "JK-1",
            "E7",
        ],
        *[CB5, "C1CCCCC1I", "N1CC1", "IC1CCC1", "C8H17I", "Cr_24_N_35_I.png", "Iso 120 N.jpg", "2024-05-01"],
        *["4-cyano-4'-pentylbiphenyl", "N,N-dimethyl-4-nitroaniline", "N-(4-methoxybenzylidene)-4-butylaniline"],
        *["I made 5 g", "Batch 2 A", "yield 5 g", "N at 35 C", "see ref. 12", "SmA fans, photo 3", "Sample 3 N"],
        *["not LC", "N", "oil", "dried 2 h in N2", "Table I, entry 4", "C 72.1, H 6.5, N 4.2", "1 N HCl"],
    ],
)
def test_other_cells_are_no_sequences(text):
    assert not looks_like_sequence(text)


def test_the_table_of_dots():
    columns, *rows = table("tables/dots.csv")
    assert dot_columns(columns, rows) == [1, 2, 3, 4, 5, 6, 7]
    found = [read(sequence_of_dots(columns[1:], row[1:])) for row in rows]
    assert found == ["Cr 100 N 140 Iso"] * 3 + ["Cr 100 SmC 110 N 140 Iso"] * 9


@pytest.mark.parametrize(
    ("headers", "cells", "wanted"),
    [
        ("Cr|column_3|N|column_5|I", "●|112|(●)|(98)|●", MONOTROPIC),
        ("Cr|T|N|T_2|I", "x|112|(x|98)|x", MONOTROPIC),
        ("K|T/°C|S_C|T/°C_2|N|T/°C_3|I", ".|85|-|-|.|130|.", PLAIN),
        ("Cr|T1|SmC|T2|N|T3|I", "•||–|85|•|130|•", PLAIN),
        ("Cr|T (K)|N|T (K)_2|I", "·|358.15|·|403.15|", PLAIN),
        ("Cr|T1|N|T2", "*|85|*|130", PLAIN),
        ("Cr|SmA|N|Iso", "• 112|–|(• 98)|•", MONOTROPIC),
        ("Cr|N|Iso", "• 69 (35.2)|–|•", "Cr 69 [35.2] Iso"),
        ("Cr|N|Iso", "• -20 [32.1]|(• [-60])|•", "Cr -20 [32.1] (N [-60]) Iso"),
        ("Cr|T|ΔH (J/g)|N|T_2|ΔH (J/g)_2|I", "o|112|70|(o)|98|(1.5)|o", "Cr 112 [70 J/g] (N 98 [1.5 J/g]) Iso"),
        ("Cr|T/K [ΔH/kJ mol-1]|I", "•|358.15 [32.1]|•", "Cr 85 [32.1 kJ/mol] Iso"),
        ("Cr|T1|G|T2|N|T3|I", "•|50|•||•|290 dec|•", "Cr 50 SmG ? N >290 dec"),
        ("Iso|T1|N|T2|Cr", "•|128|•|60|•", "Iso 128 N 60 Cr"),
    ],
)
def test_layouts_of_dots(headers, cells, wanted):
    headers, cells = headers.split("|"), cells.split("|")
    block = dot_columns(["n", *headers, "yield"], [["5", *cells, "80"]])
    assert block == list(range(1, len(headers) + 1))
    assert read(sequence_of_dots(headers, cells)) == wanted
    assert sequence_of_dots(headers, [""] * len(headers)) == ""


def test_other_tables_have_no_dots_or_transitions():
    assert dot_columns(["name", "C", "H", "N"], [["5CB", "86.7", "7.7", "5.6"]]) == []
    assert dot_columns(["n", "N", "SmA", "SmC", "mp"], [["5", "x", "x", "", "60"]]) == []
    assert transition_columns(table("tables/other-names.csv")[0]) == []
    assert transition_columns(["A-B", "C/H", "n-m", "ΔH Cr-N", "N-I (kJ/mol)", "T/K", "Tc", "Tiso", "Cr-N"]) == []


@pytest.mark.parametrize(
    ("headers", "cells", "wanted"),
    [
        ("Cr-N|N-I", "85|130", PLAIN),
        ("T_N-I (K)|T_Cr-N (K)", "403.15|358.15", PLAIN),
        ("T(Cr–N)/°C|TNI", "85|130", PLAIN),
        ("Cr→SmC|Cr→N|SmC→N|N→Iso", "–|85||130", PLAIN),
        ("Cr-I|N-I", "112|(98)", MONOTROPIC),
        ("Cr-I|I-N", "112|98", MONOTROPIC),
        ("Cr-N|T_SmA-N|N-I", "-20 (9.1)|(-30)|35", "Cr -20 [9.1] (SmA -30) N 35 Iso"),
        ("Cr-SmA|SmA-N|N-I", "60||90", "Cr 60 SmA ? N 90 Iso"),
        ("Cr-N/I|N-I", "112|(98)", MONOTROPIC),
        ("Cr-SmA/N|SmA-N|N-I", "85||130", PLAIN),
    ],
)
def test_a_column_for_each_transition(headers, cells, wanted):
    headers, cells = headers.split("|"), cells.split("|")
    assert transition_columns(["n", *headers]) == list(range(1, len(headers) + 1))
    assert read(sequence_of_transitions(headers, cells)) == wanted


@settings(max_examples=200)
@given(st.data())
def test_one_sequence_in_many_notations(data):
    def pick(*options):
        return data.draw(st.sampled_from(options))

    middle = data.draw(st.sets(st.sampled_from(list(NAMES)[1:-1]), min_size=1, max_size=3))
    names = [name for name in NAMES if name in {"Cr", *middle, "Iso"}]
    tenths = data.draw(st.sets(st.integers(-900, 3000), min_size=len(names) - 1, max_size=len(names) - 1))
    limits = [value / 10 for value in sorted(tenths)]
    symbol, in_header = pick("", "°C", " °C", " ℃", " K", " °K", " °F"), pick(False, True)
    unit, mark, minus = find_unit(symbol or "°C"), pick(".", ","), pick("-", "−", "–")
    about, doubt = pick("", "~", "ca. "), pick("", " ± 0.5")
    heat = pick("", " [1.5]", " (1.5)", " (ΔH = 1.5)", " (-1.5 kJ mol⁻¹)", " [1.5 J/g]")
    numbers = [f"{unit.from_base(limit):z.2f}".replace(".", mark).replace("-", minus) for limit in limits]
    numbers = [f"{about}{number}{doubt}{'' if in_header else symbol}{heat}" for number in numbers]
    words = [pick(*NAMES[name]) for name in names]
    before, after = pick((" ", " "), (" ", " - "), (" • ", " "), (" → ", " → "), (" ", ", "), ("\u00a0", "; "))
    heating = "".join(f"{word}{before}{number}{after}" for word, number in zip(words, numbers)) + words[-1]
    cooling = " ".join(f"{word} {number}" for word, number in zip(words[::-1], numbers[::-1])) + " Cr"
    pairs = ", ".join(f"{low} → {high} {number}" for low, high, number in zip(names, names[1:], numbers))
    text = pick(heating, pairs, f"{heating}; {cooling}", f"cooling: {cooling} / heating: {heating}")
    found = parse_sequence(text, unit=unit if in_header else None)
    assert [phase.name for phase in found.phases] == names
    assert [phase.upper_c for phase in found.phases[:-1]] == pytest.approx(limits)
    assert {phase.enthalpy and phase.enthalpy[0] for phase in found.phases[:-1]} == {1.5 if heat else None}
    assert looks_like_sequence(text)


PIECES = [
    "Cr",
    "N",
    "SmA",
    "I",
    "g",
    "G",
    "K",
    "C",
    "mp",
    "dec",
    "(",
    ")",
    "[",
    "]",
    "24",
    "80",
    "130",
    "-5",
    ">300",
    "(N",
    "20)",
    "(1.5)",
    "[2_J/g]",
    "-",
    "?",
    ";",
    "cooling:",
    "none",
    "Cr-N",
    "N-I",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join))
@example("Cr 112 [40.1] (SmA ?) (N 98 [0.5]) (B2 [-60]) I")
def test_any_text_is_refused_or_comes_back_from_its_normal_spelling(text):
    try:
        found = parse_sequence(text)
    except InputError as error:
        assert str(error).startswith("cannot read the phase sequence") and "\n" not in str(error)
    else:
        assert parse_sequence(str(found)) == found


@pytest.mark.parametrize("piece", ["1", "(", "Cr 1 ", "1 K ", "N", "- ", "• 1", "1 (1) ", "Cr 1 I 1 N 1 ", "•1 "])
@pytest.mark.parametrize("length", [990, 1_000_000])
def test_long_text_is_quick(piece, length):
    text = "Cr " + piece * (length // len(piece)) + "!"
    start = time.process_time()
    looks_like_sequence(text), looks_like_sequence(text[3:]), gives_enthalpies(text)
    with pytest.raises(InputError):
        parse_sequence(text)
    assert time.process_time() - start < 0.5


def test_the_manuals_table():
    page = (ROOT / "docs" / "phase-sequences.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*`) \| `(.*?)` \|.*\|$", page, re.MULTILINE)
    assert len(rows) > 15
    for written, normal in rows:
        assert set(map(read, re.findall("`(.*?)`", written))) == {normal}
