import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lcdesign import InputError
from lcdesign.design.goal_reading import parse_goal
from lcdesign.design.judging import MERITS, Facts, judge
from lcdesign.results import Estimate


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (
            "nematic, melting < 10, clearing > 60, delta_eps > 8",
            "nematic, melting_c < 10, clearing_c > 60, delta_eps > 8",
        ),
        ("N; mp<-10; TNI≥80 °C; Δε>8,5", "nematic, melting_c < -10, clearing_c > 80, delta_eps > 8.5"),
        ("a nematic that melts below 283.15 K and clears above 60", "nematic, melting_c < 10, clearing_c > 60"),
        ("SmC 60-100", "smectic, melting_c < 60, clearing_c > 100"),
        ("smectic C* from 60 to 120", "smectic, chiral, melting_c < 60, clearing_c > 120"),
        ("nematic -20–80", "nematic, melting_c < -20, clearing_c > 80"),
        ("nematic at 25", "nematic, melting_c < 25, clearing_c > 25"),
        ("nematic, no smectic", "nematic, no smectic"),
        ("twist-bend nematic", "twist-bend nematic"),
        ("NF, enantiotropic", "ferroelectric nematic, range_c > 0"),
        ("clearing point 60-120", "clearing_c < 120, clearing_c > 60"),
        ("clearing between 333.15 and 393.15 K", "clearing_c < 120, clearing_c > 60"),
        ("-6 < delta_eps < -3", "delta_eps < -3, delta_eps > -6"),
        ("melting -20--10", "melting_c < -10, melting_c > -20"),
        ("melts above 60", "melting_c > 60"),
        ("clearing = 60 ± 2", "clearing_c < 62, clearing_c > 58"),
        ("negative dielectric anisotropy, max clearing", "delta_eps < 0, max clearing_c"),
        ("range > 50 K, min melting", "range_c > 50, min melting_c"),
        ("delta_eps > 5 and < 10", "delta_eps < 10, delta_eps > 5"),
        ("clearing above 60 but below 90", "clearing_c < 90, clearing_c > 60"),
        ("100 > clearing > 60", "clearing_c < 100, clearing_c > 60"),
        ("Δε > 5 at 20 °C", "delta_eps > 5"),
        ("clearing 80 ± 5 K", "clearing_c < 85, clearing_c > 75"),
        ("clearing = 353.15 ± 5 K", "clearing_c < 85, clearing_c > 75"),
        ("melting not above 50, N-I > 80", "melting_c < 50, clearing_c > 80"),
        ("melts below RT", "melting_c < 20"),
        ("nematic at room temperature", "nematic, melting_c < 20, clearing_c > 20"),
        ("nematic up to 100", "nematic, clearing_c > 100"),
        ("nematic only", "nematic, no smectic, no columnar"),
        ("without smectic or columnar", "no smectic, no columnar"),
        ("cholesteric", "nematic, chiral"),
        ("delta_eps > 8, nematic from below 0 to above 60", "nematic, melting_c < 0, clearing_c > 60, delta_eps > 8"),
        ("widest range", "max range_c"),
        ("LC range below 20 to above 80", "melting_c < 20, clearing_c > 80"),
        ("enthalpy < 5 kcal/mol", "enthalpy_kj_mol < 20.92"),
    ],
)
def test_goals_as_people_write_them(written, meant):
    assert str(parse_goal(written)) == meant and str(parse_goal(meant)) == meant


def test_a_models_own_targets_keep_their_units():
    goal = parse_goal(
        "melting < 10, viscosity (mPa s) < 20, SmC, stable_uv",
        ["Tm (K)", "Viscosity (mPa s)"],
        ["has_SmC", "stable_UV"],
    )
    assert set(str(goal).split(", ")) == {"Tm (K) < 283.15", "Viscosity (mPa s) < 20", "has_SmC", "stable_UV"}


@pytest.mark.parametrize(
    "goal",
    [
        "", "nematik", "viscosity < 20", "nematic or smectic", "melting", "melting <", "melting < ten",
        "delta_eps > 8 °C", "clearing > 90, clearing < 60", "max clearing, min melting", "melting < 300", "SmC, no SmA",
        "nematic 60", "melting != 10", "p_lc > 0.7", "not melting < 10", "melting < 10 | clearing > 60",
        "nematic, 5", 5, "x" * 600,
        "delta_eps > 5, < 10", "SmA-N < 20", "no smectic above 0", "nematic, no smectic 70-78", "nematic range > 40",
        "without smectic and columnar", "discotic nematic", "clearing > 60 at 25", "enthalpy < 60 J/g",
    ],
)  # fmt: skip
def test_what_is_not_understood_is_refused(goal):
    with pytest.raises(InputError):
        parse_goal(goal)


@given(
    st.lists(
        st.sampled_from([*"<>=,-;()*", "melting", "clearing", "range", "max", "10", "-5.5", "K", "to", "no", "N", " "])
    )
)
def test_any_text_is_a_goal_or_a_refusal(words):
    try:
        goal = parse_goal(" ".join(words))
    except InputError:
        return
    assert ("max" in words) == bool(goal.objective) and ("N" in words) == bool(goal.wishes)


def melting(values, half_widths):
    return Facts(
        {"melting_c": Estimate.around(np.array(values, float), np.array(half_widths, float))}, {}, {"melting_c": 10}
    )


def test_a_limit_at_the_end_of_the_interval_has_its_chance():
    assert judge(parse_goal("melting < 10"), melting([0, 10, 20], [10] * 3)).chance == pytest.approx([0.95, 0.5, 0.05])
    assert judge(parse_goal("melting -10 to 10"), melting([0, 3, 11], [10, 0, 0])).chance == pytest.approx([0.9, 1, 0])


@given(
    st.floats(-50, 150),
    st.floats(10, 80),
    st.floats(0, 80),
    st.sampled_from(["melting < 10", "melting 0-20", "min melting"]),
)
def test_a_wider_interval_never_ranks_higher(value, width, more, goal):
    narrow, wide = (
        judge(parse_goal(goal), melting([value] * 2, [width, width + more])).merits()[MERITS].to_numpy().tolist()
    )
    assert narrow >= wide


def test_the_hopeless_rank_by_how_near_they_come():
    merits = judge(parse_goal("melting < 10"), melting([56, 35, 120], [80, 15, 200])).merits()
    assert merits.sort_values(MERITS, ascending=False).index.tolist() == [1, 0, 2]
