"""The public JSON patch test suite. Each document becomes the `spec` of a resource, so its root is `/spec`."""
import json

import pytest

from kubernetes_yaml import fingerprint
from support import PROJECT, patch_set

HEAD = {"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "sample"}}
SUITE = {f"{name}-{number}": test for name in ("tests", "spec_tests") for number, test in
         enumerate(json.loads((PROJECT.parent / f"shared/data/json-patch-tests/{name}.json").read_text()))}

# The tests that want an error where docs/reference/merging.md is lenient, with the result that it gives instead.
LENIENT = {
    "tests-19": ("an add at -1 appends", {"bar": [1, 2, "5"]}),
    "tests-87": ("an index may have leading zeros: 00", ["foo", "bar"]),
    "tests-88": ("an index may have leading zeros: 01", ["foo", "bar"]),
}
# The suite disables these, since JSON readers drop one of two `op` members. They run below, as text.
REPEATED_MEMBER = ("tests-85", "spec_tests-13")


def under_spec(operation):
    """What is not a pointer stays as it is, so that it is still wrong."""
    return {key: "/spec" + value if key in ("path", "from") and isinstance(value, str) and value[:1] in ("", "/")
            else value for key, value in operation.items()}


def apply(ws, resource, patch_text):
    ws.write("patch.json", patch_text)
    ws.write("set.yaml", patch_set(patches=[{"path": "patch.json", "target": {}}]))
    return ws.patchset("-c", "set.yaml", stdin=json.dumps(resource))


def assert_gives(result, resource):
    assert fingerprint(json.loads(result.ok().out)) == fingerprint(resource)


@pytest.mark.parametrize("name", [name for name in SUITE if name not in REPEATED_MEMBER])
def test_under_spec(ws, name):
    test = SUITE[name]
    result = apply(ws, {**HEAD, "spec": test["doc"]}, json.dumps([under_spec(each) for each in test["patch"]]))
    if name in LENIENT:
        assert "error" in test
        assert_gives(result, {**HEAD, "spec": LENIENT[name][1]})
    elif "error" in test:
        result.refused("patch.json")
    else:
        assert_gives(result, {**HEAD, "spec": test.get("expected", test["doc"])})


@pytest.mark.parametrize("name", [
    name for name, test in SUITE.items()
    if "error" not in test and isinstance(test["doc"], dict) and [each["path"] for each in test["patch"]] == [""]
])
def test_root_pointer_at_the_real_root(ws, name):
    """`/spec` does not try the pointer "" itself, so here the document is the resource. It must stay one."""
    test = SUITE[name]
    [operation] = test["patch"]
    expected = test.get("expected", test["doc"])
    if not isinstance(expected, dict):
        apply(ws, {**HEAD, **test["doc"]}, json.dumps([operation])).refused("patch.json", "without a kind")
        return
    # For a JSON patch, /metadata/annotations always exists.
    value = {**HEAD, "metadata": {**HEAD["metadata"], "annotations": {}}, **operation["value"]}
    assert_gives(apply(ws, {**HEAD, **test["doc"]}, json.dumps([{**operation, "value": value}])), {**HEAD, **expected})


@pytest.mark.parametrize("name", REPEATED_MEMBER)
def test_two_op_members(ws, name):
    test = SUITE[name]
    assert "two 'op' members" in test["error"]
    text = json.dumps([under_spec(each) for each in test["patch"]]).replace("{", '{"op": "add", ', 1)
    apply(ws, {**HEAD, "spec": test["doc"]}, text).refused("patch.json", "op", "twice")
