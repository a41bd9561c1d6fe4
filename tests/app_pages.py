"""Steps that drive the app through Chromium, and run the commands that it shows."""

import io
import shlex
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect
from typer.testing import CliRunner

from lcdesign.cli import build_app

expect.set_options(timeout=60_000)


def run(line, *more):
    done = CliRunner().invoke(build_app(), [*shlex.split(line)[1:], *more], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def command_in(page, place, line=0):
    return page.locator(f"{place} .command pre").inner_text().splitlines()[line]


def by_command(page, place, line=0):
    return pd.read_csv(io.StringIO(run(command_in(page, place, line), "--format", "csv")))


def downloaded(page, place, words):
    with page.expect_download() as download:
        page.locator(place).get_by_text(words, exact=True).first.click()
    download.value.save_as(name := download.value.suggested_filename)
    return name


def submit(page, form, **fields):
    for name, text in fields.items():
        page.fill(f"{form} [name={name}]", text)
    page.keyboard.press("Enter")


def choose(page, form, files, which=0):
    page.locator(f"{form} input[type=file]").nth(which).set_input_files(files)


def drop(page, *paths):
    """As from a file manager, on the middle of the window."""
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(Path(path).resolve()) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})


def error_beside(page, form, name):
    return page.locator(f"{form} .field:has([name={name}]) > .error")


def numbers(page, selector):
    return [float(text) for text in page.locator(selector).all_inner_texts()]
