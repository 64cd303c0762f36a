"""`podTemplates` says where a kind keeps its pods, in a PatchSet or in a Library."""
import copy

import pytest
import yaml

from fleet import LIBRARY, consumer, platform_repository  # noqa: F401
from impact_support import release, statuses
from manifests import resource
from support import documents, patch_set
from test_custom_pods import custom, holder, pod
from test_modes_library import fragment
from test_values import run

FARM = custom("example.com", "Farm", spec={"barn": pod("barn"), "sheds": [holder("a"), holder("b")]})
PLACES = [{"group": "example.com", "kind": "Farm", "paths": ["/spec/barn", "/spec/sheds/*/template"]}]
TEXT = yaml.safe_dump(FARM)
TTY = {"at": "$containers/*", "patch": {"tty": True}}
IN_LIBRARY = {"repositories": [{"name": "lib", "directory": "lib"}], "fragments": [{"repository": "lib"}]}


def pods(farm):
    return [farm["spec"]["barn"], *(each["template"] for each in farm["spec"]["sheds"])]


def field(result, name):
    return [each["spec"]["containers"][0].get(name) for each in pods(result.docs[0])]


def write_library(ws, places=PLACES):
    ws.write("lib/library.yaml", resource("Library", "lib", "patchset.dev/v1", fragments=[{"path": "f.yaml"}],
                                          podTemplates=places))
    ws.write("lib/f.yaml", fragment("tty", TTY))


@pytest.mark.parametrize("entry", [
    {"at": "$containers/*", "patch": {"workingDir": {"$from": "$pod/metadata/labels/role"}}},
    {"at": "$pod", "patch": {"spec": {"containers": [{"name": "main",
                                                      "workingDir": {"$from": "/metadata/labels/role"}}]}}},
    {"at": "$containers/*", "patch": [{"op": "copy", "from": "$pod/metadata/labels/role", "path": "/workingDir"}]},
])
@pytest.mark.parametrize("mode", [{}, {"name": "entry", "mode": "ApplyAlways"}])
def test_each_pod_is_found_merged_as_a_pod_and_reads_itself(ws, entry, mode):
    result = run(ws, TEXT, entry | mode, podTemplates=PLACES, strict=True)
    assert field(result, "workingDir") == ["barn", "a", "b"] and field(result, "image") == ["barn:1", "a:1", "b:1"]
    assert run(ws, result.out, entry | mode, podTemplates=PLACES, strict=True).ok().out == result.out


def test_operations_and_guards_follow_them(ws):
    operation = {"target": {}, "patch": [{"op": "add", "path": "$containers/*/tty", "value": True}]}
    assert field(run(ws, TEXT, operation, podTemplates=PLACES), "tty") == [True] * 3
    farm = copy.deepcopy(FARM)
    farm["spec"]["barn"]["spec"]["hostPID"] = True
    guarded = TTY | {"options": {"unlessSet": ["$pod/spec/hostPID"]}}
    assert field(run(ws, yaml.safe_dump(farm), guarded, podTemplates=PLACES), "tty") == [None, True, True]


@pytest.mark.parametrize("place, found", [({"kind": "Farm"}, True), ({"group": "other.io", "kind": "Farm"}, None),
                                          ({"kind": "Ranch"}, None)])
def test_they_are_for_one_kind_and_a_pod_that_they_leave_out_is_reported(ws, place, found):
    result = run(ws, TEXT, TTY, podTemplates=[place | {"paths": ["/spec/barn"]}])
    assert field(result, "tty") == [found, None, None] and "`podTemplates`" in result.err


def test_a_pod_that_two_paths_find_is_patched_once(ws):
    operation = {"target": {}, "options": {"createParents": True},
                 "patch": [{"op": "add", "path": "$containers/*/args/-", "value": "-v"}]}
    assert field(run(ws, TEXT, operation, podTemplates=PLACES * 2), "args") == [["-v"]] * 3


def test_a_resource_may_be_its_own_pod(ws):
    text = yaml.safe_dump(custom("monitoring.coreos.com", "Prometheus", spec={"replicas": 1}))
    entry = {"at": "$pod/spec", "patch": {"priorityClassName": "high"}}
    result = run(ws, text, entry, podTemplates=[{"kind": "Prometheus", "paths": ["$root"]}])
    assert result.docs[0]["spec"] == {"replicas": 1, "priorityClassName": "high"}


@pytest.mark.parametrize("place, words", [
    ({"kind": "Farm"}, "has no paths"), ({"paths": ["/spec"]}, "has no kind"),
    ({"kind": "Farm", "paths": []}, "empty list"), ({"kind": "Farm", "paths": ["spec"]}, "not a JSON pointer"),
    ({"kind": "Farm", "paths": ["$pod/spec"]}, "cannot start in a pod"),
    ({"kind": "Farm", "path": "/spec"}, "did you mean paths?"),
    ({"group": "example.com/v1", "kind": "Farm", "paths": ["/spec"]}, "no group is called example.com/v1"),
])
def test_a_faulty_entry_is_refused(ws, place, words):
    run(ws, TEXT, TTY, podTemplates=[place]).refused("set.yaml:", words)
    write_library(ws, [place])
    run(ws, TEXT, TTY, **IN_LIBRARY).refused("library.yaml:", words)


@pytest.mark.parametrize("entry, listed", [({"use": "tty"}, "fragments"), (TTY, "fragments"), (TTY, "schemas")])
def test_a_library_brings_its_own_also_into_a_bundle(ws, entry, listed):
    write_library(ws)
    result = run(ws, TEXT, entry, repositories=IN_LIBRARY["repositories"], **{listed: [{"repository": "lib"}]})
    assert field(result, "tty") == [True] * 3
    ws.write("alone/set.yaml", ws.patchset("bundle", "-c", "set.yaml").ok().raw)
    assert ws.patchset("-c", "set.yaml", stdin=TEXT, cwd="alone").ok().out == result.out


@pytest.mark.needs("kpt")
def test_a_library_that_kpt_sends_brings_them(ws):
    write_library(ws)
    ws.write("farm.yaml", TEXT)
    ws.write("set.yaml", patch_set(patches=[{"use": "tty"}], **IN_LIBRARY))
    ws.write("blind", "#!/bin/sh\ncd .. && exec patchset\n").chmod(0o755)
    ws.run("kpt", "fn", "eval", ".", "--exec", "./blind", "--fn-config", "set.yaml").ok()
    assert [each["spec"]["containers"][0]["tty"] for each in pods(documents(ws.read("farm.yaml"))[0])] == [True] * 3


def test_the_tests_of_a_library_follow_them(ws):
    write_library(ws)
    opted_in = FARM | {"metadata": {"name": "x", "annotations": {"patchset.dev/use": "tty"}}}
    ws.write("lib/tests/farm/input.yaml", yaml.safe_dump(opted_in))
    ws.patchset("test", "lib", "--update", "--strict").ok()
    assert ws.read("lib/tests/farm/expected.yaml").count("tty: true") == 3


def test_a_patch_set_replaces_the_usual_place_and_a_library_only_adds_to_it(ws):
    text = yaml.safe_dump(custom("example.com", "Farm", spec={"barn": pod("barn"), "template": pod("usual")}))
    places = [{"kind": "Farm", "paths": ["/spec/barn"]}]
    write_library(ws, places)
    assert run(ws, text, TTY, podTemplates=places).ok().out.count("tty") == 1
    assert run(ws, text, TTY, **IN_LIBRARY).ok().out.count("tty") == 2


def test_deny_follows_a_library_and_allow_does_not(ws):
    write_library(ws)
    bound = [{"fields": ["$containers/*/tty"]}]
    run(ws, TEXT, {"use": "tty", "deny": bound}, **IN_LIBRARY).refused("spec.barn.spec.containers[name=main].tty")
    run(ws, TEXT, {"use": "tty", "allow": bound}, **IN_LIBRARY).refused("spec.barn.spec.containers[name=main].tty")
    assert field(run(ws, TEXT, {"use": "tty", "allow": bound}, podTemplates=PLACES, **IN_LIBRARY), "tty") == [True] * 3


@pytest.mark.needs("kustomize")
def test_impact_sees_a_release_that_changes_only_them(ws, platform):
    release(platform, "v3.0.0", {"library.yaml": LIBRARY + yaml.safe_dump({"podTemplates": PLACES})})
    ws.write("app/farm.yaml", TEXT)
    ws.write("app/set.yaml", consumer(platform, "v2.0.0", patches=[TTY], strict=False))
    ws.write("app/kustomization.yaml", "{resources: [farm.yaml], transformers: [set.yaml]}")
    assert statuses(ws, "v3.0.0") == {"app": "changed"}
