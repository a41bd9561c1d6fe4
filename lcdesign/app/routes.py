"""The app's addresses. Quick answers are worked out here, and all else is a job."""

import json
import mimetypes
import pickle
import threading
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

from flask import Flask, Response, request, send_file
from werkzeug.exceptions import HTTPException

import lcdesign
from lcdesign.app import workspace as limits
from lcdesign.app.forms import Form
from lcdesign.app.jobs import Jobs
from lcdesign.app.pages import colour, listings, lists, molecule, pins, textures
from lcdesign.app.pages.tasks import TASKS
from lcdesign.app.rendering import render
from lcdesign.app.wording import refusal
from lcdesign.app.workspace import Store, Workspace
from lcdesign.errors import InputError

T = TypeVar("T")
SKETCHER = Path(__file__).parent / "static" / "sketcher" / "openchemlib.js"
_MOST_TYPED = 1_000_000  # bytes
_ANSWERS = {
    "molecule": molecule.answer,
    "blend": colour.blend,
    "controls": colour.controls,
    "rows": listings.rows,
    "row": listings.row,
}


def _known(things: Mapping[str, T], key: str) -> T:
    if key not in things:
        raise InputError("the app no longer has this; give it again")
    return things[key]


def site(workspace: Workspace, jobs: Jobs) -> Flask:
    mimetypes.add_type("text/javascript", ".js")  # Windows may say otherwise, and a browser then refuses it
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = _MOST_TYPED
    threading.Thread(target=molecule.warm_up, daemon=True).start()

    def form() -> Form:
        sent = request.get_json() if request.method == "POST" else request.args
        if not isinstance(sent, Mapping):
            raise InputError("the request is no form")
        fields = {name: str(value) for name, value in sent.items() if value is not None}
        stores = {name: workspace.stores[value] for name, value in fields.items() if value in workspace.stores}
        return Form(fields, stores, workspace.measured)

    @app.errorhandler(Exception)
    def refuse(error: Exception) -> tuple[dict[str, Any], int]:
        if isinstance(error, HTTPException):
            too_long = f"That is over {_MOST_TYPED:,} characters, the limit for what is typed."
            return {"message": too_long if error.code == 413 else error.name}, error.code or 400
        return refusal(error), 422 if isinstance(error, InputError) else 500

    @app.get("/")
    def page() -> str:
        return render(
            "app.html",
            work=workspace.latest_work,
            can_draw=SKETCHER.exists(),
            reads_video=bool(find_spec("av")),
            examples=molecule.EXAMPLES,
            version=lcdesign.__version__,
            limits=limits,
            most_rows=lists.MAX_ROWS,
        )

    @app.put("/work")
    def keep_work() -> dict[str, Any]:
        workspace.latest_work = json.dumps(request.get_json())
        return {}

    @app.post("/answers/<kind>")
    def answer(kind: str) -> dict[str, Any]:
        return _known(_ANSWERS, kind)(form())

    @app.post("/shared")
    def shared() -> dict[str, Any]:
        """What all tabs have in common, after any change that is asked for."""
        if (asked := form()).text("forget"):
            workspace.measured = None
        pins.change(workspace.pins, asked)
        return lists.measurements(workspace.measured) | pins.compared(dict(workspace.pins), form())

    _add_uploads(app, workspace)
    _add_jobs(app, workspace, jobs, form)
    return app


def _add_uploads(app: Flask, workspace: Workspace) -> None:
    @app.post("/uploads")
    def announce() -> dict[str, Any]:
        size, count = (request.args.get(name, 0, type=int) for name in ("size", "count"))
        return {"id": workspace.new_upload(size, count).store.id}

    @app.put("/uploads/<key>")
    def receive(key: str) -> dict[str, Any]:
        size = request.content_length or 0
        request.max_content_length = size + 1  # the upload has a limit of its own
        modified = request.args.get("modified", type=float)
        _known(workspace.uploads, key).add(request.args["name"], request.stream, size, modified)
        return {}

    @app.delete("/uploads/<key>")
    def abandon(key: str) -> dict[str, Any]:
        workspace.discard(_known(workspace.uploads, key).store)
        return {}


def _add_jobs(app: Flask, workspace: Workspace, jobs: Jobs, form: Any) -> None:
    def use_measurements(store: Store) -> None:
        workspace.measured = store

    @app.post("/jobs/<kind>")
    def start(kind: str) -> dict[str, Any]:
        task, asked = _known(TASKS, kind), form()
        fields = {**asked.fields, "pins": json.dumps(workspace.pins)} if task is pins.export else asked.fields

        def packed(store: Store) -> bytes:  # the worker opens it only once its libraries are loaded
            return pickle.dumps((kind, Form(fields, asked.stores, asked.measured, store)))

        return jobs.start(packed, use_measurements if task is lists.measure else None).report(0)

    @app.get("/jobs/<key>")
    def follow(key: str) -> dict[str, Any]:
        return _known(jobs.all, key).report(0.3)

    @app.delete("/jobs/<key>")
    def cancel(key: str) -> dict[str, Any]:
        jobs.cancel(_known(jobs.all, key))
        return {}

    @app.get("/jobs/<key>/files/<name>")
    def download(key: str, name: str) -> Response:
        made = {path.name: path for path in _known(jobs.all, key).store.files.iterdir()}
        return send_file(_known(made, name), "application/octet-stream", as_attachment=True)

    @app.get("/jobs/<key>/runs/<int:run>/<int:frame>")
    def picture(key: str, run: int, frame: int) -> Response:
        return Response(textures.picture(_known(jobs.all, key).store, run, frame), mimetype="image/jpeg")
