"""Keeps the files of fn/ in step with the program: the CRD, the catalog entry, the Helm plugin's version."""
import json
import re

import jsonschema
import pytest
import yaml

from callers import copy_examples, follow
from support import PROJECT, documents


def load(name):
    return yaml.safe_load((PROJECT / "fn" / name).read_text())


SCHEMA = load("crd.yaml")["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
HEAD = {"apiVersion": "patchset.dev/v1", "kind": "PatchSet", "metadata": {"name": "test"}}


def walk(schema=SCHEMA, path=()):
    """Every field's path, in which 0 stands for a list's element, and its schema."""
    yield path, schema
    if "items" in schema:
        yield from walk(schema["items"], (*path, 0))
    for name, field in schema.get("properties", {}).items():
        yield from walk(field, (*path, name))


def cases(keyword):
    return [pytest.param(path, schema, id="/".join(map(str, path)) or "top") for path, schema in walk() if keyword in schema]


def decode(ws, path, value):
    """The messages for a PatchSet that has `value` at `path`, and only what the decoder needs to get that far."""
    def nest(schema, rest):
        if not rest:
            return value
        if rest[0] == 0:
            return [nest(schema["items"], rest[1:])]
        around = {name: "a" for name in schema.get("required", [])}
        if "patch" in schema["properties"] and rest[0] not in ("patch", "path", "files", "configMap", "fromInput"):
            around["patch"] = "{}"
        return {**around, rest[0]: nest(schema["properties"][rest[0]], rest[1:])}

    ws.write("config.yaml", yaml.safe_dump({**nest(SCHEMA, path), **HEAD}))
    return ws.patchset("--config", "config.yaml", "--offline", stdin="{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}")


@pytest.mark.parametrize("path, schema", cases("properties"))
def test_the_crd_has_exactly_the_decoders_fields(ws, path, schema):
    [known] = re.findall(r"known fields: (.*)", decode(ws, path, {"zzzzzzzzzzzz": 1}).refused().err)
    assert sorted(known.split(", ")) == sorted(schema["properties"])


@pytest.mark.parametrize("path, schema", [case for case in cases("enum") if len(case.values[0]) > 1])
def test_the_decoder_knows_the_crds_choices(ws, path, schema):
    decode(ws, path, "zzzzzzzzzzzz").refused(*schema["enum"])


def test_the_decoder_refuses_another_type_than_the_crds(ws):
    for path, schema in walk():
        if path and path[0] not in HEAD and "type" in schema:
            wrong = "text" if schema["type"] in ("object", "array", "boolean") else ["list"]
            result = decode(ws, path, wrong)
            assert result.status == 2 and ("text" in result.err or "list" in result.err), path


def test_every_patch_set_among_the_examples_fits_the_crd():
    files = [path for path in (PROJECT / "examples").rglob("*.yaml") if "\nkind: PatchSet\n" in path.read_text()]
    assert len(files) >= 8
    for path in files:
        for document in documents(path.read_text()):
            if document["kind"] == "PatchSet":
                jsonschema.validate(document, SCHEMA)


@pytest.mark.needs("yq")
def test_the_manual_extracts_a_json_schema(ws):
    copy_examples(ws)
    follow(ws, "install.md", "patchset.schema.json").ok()
    assert json.loads(ws.read("patchset.schema.json")) == SCHEMA


def test_the_catalog_entry_names_the_crd_and_files_that_exist():
    catalog, crd = load("catalog.yaml")["spec"], load("crd.yaml")["spec"]
    [version] = catalog["versions"]
    assert f"{catalog['group']}/{version['name']}" == f"{crd['group']}/{crd['versions'][0]['name']}" == HEAD["apiVersion"]
    assert catalog["names"]["kind"] == crd["names"]["kind"]
    assert [name for name in [version["usage"], *version["examples"]] if not (PROJECT / name).exists()] == []


def test_the_helm_plugin_has_the_programs_version(ws):
    assert ws.patchset("--version").ok().out == f"patchset {load('helm/plugin.yaml')['version']}\n"
