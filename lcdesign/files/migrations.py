"""Bring the JSON of an older model file up to today's format."""

import json
from pathlib import Path
from typing import Any

Node = dict[str, Any]
_NO_VERDICT_RULES = {"unlikely_below": 0.0, "likely_from": 0.65, "own": None, "public": None}
_SINCE_FORMAT_2: dict[str, Node] = {
    "molecule model": {
        "added": {"phases": None, "verdict_rules": {"$kind": "verdict rules", "fields": _NO_VERDICT_RULES}}
    },
    "molecule featuriser": {"added": {"stabilities": None, "wide_radius": None}},
    "class target": {"added": {"margin": None}},
    "molecule domain": {"added": {"families": None}},
    "number target": {"added": {"by_family": False}, "renamed": {"shapes": "groups", "shape_factors": "factors"}},
}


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
    if manifest["format"] < 3 and model["$kind"] == "molecule model":
        _change(model, _SINCE_FORMAT_2)
    if manifest["format"] < 4 and model["$kind"] == "mixture model":
        fields = model["fields"]
        name, ends = fields.pop("process"), fields.pop("process_range")
        variable = {"name": name, **dict(zip(("low", "high"), ends)), "levels": [], "may_curve": False}
        variables = [{"$kind": "process variable", "fields": variable}] if name else []
        fields |= {"variables": variables, "blank_runs": None, "holds_between": None}
    if manifest["format"] < 4:
        _change(model, {"texture model": {"added": {"tempering": None}}})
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
