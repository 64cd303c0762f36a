"""A PatchSet's `patch` may be the YAML itself, and then follows the rules of a Fragment's."""
import pytest

from hiding_callers import as_plugin, write_overlay
from manifests import SCALED, WEB, widget
from support import patch_set
from test_modes_library import fragment
from test_values import run

HEAD = "apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata: {name: s%s}\npatches:\n"
BLIND = ", annotations: {config.kubernetes.io/function: 'exec: {path: ./blind}'}"
DOUBTFUL = {
    "{metadata: {labels: {v: 1.10}}}": {"v": "1.10"},
    "{metadata: {labels: {v: {$join: [v, 2.0]}}}}": {"v": "v2.0"},
    "{metadata: {labels: {v: 2026-01-02}}}": {"v": "2026-01-02"},
}


@pytest.mark.parametrize("entry", [
    {"target": {"kind": "Deployment"}, "patch": {"spec": {"replicas": 3}}},
    {"at": "/spec", "patch": {"replicas": 3}},
    {"patch": {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": 3}}},
    {"target": {}, "patch": [{"op": "replace", "path": "/spec/replicas", "value": 3}]},
])
def test_it_applies_and_is_bundled(ws, entry):
    assert run(ws, WEB, entry).ok().out == SCALED
    ws.write("bundle.yaml", ws.patchset("bundle", "-c", "set.yaml").ok().raw)
    assert ws.patchset("-c", "bundle.yaml", stdin=WEB).ok().out == SCALED


def test_text_keeps_the_rules_of_kustomize(ws):
    run(ws, WEB, {"target": {}, "patch": "spec: {replicas: 3}"}).refused("has no kind")
    text = "{kind: Widget, metadata: {name: w}, spec: {v: {$from: /kind}}}"
    assert run(ws, widget(v={}), {"target": {}, "patch": text}).docs[0]["spec"] == {"v": {"$from": "/kind"}}


def test_values_are_read_in_it(ws):
    entry = {"target": {}, "patch": {"spec": {"v": {"$from": "/kind"}}}}
    assert run(ws, widget(v=0), entry).docs[0]["spec"] == {"v": "Widget"}


@pytest.mark.parametrize("entry, words", [
    ({"patch": {"spec": {}}}, "has no kind"),
    ({"patch": [{"op": "remove", "path": "/spec"}]}, "needs a target"),
    ({"target": {}, "patch": {}}, "the patch of patches[0] is empty"),
    ({"target": {}, "patch": {"spec": {"$param": "p"}}}, "outside a Fragment"),
])
def test_faults_are_reported_in_the_patch_set(ws, entry, words):
    run(ws, WEB, entry).refused("set.yaml:", words)


def test_a_fragment_may_be_written_so_too(ws):
    scale = fragment("scale", {"target": {}, "patch": {"spec": {"replicas": 3}}})
    ws.write("set.yaml", patch_set(patches=[{"use": "scale"}]) + f"fragments: [{{patch: {scale}}}]\n")
    assert ws.patchset("-c", "set.yaml", stdin=WEB).docs[0]["spec"]["replicas"] == 3


def on_every_route(ws, patch):
    write_overlay(ws, widget(a=1, b=2), HEAD % "" + f"- target: {{}}\n  patch: {patch}\n")
    piped = ws.patchset("-c", "patchset.yaml", "-f", "all.yaml").docs
    assert as_plugin(ws).docs == ws.patchset("-k", ".").docs == piped
    return piped[0]


@pytest.mark.needs("kustomize")
@pytest.mark.parametrize("patch", DOUBTFUL)
def test_under_kustomize_a_value_keeps_its_spelling(ws, patch):
    assert on_every_route(ws, patch)["metadata"]["labels"] == DOUBTFUL[patch]


@pytest.mark.needs("kustomize")
def test_under_kustomize_nulls_and_old_booleans_keep_their_meaning(ws):
    assert on_every_route(ws, "{spec: {a: null, c: yes}}")["spec"] == {"b": 2, "c": "yes"}
    operations = "[{op: add, path: /spec/a, value: yes}, {op: add, path: /spec/b, value: 'yes'}]"
    assert on_every_route(ws, operations)["spec"] == {"a": True, "b": "yes"}


@pytest.mark.needs("kustomize")
@pytest.mark.parametrize("patch", [*DOUBTFUL, "[{op: add, path: /spec/a, value: yes}]", "{spec: {a: 3}}"])
def test_without_the_file_only_a_doubtful_value_is_refused(ws, patch):
    write_overlay(ws, widget(a=1), HEAD % BLIND + f"- target: {{}}\n  patch: {patch}\n")
    ws.write("blind", "#!/bin/sh\ncd .. && exec patchset\n").chmod(0o755)
    result = as_plugin(ws)
    if patch == "{spec: {a: 3}}":
        assert result.docs[0]["spec"] == {"a": 3}
    else:
        assert result.status != 0 and "its file is out of sight" in result.err
