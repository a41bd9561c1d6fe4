import numpy as np
import pandas as pd
import pytest
from conftest import cli
from hypothesis import given
from hypothesis import strategies as st

import lcdesign
from lcdesign import InputError
from lcdesign.formulation.blends import parse_blend
from lcdesign.formulation.fitting.refit import colour_data
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.formulation.ternary import ternary_map
from lcdesign.reports import look
from lcdesign.reports.blends.ternary_map import draw_map, figure_position

NAMES = ["COC", "CC", "CP"]


@given(
    st.lists(st.integers(0, 999), min_size=3, max_size=3).filter(any),
    st.permutations(range(3)),
    st.sampled_from([",", ", ", ";", " "]),
    st.sampled_from(".,"),
)
def test_every_way_of_writing_a_blend(parts, order, joiner, mark):
    words = [f"{part / 10:.1f}".replace(".", mark) for part in parts]
    named = joiner.join(f"{NAMES[i].lower()}={words[i]}%" for i in order)
    for text in (":".join(words), " / ".join(words), named):
        assert parse_blend(text, NAMES) == pytest.approx(np.array(parts) / sum(parts))


@pytest.mark.parametrize(
    ("blend", "cause"),
    [
        ("-5:50:55", "negative"),
        ("0:0:0", "zeros"),
        ("20:80", "2 parts"),
        ("XX=1,CC=2,CP=3", "unknown component"),
        ("20:x:5", "not a number"),
    ],
)
def test_bad_blends_get_one_line(blend, cause):
    assert cli("color", blend).fails_with(cause)


def test_the_papers_test_blends():
    rows = lcdesign.color(["20:25:55", "30:20:50"])
    assert list(rows["wavelength_nm"]) == pytest.approx([549.9, 498.8], rel=0.005)
    assert list(rows["color"]) == ["green", "blue/green"]
    assert rows["pitch_nm"][0] == pytest.approx(rows["wavelength_nm"][0] / 1.5, abs=0.1)
    red, green, blue = bytes.fromhex(rows["hex"][0][1:])
    assert green > 2 * max(red, blue)
    assert list(lcdesign.color(["20:25:55", "30:20:50"], "cubic")["wavelength_nm"]) == [551.7, 497.6]


def test_angle_models_and_regions():
    assert lcdesign.color("4:5:11", angle=60)["wavelength_nm"][0] == pytest.approx(550.5 * (2 / 3) ** 0.5, abs=0.2)
    assert {"cubic", "tree", "network", "class-tree"} <= set(lcdesign.color("20:25:55", "all")["model"])
    rows = lcdesign.color(["25:37:38", "0:100:0"])
    assert (
        list(rows["color"]) == ["infrared", "unknown"]
        and rows["hex"].isna().all()
        and list(rows["in_domain"]) == [True, False]
    )


def test_no_colourless_blend_gets_a_colour(public_data):
    data = colour_data()
    rows = lcdesign.color(data)
    assert rows["color"][99:].isin(["unknown", "infrared"]).all() and len(rows[99:]) == 13
    assert rows["in_domain"][:99].all()
    assert MixtureModel.load("cholesteric").report.query("kept")["left_out_rmse"].item() <= 4.7


def test_an_odd_total_is_reported_by_row():
    rows = lcdesign.color(
        pd.DataFrame({"cp": ["0,55", "0,333", "0,5"], "CC": ["0,25", "0,333", "0,4"], "COC": ["0,2", "0,333", "0,4"]})
    )
    assert list(rows["status"]) == ["ok", "ok", "error"] and "row 3 sums to 1.3" in rows["reason"][2]


@pytest.mark.parametrize("target", [410, 480, 550, 600, 700, 850])
def test_recipes_hit_the_target_as_printed(target):
    recipes = lcdesign.color_target(target, grams=5)
    for written in (list(recipes["blend"]), recipes[["COC_g", "CC_g", "CP_g"]].to_numpy()):
        again = lcdesign.color(written)
        assert again["in_domain"].all() and (again["wavelength_nm"] - target).abs().max() <= 2
    assert list(recipes.filter(like="_g").sum(axis=1)) == pytest.approx([5] * len(recipes))


def test_named_bounded_and_unreachable_targets():
    recipes = lcdesign.color_target("Green", bounds=["COC>=50", "CP=10-30"])
    assert (
        len(recipes) > 1
        and (recipes["color"] == "green").all()
        and recipes["COC"].min() >= 50
        and recipes["CP"].between(10, 30).all()
    )
    with pytest.raises(InputError, match=r"from 40\d to 89\d nm"):
        lcdesign.color_target(300)


def test_a_blend_lands_where_the_axes_say():
    figure, _ = draw_map(ternary_map("default", None, None, 0), False)
    look.rendered(figure, "png")
    axes, point = figure.axes[0], figure_position(figure, np.array([10, 10, 80]))
    for axis, name, share in ((axes.taxis, "COC", 10), (axes.laxis, "CC", 10), (axes.raxis, "CP", 80)):
        axis.set_ticks([share])
        look.rendered(figure, "png")
        line = axis.get_major_ticks()[0].gridline
        ends = figure.transFigure.inverted().transform(line.get_transform().transform(line.get_xydata()))
        (ax, ay), (bx, by) = ends[-1] - ends[0], [point[0], 1 - point[1]] - ends[0]
        assert axis.get_label_text().startswith(f"{name},") and abs(ax * by - ay * bx) < 1e-6


def test_hovering_reads_out_the_blend_under_the_pointer(tmp_path, open_page):
    assert cli("mixture", "map", "-o", tmp_path / "m.html").code == 0
    page, (figure, _) = open_page(tmp_path / "m.html"), draw_map(ternary_map("default", None, None, 0), False)
    look.rendered(figure, "png")
    box = page.locator("#map").bounding_box()
    for blend, reading in (([10, 10, 80], "10:10:80 — outside"), ([20, 25, 55], "20:25:55 — green, 550.5 nm")):
        x, y = figure_position(figure, np.array(blend))
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
        assert reading in page.inner_text("#reading")


def test_a_batch_with_a_unit():
    plan = ("mixture", "plan", "A", "B", "--format", "csv", "--grams")
    assert cli(*plan, "500mg").out == cli(*plan, "0.5 g").out == cli(*plan, "0.5").out != ""
    assert "like 5, 5g or 500mg" in cli(*plan, "5ml").err


def test_the_shipped_model_claims_nothing_at_another_temperature():
    rows = lcdesign.color(pd.DataFrame({"COC": 20, "CC": 25, "CP": 55, "T (K)": [295.15, 308.15]}))
    assert rows["color"].tolist() == ["green", "unknown"] and rows["in_domain"].tolist() == [True, False]
    assert rows["reason"][1] == "the model does not know 35 °C"
