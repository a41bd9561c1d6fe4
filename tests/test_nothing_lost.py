"""No command replaces what it read, leaves a draft or a worker behind, or lets a user's text steer the screen."""

import base64
import os
import re
import shutil
import signal
import subprocess
import sys
import time
import warnings
from contextlib import suppress
from xml.etree import ElementTree

import joblib
import pandas as pd
import psutil
import pytest
from conftest import BENT, CB5, DATA, INPUTS, cli, command
from hypothesis import given
from hypothesis import strategies as st

import lcdesign
from lcdesign import InputError, reports
from lcdesign.files.atomic import replacing, writing_to
from lcdesign.files.controls import without_controls
from lcdesign.files.text import open_bytes
from lcdesign.reports import look

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals, links or a pseudo-terminal")
two_cores = pytest.mark.skipif(joblib.cpu_count() < 2, reason="needs two cores")
CODES = "\x1b[31m\x07\x9b\u202e"
FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]")


@pytest.fixture
def labelled(tmp_path):
    """A table of images, and one of them."""
    for name in ("28", "29", "36", "37"):
        shutil.copy(DATA / "simulated-textures" / "run1" / f"{name}.00C.jpg", tmp_path / f"{name}.png")
    (tmp_path / "labels.csv").write_text("file,label\n28.png,SmA\n29.png,SmA\n36.png,N\n37.png,N\n")
    return tmp_path / "labels.csv", tmp_path / "36.png"


def test_an_image_named_in_a_table_is_never_replaced(labelled):
    table, image = labelled
    before = image.read_bytes()
    assert cli("texture", "explain", table, "--report", image).fails_with("is an input")
    for data in (table, pd.DataFrame({"file": [str(image)], "label": ["N"]}), [image], image.parent):
        with pytest.raises(InputError, match="is an input"):
            lcdesign.texture_train(data, output=image)
    assert image.read_bytes() == before


@posix_only
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_an_input_is_known_by_any_name(link, tmp_path):
    class Named:
        def __fspath__(self):
            return str(tmp_path / "data.csv")

    shutil.copy(DATA / "simulated-compounds.csv", tmp_path / "data.csv")
    link(tmp_path / "data.csv", tmp_path / "model.lcd")
    with (tmp_path / "data.csv").open() as stream:
        for data in (Named(), [tmp_path / "data.csv"], stream):
            with pytest.raises(InputError, match="is an input"):
                lcdesign.train(data, "phases", tmp_path / "model.lcd")
    with pytest.raises(InputError, match="is an input"):
        lcdesign.mixture_fit(Named(), output=tmp_path / "model.lcd")


def test_the_file_on_standard_input_is_never_replaced(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(CB5)
    with path.open() as stream:
        done = subprocess.run(command("screen", "-o", path), stdin=stream, capture_output=True, text=True)
    assert (done.returncode, "is an input" in done.stderr, path.read_text()) == (1, True, CB5)


def test_a_reader_that_goes_on_after_the_refusal_still_replaces_nothing(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("mine")
    with pytest.raises(InputError, match="is an input"), writing_to([path]), replacing(path) as draft:
        with suppress(InputError), open_bytes(path):
            pass
        draft.write_text("ours")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "mine")


def test_an_earlier_result_beside_the_images_is_replaced(labelled):
    output = labelled[0].with_name("features.csv")
    output.write_text("earlier")
    assert cli("texture", "features", output.parent, "-o", output, "-j", 1).code == 0
    assert len(pd.read_csv(output)) == 4


def test_two_outputs_need_two_files(tmp_path):
    (tmp_path / "sub").mkdir()
    arguments = ("mixture", "map", "-o", "a.svg", "--report", tmp_path / "sub" / ".." / "a.svg")
    assert cli(*arguments, cwd=tmp_path).fails_with("two outputs")


@posix_only
def test_a_pipe_is_not_replaced_by_a_model(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="device or a pipe"):
        lcdesign.mixture_fit(DATA / "simulated-blends.csv", output=tmp_path / "pipe")


def started(arguments, ignoring=()):
    """In a session of its own, as from a terminal."""

    def set_signals():
        for number in (signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_IGN if number in ignoring else signal.SIG_DFL)

    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(arguments, **pipes, start_new_session=True, preexec_fn=set_signals)


def wait_for(condition, run):
    while not (found := condition()):
        assert run.poll() is None, run.communicate()
        time.sleep(0.002)
    return found


def workers_of(run):
    with suppress(psutil.Error):
        return [child for child in psutil.Process(run.pid).children() if "popen_loky" in " ".join(child.cmdline())]


@posix_only
@two_cores
@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP", "SIGQUIT", "SIGTERM"])
def test_a_signal_while_a_worker_starts_leaves_nothing(name, tmp_path):
    number, source = getattr(signal, name), tmp_path / "long.smi"
    source.write_text("".join(f"{BENT.format('C' * (1 + i % 18))}\n" for i in range(30_000)))
    run = started(command("screen", source, "-o", tmp_path / "out.csv", "--checkpoint", tmp_path / "done"))
    wait_for(lambda: workers_of(run), run)
    for _ in range(2):
        time.sleep(0.03)
        os.killpg(run.pid, number)
    assert (*run.communicate(timeout=30), run.returncode) == (b"", b"", 128 + number)  # workers hold these pipes too
    assert {path.name for path in tmp_path.rglob("*") if path.suffix != ".chunk"} == {"long.smi", "done"}


@posix_only
def test_nohup_is_obeyed(tmp_path):
    run = started(command("screen", "-o", tmp_path / "out.csv"), ignoring=[signal.SIGHUP])
    wait_for(lambda: psutil.Process(run.pid).num_threads() > 1, run)
    os.killpg(run.pid, signal.SIGHUP)
    run.communicate(CB5.encode())
    assert (run.returncode, len(pd.read_csv(tmp_path / "out.csv"))) == (0, 1)


@posix_only
@pytest.mark.parametrize(
    ("module", "act"),
    [
        ("typer", "interrupt()"),
        ("numpy._core._multiarray_umath", "interrupt()"),
        ("pandas", "with suppress(BaseException): interrupt()"),
        ("pandas", "search()"),
    ],
)
def test_ctrl_c_in_an_import_or_a_library(module, act):
    script = f"""
import os, runpy, signal, sys, threading, time
from contextlib import suppress

def interrupt():
    os.kill(os.getpid(), signal.SIGINT)
    time.sleep(20)

def search():
    from rdkit import Chem
    threading.Timer(0.02, os.kill, [os.getpid(), signal.SIGINT]).start()
    Chem.MolFromSmiles("C1CC2CC1CC2" * 60).GetSubstructMatches(Chem.MolFromSmarts("C" * 24), False, maxMatches=100_000)

class Hook:
    def find_spec(self, name, *_):
        if name == {module!r}:
            sys.meta_path.remove(self)
            {act}

sys.meta_path.insert(0, Hook())
runpy.run_module("lcdesign", run_name="__main__")
"""
    with started([sys.executable, "-c", script, "screen"]) as run:  # then it waits for standard input
        assert (run.wait(timeout=12), run.stderr.read()) == (130, b"")


@two_cores
def test_workers_end_with_a_killed_parent_where_its_id_never_changes(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import os\nos.getppid = lambda: 4242\n")
    script = """
import itertools, operator, os, time
from lcdesign.parallel import Workers, map_chunks
for worker in map_chunks(operator.call, itertools.repeat(os.getpid), Workers(2)):
    if worker != os.getpid():
        print(worker, os.getppid(), flush=True)
        time.sleep(60)
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    run = subprocess.Popen([sys.executable, "-c", script], env=environment, **pipes)
    number, frozen = map(int, run.stdout.readline().split())
    worker = psutil.Process(number)
    run.kill()
    try:
        assert (frozen, run.communicate(timeout=10)[0]) == (4242, b"")  # the pipe closes only when the worker ends
    finally:
        with suppress(psutil.Error):
            worker.kill()


def on_terminal(*arguments):
    import pty

    screen, device = pty.openpty()
    run = subprocess.Popen(command(*arguments), stdout=device, stderr=device, env=os.environ | {"NO_COLOR": "1"})
    os.close(device)
    shown = b""
    with suppress(OSError):
        while block := os.read(screen, 1 << 16):
            shown += block
    os.close(screen)
    run.wait()
    return shown.decode().replace("\r\n", "\n")


@posix_only
def test_no_control_code_reaches_a_terminal_and_piped_cells_stay_as_typed(tmp_path):
    path = tmp_path / "named.csv"
    path.write_text(f"name,smiles\nfive{CODES},{CB5}\n", encoding="utf-8")
    for arguments, word in (
        (["screen", path], "five"),
        (["screen", path, "--format", "csv"], "five"),
        (["screen", f"--five{CODES}"], "five"),
        ([f"five{CODES}"], "five"),
        (["series", CB5, "--measured", INPUTS / "tables" / "control-codes.csv"], "error: "),
    ):
        shown = on_terminal(*arguments)
        assert word in shown and not FORBIDDEN.search(shown), shown
    assert cli("screen", path, "--format", "csv").table["name"][0] == f"five{CODES}"


def test_a_newline_forges_no_message_and_each_problem_has_its_line(tmp_path):
    assert cli("color", "20:25:55", "-o", tmp_path / "a\nWrote b" / "c.csv").fails_with("no folder")
    (tmp_path / "labels.csv").write_text('file,label\n"a\nb.png",N\n"c\nd.png",N\n')
    lines = cli("texture", "train", tmp_path / "labels.csv").err.splitlines()
    assert [line[:6] for line in lines] == ["error:", "  row ", "  row "]


@given(st.text(st.characters(exclude_characters="<&]")))
def test_any_text_becomes_text_that_xml_can_hold(text):
    plain = without_controls(text)
    assert (ElementTree.fromstring(f"<a>{plain}</a>").text or "") == plain and not FORBIDDEN.search(plain)


def test_every_kind_of_text_in_a_figure_is_plain():
    with look.figure(3, 3) as figure:
        axes = figure.add_subplot(title=CODES, xlabel="a --> b\udc80")
        axes.bar([f"a{CODES}", "b"], [1, 2], label=CODES)
        axes.set_yticks([1], [CODES])
        axes.legend(title=CODES)
    with warnings.catch_warnings(action="error"):  # of a missing glyph
        assert ElementTree.fromstring(look.rendered(figure, "svg")).tag.endswith("svg")


def named_blends():
    blends = pd.read_csv(DATA / "simulated-blends.csv").rename(columns={"A": f"A{CODES}"})
    return lcdesign.mixture_fit(blends, model="linear")


def named_classes():
    files = [str(DATA / "simulated-textures" / "run1" / f"{celsius}.00C.jpg") for celsius in (28, 29, 36, 37)]
    return pd.DataFrame({"file": files, "label": [f"a{CODES}"] * 2 + ["b"] * 2})


@pytest.mark.parametrize(
    "make",
    [
        lambda: lcdesign.mixture_eutectic.result(
            pd.read_csv(DATA / "invented-components.csv").assign(name=lambda table: table["name"] + CODES)
        ),
        lambda: lcdesign.mixture_map.result(named_blends()),
        lambda: lcdesign.texture_explain.result(named_classes(), shap=False),
        lambda: lcdesign.screen.result(pd.DataFrame({"smiles": [CB5], CODES: [CODES]})),
    ],
    ids=["components", "map", "classes", "columns"],
)
def test_control_codes_break_no_page_and_no_picture_in_it(make, tmp_path):
    reports.save(make(), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert not FORBIDDEN.search(page)
    for picture in re.findall(r"svg\+xml;base64,([^\"]+)", page):
        assert ElementTree.fromstring(base64.b64decode(picture)).tag.endswith("svg")
