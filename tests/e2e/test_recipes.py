"""The recipes for other tools: pre-commit, which runs, and Renovate, whose replacement is imitated."""

import json
import re
import shutil

import pytest
import yaml

from callers import edit
from checkout import commit, overlay, web_checkout  # noqa: F401
from fleet import config_map, pinned_ref, platform_repository  # noqa: F401
from support import PROJECT, patch_set

pytestmark = pytest.mark.needs("git")


@pytest.mark.needs("kustomize", "pre-commit")
def test_pre_commit_stops_a_misspelt_field_a_stale_compiled_file_and_a_deleted_patch(web, tmp_path):
    web.env["PRE_COMMIT_HOME"] = str(tmp_path / "pre-commit")
    shutil.copy(PROJECT / "examples/ci/pre-commit-config.yaml", web.dir / ".pre-commit-config.yaml")
    overlay(web, "prod", "a: b", transformers=["set.yaml"])
    web.write("prod/set.yaml", patch_set(patches=[{"target": {"kind": "ConfigMap"}, "patch": {"data": {"c": "old"}}}]))
    web.patchset("compile").ok()
    web.run("pre-commit", "install").ok()
    commit(web)

    def refusal():
        result = web.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-am", "Edit")
        assert result.status == 1
        web.run("git", "reset", "-q", "--hard").ok()
        return result.err

    edit(web, "dev/patch.yaml", "\ndata", "\ndta")
    assert "dev/patch.yaml:4:1: warning: ConfigMap/web: unknown field dta" in refusal()
    edit(web, "prod/set.yaml", "old", "new")
    assert "hook id: patchset-compile" in refusal()
    (web.dir / "dev/patch.yaml").unlink()
    assert "dev/kustomization.yaml:" in refusal()


REPOSITORIES = {
    "as update writes it": "- name: platform\n  url: {url}\n  ref: v1.9.0\n",
    "comments and quotes": "- name: platform\n  url: '{url}' # ours\n  ref: \"v1.9.0\"\n  # by update\n"
    "  pin: {{ref: \"v1.9.0\", commit: '{commit}'}}\n",
    "one line": "- {{name: platform, url: '{url}', ref: v1.9.0, pin: {{ref: v1.9.0, commit: {commit}}}}}\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("form", REPOSITORIES)
def test_renovate_moves_a_ref_and_its_pin_together(ws, platform, form, line_end):
    """Its regex manager replaces each occurrence of the version and of the digest within the text that matched."""
    [manager] = json.loads((PROJECT / "examples/ci/renovate.json").read_text())["customManagers"]
    [pattern] = manager["matchStrings"]
    repository = REPOSITORIES[form].format(url=platform.url, commit=platform.commits["v1.9.0"])
    uses = yaml.safe_dump({"fragments": [{"repository": "platform"}], "patches": [{"use": "base"}]})
    ws.write("set.yaml", f"{patch_set()}repositories:\n{repository}{uses}".replace("\n", line_end).encode())
    ws.patchset("update", "-c", "set.yaml").ok()

    [found] = re.finditer(pattern.replace("(?<", "(?P<"), ws.read("set.yaml"))
    assert found["depName"] == platform.url
    moved = found[0].replace(found["currentValue"], "v1.10.0")
    edit(ws, "set.yaml", found[0], moved.replace(found["currentDigest"], platform.commits["v1.10.0"]))
    assert pinned_ref(ws, "set.yaml", platform) == "v1.10.0"
    assert ws.patchset("-c", "set.yaml", "--frozen", stdin=config_map("a")).docs[0]["data"]["base"] == "two"


def test_a_pin_may_be_an_annotated_tags_own_id_as_older_renovate_writes(ws, platform):
    tag = platform.git("rev-parse", "v1.10.0").strip()
    assert tag != platform.commits["v1.10.0"]
    repository = {"name": "platform", "url": platform.url, "ref": "v1.10.0", "pin": {"ref": "v1.10.0", "commit": tag}}
    ws.write(
        "set.yaml",
        patch_set(repositories=[repository], fragments=[{"repository": "platform"}], patches=[{"use": "base"}]),
    )
    for flag in ("--frozen", "--offline"):
        assert ws.patchset("-c", "set.yaml", flag, stdin=config_map("a")).docs[0]["data"]["base"] == "two"
