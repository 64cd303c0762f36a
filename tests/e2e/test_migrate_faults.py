"""What `patchset migrate` leaves alone, and what it says then."""
import os
import pty
import shutil
import signal
import subprocess

import pytest

from migration import SCALE, builds, files, results, write_base, write_overlay
from support import BINARY

pytestmark = pytest.mark.needs("kustomize")

# kustomize ignores this patch, and patchset obeys it.
DIFFERS = SCALE.format(3) + "$patch: replace\n"


@pytest.fixture(autouse=True)
def overlay(ws):
    write_base(ws)
    write_overlay(ws, "prod")


def left(ws, *flags):
    """The results of a run that must leave something, and touch nothing of that."""
    before = files(ws)
    done = ws.patchset("migrate", ".", "-o", "json", *flags)
    assert done.status == 1, done.err
    found, after = results(done), files(ws)
    for path in {*before, *after}:
        assert before.get(path) == after.get(path) or found[path.split("/")[0]] == "moved"
    return found


def test_a_build_that_would_change_is_left_and_its_overlays_still_move(ws):
    write_overlay(ws, "odd", patch=DIFFERS)
    write_overlay(ws, "top", base="../odd")
    before = builds(ws, "odd", "top")
    assert left(ws) == {"odd": "a PatchSet would not keep its build: Deployment/web would change at spec.replicas",
                        "prod": "moved", "top": "moved"}
    assert builds(ws, "odd", "top") == before


def test_a_move_that_changes_only_an_overlay_is_left(ws):
    ws.write("top/kustomization.yaml", "resources: [../prod]\nbuildMetadata: [transformerAnnotations]\n")
    assert left(ws)["prod"].startswith("a PatchSet would not keep the build of top: ")


@pytest.mark.needs("git")
def test_an_overlay_elsewhere_in_the_checkout_is_compared_too(ws):
    ws.run("git", "init", "-q").ok()
    ws.write("top/kustomization.yaml", "resources: [../prod]\nbuildMetadata: [transformerAnnotations]\n")
    assert "would not keep the build of top" in results(ws.patchset("migrate", "prod", "-o", "json"))["prod"]

    ws.write("top/kustomization.yaml", "resources: [../prod, missing.yaml]\npatches: [{path: missing.yaml}]\n")
    done = ws.patchset("migrate", "prod", "-o", "json").ok()
    assert results(done) == {"prod": "moved"}
    assert "top/kustomization.yaml: warning: it builds on prod, and was not compared" in done.err


def test_a_kustomization_that_does_not_build(ws):
    write_overlay(ws, "broken", base="../missing")
    found = left(ws)
    assert found["prod"] == "moved" and "kustomize cannot build it" in found["broken"] and "missing" in found["broken"]
    again = ws.patchset("migrate", ".")
    assert "broken/kustomization.yaml: warning: left as it is: kustomize cannot" in again.err
    assert again.out == "left   broken\n\n0 moved, 1 left. No file was changed.\n"


def test_a_base_of_one_that_does_not_build(ws):
    ws.write("top/kustomization.yaml", "resources: [../prod, missing.yaml]\n")
    assert left(ws)["prod"].startswith("top builds on it, and cannot be compared: kustomize cannot build it")


def test_a_kustomization_that_is_no_yaml(ws):
    ws.write("torn/kustomization.yaml", "patches: [\n")
    ws.write("template/kustomization.yaml", "resources: [\n")
    found = left(ws)
    assert found["torn"].startswith("it cannot be read") and set(found) == {"prod", "torn"}


def test_a_cycle_of_bases(ws):
    write_overlay(ws, "a", base="../b")
    ws.write("b/kustomization.yaml", "resources: [../a]\n")
    assert left(ws) == {"a": "these kustomizations build on each other in a cycle: a -> b -> a", "prod": "moved"}


def test_offline_leaves_a_remote_base(ws):
    write_overlay(ws, "far", base=f"file://{ws.dir}/elsewhere.git//base")
    assert "elsewhere.git//base, and --offline forbids fetching it" in left(ws, "--offline")["far"]


def test_a_kustomization_file_that_two_directories_share(ws):
    ws.write("twin/scale.yaml", SCALE.format(4))
    (ws.dir / "twin/kustomization.yaml").symlink_to("../prod/kustomization.yaml")
    assert all("symlink" in reason for reason in left(ws).values())


def test_errors_change_nothing(ws):
    write_overlay(ws, "locked")
    (ws.dir / "locked/kustomization.yaml").chmod(0o444)
    (ws.dir / "empty").mkdir()
    before = files(ws)
    ws.patchset("migrate", ".", env={"PATH": str(ws.dir)}).refused("neither kustomize nor kubectl is on PATH")
    ws.patchset("migrate", ".").refused("locked/kustomization.yaml", "read-only", "changed; make it writable\n")
    ws.patchset("migrate", "prod", env={"TMPDIR": str(ws.dir / "missing")}).refused("TMPDIR")
    ws.patchset("migrate", "missing").refused("missing")
    ws.patchset("migrate", "empty").refused("no kustomization")
    ws.patchset("migrate", ".", "--ref", "v1").refused("--share")
    assert files(ws) == before


def before_each_trial(ws, command):
    """A PATH whose kustomize runs `command` before it builds a scratch copy."""
    wrapper = ws.dir.parent / "bin/kustomize"
    wrapper.parent.mkdir()
    real = shutil.which("kustomize")
    wrapper.write_text(f'#!/bin/sh\ncase "$*" in *patchset-build-*) {command};; esac\nexec {real} "$@"\n')
    wrapper.chmod(0o755)
    return {"PATH": f"{wrapper.parent}{os.pathsep}{ws.env['PATH']}"}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_changes_nothing(ws, how):
    before = files(ws)
    gate = ws.dir.parent / "gate"
    os.mkfifo(gate)
    env = {**ws.env, **before_each_trial(ws, f"echo > {gate}; sleep 60")}
    with subprocess.Popen([BINARY, "migrate", "."], cwd=ws.dir, env=env) as running:
        gate.read_text()
        running.send_signal(how)
    assert running.returncode == -how and files(ws) == before


def test_a_file_that_is_edited_meanwhile_is_not_overwritten(ws):
    env = before_each_trial(ws, f"echo '# mine' >> {ws.dir}/prod/kustomization.yaml")
    ws.patchset("migrate", ".", env=env).refused("changed since it was read")
    assert ws.read("prod/kustomization.yaml").endswith("# mine\n") and "prod/patches/patchset.yaml" not in files(ws)


def test_progress_shows_on_a_terminal_only(ws):
    assert ws.patchset("migrate", ".", "--check").err == ""
    ours, theirs = pty.openpty()
    write_overlay(ws, "test")
    slow = {**ws.env, **before_each_trial(ws, "sleep 0.2")}
    subprocess.run([BINARY, "migrate", "."], cwd=ws.dir, env=slow, stderr=theirs, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"comparing builds: 1 of 2" in shown and shown.endswith(b"\r\x1b[K")
