"""A git checkout with a base and its overlays, and ways to ask `impact --base` about it."""

import json
from typing import Any

import pytest
import yaml

from fleet import config_map
from git_servers import CLIENT_ENV
from support import Workspace


def overlay(ws: Workspace, name: str, data: str, **fields: object) -> None:
    """Writes a kustomization on the base, with a patch that gives its ConfigMap this line of data."""
    ws.write(f"{name}/patch.yaml", config_map("web").replace("own: kept", data))
    kustomization = {"resources": ["../base"], "patches": [{"path": "patch.yaml"}], **fields}
    ws.write(f"{name}/kustomization.yaml", yaml.safe_dump(kustomization))


def commit(ws: Workspace, directory: str = ".") -> None:
    ws.run("git", "add", "-A", cwd=directory).ok()
    ws.run(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Edit", cwd=directory
    ).ok()


@pytest.fixture(name="web")
def web_checkout(ws: Workspace) -> Workspace:
    """`dev` and `prod` add to the base's data, and `own` overwrites it. All is committed on `main`."""
    ws.env = {key: value for key, value in ws.env.items() if not key.startswith(("GIT_", "GITHUB_"))} | CLIENT_ENV
    ws.write("base/kustomization.yaml", "resources: [map.yaml]\n")
    ws.write("base/map.yaml", config_map("web"))
    for name, data in (("dev", "stage: dev"), ("prod", "stage: prod"), ("own", "own: mine")):
        overlay(ws, name, data)
    ws.run("git", "init", "-qb", "main").ok()
    commit(ws)
    return ws


def report_since(ws: Workspace, ref: str = "HEAD", *words: str) -> Any:
    result = ws.patchset("impact", "--base", ref, "-o", "json", *words)
    assert result.raw, result.err
    return json.loads(result.out)


def statuses_since(ws: Workspace, ref: str = "HEAD", *words: str) -> dict[str, str]:
    return {each["path"]: each["status"] for each in report_since(ws, ref, *words)["consumers"]}
