"""The schema that `patchset schema` prints takes what the decoder takes, and no other keys."""
import copy
import json
import re

import jsonschema
import pytest
import yaml

from support import PROJECT

KINDS = ("PatchSet", "Fragment", "Library")
UNKNOWN = "zzzzzzzzzzzz"


def schema_of(ws, *kind):
    schema = json.loads(ws.patchset("schema", *kind).ok().out)
    jsonschema.Draft7Validator.check_schema(schema)
    return schema


def faults(schema, document):
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(document)]


def documents_in(*directories):
    """Every document of ours below these, even one that another file holds as data."""
    def within(value):
        if isinstance(value, dict) and value.get("apiVersion") == "patchset.dev/v1" and value.get("kind") in KINDS:
            yield value
        elif isinstance(value, (dict, list)):
            for each in value.values() if isinstance(value, dict) else value:
                yield from within(each)

    for path in sorted(path for each in directories for path in (PROJECT / each).rglob("*.y*ml")):
        if b"patchset.dev/v1" in path.read_bytes():
            for document in within(list(yaml.safe_load_all(path.read_bytes()))):
                yield path, document


def test_every_example_and_test_case_fits(ws):
    schemas = {kind: schema_of(ws, kind) for kind in KINDS}
    any_kind = schema_of(ws)
    found = list(documents_in("examples", "testdata"))
    assert {document["kind"] for _, document in found} == set(KINDS) and len(found) > 25
    for path, document in found:
        if path.parent.name == "config-faults":
            assert len(faults(any_kind, document)) == 5
            continue
        assert faults(schemas[document["kind"]], document) == faults(any_kind, document) == [], path
        assert all(faults(schemas[kind], document) for kind in KINDS if kind != document["kind"])
        assert faults(any_kind, {**document, UNKNOWN: 1})


def walk(schema, path=()):
    """Every field's path, in which 0 stands for a list's element, and its schema."""
    yield path, schema
    if "items" in schema:
        yield from walk(schema["items"], (*path, 0))
    for name, field in schema.get("properties", {}).items():
        yield from walk(field, (*path, name))


def decode(ws, schema, path, value):
    """A PatchSet that has `value` at `path`, and only what the decoder needs to get that far, and the run of it."""
    def nest(part, rest):
        if not rest:
            return value
        if rest[0] == 0:
            return [nest(part["items"], rest[1:])]
        around = {name: "a" for name in part.get("required", [])}
        if "patch" in part["properties"] and rest[0] not in ("patch", "path", "files", "configMap", "fromInput"):
            around["patch"] = "{}"
        return {**around, rest[0]: nest(part["properties"][rest[0]], rest[1:])}

    document = {**nest(schema, path), "apiVersion": "patchset.dev/v1", "kind": "PatchSet", "metadata": {"name": "a"}}
    ws.write("config.yaml", yaml.safe_dump(document))
    return document, ws.patchset("-c", "config.yaml", "--offline", "--allow-empty")


def test_both_refuse_the_same_keys_choices_and_types(ws):
    schema = schema_of(ws, "PatchSet")
    for path, part in walk(schema):
        if path and path[0] in ("apiVersion", "kind", "metadata"):
            continue
        if "properties" in part:
            document, result = decode(ws, schema, path, {UNKNOWN: 1})
            [known] = re.findall(r"known fields: (.*)", result.refused().err)
            assert known.split(", ") == list(part["properties"])
            assert any(UNKNOWN in fault for fault in faults(schema, document)), path
        if "enum" in part:
            decode(ws, schema, path, UNKNOWN)[1].refused(f"it is one of: {', '.join(part['enum'])}\n")
        if path and not ("string" in part["type"] and "array" in part["type"]):
            document, result = decode(ws, schema, path, ["list"] if "string" in part["type"] else "text")
            assert result.status == 2 and ("text" in result.err or "list" in result.err), path
            assert faults(schema, document), path


FRAGMENT = {"apiVersion": "patchset.dev/v1", "kind": "Fragment", "metadata": {"name": "a"},
            "parameters": {"p": {"type": "object", "properties": {"q": {"type": "string"}}}, "n": {"default": "x"}},
            "patches": [{"target": {"kind": "Pod", "name": {"$param": "n"}}, "options": {"overwrite": False},
                         "patch": {"metadata": {"labels": {"$param": "p"}}}}, {"use": "scale"}]}


@pytest.mark.parametrize("path, key", [
    (("parameters", "p"), "defualt"), (("parameters", "p", "properties", "q"), "maximun"), (("patches", 0), "path"),
    (("patches", 0, "target"), "nmae"), (("patches", 0, "options"), "overwirte"), (("patches", 1), "at")])
def test_both_refuse_a_key_deep_in_a_fragment(ws, path, key):
    schema = schema_of(ws, "fragment")
    ws.patchset("init", "--library").ok()
    ws.write("fragments/a.yaml", yaml.safe_dump(FRAGMENT))
    assert ws.patchset("list").ok().out and faults(schema, FRAGMENT) == []
    part = wrong = copy.deepcopy(FRAGMENT)
    for step in path:
        part = part[step]
    part[key] = "x"
    ws.write("fragments/a.yaml", yaml.safe_dump(wrong))
    ws.patchset("list").refused(key)
    assert faults(schema, wrong)


def test_an_unknown_kind_is_refused(ws):
    ws.patchset("schema", "Deployment").refused("Deployment", "PatchSet")
