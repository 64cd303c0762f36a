"""Overlays that repeat patches, and what `patchset migrate --share` makes of them."""
import json

import yaml

from migration import LONG, builds, files, write_overlay

SHARE = ("--share", "platform")
NOTHING = "No fragment would make these kustomizations shorter.\n"
WEB_TARGET = {"kind": "Deployment", "name": "web"}
SCALE_FILE = {"path": "scale.yaml"}


def operation(path: str, value: object, target: dict = WEB_TARGET) -> dict:
    return {"target": dict(target), "patch": json.dumps([{"op": "add", "path": path, "value": value}])}


def write_entries(ws, name: str, *patches: dict, base: str = "../base", **fields: object) -> None:
    ws.write(f"{name}/kustomization.yaml", yaml.safe_dump({"resources": [base], "patches": list(patches), **fields}))


def write_copies(ws, names: str = "ab") -> None:
    for count, name in enumerate(names, start=2):
        write_overlay(ws, name, patch=LONG.format(count))


def uses(ws, name: str) -> list:
    return yaml.safe_load(ws.read(f"{name}/patches/patchset.yaml"))["patches"]


def own_patches(ws, name: str) -> list:
    return yaml.safe_load(ws.read(f"{name}/kustomization.yaml")).get("patches", [])


def fragments(ws) -> dict:
    return {file.stem: yaml.safe_load(file.read_text()) for file in sorted(ws.dir.glob("platform/fragments/*"))}


def count_lines(ws) -> int:
    return sum(content.count(b"\n") for content in files(ws).values())


def share(ws, *names: str, flags: tuple = ()):
    """Shares everything, and checks that the builds of `names` are the same."""
    before = builds(ws, *names)
    done = ws.patchset("migrate", *SHARE, *flags).ok()
    assert builds(ws, *names) == before
    return done
