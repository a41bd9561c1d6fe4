"""Ordinary lab files give the right result, or a refusal that names the cause. The numbers are invented."""

import datetime
import io
import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from conftest import CB5, DATA, INPUTS, cli
from hypothesis import given
from hypothesis import strategies as st

import lcdesign
from lcdesign import InputError
from lcdesign.design.goal_reading import parse_goal
from lcdesign.files.amounts import read_amount
from lcdesign.quantities import CLEARING, CLEARING_ENTHALPY, ENTHALPY, MELTING, TEMPERATURE, WAVELENGTH

TABLES, MIXTURES, SPECTRA = (INPUTS / name for name in ("tables", "mixtures", "spectra"))
CYANOBIPHENYLS = "C{n}c1ccc(-c2ccc(C#N)cc2)cc1"
NAN = math.nan


@pytest.fixture
def written(tmp_path):
    def write(text, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding=encoding)
        return tmp_path / name

    return write


def measured(source, n, template=CYANOBIPHENYLS, **options):
    row = lcdesign.series(template, [n], measured=source, **options).iloc[0]
    return [row["measured_melting_c"], row["measured_clearing_c"]]


@pytest.mark.parametrize(
    ("name", "n", "wanted"),
    [
        ("sequences-in-kelvin.csv", 5, [23.85, 34.85]),
        ("degrees-kelvin.csv", 5, [23.85, 34.85]),
        ("enthalpy-first.csv", 5, [24, 35]),
        ("tc-and-tiso.csv", 5, [60, 90]),
        ("other-names.csv", 5, [60, 90]),
        ("ranges-and-bounds.csv", 5, [NAN, 85]),
        ("ranges-and-bounds.csv", 8, [121, NAN]),
        ("dashes.csv", 5, [-20, 35]),
    ],
)
def test_measured_temperatures(name, n, wanted):
    assert measured(TABLES / name, n) == pytest.approx(wanted, nan_ok=True)


@pytest.mark.parametrize(
    ("name", "template", "n"),
    [
        ("alkoxybenzoic-acids.csv", "CCCCOc1ccc(C(=O)O)cc1", [4, 8, 12]),
        ("odd-dimers.csv", "N#Cc1ccc(cc1)-c1ccc(cc1)OC{n}Oc1ccc(cc1)-c1ccc(cc1)C#N", [5, 7]),
    ],
)
def test_a_measured_mesogen_is_one(name, template, n):
    assert lcdesign.series(template, n, measured=TABLES / name)["lc"].all()


def test_limits_and_enthalpies_are_kept(written):
    rows = lcdesign.check_data(TABLES / "ranges-and-bounds.csv")
    assert rows["melting_c_limit"][0] == "<25" and rows["lc"][0] and pd.isna(rows["lc"][1])
    row = lcdesign.series(CYANOBIPHENYLS, [5], measured=written("n,phases\n5,Cr 24 (69 J/g) N 35 (0.1 kcal/mol) I\n"))
    assert row["measured_enthalpy_kj_mol"][0] == pytest.approx(69 * 249.36 / 1000, rel=1e-3)
    assert row["measured_clearing_enthalpy_kj_mol"][0] == pytest.approx(0.4184)


def test_heating_and_cooling_belong_together():
    path = TABLES / "heating-and-cooling.xlsx"
    rows = lcdesign.check_data(path).set_index("Code")
    assert (rows["status"] == "ok").all() and rows["lc"].sum() == 25
    assert list(rows.loc["JK-1", ["melting_c", "clearing_c", "enthalpy_kj_mol"]]) == [150, 97, 30.1]
    assert list(rows.loc["JK-2", ["melting_c", "clearing_c"]]) == [102, 116]
    assert rows["clearing_c_limit"]["JK-30"] == ">350"
    for targets in (["Heating", "Cooling"], "phases"):
        model = lcdesign.train(path, targets, method="cart", pool="mesogen2d")
        report = model.report.set_index("target")["molecules"]
        assert (report["melting_c"], report["clearing_c"]) == (30, 24)
        named = " ".join([*report.index, *model.card["skipped"]])
        assert named.count("has_NTB") == named.count("has_Col") == 1 and "has_Nt" not in named


def test_the_journals_table_of_dots():
    rows = lcdesign.check_data(TABLES / "dots.csv")
    assert list(rows["phases"][[0, 3]]) == ["Cr 100 N 140 Iso", "Cr 100 SmC 110 N 140 Iso"]
    assert set(lcdesign.series(TABLES / "dots.csv", "4-9")["measured_clearing_c"]) == {140}


def test_dots_in_lower_case_and_exponents(written):
    rows = lcdesign.check_data(written("n,cr,t1,smc,t2,n,t3,iso\n8,•,1.0E+02,•,110,•,1.4E+02,•\n"))
    assert list(rows["phases"]) == ["Cr 100 SmC 110 N 140 Iso"]


@pytest.mark.parametrize("lost", ["n/a", "NaN", "#DIV/0!"])
def test_a_first_row_without_its_value_is_no_header(written, lost):
    rows = lcdesign.check_data(written(f"photo,T (K)\na.jpg,{lost}\nb.jpg,300\nc.jpg,301\n"))
    assert list(rows["photo"]) == ["a.jpg", "b.jpg", "c.jpg"] and rows["temperature"][1] == 26.85


def test_check_passes_over_a_sheet_of_notes():
    assert lcdesign.check_data(TABLES / "notes-sheet-first.xlsx")["wavelength_nm"][0] == 530.1


def test_kelvin_is_converted_before_it_meets_the_database(public_data):
    path, options = TABLES / "train-in-kelvin.csv", {"method": "cart", "pool": "mesogen2d"}
    first = pd.read_csv(path)[:1]
    pooled = lcdesign.screen(first, lcdesign.train(path, "melting (K)", add_database=True, **options))
    assert pooled["melting_c"][0] == pytest.approx(40, abs=30)
    # Alone, a target keeps the unit that its name states.
    assert lcdesign.screen(first, lcdesign.train(path, "melting (K)", **options))["melting (K)"][0] > 300
    assert lcdesign.screen(first, lcdesign.train(path, "melting", **options))["melting"][0] < 70


TEMPERATURES = {"°C": (1, 0), "K": (1, 273.15), "°K": (1, 273.15), "°F": (1.8, 32), "deg C": (1, 0), "℃": (1, 0)}
HEATS = {"kJ/mol": 1, "kJ mol⁻¹": 1, "J/mol": 1000, "kcal/mol": 1 / 4.184, "J/g": 4, "J g-1": 4, "cal/g": 4 / 4.184}


@given(
    names=st.tuples(
        st.sampled_from(["Tm", "m.p.", "Melting point", "T_Cr-N", "MELTING"]),
        st.sampled_from(["ΔH", "enthalpy", "Melting enthalpy", "dH_fus"]),
        st.sampled_from(["T_NI", "Tiso", "Clearing temperature", "T(N-I)", "cl.p."]),
    ),
    temperature=st.sampled_from(list(TEMPERATURES)),
    heat=st.sampled_from(list(HEATS)),
    place=st.sampled_from(["{} ({})", "{} [{}]", "{} / {}", "{} in {}", "row", "cell", "title"]),
    style=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("xlsx", ".")]),
    order=st.permutations(range(5)),
)
def test_one_table_in_many_units_headers_and_layouts(tmp_path_factory, names, temperature, heat, place, style, order):
    (scale, offset), (separator, mark) = TEMPERATURES[temperature], style
    truth = np.array([[24.0, 17.5, 35.5], [54.5, 25.0, 80.0], [-12.5, 31.0, 140.0]])
    values = truth * [scale, HEATS[heat], scale] + [offset, 0, offset]
    units = [temperature, heat, temperature]
    header = [place.format(*pair) if "{" in place else pair[0] for pair in zip(names, units)]
    rows = [[*header, "name", "Mw"], *([[*units, "", "g/mol"]] if place == "row" else [])]
    for label, own in zip("abc", values):
        cells = [f"{x:.4f}".replace(".", mark) + (f" {unit}" if place == "cell" else "") for x, unit in zip(own, units)]
        rows.append([*cells, label, "250"])
    title = [
        [f"Transitions ({temperature}) and enthalpies [{heat}]" if place == "title" else "Batch of March", *[""] * 4]
    ]
    frame = pd.DataFrame(title + [[row[i] for i in order] for row in rows])
    path = tmp_path_factory.mktemp("table") / ("t.xlsx" if separator == "xlsx" else "t.csv")
    if separator == "xlsx":
        frame.to_excel(path, header=False, index=False)
    else:
        frame.to_csv(path, sep=separator, header=False, index=False)
    read = lcdesign.check_data(path)[["melting_c", "enthalpy_kj_mol", "clearing_c"]]
    assert read.to_numpy() == pytest.approx(truth, abs=1e-3)


@pytest.mark.parametrize(
    ("quantity", "means", "does_not"),
    [
        (
            MELTING,
            ["Tm/K", "mp_c", "Tm (onset)"],
            ["melting enthalpy", "Tm (kJ/mol)", "melting_c_lo", "m", "ΔTm", "Tg"],
        ),
        (CLEARING, ["T_c", "N-I", "TNI (K)"], ["Cp (J/g/K)", "clearing entropy", "Tcr", "Iso", "Cl", "Tc cooling"]),
        (ENTHALPY, ["ΔHm (J/g)", "heat of fusion"], ["ΔH_NI", "clearing enthalpy (kJ/mol)", "ΔS (J/(mol K))"]),
        (CLEARING_ENTHALPY, ["ΔH_NI", "clearing enthalpy"], ["ΔH", "melting enthalpy"]),
        (TEMPERATURE, ["stage (°C)", "T", "Temp. [K]"], ["t (s)", "time", "rate (K/min)", "C", "temperature error"]),
        (WAVELENGTH, ["λmax (nm)", "Wave (nm)", "Wavenumber (cm-1)"], ["FWHM (nm)", "peak height", "Δλ", "pitch_nm"]),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_what_headers_mean(quantity, means, does_not):
    assert [header for header in means + does_not if quantity.rank(header) is not None] == means


@pytest.mark.parametrize(
    ("text", "number", "bound", "unit"),
    [
        ("120–122", 121, "", None),
        ("120-2 °C", 121, "", "°C"),
        ("-22 to -20", -21, "", None),
        ("530 ± 2 nm", 530, "", "nm"),
        ("< −20", -20, "<", None),
        ("250 (dec.)", 250, ">", None),
        ("250d", 250, ">", None),
        ("ca. 85,5", 85.5, "", None),
        ("85 [32.1]", 85, "", None),
        ("85a", 85, "", None),
        ("297K", 297, "", "K"),
        ("(85) °C", 85, "", "°C"),
    ],
)
def test_amounts(text, number, bound, unit):
    amount = read_amount(text)
    assert (amount.number, amount.bound, amount.unit and amount.unit.symbol) == (number, bound, unit)


@pytest.mark.parametrize("text", ["5CB", "20-25-55", "12 13", "122-120", "2024-05-01", "85 N 130", "x"])
def test_no_amounts(text):
    assert read_amount(text) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("n,Tm,Tiso\n5,297,308\n8,294,313\n", "as if in kelvin"),
        ("n,phases\n5,Cr 297 N 308 I\n", "as if in kelvin"),
        ((TABLES / "bare-bracket.csv").read_text(), "monotropic"),
        ("n,Tm (K)\n5,24\n8,21\n", r"if it is °C"),
        ("n,melting_c\n5,520\n8,390\n", r"if it is K"),
        ("n,melting_c\n5,24\n8,2100\n", "row 3: in melting_c, 2100 °C is no melting point"),
        ("n,Tm,ΔH\n5,24,17200\n", "if it is J/mol"),
        ("n,Tm\n5,24 kJ/mol\n", "and not in °C"),
        ("n,Tm\n5,24-80\n", "too wide a range"),
        ("n,Tm,m.p.\n5,24,25\n", r"'Tm', 'm.p.' could each be melting_c.*`use` melting_c=COLUMN"),
        ("n,Tm,Tm\n5,24,25\n", "could each be melting_c"),
        ("n,Tm,Tc\n5,60,20\n8,61,25\n", "is it a crystallisation"),
        ("n,ours,theirs\n5,Cr 24 N 35 I,Cr 22 N 34 I\n", "could each be phases"),
        ("n,Tm,phases\n5,80,Cr 24 N 35 I\n", "contradicts its phase sequence"),
    ],
)
def test_what_cannot_be_known_is_refused(written, text, words):
    with pytest.raises(InputError, match=words):
        measured(written(text), 5)


def test_the_user_settles_a_column_and_is_told_what_was_read(written):
    path = written("n,Tm,m.p.,Tc (K),note\n5,24,25,308.15,x\n")
    assert cli("series", CYANOBIPHENYLS, "--measured", path).fails_with("--use melting_c=COLUMN")
    result = cli("series", CYANOBIPHENYLS, "--n", 5, "--measured", path, "--use", "melting=m.p.", "--format", "csv")
    assert list(result.table.loc[0, ["measured_melting_c", "measured_clearing_c"]]) == [25, 35]
    assert "used 'n', 'm.p.' as melting_c (taken as °C), 'Tc (K)' as clearing_c (from K)" in result.err
    assert "; left 'Tm', 'note'." in result.err


def test_reports_that_disagree_are_named(written):
    rows = lcdesign.series(CYANOBIPHENYLS, [5], measured=written("n,Tm\n5,24\n5,42\n"))
    assert "Rows 2, 3 disagree on melting_c; their median is used." in rows.attrs["notes"]


def test_workbooks(tmp_path):
    for name in ("strict.xlsx", "empty-fill.xlsx"):
        assert list(lcdesign.screen(TABLES / name)["canonical_smiles"]) == [CB5]
    assert list(lcdesign.screen(TABLES / "short-first-sheet.xlsx")["name"]) == ["5CB"]
    result = cli("screen", TABLES / "two-sheets.xlsx", "--format", "csv")
    assert list(result.table["name"]) == ["5CB", "8CB"] and "Other sheets, which --sheet chooses: '2025'" in result.err
    assert len(lcdesign.screen(TABLES / "two-sheets.xlsx", sheet=2025)) == 3
    for name in ("notes-sheet-first.xlsx", "merged-header.xlsx"):
        model = lcdesign.mixture_fit(TABLES / name, model="linear")
        assert (model.components, model.response, model.card["measurements"]) == (list("ABC"), "wavelength_nm", 20)
    assert cli("mixture", "fit", TABLES / "uncached-formulas.xlsx").fails_with("formulas have no saved values")
    assert cli("screen", TABLES / "numbers.xlsx", "-o", tmp_path / "o.xlsx").code == 0
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "o.xlsx").active["D"][1:3]] == [1.5, 2.25]


def test_a_workbooks_errors_dates_merges_and_stray_cells(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "t.xlsx"
    for row in (
        ["smiles", "made", "Tm"],
        [CB5, datetime.date(2026, 3, 1), 1.234],
        [None, None, "#DIV/0!"],
        [CB5, "", "2,5"],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(path)
    rows = lcdesign.check_data(path)
    assert list(rows["melting_c"]) == pytest.approx([1.234, NAN, 2.5], nan_ok=True) and "#DIV/0!" in rows["reason"][1]
    assert set(rows["canonical_smiles"]) == {CB5} and str(rows["made"][0]).startswith("2026-03-01")
    book.active["XFD1000000"] = "x"
    book.save(path)
    with pytest.raises(InputError, match="stray far cells"):
        lcdesign.screen(path)


@pytest.mark.parametrize(
    ("name", "encoding", "first"),
    [("gbk-names.csv", "gbk", "戊基氰基联苯"), ("shift-jis-names.csv", "shift_jis", "液晶A")],
)
def test_other_encodings_are_asked_for(name, encoding, first):
    assert cli("screen", TABLES / name).fails_with("--encoding")
    assert lcdesign.screen(TABLES / name, encoding=encoding).iloc[0, 0] == first


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Größe ±2 °C “été” µm²", "cp1252"),
        ("образец", "cp1251"),
        ("℃", "gbk"),
        ("액정", "cp949"),
        ("サンプル", "cp932"),
    ],
)
def test_text_is_right_or_refused_and_never_garbled(written, text, encoding):
    path = written(f"name,smiles\n{text},{CB5}\n", encoding=encoding)
    if encoding != "cp1252":
        with pytest.raises(InputError, match="`encoding`"):
            lcdesign.screen(path)
    assert lcdesign.screen(path, encoding=None if encoding == "cp1252" else encoding)["name"][0] == text


def test_the_column_with_stereo_is_the_structure(written):
    rows = lcdesign.screen(INPUTS / "structures" / "two-smiles-columns.csv")
    assert [reason.split()[1] for reason in rows["reason"]] == ["cis", "Z"]
    flat, cis = "CCCCCC1CCC(c2ccc(C#N)cc2)CC1", "CCCCC[C@H]1CC[C@@H](c2ccc(C#N)cc2)CC1"
    assert "cis" in lcdesign.screen(written(f"smiles,drawn\n{flat},{cis}\n"))["reason"][0]
    assert lcdesign.screen(written(f"name,structure\n8CB,{CB5}\n"))["canonical_smiles"][0] == CB5
    assert lcdesign.screen(written("batch,compound\n1,5CB\n"))["canonical_smiles"][0] == CB5


def test_tables_of_blends():
    assert lcdesign.mixture_eutectic(MIXTURES / "eutectic-in-kelvin.csv").iloc[0][
        ["mol_percent", "eutectic_melting_c"]
    ].tolist() == pytest.approx([63.9, 20.82], abs=0.05)
    model = lcdesign.mixture_fit(MIXTURES / "two-numbers.csv", model="linear")
    assert model.response == "λmax (nm)" and "'λmax (nm)' as wavelength_nm; left 'FWHM'" in model.summary().notes[1]
    assert lcdesign.mixture_fit(MIXTURES / "plus-minus.csv", model="linear").response_range == [460, 713]
    notes = lcdesign.mixture_fit(MIXTURES / "named-cells.csv", model="linear").card["notes"]
    assert "'cell' as a process variable" in notes[0]
    rows = lcdesign.color(MIXTURES / "fourth-component.csv")
    assert set(rows["reason"]) == {"the model does not know CB"} and not rows["in_domain"].any()
    assert set(rows["color"]) == {"unknown"} and rows["COC"][0] == 18


def test_units_of_blends(written):
    green = lcdesign.color("20:25:55")["wavelength_nm"][0]
    assert lcdesign.color(written("COC (g),CC (mg),CP (g)\n0.2,250,0.55\n"))["wavelength_nm"][0] == green
    with pytest.raises(InputError, match="in mol%, and the model was fitted in wt%"):
        lcdesign.color(written("COC (mol%),CC (mol%),CP (mol%)\n20,25,55\n"))
    data = pd.read_csv(DATA / "simulated-blends.csv")
    microns = data.assign(**{"λ (µm)": data.pop("wavelength_nm") / 1000})
    assert lcdesign.mixture_fit(microns, model="linear").response_range[0] > 400
    warm = pd.concat(data.assign(**{"T (°C)": t, "y": data["A"] + t}) for t in (20, 40))
    model = lcdesign.mixture_fit(warm, "y", "linear", process="T (°C)")
    in_kelvin = lcdesign.mixture_predict(written("A,B,C,T (K)\n30,30,40,303.15\n"), model)
    assert in_kelvin["y"][0] == lcdesign.mixture_predict("30:30:40", model, at="86 °F")["y"][0] == pytest.approx(60)
    for target in ("0.55 µm", "18182 cm-1", "550nm"):
        assert lcdesign.color_target(target, top=1)["wavelength_nm"][0] == pytest.approx(550, abs=1.5)
    with pytest.raises(InputError, match=r"write 0\.55 µm"):
        lcdesign.color_target(0.55)


@pytest.mark.parametrize(
    "goal",
    [
        "60-120",
        "333.15-393.15 K",
        "from 333.15K to 120 °C",
        "140 °F to 248 °F",
        "above 393.15, below 333.15 (K)",
        ("333.15 K", 120),
        (140, "248 °F"),
        "melts below 60 and clears above 120",
        pd.Series({"clearing_c": 120, "melting_c": 60}),
    ],
    ids=str,
)
def test_goals_in_any_unit(goal):
    assert [condition.limit for condition in parse_goal(goal).conditions] == pytest.approx([60, 120])


@pytest.mark.parametrize("goal", ["333-393", "above 500", "below 293"])
def test_goals_that_look_like_kelvin(goal):
    with pytest.raises(InputError, match="K"):
        parse_goal(goal)


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("cary-pairs.csv", {"20-25-55": 500, "30-20-50": 620}),
        ("20-25-55.jaz", {"20-25-55": 520}),
        ("avantes-nul.ttt", {"avantes-nul": 550}),
        ("wavenumbers.csv", {"wavenumbers": 530}),
    ],
)
def test_spectrometer_exports(name, wanted):
    rows = lcdesign.mixture_peaks(SPECTRA / name)
    assert dict(zip(rows["sample"], rows["wavelength_nm"])) == pytest.approx(wanted, abs=2)


def test_real_exports_give_one_sample_each(shared):
    rows = lcdesign.mixture_peaks(shared / "instrument-exports")
    assert list(rows["status"]) == ["ok"] * 4 and rows["file"].is_unique


def test_each_sample_has_its_own_wavelengths_and_raw_counts_are_referenced(written):
    nm = np.arange(400.0, 700)
    band, lamp = 30 * np.exp(-(((nm - 520) / 20) ** 2)) + 4, 900 * np.exp(-(((nm - 620) / 90) ** 2)) + 50
    pairs = "".join(
        f"{x},{y:.3f},{x + 80 if x < 650 else ''},{f'{y:.3f}' if x < 650 else ''},\n" for x, y in zip(nm, band)
    )
    path = written(f"a,,b,,\nWavelength (nm),%R,Wavelength (nm),%R,\n{pairs}\nScan,made,by,someone,on,a,Tuesday\n")
    assert list(lcdesign.mixture_peaks(path)["wavelength_nm"]) == pytest.approx([520, 600], abs=1)
    raw = pd.DataFrame({"Dark": 100, "Reference": 100 + lamp, "Sample": 100 + lamp * band / 100}, index=nm)
    assert list(lcdesign.mixture_peaks(raw)["wavelength_nm"]) == pytest.approx([520], abs=1)


@pytest.mark.parametrize("name", ["time-column.csv", "photo-column.csv"])
def test_tables_of_stage_temperatures(name):
    found = lcdesign.texture_transitions(DATA / "simulated-textures" / "run1", temperatures=INPUTS / "images" / name)
    assert sorted(found["temperature"]) == pytest.approx([33.5, 40.5], abs=0.01)


def test_a_stages_log_of_times():
    run, minutes = DATA / "simulated-textures" / "run1", np.arange(0, 10.1, 0.25)
    log = pd.DataFrame({"Time (min)": minutes + 5, "Temperature (K)": 300.15 + 2 * minutes})
    assert list(lcdesign.texture_transitions(run, temperatures=log, interval=30)["temperature"]) == pytest.approx(
        [33.5, 40.5], abs=0.01
    )
    for options, words in (({}, "`interval`"), ({"interval": 300}, "covers 600 s")):
        with pytest.raises(InputError, match=words):
            lcdesign.texture_transitions(run, temperatures=log, **options)


def test_the_labels_of_a_series_are_heeded():
    wanted = lcdesign.color("20:25:55")["wavelength_nm"][0]
    assert lcdesign.color(pd.Series({"CP": 55, "COC": 20, "CC": 25}))["wavelength_nm"][0] == wanted
    assert lcdesign.color(pd.Series({"mine": "20:25:55"}))["wavelength_nm"]["mine"] == wanted
    assert lcdesign.screen({"five": CB5})[["name", "status"]].to_numpy().tolist() == [["five", "ok"]]
    assert lcdesign.screen(pd.DataFrame({"batch": [1]}, index=[CB5]))["canonical_smiles"][CB5] == CB5
    assert measured(pd.Series([24.0], pd.Index([5], name="n"), name="Tm"), 5)[0] == 24


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lcdesign.screen(DATA / "candidates.csv", sheet="a"), "`sheet` applies to a workbook"),
        (lambda: lcdesign.screen(TABLES / "two-sheets.xlsx", sheet="a"), "choose from 2024, 2025"),
        (lambda: lcdesign.screen(CB5, encoding="gbk"), "`encoding` applies"),
        (lambda: lcdesign.screen(DATA / "candidates.csv", encoding="klingon"), "unknown `encoding`"),
        (lambda: lcdesign.screen(io.StringIO(CB5), column="a"), "is no table"),
        (lambda: lcdesign.screen(DATA / "candidates.csv", use="melting_c=name"), "not looked for"),
        (lambda: lcdesign.mixture_plan(3, "centroid", degree=3), "`degree`"),
        (lambda: lcdesign.mixture_fit(DATA / "simulated-blends.csv", model="tree", eliminate=True), "`eliminate`"),
        (lambda: lcdesign.mixture_fit(DATA / "simulated-blends.csv", model="log-linear", transform="none"), "contra"),
        (lambda: lcdesign.design_library(shapes="rod", unsymmetric=True), "`unsymmetric`"),
    ],
    ids=range(10),
)
def test_no_option_is_ignored(call, words):
    with pytest.raises(InputError, match=words):
        call()


def test_no_repeated_option_is_ignored():
    assert cli("color", "20:25:55", "--model", "cubic", "--model", "tree").fails_with("--model is given twice")


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Tm onset (°C),Klp. (°C)\n80,120", [80, 120, None, None]),
        ("Tm peak,Tiso (К)\n32,308.15", [32, 35, None, None]),
        ("mp (K),Tiso\n297.15,308.15", None),
        ("mp (K),Tiso\n297.15,35", [24, 35, None, None]),
        ("mp,Tiso,Units\n77,95,°F", [25, 35, None, None]),
        ("phases,unit\nCr 77 N 95 I,°F", [25, 35, None, None]),
        ("mp (cooling),Tiso (cooling)\n45,118", [None, 118, None, None]),
        ("scan,mp,Tiso\ncooling,45,118", [None, 118, None, None]),
        ("mp (heating),mp (cooling),Tiso (heating),Tiso (cooling)\n80,45,120,118", [80, 120, None, None]),
        ("Heating,,Cooling,\nmp,Tiso,mp,Tiso\n80,120,45,118", [80, 120, None, None]),
        ("mp,clearing point (°C) extrapolated\n80,-60", [80, None, None, None]),
        ("mp,ΔHf,ΔHcryst,Tiso\n30,20,-12,50", [30, 50, 20, None]),
        ("mp,ΔH(SmA-N),ΔH(N-I),enthalpy of vaporization (kJ/mol)\n30,0.5,0.7,90", [30, None, None, 0.7]),
        ("mp,ΔHm (mJ),ΔHm/R\n30,70,9", [30, None, None, None]),
        ("mp,ΔH,Tiso,ΔH\n30,20,50,0.5", [30, 50, 20, 0.5]),
        ("Cr-N,ΔH (J/mol),N-I,ΔH (J/mol)\n30,20000,50,500", [30, 50, 20, 0.5]),
        ("T / K,,ΔH / J mol-1,\nmp,Tiso,melting,clearing\n303.15,323.15,20000,500", [30, 50, 20, 0.5]),
        ("name,T/°C [ΔS/R]\nA,Cr 30 [7.9] N 50 [0.2] I", [30, 50, None, None]),
        ("name,Transitions (°C) [ΔH J/mol]\nA,Cr 24 [17200] N 35 [400] I", [24, 35, 17.2, 0.4]),
        ("n,Cr-N,N-I\n4,78*,(75)a", [78, 75, None, None]),
        ("phases\nCr 78 [25.1]a (N 75)b I", [78, 75, 25.1, None]),
        ("name,Tm (°C),Tc (°C)\nA,24 [17.2 kJ/mol],35 [0.4]\nB,54 [29],80 [0.9]", [24, 35, 17.2, None]),
        ("n,Tm/°C (ΔH/kJ mol-1),TNI/°C (ΔH/kJ mol-1)\n7,54 (29.1),74 (0.6)", [54, 74, 29.1, 0.6]),
        ("n,Tm,TNI (heating),TNI (cooling)\n4,78,,75\n5,48,68,67", [78, 75, None, None]),
        ("n,Melting,,Clearing,\n,T (°C),ΔH (kJ/mol),T (°C),ΔH (kJ/mol)\n5,48,28,68,0.4", [48, 68, 28, 0.4]),
        ("n,mp found,cp\n5,56.5-7.5,135.5-6.5", [57, 136, None, None]),
        ("phases\nCr 85.2(3) N 130.1(2) I", [85.2, 130.1, None, None]),
        ('name,phases\na,"mp 85, bp 130"', [None, None, None, None]),
    ],
)
def test_what_a_dsc_sheet_says(written, text, wanted):
    if wanted is None:
        with pytest.raises(InputError, match="has no unit"):
            lcdesign.check_data(written(text))
        return
    row = lcdesign.check_data(written(text)).iloc[0].dropna()
    assert [row.get(quantity.name) for quantity in (MELTING, CLEARING, ENTHALPY, CLEARING_ENTHALPY)] == wanted


def test_a_second_chain_length_is_not_merged_away(written):
    with pytest.raises(InputError, match="second chain length"):
        measured(written("n,m,mp,Tiso\n5,1,24,35\n5,8,90,140\n"), 5)


@pytest.mark.parametrize("text", ["CP:CC:COC\n55:25:20", "name,blend (cc:coc:cp)\na,25:20:55", "blend\n20:25:55"])
def test_a_header_gives_the_order_of_a_blend(written, text):
    assert lcdesign.color(written(text))[["COC", "CC", "CP"]].values.tolist() == [[20, 25, 55]]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("COC:CC:CB\n55:25:20", "other components"),
        ("Composition in mol%\nCOC,CC,CP\n20,25,55", "is in mol%"),
        ("blend (mol%)\n20:25:55", "is in mol%"),
        ("COC (vol%),CC (vol%),CP (vol%)\n20,25,55", "is in vol%"),
    ],
)
def test_blends_that_the_model_cannot_take(written, text, words):
    with pytest.raises(InputError, match=words):
        lcdesign.color(written(text))


def test_a_pitch_is_no_colour():
    pitches = pd.read_csv(DATA / "simulated-blends.csv").rename(columns={"wavelength_nm": "pitch (nm)"})
    with pytest.raises(InputError, match="not a wavelength"):
        lcdesign.color("30:30:40", lcdesign.mixture_fit(pitches, model="linear"))


@pytest.mark.parametrize("names", [("Dark", "Reference", "S1"), ("I_dark", "I_ref", "I_sample")])
def test_counts_are_referenced_whatever_the_sample_is_called(names):
    nm = np.arange(400.0, 700)
    band, lamp = 30 * np.exp(-(((nm - 520) / 20) ** 2)) + 4, 9000 * np.exp(-(((nm - 620) / 90) ** 2)) + 500
    raw = pd.DataFrame(dict(zip(names, (100, 100 + lamp, 100 + lamp * band / 100))), index=nm)
    assert list(lcdesign.mixture_peaks(raw)["wavelength_nm"]) == pytest.approx([520], abs=1)


def test_wavenumbers_without_their_unit_and_dates_in_names():
    per_cm = np.arange(5000.0, 4000, -2)
    band = 30 * np.exp(-(((per_cm - 4545) / 60) ** 2)) + 4
    spectra = pd.DataFrame({"wavenumber": per_cm, "2024-05-12 20-25-55": band})
    row = lcdesign.mixture_peaks(spectra, components=["A", "B", "C"]).iloc[0]
    assert list(row[["A", "B", "C", "wavelength_nm"]]) == pytest.approx([20, 25, 55, 2200], abs=1)


@pytest.mark.parametrize(
    "goal",
    ["boiling point 60-120", "not 60-120", "isotropic above 120", "cubic from 60 to 120", "never melts above 60"],
)
def test_no_word_of_a_goal_is_ignored(goal):
    with pytest.raises(InputError, match="cannot heed"):
        parse_goal(goal)


@pytest.mark.parametrize(
    "text",
    [
        "n,Transition,T (°C),ΔH (kJ/mol)\n5,Cr-N,24,17\n5,N-I,35,0.4",
        "Chain length (n),mp,cp\n5,24,35\n\na Monotropic transition.\n* From ethanol",
    ],
)
def test_journal_layouts(written, text):
    assert measured(written(text), 5) == [24, 35]


def test_a_bracket_that_excel_made_a_minus_is_refused(written):
    with pytest.raises(InputError, match="Excel"):
        measured(written("n,mp,cp\n5,78,-75\n"), 5)


def test_our_predictions_are_no_measurements(written):
    first = lcdesign.series(CYANOBIPHENYLS, "5-6", measured=written("n,mp,cp\n5,24,35\n"))
    assert measured(first, 5) == [24, 35] and np.isnan(measured(first, 6)).all()


def test_measurements_anchor_a_model_in_kelvin(written):
    rows = lcdesign.check_data(DATA / "simulated-compounds.csv")
    model = lcdesign.train(rows[["canonical_smiles"]].assign(**{"Tm (K)": rows["melting_c"] + 273.15}), "Tm (K)")
    anchored = lcdesign.series(CYANOBIPHENYLS, [5], model=model, measured=written("n,mp\n5,78\n"))
    assert anchored["Tm (K)"][0] == pytest.approx(351.15, abs=0.1)


def test_weighed_blends(written):
    rows = lcdesign.color(written("COC (g),CC (g),CP (mg),Total (g)\n0.2,0.25,550,1\n0.6,0.4,1000,2\n0.4,-,600,1\n"))
    assert rows[["COC", "CC", "CP"]].values.tolist() == [[20, 25, 55], [30, 20, 50], [40, 0, 60]]
    assert list(lcdesign.color(written("COC,CC,CP\n40,,60\n20,,55\n"))["status"]) == ["ok", "error"]
    fourth = lcdesign.color(written("COC (g),CC (g),CP (g),benzoate (g)\n0.2,0.25,0.55,0.3\n"))
    assert not fourth["in_domain"][0] and "benzoate" in fourth["reason"][0]


def test_scatter_and_notes_are_no_response():
    data = pd.read_csv(DATA / "simulated-blends.csv").rename(columns={"wavelength_nm": "TNI"})
    assert lcdesign.mixture_fit(data.assign(SD=data["A"] / 50, notes="ok"), model="linear").response == "TNI"


@pytest.mark.parametrize(("label", "sign"), [("%T", -1), ("Transmittance (%)", -1), ("Transmittance (%)", 1)])
def test_a_band_is_a_dip_in_transmission(label, sign):
    nm = np.arange(400.0, 700)
    spectrum = pd.DataFrame({"nm": nm, label: 50 + sign * (40 * np.exp(-(((nm - 550) / 20) ** 2)) - 40)})
    assert lcdesign.mixture_peaks(spectrum)["wavelength_nm"][0] == pytest.approx(550, abs=1)


def test_check_shows_every_written_sequence():
    rows = lcdesign.check_data(TABLES / "written-sequences.txt").set_index("row")
    assert list(rows.index) == list(range(1, 33)) and list(rows.index[rows["status"] == "error"]) == [1, 5, 31]
    assert "per gram" in rows["reason"][5] and rows["melting_c"][5] == 85
