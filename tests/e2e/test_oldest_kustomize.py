"""The main commands with kustomize 5.4, which kubectl 1.31 holds, and the refusal of an older one."""

import shutil

import pytest

from callers import assert_patched, edit
from checkout import overlay, statuses_since, web_checkout  # noqa: F401
from support import BINARY, PROJECT, patch_set

OLDEST = PROJECT / "build-oldest-kubectl/bin/kubectl"
pytestmark = pytest.mark.needs("git")


@pytest.fixture(name="old")
def checkout_with_only_the_oldest(web, tmp_path):
    if not OLDEST.exists():
        pytest.skip("kubectl 1.31 is not installed; run scripts/setup test")
    (tmp_path / "bin").mkdir()
    for program in (OLDEST, shutil.which("git")):
        (tmp_path / "bin" / str(program).rpartition("/")[2]).symlink_to(program)
    web.env["PATH"] = f"{BINARY.parent}:{tmp_path / 'bin'}"
    assert "Kustomize Version: v5.4." in web.run("kubectl", "version", "--client").out
    return web


@pytest.mark.parametrize("route", ["legacy", "exec", "container"])
def test_each_route_builds(old, route):
    assert_patched(old.patchset("-k", PROJECT / f"examples/kustomize-{route}").ok().out)


def test_check_and_impact(old):
    old.patchset("check").ok()
    edit(old, "dev/patch.yaml", "\ndata", "\ndta")
    assert "dev/patch.yaml:4:1: warning: ConfigMap/web: unknown field dta" in old.patchset("check").err
    assert statuses_since(old) == {"dev": "changed"}


def test_check_sees_a_patch_of_a_generated_resource(old):
    patch = {"target": {"name": "made"}, "patch": "- {op: add, path: /dta, value: {}}"}
    overlay(old, "dev", "a: b", configMapGenerator=[{"name": "made", "literals": ["a=b"]}], patches=[patch])
    assert "unknown field dta" in old.patchset("check", "dev").err


def test_a_compiled_file_builds_and_its_guard_holds(old):
    overlay(old, "prod", "a: b", transformers=["set.yaml"])
    copy = {"target": {"kind": "ConfigMap"}, "patch": {"data": {"copy": {"$from": "/data/own"}}}}
    old.write("prod/set.yaml", patch_set(patches=[copy]))
    old.patchset("compile").ok()
    assert old.run("kubectl", "kustomize", "prod").docs[0]["data"]["copy"] == "kept"
    edit(old, "base/map.yaml", "kept", "next")
    assert "patchset compile" in old.run("kubectl", "kustomize", "prod").err


def test_migrate_keeps_the_build(old):
    before = old.run("kubectl", "kustomize", "prod").ok().out
    old.patchset("migrate", "prod").ok()
    assert "patches:" not in old.read("prod/kustomization.yaml")
    assert old.patchset("-k", "prod").ok().out == before


def stand_in(ws, program, version):
    """A PATH with only this program, which prints `version` and builds an empty ConfigMap."""
    built = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"
    script = f"#!/bin/sh\nif [ $1 = version ]; then echo '{version}'; else echo '{built}'; fi\n"
    ws.write(f"../bin/{program}", script.encode()).chmod(0o755)
    (ws.dir / "../bin/git").symlink_to(shutil.which("git"))
    return {"PATH": str(ws.dir.parent / "bin")}


@pytest.mark.parametrize(
    ("program", "version", "named"),
    [
        ("kustomize", "{Version:kustomize/v4.5.7 GitCommit:56d82a8 GoOs:linux}", "kustomize 4.5.7"),
        ("kubectl", '{"clientVersion": {"minor": "25"}, "kustomizeVersion": "v4.5.7"}', "4.5.7 in this kubectl"),
        ("kustomize", "v5.3.0", "kustomize 5.3.0"),
        ("kubectl", '{"clientVersion": {"gitVersion": "v1.20.3"}}', "the kustomize in this kubectl"),
    ],
)
def test_an_older_one_is_refused_once(web, program, version, named):
    env = stand_in(web, program, version)
    edit(web, "base/map.yaml", "kept", "next")
    for words in (["-k", "dev"], ["check"], ["impact", "--base", "HEAD"], ["migrate", "."]):
        refusal = web.patchset(*words, env=env).refused(f"{named} is too old; patchset needs kustomize 5.4 or later")
        assert refusal.err.count("error:") == 1


@pytest.mark.parametrize("version", ["v5.4.0", "v10.1.0", "(devel)", "v0.0.0-20240101000000-abcdef"])
def test_a_newer_one_or_a_build_from_source_is_taken(web, version):
    assert web.patchset("-k", "base", env=stand_in(web, "kustomize", version)).docs[0]["metadata"] == {"name": "a"}
