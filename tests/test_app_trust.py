"""Who the app answers, what it reads, and what it leaves behind."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import psutil
import pytest
from conftest import CB5, DATA, ROOT, command
from hypothesis import given
from hypothesis import strategies as st

from lcdesign.app.calls import Call
from lcdesign.app.wording import LABELS
from lcdesign.app.workspace import _harmless
from lcdesign.errors import InputError


def request(address, path="", method="GET", body=None, **headers):
    place = urlsplit(address)
    connection = http.client.HTTPConnection(place.netloc, timeout=60)
    sent = json.dumps(body) if isinstance(body, dict | list) else body
    connection.request(method, place.path + path, sent, {"Content-Type": "application/json", **headers})
    response = connection.getresponse()
    response.text = response.read().decode()
    return response


def ask(address, path, body=None, method="POST"):
    return json.loads(request(address, path, method, body).text)


def uploaded(address, files):
    key = ask(address, "uploads")["id"]
    for name, content in files.items():
        assert ask(address, f"uploads/{key}?{urlencode({'name': name})}", content, "PUT") == {}
    return key


def finished(address, kind, **fields):
    status = ask(address, f"jobs/{kind}", fields)
    while status["state"] == "running":
        status = ask(address, f"jobs/{status['id']}", method="GET")
    return status


def test_it_answers_only_its_own_pages_with_the_token(app):
    bare = f"http://127.0.0.1:{app.port}/"
    assert "default-src 'none'" in request(app.address).headers["Content-Security-Policy"]
    assert request(app.address, Host=f"localhost:{app.port}").status == 200
    for path in ("", "static/main.js", "wrong/", "%C3%A9/", app.address.split("/")[3][:-1] + "/"):
        assert request(bare, path).status == 403
    assert request(app.address, Host=f"example.test:{app.port}").status == 403
    for origin in ("http://example.test", "null", "http://127.0.0.1:1"):
        assert request(app.address, "shared", "POST", {}, Origin=origin).status == 403
    invitation = app.guard.invitation()
    assert request(invitation).headers["Location"] == app.address and request(invitation).status == 403
    assert {one.laddr.ip for one in psutil.Process().net_connections() if one.laddr.port == app.port} == {"127.0.0.1"}


def test_typed_text_is_never_a_path(app, tmp_path):
    (secret := tmp_path / "secret.smi").write_text(f"{CB5} hidden\n")
    path = str(secret)
    answers = [
        ask(app.address, "answers/molecule", {"structure": path}),
        ask(app.address, "shared", {"structure": path}),
        ask(app.address, "answers/blend", {"blend": str(DATA / "simulated-blends.csv")}),
        ask(app.address, "answers/rows", {"job": path}),
        *(finished(app.address, kind, file=path, structure=path) for kind in ("screen", "measure", "series", "saved")),
    ]
    assert all(one["message"] and "html" not in one and "could not do" not in one["message"] for one in answers)
    job = finished(app.address, "screen", file=uploaded(app.address, {"../../a.smi": CB5}))
    assert "lcdesign screen a.smi" in job["html"] and str(app.folder) not in job["html"]
    for name in ("../kept.pickle", "..%2Fkept.pickle"):
        assert request(app.address, f"jobs/{job['id']}/files/{name}").status in (404, 422)


def test_an_upload_is_never_imported(app, tmp_path):
    trap = f"open({str(tmp_path / 'sprung')!r}, 'w')"
    files = {f"{name}.py": trap for name in ("random", "joblib", "av", "PIL", "tifffile")}
    files |= {f"{n}.0C.jpg": (DATA / "simulated-textures/run1/30.00C.jpg").read_bytes() for n in range(20, 160)}
    finished(app.address, "transitions", file=uploaded(app.address, files), source="names")
    assert not (tmp_path / "sprung").exists()


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", "a", " ", "\0", "nul", "é.csv"]), max_size=8).map("".join))
def test_an_uploads_name_stays_inside_its_folder(name):
    try:
        path = _harmless(name)
    except InputError:
        return
    assert not path.is_absolute() and all(re.fullmatch(r"[^\\:\0]*[^\\:\0. ]", part) for part in path.parts)


def test_limits_are_refused_before_the_work(app):
    assert "at most 4 GB" in ask(app.address, "uploads?size=5000000000&count=1")["message"]
    key = ask(app.address, "uploads")["id"]
    lying = request(app.address, f"uploads/{key}?name=a", "PUT", **{"Content-Length": "5000000000"})
    assert "at most 4 GB" in lying.text
    assert "limit" in ask(app.address, "answers/molecule", {"structure": "C" * 1_100_000})["message"]
    long = uploaded(app.address, {"long.smi": "C\n" * 100_001})
    assert "at most 100,000" in finished(app.address, "screen", file=long)["message"]


def test_a_command_holds_users_text_as_text():
    text = "a 'b' $(c) `d`; \"e\" > f"
    shown = Call("screen", Path("-x y.csv"), {"sheet": text}).command
    echoed = subprocess.run(["sh", "-c", shown.replace("lcdesign", "printf '%s\\n'")], capture_output=True, text=True)
    assert echoed.stdout.splitlines() == ["screen", "./-x y.csv", "--sheet", text]


def test_its_messages_name_fields_that_it_has():
    for path in (ROOT / "lcdesign" / "app").rglob("*.py"):
        for message in re.findall(r"InputError\((.*)", path.read_text(encoding="utf-8")):
            assert set(re.findall(r"`(\w+)`", message)) <= {*LABELS, "port"}, message


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_it_opens_the_browser_passes_a_busy_port_and_leaves_nothing(tmp_path, how):
    (scratch := tmp_path / "tmp").mkdir()
    browser = tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/draft; mv {tmp_path}/draft {tmp_path}/opened\n')
    browser.chmod(0o755)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        process = psutil.Popen(
            command("app", "--port", busy.getsockname()[1]),
            env=os.environ | {"TMPDIR": str(scratch), "BROWSER": str(browser)},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True},
        )
        try:
            address = process.stdout.readline().strip()
            uploaded(address, {"secret.smi": CB5})
            job = ask(address, "jobs/library", {})
            while not ask(address, f"jobs/{job['id']}", method="GET").get("done"):
                pass
            assert request((tmp_path / "opened").read_text().strip()).headers["Location"] == address
            (folder,) = scratch.iterdir()
            assert folder.stat().st_mode & 0o077 == 0 and list(folder.rglob("secret.smi"))
            children = process.children(recursive=True)
        finally:
            process.send_signal(how)
    said = process.communicate(timeout=30)[1]
    assert "is not free" in said and "Traceback" not in said
    for _ in range(300):
        if not (left := [one for one in children if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]):
            break
        time.sleep(0.1)
    assert not left and not list(scratch.iterdir())
