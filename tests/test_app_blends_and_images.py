"""The Colour and Textures pages, through the screen, against the command line."""

import io
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
import tifffile
from app_pages import by_command, choose, command_in, downloaded, drop, error_beside, numbers, run, submit
from conftest import INPUTS
from PIL import Image
from playwright.sync_api import expect

import lcdesign

RUN = "simulated-textures/run1"


def reads(page, blend):
    """The read-out, once it is for this blend, is the command's."""
    expect(page.locator("#blend-command")).to_contain_text(f" {blend} ".rstrip())
    row = by_command(page, "#blend-command").iloc[0]
    assert numbers(page, "#reading .value") == [row[page.get_attribute("#reading .value", "data-name")]]
    return row


def colour_under_the_point(page):
    return page.evaluate("""async () => {
      const picture = document.querySelector(".map img"), { left, top } = document.querySelector("#point").style;
      await picture.decode();
      const canvas = new OffscreenCanvas(picture.naturalWidth, picture.naturalHeight).getContext("2d");
      canvas.drawImage(picture, 0, 0);
      const [x, y] = [parseFloat(left) * picture.naturalWidth / 100, parseFloat(top) * picture.naturalHeight / 100];
      return [...canvas.getImageData(x, y, 1, 1).data].slice(0, 3);
    }""")


def test_a_blend_is_dragged_slid_typed_and_found(page):
    page.click("nav >> text=Colour")
    assert reads(page, "20:25:55")["wavelength_nm"] == 550.5
    page.locator("#point").hover()
    start = page.locator("#point").bounding_box()
    page.mouse.down()
    page.mouse.move(start["x"] - 25, start["y"] - 30, steps=5)
    page.mouse.up()
    row = reads(page, page.input_value("[name=blend]"))
    assert row["COC"] > 25 and row["CP"] < 45 and row["wavelength_nm"] > 600
    assert colour_under_the_point(page) == pytest.approx(list(bytes.fromhex(row["hex"][1:])), abs=40)
    page.keyboard.press("ArrowUp")
    assert reads(page, page.input_value("[name=blend]"))["COC"] == row["COC"] + 1
    submit(page, "#blend", blend="20:25")
    expect(error_beside(page, "#blend", "blend")).to_be_visible()
    submit(page, "#blend", blend="0:100:0")
    expect(page.locator("#reading")).to_contain_text("Outside the measured region")
    page.fill("[data-part='1']", "25")
    page.fill("[name=angle]", "30")
    page.reload()
    reads(page, "37.5:25:37.5 --angle 30")
    page.fill("#picked", "#00a0ff")
    page.wait_for_selector(".recipe")
    recipes = by_command(page, "#recipes-result")
    assert page.locator(".recipe b").all_inner_texts()[:3] == [f"{g:g} g" for g in recipes.filter(like="_g").iloc[0]]
    page.click("text=Show on the map")
    assert reads(page, recipes["blend"][0])["wavelength_nm"] == recipes["wavelength_nm"][0]


def test_spectra_become_a_model_on_the_map(page):
    page.click("nav >> text=Colour")
    page.click("#spectra-tab")
    choose(page, "#spectra", "simulated-spectra.csv")
    expect(page.locator("#spectra-result")).to_contain_text("No model yet")
    submit(page, "#spectra", components="A, B, C")
    page.click("text=Use it on the map")
    expect(page.locator("#spectra-result")).to_contain_text("How well it fits")
    for line in (0, 1):
        run(command_in(page, "#spectra-result", line))
    expect(page.locator("#system")).to_contain_text("A : B : C")
    submit(page, "#blend", blend="30:30:40")
    row = reads(page, "30:30:40 --model spectra.lcd")
    Path("spectra.lcd").unlink()
    model = downloaded(page, "#spectra-result", "Download the model")
    assert lcdesign.color("30:30:40", model)["wavelength_nm"][0] == row["wavelength_nm"]


def test_a_dopant_gives_a_curve_and_a_temperature_a_slider(page):
    page.click("nav >> text=Colour")
    page.click("#table-tab")
    choose(page, "#table", INPUTS / "mixtures" / "dopant.csv")
    page.click("text=Use it on the map")
    downloaded(page, "#table-result", "Download the model")
    expect(page.locator("#map-result")).to_contain_text("dopant.lcd")
    submit(page, "#blend", blend="97:3")
    row = reads(page, "97:3")
    assert colour_under_the_point(page) == pytest.approx(list(bytes.fromhex(row["hex"][1:])), abs=40)
    lcdesign.mixture_fit("simulated-colour-play.csv", model="divergence", output="play.lcd")
    page.click("#saved-tab")
    choose(page, "#saved", "play.lcd")
    page.click("#saved-result >> text=Use it on the map")
    page.fill("[name=at0]", "28")
    reads(page, "--at 28")
    page.click("[data-ask=play]")
    start = by_command(page, "#play-result")["red_start_c"][0]
    expect(page.locator("#play-result")).to_contain_text(f"red start {start:.1f}")


def frame_shown(page, celsius):
    expect(page.locator(".run:visible figcaption .value")).to_have_text(f"{celsius} °C")
    address = page.locator(".run:visible img").evaluate("picture => picture.src")
    return np.asarray(Image.open(io.BytesIO(page.request.get(address).body())), dtype=float)


def pixels(celsius):
    return np.asarray(Image.open(f"{RUN}/{celsius}.00C.jpg"))


def test_a_run_is_scrubbed_along_its_curve(page):
    page.click("nav >> text=Textures")
    drop(page, RUN)
    found = page.locator("[data-frame] b")
    expect(found).to_have_text(["33.5 °C", "40.5 °C"])
    Path(RUN).rename("run1")
    assert Path(downloaded(page, "#transitions-result", "CSV")).read_text() == run(
        command_in(page, "#transitions-result"), "--format", "csv"
    )
    Path("run1").rename(RUN)
    curves = page.locator(".curves")
    curves.click(position={"x": curves.bounding_box()["width"] * 10 / 19, "y": 50})
    assert np.abs(frame_shown(page, 37) - pixels(37)).mean() < 5
    page.reload()
    frame_shown(page, 37)
    page.press(".run [type=range]", "End")
    assert np.abs(frame_shown(page, 46) - pixels(46)).mean() < 5


@pytest.mark.parametrize("name", ["cooling.avi", "cooling.tif"])
def test_a_cooling_video_or_deep_stack_is_given_a_ramp(page, name):
    frames = [pixels(celsius) for celsius in range(46, 26, -1)]
    if name.endswith("tif"):
        tifffile.imwrite(name, np.array(frames, dtype=np.uint16) * 16, photometric="rgb")
    else:
        with av.open(name, "w") as video:
            stream = video.add_stream("ffv1", 1, width=frames[0].shape[1], height=len(frames[0]), pix_fmt="bgr0")
            for frame in [*(av.VideoFrame.from_ndarray(one, format="rgb24") for one in frames), None]:
                video.mux(stream.encode(frame))
    page.click("nav >> text=Textures")
    choose(page, "#transitions", name)
    expect(error_beside(page, "#transitions", "source")).to_contain_text("choose a ramp or a log")
    page.select_option("[name=source]", "ramp")
    submit(page, "#transitions", start="46", rate="−1,0")
    expect(page.locator("[data-frame] b")).to_have_text(["40.5 °C", "33.5 °C"])
    assert by_command(page, "#transitions-result")["temperature"].tolist() == [40.5, 33.5]
    for celsius in (30, 45):
        page.fill(".run [type=range]", str(celsius - 27))
        assert np.abs(frame_shown(page, celsius) - pixels(celsius)).mean() < 12
    page.fill("[name=start]", "50")
    expect(page.locator("#transitions-result")).to_contain_class("outdated")
    choose(page, "#transitions", INPUTS / "images" / "rotated.mp4")
    expect(page.locator("#transitions-result")).to_contain_text("still those of the last file")


def test_four_components_in_mole_percent(page):
    blends = pd.DataFrame(np.random.default_rng(0).multinomial(100, [0.25] * 4, 16), columns=list("ABCD"))
    simulated = blends.add_suffix(" (mol%)").assign(wavelength_nm=blends @ [4, 5, 6, 7] + np.arange(16) % 3)
    lcdesign.mixture_fit(simulated, model="linear", output="four.lcd")
    page.click("nav >> text=Colour")
    page.click("#saved-tab")
    choose(page, "#saved", "four.lcd")
    page.click("text=Use it on the map")
    submit(page, "#blend", blend="25:25:24:26")
    reads(page, "25:25:24:26")
    expect(page.locator("#map-result")).to_contain_text("--fix D=26")
    page.press("[data-part='3']", "End")
    expect(page.locator("#reading")).to_contain_text("Outside the measured region")
    expect(page.locator("#map-result")).not_to_contain_text("D=26")
    expect(page.locator("#point")).to_be_attached()
