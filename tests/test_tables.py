import csv
import gzip
import io
import math

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lcdesign
from lcdesign import InputError
from lcdesign.files.atomic import check_output, replacing
from lcdesign.files.numbers import to_number
from lcdesign.files.records import beside_input, write_file, write_stream
from lcdesign.files.tables import Table, read_table


@given(
    rows=st.lists(st.lists(st.integers(-99_999, 99_999), min_size=3, max_size=3), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    title=st.sampled_from(["", "Versuch März\n", "Results, second try\n\n", "sep=;\n"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_way_of_saving_gives_the_same_table(tmp_path_factory, rows, separator, comma, title, newline, encoding):
    text = io.StringIO(title)
    text.seek(0, io.SEEK_END)
    cells = [[f"{value / 100:.2f}".replace(".", "," if comma else ".") for value in row] for row in rows]
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(
        [["a", "µ b", "T °C"], [], *cells, ["", "", ""]]
    )
    path = tmp_path_factory.mktemp("table") / "t.csv"
    path.write_bytes(text.getvalue().replace("\n", newline).encode(encoding))
    table = read_table(path)
    assert table.columns == ["a", "µ b", "T °C"]
    assert (table.matrix(table.columns) * 100).round().tolist() == rows


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("−12,5", -12.5),
        ("1 234,5", 1234.5),
        ("1,234.5", 1234.5),
        ("20 %", 20),
        ("35 °C", 35),
        ("1.8E2", 180),
        (".5", 0.5),
    ],
)
def test_numbers_as_typed(text, value):
    assert to_number(text) == value


@pytest.mark.parametrize("text", ["", "inf", "1e999", "1_0", "1.2.3", "12 13"])
def test_non_numbers(text):
    assert math.isnan(to_number(text))


def test_a_doubtful_comma_is_settled_by_its_neighbours_or_refused():
    def to_numbers(cells, beside=""):
        return list(read_table(pd.DataFrame({"y": cells, "other": beside})).numbers("y"))

    assert to_numbers(["1,500", "2,5"]) == [1.5, 2.5]
    assert to_numbers(["1,500", "900"], "0.25") == to_numbers(["1.500", "900"], "0,25") == [1500, 900]
    with pytest.raises(InputError, match="1,500"):
        to_numbers(["1,500", "900"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"a,b\n", "no rows"),
        ("t.csv", bytes(range(256)) * 9, "not a text file"),
        ("t.csv.gz", gzip.compress(b"a,b\n1,2\n" * 999)[:-20], "truncated"),
        ("t.xlsx", b"PK\3\4 cut", "damaged"),
        ("t.csv", b'a,b\n1,"2\n3,4\n', "quote"),
        ("t.csv", b"a,b\n1,2\n3,4\n5,6,7\n", "row 4"),
        ("t.csv", b"1," * 600_000, "a line of over"),
    ],
    ids=range(8),
)
def test_bad_files_name_their_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / name)


@given(
    st.integers(0, 10_000),
    st.sampled_from(["", " ", '"', "\n"]),
    st.sampled_from(["", "\n", ",,\n", "a,b,c\n", "Total,9,9\n"]),
)
@settings(max_examples=20)
def test_long_files_read_as_the_csv_module_reads_them(tmp_path_factory, odd_row, inside, extra):
    rows = [[f"s{inside}{i}" if i == odd_row else f"s{i}", str(i), "0.5"] for i in range(10_001)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([["a", "b", "c"], *rows])
    path = tmp_path_factory.mktemp("long") / "t.csv"
    path.write_text(text.getvalue().replace("\ns7000,", f"\n{extra}s7000,"))
    table = read_table(path)
    assert table.frame().to_numpy().tolist() == rows
    assert table.row_numbers[-1] == path.read_text().count("\n") - (odd_row == 10_000 and inside == "\n")


def test_units_totals_and_short_utf8(tmp_path):
    (tmp_path / "t.csv").write_text("name,melting\n,K\na,−3.5\nb,２８０\nTotal,276.5\n", encoding="utf-8")
    table = read_table(tmp_path / "t.csv")
    assert table.columns == ["name", "melting (K)"] and list(table.numbers("melting (K)")) == [-3.5, 280]


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=name": ["=1+1", "@x", "-3", "001"], "value": [-1.5, 2, None, 4]})
    stream = io.StringIO()
    write_stream([frame], stream, "csv")
    assert stream.getvalue().splitlines() == ["'=name,value", "'=1+1,-1.5", "'@x,2.0", "-3,", "001,4.0"]
    write_file([frame], tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2]] == [("=1+1", "s"), (-1.5, "n")]


def test_clashing_columns_are_kept():
    joined = beside_input(pd.DataFrame({"lc": [1], "input_lc": [2]}), pd.DataFrame({"lc": [3]}))
    assert joined.to_dict("records") == [{"input_lc": 1, "input_lc_2": 2, "lc": 3}]


def test_a_full_disk_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(InputError, match="No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("out.csv", "old")]
    with pytest.raises(InputError, match="is an input"):
        check_output(path, [str(tmp_path / ".." / tmp_path.name / "out.csv")])


@pytest.mark.parametrize("odd", ["12,5", "", "n/a", "1e2", " 7 ", "True", '"', "3 4", "inf"])
@pytest.mark.parametrize("place", [0, 3000, -1])
def test_a_long_column_reads_as_a_short_one(odd, place):
    cells = [f"{value / 8}".replace(".", ",") for value in range(6000)]
    cells[place] = odd
    table = Table(columns=["x"], cells={"x": cells}, row_numbers=range(6000))
    np.testing.assert_array_equal(table.numbers("x"), list(map(to_number, cells)))


@pytest.mark.parametrize("odd", ["", "total,3,4", "x,1", "x, 007 ,NA", "é,1,2,", "name,a,b", "x,1\ny,2,3,"])
def test_a_long_file_reads_as_a_short_one(tmp_path, odd):
    def rows(before):
        (tmp_path / "t.csv").write_text("name,a,b\n" + "r,1,2\n" * before + f"{odd}\n" + "s,3,4\n" * 600, "utf-8")
        table = read_table(tmp_path / "t.csv")
        return [(number - before, *cells) for number, *cells in zip(table.row_numbers, *table.cells.values())][before:]

    assert rows(30_000) == rows(5)


def test_a_note_beside_a_late_row_of_a_workbook_stops_nothing(tmp_path):
    rows = [["smiles", "mp", None], *([["CCO", 1.5, None]] * 1500), ["CCO", 2, "see the patent"]]
    pd.DataFrame(rows).to_excel(tmp_path / "t.xlsx", header=False, index=False)
    assert lcdesign.check_data(tmp_path / "t.xlsx")["melting_c"].tolist() == [1.5] * 1500 + [2]
