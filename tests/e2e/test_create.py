"""What `create` makes, where it is written, and what it refuses, in a pipe and in place."""
import json

import pytest
import yaml

from creating import BUDGET, MOUNT, RAISE_LEVEL, SETTINGS, fragment_of, names, workload
from manifests import resource
from support import documents, patch_set

TWO = workload("web", namespace="shop") + "---\n" + workload("api", namespace="shop")
OPTED_IN = workload(annotations={"patchset.dev/use": "extras"})
IN_PLACE = ("-c", "set.yaml", "-f", "app", "-i")


def pipe(ws, text, *entries, **fields):
    ws.write("set.yaml", patch_set(patches=list(entries), **fields))
    return ws.patchset("-c", "set.yaml", stdin=text)


def settings(**changed):
    return {"create": SETTINGS["create"] | changed}


def files_of(ws):
    return {path.name: path.read_bytes() for path in (ws.dir / "app").iterdir()}


def test_each_follows_its_target_and_one_for_none_comes_last(ws):
    result = pipe(ws, TWO, SETTINGS, BUDGET)
    assert names(result.docs) == ["Deployment shop/web", "PodDisruptionBudget shop/web", "Deployment shop/api",
                                  "PodDisruptionBudget shop/api", "ConfigMap settings"]
    assert result.docs[3]["spec"]["selector"] == {"matchLabels": {"app": "api"}}


@pytest.mark.parametrize("created, name", [
    ({}, "ConfigMap shop/settings"),
    ({"metadata": {"name": "settings", "namespace": "other"}}, "ConfigMap other/settings"),
    ({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "data": None}, "ClusterRole settings"),
])
def test_workloads_share_one_in_the_namespace_that_fits(ws, created, name):
    wanted = {key: value for key, value in (SETTINGS["create"] | created).items() if value}
    made = pipe(ws, TWO, {"target": {"kind": "Deployment"}, "create": wanted}).docs
    assert names(made) == ["Deployment shop/web", name, "Deployment shop/api"]


def test_a_resource_list_without_items_gets_it(ws):
    empty = "{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items: []}"
    assert pipe(ws, empty, SETTINGS).docs[0]["items"] == [SETTINGS["create"]]


@pytest.mark.parametrize("opts_in", [False, True])
def test_a_narrowed_use_patches_what_it_made_and_no_other(ws, opts_in):
    ws.write("extras.yaml", fragment_of("extras", SETTINGS, RAISE_LEVEL))
    other = resource("ConfigMap", "other", data={"level": "info"})
    uses = [] if opts_in else [{"use": "extras", "target": {"kind": "Deployment"}}]
    text = (OPTED_IN if opts_in else workload()) + "---\n" + other
    made = pipe(ws, text, *uses, fragments=[{"path": "extras.yaml"}]).docs
    assert {each["metadata"]["name"]: each["data"]["level"] for each in made if "data" in each} == {
        "settings": "debug", "other": "info"}


def test_other_content_is_an_error_that_shows_both_places(ws):
    ws.write("own.yaml", resource("ConfigMap", "settings", data={"level": "mine"}))
    ws.write("set.yaml", patch_set(patches=[SETTINGS]))
    ws.patchset("-c", "set.yaml", "-f", "own.yaml").refused("set.yaml:", "own.yaml:1", "data.level", "ifExists")
    assert pipe(ws, ws.read("own.yaml"), SETTINGS | {"options": {"ifExists": "keep"}}).ok().out == ws.read("own.yaml")


def test_two_targets_that_want_one_name_with_other_content_are_refused(ws):
    entry = {"target": {"kind": "Deployment"}, **settings(data={"owner": {"$from": "/metadata/name"}})}
    pipe(ws, TWO, entry).refused("Deployment", "api", "was created already")


@pytest.mark.parametrize("entry, words", [
    (SETTINGS | {"name": "n", "mode": "ApplyAlways"}, ["mode does not go with create"]),
    (SETTINGS | {"at": "/spec"}, ["at does not go with create"]),
    (SETTINGS | {"patch": "a: b"}, ["patch", "create"]),
    ({"create": "kind: ConfigMap"}, ["create must be a map"]),
    (settings(metadata={}), ["has no metadata.name"]),
    (settings(kind="List", items=[]), ["list of resources"]),
    (settings(apiVersion="patchset.dev/v1", kind="PatchSet"), ["only resources can be created"]),
    (settings(data={"$patch": "delete"}), ["$patch has no meaning"]),
    (settings(data={"name": {"$from": "/metadata/name"}}), ["$from", "target"]),
    (settings(dtaa={}), ["dtaa"]),
])
def test_a_mistake_is_refused_at_its_line(ws, entry, words):
    pipe(ws, TWO, entry, strict=True).refused("set.yaml:", *words)


def test_a_secrets_value_goes_only_into_a_secret(ws):
    secret = resource("Secret", "login", stringData={"password": "hunter2-hunter2"})
    copy = {"target": {"kind": "Secret"}, **settings(data={"$from": "/stringData"})}
    assert "hunter2" not in pipe(ws, secret, copy).refused("secret value").err


SAVED = {"plain": TWO, "crlf": TWO.replace("\n", "\r\n"), "bom": "\ufeff" + TWO, "no last newline": TWO.rstrip(),
         "comments": "# Head.\n" + TWO + "# Foot.\n", "markers": "---\n" + TWO + "---\n", "end": TWO + "...\n",
         "block scalar": TWO + "note: |\n  text"}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_only_gains_lines_and_a_second_run_changes_nothing(ws, form):
    ws.write("app/all.yaml", SAVED[form].encode())
    ws.write("set.yaml", patch_set(patches=[BUDGET]))
    ws.patchset(*IN_PLACE).ok()
    once = ws.read("app/all.yaml")
    assert [each["kind"] for each in documents(once)] == ["Deployment", "PodDisruptionBudget"] * 2
    lines = iter(once.splitlines())
    assert all(line in lines for line in SAVED[form].splitlines())
    assert once.count("\r\n") == (once.count("\n") if form == "crlf" else 0)
    ws.patchset(*IN_PLACE).ok()
    assert ws.read("app/all.yaml") == once


def test_a_list_in_json_takes_it_in(ws):
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": documents(workload())})
    assert names(json.loads(pipe(ws, listed, BUDGET, SETTINGS).ok().out)["items"]) == [
        "Deployment web", "PodDisruptionBudget web", "ConfigMap settings"]


def test_a_json_file_stays_one_value(ws):
    ws.write("app/web.json", json.dumps(yaml.safe_load(workload())))
    ws.write("set.yaml", patch_set(patches=[BUDGET]))
    ws.patchset(*IN_PLACE).ok()
    assert json.loads(ws.read("app/web.json")) == yaml.safe_load(workload())
    assert names(documents(ws.read("app/poddisruptionbudget_web.yaml"))) == ["PodDisruptionBudget web"]


@pytest.mark.parametrize("opts_in", [False, True])
def test_a_second_run_changes_nothing_although_later_entries_patched_it(ws, opts_in):
    ws.write("app/web.yaml", OPTED_IN if opts_in else workload())
    ws.write("extras.yaml", fragment_of("extras", SETTINGS, BUDGET, MOUNT, RAISE_LEVEL))
    label = {"target": {"name": ".*"}, "patch": {"metadata": {"labels": {"team": "shop"}}}}
    uses = [] if opts_in else [{"use": "extras"}]
    ws.write("set.yaml", patch_set(fragments=[{"path": "extras.yaml"}], patches=[*uses, label]))
    ws.patchset(*IN_PLACE).ok()
    once = files_of(ws)
    holder = "web.yaml" if opts_in else "configmap_settings.yaml"
    assert set(once) == {"web.yaml", holder} and b"level: debug" in once[holder]
    ws.patchset(*IN_PLACE).ok()
    assert files_of(ws) == once

    ws.write(f"app/{holder}", once[holder].replace(b"level: debug", b"level: debug\n  mine: x"))
    ws.patchset(*IN_PLACE).refused("exists already", holder)


def test_a_file_in_the_way_is_not_overwritten(ws):
    ws.write("app/web.yaml", workload())
    ws.write("app/configmap_settings.yaml", "mine: true\n")
    ws.write("set.yaml", patch_set(patches=[BUDGET, SETTINGS]))
    before = files_of(ws)
    ws.patchset("-c", "set.yaml", "-f", "app/web.yaml", "-i").refused("configmap_settings.yaml", "other content")
    assert files_of(ws) == before


def test_a_name_cannot_lead_its_file_out_of_the_directory(ws):
    ws.write("app/web.yaml", workload())
    ws.write("set.yaml", patch_set(patches=[settings(metadata={"name": "a/../../b"})]))
    ws.patchset(*IN_PLACE).ok()
    assert set(files_of(ws)) == {"web.yaml", "configmap_a-..-..-b.yaml"}


@pytest.mark.parametrize("entry, made", [
    ({"target": {"kind": "Deployment"},
      "create": {"apiVersion": "apps/v1", "kind": "Deployment", "spec": {"$from": "/spec"},
                 "metadata": {"name": {"$join": [{"$from": "/metadata/name"}, "-canary"]}}}},
     "Deployment web-canary"),
    ({"target": {"name": "web"},
      "create": SETTINGS["create"] | {"metadata": {"name": "web"}, "data": {"$from": "/spec/selector/matchLabels"}}},
     "ConfigMap web"),
])
def test_a_second_run_makes_nothing_for_what_the_entry_has_made(ws, entry, made):
    first = pipe(ws, workload(), entry)
    assert names(first.docs) == ["Deployment web", made]
    assert pipe(ws, first.out, entry).ok().out == first.out


def test_names_too_long_for_a_file_share_a_shorter_one(ws):
    ws.write("app/web.yaml", workload())
    ws.write("set.yaml", patch_set(patches=[settings(metadata={"name": "a" * 252 + last}) for last in "bc"]))
    for _ in range(2):
        ws.patchset(*IN_PLACE).ok()
        assert sorted(len(documents(text.decode())) for text in files_of(ws).values()) == [1, 2]
