"""Bring the JSON of an older model file up to today's format."""

import json
from pathlib import Path
from typing import Any

Node = dict[str, Any]


def migrated(manifest: Node) -> Node:
    model = manifest["model"]
    if manifest["format"] < 2:
        # The constants and probe values that format 1 left to the code, as its release had them.
        _change(model, json.loads(Path(__file__).with_name("format-1.json").read_text(encoding="utf-8")))
        if model["$kind"] == "molecule model":
            fields = model["fields"]
            fields["references"] = fields["domain"]["fields"].pop("references")
            if calibration := fields["monotropy"]:
                monotropy = {"calibration": calibration, "gap_scale": 3.0, "reads_rounded": True}
                fields["monotropy"] = {"$kind": "monotropy", "fields": monotropy}
    return model


def _change(node: object, changes: dict[str, Node]) -> None:
    """For each kind of object, `changes` has the fields that were `renamed`, and those `added` with their values."""
    if isinstance(node, dict):
        _change(list((node.get("fields") or node.get("items") or {}).values()), changes)
        if change := changes.get(node["$kind"]):
            renamed = change.get("renamed", {})
            node["fields"] = change.get("added", {}) | {renamed.get(k, k): v for k, v in node["fields"].items()}
    elif isinstance(node, list):
        for item in node:
            _change(item, changes)
