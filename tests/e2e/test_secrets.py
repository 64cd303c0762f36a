"""Wherever a Secret lies and however it is written, no command shows its values; nor a URL's query."""
import json

import pytest

from manifests import WEB, resource, widget
from support import patch_set

LABEL_ALL = 'apiVersion: "*"\nkind: "*"\nmetadata: {name: "*", labels: {team: a}}\n'
HEAD = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: s\n"
LIST = "apiVersion: v1\nkind: List\nitems:\n"
SECRET_LIST = "apiVersion: v1\nkind: SecretList\nitems:\n- metadata: {name: s}\n  data: {pw: hunter2}\n"
COMMANDS = [["diff", "-v"], ["explain"], ["explain", "-o", "json", "--diagnostics", "json"],
            ["diff", "--diagnostics", "github"]]


def assert_hidden(ws, manifest, *entries, error=None):
    """Each command reports the change, or gives the `error`, and shows no value."""
    ws.write("set.yaml", patch_set(patches=list(entries)))
    for command in COMMANDS:
        result = ws.patchset(*command, "-c", "set.yaml", stdin=manifest.encode())
        if error:
            result.refused(error)
        elif command[0] == "diff":
            assert result.status == 1 and "\n@@ " in result.out, result.err
        else:
            assert "patches[0]" in result.ok().out
        assert "hunter" not in result.out + result.err


def operations(*each):
    return {"target": {}, "patch": json.dumps(each)}


@pytest.mark.parametrize("manifest", [
    HEAD + "stringDate:\n  pw: hunter2\n",
    HEAD + "string_data:\n  pw: hunter2\n",
    HEAD + "date:\n  pw: hunter2\n",
    HEAD + "stringData:\n  pw: !hunter2\n",
    HEAD + "stringData:\n  pw: &hunter2\n",
    HEAD + "stringData:\n  pw: #hunter2\n",
    HEAD + "stringData:\n  pw: !word hunter2\n",
    HEAD + "stringData:\n  pw: {hunter2}\n",
    HEAD + "data:\n  pw: hunter1\n  pw: hunter2\n",
    HEAD + "data: {pw: hunter1}\ndata: {pw: hunter2}\n",
    HEAD + "base: &base {pw: hunter1}\ndata: {<<: *base, pw: hunter2}\n",
    HEAD + "<<: {data: {pw: hunter1}}\ndata: {pw: hunter2}\n",
    SECRET_LIST,
    LIST + "- {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: &a hunter2}}\n"
           "- {apiVersion: v1, kind: Secret, metadata: {name: s}, data: {pw: *a}}\n",
    "{apiVersion: a.dev/v1, kind: A, metadata: {name: a}, list: {kind: SecretList, items: [{data: {pw: hunter2}}]}}",
    'apiVersion: a.dev/v1\nkind: A\nmetadata: {name: a}\nvalues: "extra: {kind: Secret, data: {pw: hunter2}}"\n',
])
def test_the_lines_around_a_change(ws, manifest):
    assert_hidden(ws, manifest, {"patch": LABEL_ALL})


def test_a_change_to_an_item_of_a_secret_list(ws):
    assert_hidden(ws, SECRET_LIST, operations({"op": "replace", "path": "/data/pw", "value": "hunter3"}))


def test_a_nested_value_that_one_patch_writes_and_the_next_replaces(ws):
    steps = [operations({"op": "replace", "path": "/spec/objects/0/data/a", "value": f"hunter{i}"}) for i in (2, 3)]
    assert_hidden(ws, widget(objects=[{"kind": "Secret", "data": {"a": "hunter1"}}]), *steps)


def test_a_nested_secret_that_one_patch_adds_and_the_next_removes(ws):
    secret = {"kind": "Secret", "data": {"a": "hunter2"}}
    assert_hidden(ws, widget(objects=[]), {"patch": LABEL_ALL},
                  operations({"op": "add", "path": "/spec/objects/0", "value": secret}),
                  operations({"op": "replace", "path": "/spec/objects/0/data/a", "value": "hunter3"}),
                  operations({"op": "remove", "path": "/spec/objects/0"}))


def test_an_alias_of_a_secret_value_in_another_item(ws):
    manifest = (LIST + "- {apiVersion: v1, kind: Secret, metadata: {name: s}, data: {pw: &a hunter2}}\n"
                       "- {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: *a}}\n")
    assert_hidden(ws, manifest, {"patch": resource("ConfigMap", "c", data={"a": "plain"})})


@pytest.mark.parametrize(("patch", "error"), [("db: {password: hunter3}", None), ("hunter4: null", None),
                                              ("[{op: test, path: /db/password, value: x}]", "the values differ")])
def test_yaml_held_in_a_string(ws, patch, error):
    manifest = HEAD + "stringData:\n  app.yaml: |\n    db: {password: hunter2}\n    hunter4: 1\n"
    assert_hidden(ws, manifest, {"target": {}, "at": "/stringData/app.yaml", "patch": patch}, error=error)


@pytest.mark.parametrize("value", [{"$from": "$root/stringData/pw"},
                                   {"$join": ["db://", {"$from": "$root/stringData/pw"}]}])
def test_a_value_that_a_patch_takes_from_the_data(ws, value):
    entry = {"target": {}, "at": "/metadata", "patch": json.dumps({"annotations": {"url": value}})}
    assert_hidden(ws, HEAD + "stringData: {pw: hunter2}\n", entry)
    assert "url: ***" in ws.patchset("diff", "-c", "set.yaml", stdin=HEAD + "stringData: {pw: hunter2}\n").out


def test_a_failed_test_of_a_nested_secret(ws):
    assert_hidden(ws, widget(objects=[{"kind": "Secret", "data": {"a": "hunter1"}}]),
                  operations({"op": "test", "path": "/spec/objects/0/data/a", "value": "hunter2"}),
                  error="the values differ")


def test_a_reference_to_a_secret_is_not_masked(ws):
    ws.write("p.yaml", widget(ref={"kind": "Secret", "name": "other"}, data={"a": "shown"}))
    shown = ws.patchset("explain", "-p", "p.yaml", stdin=widget(ref={"kind": "Secret", "name": "db"})).ok().out
    assert "db -> other" in shown and "shown" in shown


@pytest.mark.parametrize("query", ["t=hunter2", "hunter2", "hunter2==", "a=1&b=hunter2", "a=1;b=hunter2"])
@pytest.mark.parametrize("style", ["text", "json", "github"])
def test_the_query_of_a_url(ws, query, style):
    ws.write("set.yaml", patch_set(patches=[{"path": f"https://files.invalid/p.yaml?{query}"}]))
    messages = ws.patchset("-c", "set.yaml", "--offline", "--diagnostics", style, stdin=WEB).refused("p.yaml").err
    assert "hunter" not in messages


def test_a_git_ref_stays_in_a_message(ws):
    ws.write("set.yaml", patch_set(patches=[{"path": "https://files.invalid/a.git//p.yaml?ref=v7"}]))
    ws.patchset("-c", "set.yaml", "--offline", stdin=WEB).refused("p.yaml?ref=v7")
