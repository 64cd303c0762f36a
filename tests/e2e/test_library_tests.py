"""`patchset test` and `patchset list`: a library on its own, before anyone uses it."""
import json

import pytest
import yaml

from fleet import LIBRARY, config_map, fragment
from source_support import contents
from support import patch_set

DEPLOYMENTS = {"kind": "Deployment"}
CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [size, name]
            minProperties: 3
            properties:
              size: {type: integer}
              name: {type: string, minLength: 2}
              store:
                type: object
                properties: {type: {type: string}, path: {type: string}}
                oneOf: [{properties: {type: {enum: [disk]}}}, {properties: {type: {enum: [bucket]}}}]
                not: {properties: {type: {enum: [tape]}}}
"""


@pytest.fixture(autouse=True)
def library(ws):
    ws.write("lib/library.yaml", LIBRARY + "schemas: [{path: crd.yaml}]\n")
    ws.write("lib/crd.yaml", CRD)
    add(ws, "base")


def add(ws, name, value="one", **fields):
    for path, text in fragment(name, value, **fields).items():
        ws.write(f"lib/{path}", text)


def run_tests(ws, status, *flags):
    result = ws.patchset("test", "lib", *flags)
    assert result.status == status, result.out + result.err
    return result


def on_deployments(patch, **fields):
    return {"target": DEPLOYMENTS, "patch": patch, **fields}


@pytest.mark.parametrize("entry, words", [
    (on_deployments({"spec": {"replcas": 3}}), "did you mean replicas?"),
    (on_deployments({"spec": {"replicas": "three"}}), "spec.replicas"),
    (on_deployments({"spec": {"replicas": {"$param": "word"}}}), "spec.replicas"),
    (on_deployments({"spec": {"replicas": {"$param": "required"}}}), "type: string"),
    (on_deployments({"spec": {"replcas": {"$from": "/spec/replicas"}}}), "did you mean replicas?"),
    (on_deployments([{"op": "add", "path": "/spec/replcas", "value": 3}]), "did you mean replicas?"),
    ({"at": "$containers/*", "patch": {"imagePullPolcy": "Always"}}, "did you mean imagePullPolicy?"),
    ({"at": "$pod/spec/volums/*", "patch": {"name": "a"}}, "did you mean volumes?"),
    ({"target": {"kind": "Widget"}, "patch": {"spec": {"size": "large"}}}, "spec.size"),
    ({"target": {"kind": "Widget"}, "patch": {"spec": {"name": "a"}}}, "must have at least 2 characters"),
    ({"at": "$containers/*", "patch": {"imagePullPolicy": "always"}}, "did you mean Always?"),
    (on_deployments({"spec": {"strategy": {"type": "Recreate", "rollingUpdate": {"maxSurge": 1}}}}), "is Recreate"),
    ({"target": {"kind": "Unknown"}, "patch": {"metadata": {"lables": {"a": "b"}}}}, "did you mean labels?"),
    ({"use": "bse"}, "did you mean base?"),
])
def test_a_fault_in_a_fragment_that_nothing_uses_fails(ws, entry, words):
    add(ws, "unused", patches=[entry], parameters={"word": {"default": "three"}, "required": {"type": "string"}})
    result = run_tests(ws, 1)
    assert words in result.err and "lib/fragments/unused.yaml:" in result.err and "1 finding;" in result.out


def test_a_patch_need_not_be_a_whole_resource(ws):
    container = {"name": "app", "volumeMounts": [{"name": "data", "mountPath": "/data"}], "livenessProbe": None}
    add(ws, "parts", parameters={"count": {"type": "integer"}}, patches=[
        on_deployments({"spec": {"replicas": {"$param": "count"}, "template": {"spec": {"containers": [container]}}}}),
        on_deployments({"spec": {"selector": {"matchLabels": {"a": "b"}}, "strategy": {"$patch": "delete"}}}),
        on_deployments([{"op": "remove", "path": "/spec/nonsense"}]),
        {"at": "$containers/*", "patch": {"resources": {"limits": {"cpu": 1}}}},
        {"at": "$containers/*/resources/limits/*", "patch": [{"op": "replace", "path": "", "value": 1}]},
        {"at": "$pod/spec", "patch": {"serviceAccountName": "REPLACE_ME", "hostNetwork": True, "containers": [
            {"name": "app", "ports": [{"containerPort": {"$param": "count"}, "hostPort": 80}]}]}},
        {"target": {"kind": "Widget"}, "patch": {"spec": {"store": {"path": "/a"}}}},
        {"target": {"kind": "Unknown"}, "patch": {"spec": {"anything": 1}}}])
    assert "no schema for Unknown, so not checked: parts\n" in run_tests(ws, 0).out


def test_an_argument_of_another_fragment_is_checked(ws):
    add(ws, "scale", parameters={"count": {"default": 1}},
        patches=[on_deployments({"spec": {"replicas": {"$param": "count"}}})])
    add(ws, "user", patches=[{"use": "scale", "with": {"count": "many"}}])
    assert "lib/fragments/user.yaml:" in run_tests(ws, 1).err


def test_a_library_that_does_not_load_is_an_error(ws):
    add(ws, "broken", {"$param": "undeclared"})
    ws.patchset("test", "lib").refused("lib/fragments/broken.yaml:", "undeclared")
    ws.patchset("test", ".").refused("no library.yaml")
    ws.patchset("test").refused("no library.yaml")


def test_update_writes_what_a_test_then_holds_to(ws):
    add(ws, "outer", patches=[{"use": "base"}])
    add(ws, "untested")
    ws.write("lib/tests/result/input.yaml", config_map("a", use="outer"))
    ws.write("lib/tests/error/input.yaml", config_map("a", use="missing"))
    assert run_tests(ws, 1).out.count("--update writes one") == 2
    assert "no fragment named missing" in run_tests(ws, 0, "--update").out
    assert yaml.safe_load(ws.read("lib/tests/result/expected.yaml"))["data"] == {"own": "kept", "base": "one"}
    assert "no fragment named missing" in ws.read("lib/tests/error/error.txt")
    assert run_tests(ws, 0).out == ("ok    tests/error\nok    tests/result\n\nno test uses: untested\n"
                                    "platform: 3 fragments, 0 findings; 2 tests, 0 failed\n")
    add(ws, "base", "two")
    before = contents(ws.dir)
    assert "-data: {own: kept, base: one}\n+data: {own: kept, base: two}\n" in run_tests(ws, 1).out
    assert contents(ws.dir) == before
    assert "wrote lib/tests/result/expected.yaml" in run_tests(ws, 0, "--update").out
    run_tests(ws, 0)


def test_expected_files_may_be_laid_out_and_saved_in_any_way(ws):
    ws.write("lib/tests/a/input.yaml", config_map("a", use="base").replace("\n", "\r").encode())
    ws.write("lib/tests/a/expected.yaml", "\ufeff# why\r\nkind: ConfigMap\r\napiVersion: v1\r\n"
                                          "data: {base: 'one', own: kept}\r\nmetadata: {name: a}".encode())
    ws.write("lib/tests/b/input.yaml", config_map("a", use="missing"))
    ws.write("lib/tests/b/error.txt", "\ufeffno fragment named missing \r\n\r\n".encode())
    before = contents(ws.dir)
    run_tests(ws, 0, "--update")
    assert contents(ws.dir) == before


@pytest.mark.parametrize("use, files, words", [
    ("base", {"error.txt": "anything"}, "it succeeds"),
    ("missing", {"expected.yaml": "{}"}, "no fragment named missing"),
    ("base", {"expected.yaml": "{}", "error.txt": "x"}, "it has both"),
    ("", {}, "patchset.dev/use"),
    (None, {"expected.yaml": "{}"}, "no input.yaml"),
])
def test_what_update_must_not_cure(ws, use, files, words):
    for name, text in ({"input.yaml": config_map("a", use=use), **files} if use is not None else files).items():
        ws.write(f"lib/tests/a/{name}", text)
    before = contents(ws.dir)
    assert words in run_tests(ws, 1, "--update").out and contents(ws.dir) == before


@pytest.mark.parametrize("text", ["another error\n", "", " \n"])
def test_another_error_fails(ws, text):
    ws.write("lib/tests/a/input.yaml", config_map("a", use="missing"))
    ws.write("lib/tests/a/error.txt", text.encode())
    assert "+ConfigMap/a: there is no fragment named missing" in run_tests(ws, 1).out


def test_a_secret_is_masked_in_the_diff(ws):
    add(ws, "password", patches=[{"target": {"kind": "Secret"}, "patch": {"stringData": {"pw": "hunter2"}}}])
    ws.write("lib/tests/a/input.yaml", config_map("a", use="password").replace("ConfigMap", "Secret")
             .replace("\ndata:", "\nstringData:"))
    ws.write("lib/tests/a/expected.yaml", "apiVersion: v1\nkind: Secret\nstringData: {pw: hunter1}\n")
    report = run_tests(ws, 1).out
    assert "***" in report and "hunter" not in report


def test_update_follows_no_symlink_out_of_the_tests(ws):
    ws.write("lib/tests/a/input.yaml", config_map("a", use="base"))
    (ws.dir / "lib/tests/a/expected.yaml").symlink_to("../../crd.yaml")
    assert "symlink" in run_tests(ws, 1, "--update").out and ws.read("lib/crd.yaml") == CRD


def test_list_describes_a_library_and_what_a_patchset_loads(ws):
    count = {"type": "integer", "minimum": 1, "description": "How many."}
    add(ws, "scale", description="Scales.", deprecated="Use base.", parameters={"count": count},
        patches=[on_deployments({"spec": {"replicas": {"$param": "count"}}})])
    text = ws.patchset("list", "lib").ok().out
    assert text.endswith("scale\n  deprecated: Use base.\n  Scales.\n  fits: Deployment\n  parameters:\n"
                         "    count  integer, required, minimum: 1\n           How many.\n")
    ws.write("set.yaml", patch_set(fragments=[{"path": "lib/fragments/scale.yaml"}]))
    assert json.loads(ws.patchset("list", "-c", "set.yaml", "-o", "json").ok().out) == {"fragments": [
        {"name": "scale", "description": "Scales.", "deprecated": "Use base.", "parameters": {"count": count}}]}
    ws.patchset("list").refused("no library.yaml")


def test_list_keeps_text_as_text_in_markdown(ws):
    add(ws, "odd", description="<b>a|b</b>\n# [x](y)", parameters={"p": {"default": "a|`b"}})
    page = ws.patchset("list", "lib", "-o", "markdown").ok().out
    assert not any(markup in page for markup in ("<b>", "a|", "\n# [", "[x](y)"))
