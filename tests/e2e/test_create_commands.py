"""Each command that looks at a run shows what the run creates."""
import json

import pytest

from creating import (BOTH_KINDS, BUDGET, RAISE_LEVEL, SETTINGS, consumer_of_library, fragment_of, names, workload,
                      write_library)
from fleet import platform_repository  # noqa: F401
from impact_support import app, impact, release, report
from support import documents, patch_set

needs = pytest.mark.needs
FILES = ("-c", "set.yaml", "-f", "app")
BOTH_WAYS = pytest.mark.parametrize("way", [FILES, pytest.param(("-k", "."), marks=needs("kustomize"))])


@pytest.fixture(autouse=True)
def project(ws):
    write_library(ws, BUDGET, SETTINGS)
    ws.write("app/web.yaml", workload())
    ws.write("set.yaml", consumer_of_library({"use": "extras"}, RAISE_LEVEL, allowCreate=BOTH_KINDS))
    ws.write("kustomization.yaml", "{resources: [app/web.yaml], transformers: [set.yaml]}")


@needs("git")
def test_applying_the_diff_leaves_nothing_to_do(ws):
    diff = ws.patchset("diff", *FILES)
    assert diff.status == 1, diff.err
    ws.run("git", "apply", stdin=diff.raw).ok()
    assert names(documents(ws.read("app/web.yaml"))) == ["Deployment web", "PodDisruptionBudget web"]
    assert "level: debug" in ws.read("app/configmap_settings.yaml")
    assert ws.patchset("diff", *FILES).ok().out == ""


@needs("kustomize")
def test_the_diff_of_a_build_shows_each_as_new(ws):
    diff = ws.patchset("diff", "-k", ".")
    assert diff.status == 1 and diff.out.count("--- /dev/null") == 2, diff.err
    assert "+++ PodDisruptionBudget/web" in diff.out and "+  level: debug" in diff.out
    assert "annotations" not in diff.out


@BOTH_WAYS
def test_explain_says_for_whom_and_by_which_line(ws, way):
    budget, settings = json.loads(ws.patchset("explain", *way, "-o", "json").ok().out)["resources"]
    assert budget["created"] and budget["createdFor"] == {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    assert settings["created"] and "createdFor" not in settings
    files = [change["source"]["file"] for change in settings["changes"][-2:]]
    assert files == ["lib/fragments/extras.yaml", "set.yaml"]
    assert "created for Deployment/web" in ws.patchset("explain", *way).ok().out


@BOTH_WAYS
@pytest.mark.parametrize("command", ["diff", "explain"])
@pytest.mark.parametrize("target", [{}, {"target": {"kind": "Deployment"}}])
def test_a_created_secret_is_masked(ws, way, command, target):
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {"key": "hunter2-x"}}
    ws.write("set.yaml", patch_set(patches=[{**target, "create": secret}]))
    result = ws.patchset(command, *way)
    assert "stringData" in result.out and "hunter2" not in result.out + result.err


@needs("git", "kustomize")
def test_impact_shows_what_a_new_version_adds_or_may_not(ws, platform):
    ws.write("kustomization.yaml", "resources: [app/web.yaml]")
    release(platform, "v3.0.0", {"fragments/same.yaml": fragment_of("same", SETTINGS)})
    for name in ("allows", "does-not"):
        app(ws, platform, name, uses=["same"])
    config = ws.read("allows/set.yaml")
    ws.write("allows/set.yaml", config.replace("  pin:", "  allowCreate: [{kind: ConfigMap}]\n  pin:"))
    found = report(ws, "v3.0.0")
    assert [each["status"] for each in found["consumers"]] == ["changed", "breaks"]
    assert "may not create ConfigMap/settings" in found["consumers"][1]["message"]
    [added] = [change for change in found["changes"] if change["op"] == "add"]
    assert [each["name"] for each in added["resources"]] == ["settings"]
    assert "ConfigMap/settings" in impact(ws, "v3.0.0").out


def test_list_names_the_kinds_also_of_the_fragments_that_one_uses(ws):
    ws.write("lib/fragments/outer.yaml", fragment_of("outer", {"use": "extras"}))
    listed = ws.patchset("list", "lib").ok().out
    assert listed.count("creates: PodDisruptionBudget (policy), ConfigMap; needs allowCreate\n") == 2
    listed = json.loads(ws.patchset("list", "lib", "-o", "json").ok().out)["fragments"]
    assert [each["creates"] for each in listed] == [["PodDisruptionBudget (policy)", "ConfigMap"]] * 2


def test_a_librarys_test_needs_no_leave_and_expects_what_is_created(ws):
    ws.write("lib/tests/extras/input.yaml", workload(annotations={"patchset.dev/use": "extras"}))
    ws.patchset("test", "lib", "--update").ok()
    assert len(documents(ws.read("lib/tests/extras/expected.yaml"))) == 3
    write_library(ws, BUDGET)
    failed = ws.patchset("test", "lib")
    assert failed.status == 1 and "settings" in failed.out


def test_test_finds_a_misspelt_field_without_a_case(ws):
    write_library(ws, BUDGET | {"create": BUDGET["create"] | {"spec": {"maxUnavailible": 1}}})
    result = ws.patchset("test", "lib", "--strict")
    assert result.status != 0 and "maxUnavailible" in result.out + result.err


@pytest.mark.parametrize("kinds", [BOTH_KINDS, BOTH_KINDS[:1], []])
def test_a_bundle_has_the_same_leave(ws, kinds):
    ws.write("set.yaml", consumer_of_library({"use": "extras"}, **({"allowCreate": kinds} if kinds else {})))
    direct = ws.patchset(*FILES)
    ws.write("far/bundle.yaml", ws.patchset("bundle", "-c", "set.yaml").ok().raw)
    bundled = ws.patchset("-c", "bundle.yaml", stdin=workload(), cwd="far")
    if kinds == BOTH_KINDS:
        assert len(bundled.docs) == 3 and bundled.docs == direct.docs
    else:
        bundled.refused("may not create ConfigMap/settings")
