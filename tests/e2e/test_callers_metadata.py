"""Keeps the files of fn/ in step with the program: the CRD, the catalog entry, the Helm plugin's version."""
import jsonschema
import yaml

from support import PROJECT, documents


def load(name):
    return yaml.safe_load((PROJECT / "fn" / name).read_text())


SCHEMA = load("crd.yaml")["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
HEAD = {"apiVersion": "patchset.dev/v1", "kind": "PatchSet", "metadata": {"name": "test"}}


def test_every_patch_set_among_the_examples_fits_the_crd():
    files = [path for path in (PROJECT / "examples").rglob("*.yaml") if "\nkind: PatchSet\n" in path.read_text()]
    assert len(files) >= 8
    for path in files:
        for document in documents(path.read_text()):
            if document["kind"] == "PatchSet":
                jsonschema.validate(document, SCHEMA)


def test_the_catalog_entry_names_the_crd_and_files_that_exist():
    catalog, crd = load("catalog.yaml")["spec"], load("crd.yaml")["spec"]
    [version] = catalog["versions"]
    assert f"{catalog['group']}/{version['name']}" == f"{crd['group']}/{crd['versions'][0]['name']}" == HEAD["apiVersion"]
    assert catalog["names"]["kind"] == crd["names"]["kind"]
    assert [name for name in [version["usage"], *version["examples"]] if not (PROJECT / name).exists()] == []


def test_the_helm_plugin_has_the_programs_version(ws):
    assert ws.patchset("--version").ok().out == f"patchset {load('helm/plugin.yaml')['version']}\n"
