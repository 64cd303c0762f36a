"""After `patchset migrate`, the next edit of a repository acts as it would have before."""
import json
import shutil

import pytest
import yaml

from migration import PLUGIN_HOME, SCALE, THREE, builds, files, migrate, results, write_base, write_overlay

pytestmark = pytest.mark.needs("kustomize")

DEPLOYMENT = {"group": "apps", "version": "v1", "kind": "Deployment", "name": "web"}
CONTAINERS = "/spec/template/spec/containers"
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"


@pytest.fixture(autouse=True)
def base(ws):
    write_base(ws)


def setting(**values):
    """An entry that sets each of these JSON pointers in the Deployment."""
    operations = [{"op": "add", "path": path, "value": value} for path, value in values.items()]
    return {"target": dict(DEPLOYMENT), "patch": json.dumps(operations)}


def pod(kind="Deployment", version="apps/v1", **spec):
    return yaml.safe_dump({"apiVersion": version, "kind": kind, "metadata": {"name": "web"},
                           "spec": {"template": {"spec": spec}}})


def write_prod(ws, name="prod", **fields):
    ws.write(f"{name}/kustomization.yaml", yaml.safe_dump({"resources": ["../base"], **fields}))


def assert_edit_acts_alike(ws, edit):
    shutil.copytree(ws.dir / "prod", ws.dir / "control")
    ws.patchset("migrate", "prod").ok()
    for name in ("prod", "control"):
        ws.run("kustomize", "edit", *edit, cwd=name).ok()
    assert builds(ws, "prod") == builds(ws, "control")


REPLICAS = setting(**{"/spec/replicas": 3})
SIDECAR = setting(**{f"{CONTAINERS}/-": {"name": "proxy", "image": "proxy:1"}})
NAMESPACE = setting(**{"/metadata/namespace": "own"})
LABELS = setting(**{"/metadata/labels": {"tier": "own"}})
PAUSED = setting(**{"/spec/paused": True})
EDITS = [("set", "image", "proxy=proxy:2"), ("set", "replicas", "web=9"), ("set", "namespace", "shop"),
         ("set", "label", "tier:edited"), ("set", "nameprefix", "p-"),
         ("add", "patch", "--kind", "Deployment", "--patch", setting(**{"/spec/paused": False})["patch"])]


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit[1])
@pytest.mark.parametrize("field", ["patches", "patchesJson6902"])
def test_kustomize_edit_acts_as_before(ws, field, edit):
    write_prod(ws, **{field: [NAMESPACE, REPLICAS, SIDECAR, LABELS, PAUSED]})
    assert_edit_acts_alike(ws, edit)
    assert (ws.dir / "prod/patchset.yaml").exists() == (field == "patchesJson6902")


def test_the_component_runs_after_the_others_and_before_a_later_migration(ws):
    ws.write("big/kustomization.yaml", COMPONENT + "replicas: [{name: web, count: 20}]\n")
    write_prod(ws, components=["../big"], patches=[REPLICAS])
    migrate(ws, "prod")
    ws.run("kustomize", "edit", "add", "patch", "--patch", SCALE.format(4), cwd="prod").ok()
    migrate(ws, "prod")
    assert yaml.safe_load(ws.read("prod/kustomization.yaml"))["components"] == ["../big", "patches", "patchset"]


def test_an_entry_that_is_right_on_neither_side_stays(ws):
    both = setting(**{"/metadata/namespace": "own", "/spec/replicas": 3})
    write_prod(ws, patches=[PAUSED], patchesJson6902=[both])
    assert "its `patchesJson6902` stay" in ws.patchset("migrate", ".").ok().err
    assert yaml.safe_load(ws.read("prod/kustomization.yaml")) == {
        "resources": ["../base"], "components": ["patches"], "patchesJson6902": [both]}
    assert "where no PatchSet can" in results(ws.patchset("migrate", ".", "-o", "json"))["prod"]


@pytest.mark.parametrize(("path", "value", "name"), [
    ("/metadata/name", "web2", "web2"), ("/metadata", {"name": "web2"}, "web2"), ("/kind", "StatefulSet", "web")])
def test_an_entry_that_changes_what_replicas_selects_by_stays(ws, path, value, name):
    entry = setting(**{path: value})
    write_prod(ws, patches=[PAUSED], patchesJson6902=[entry])
    assert_edit_acts_alike(ws, ("set", "replicas", f"{name}=5"))
    assert yaml.safe_load(ws.read("prod/kustomization.yaml"))["patchesJson6902"] == [entry]
    assert "where no PatchSet can" in results(ws.patchset("migrate", "prod", "-o", "json"))["prod"]


def test_both_deprecated_fields_move_each_to_its_side(ws):
    ws.write("prod/side.yaml", pod(containers=[{"name": "side", "image": "side"}]))
    rest = {"namespace": "shop", "images": [{"name": "side", "newTag": "2"}]}
    write_prod(ws, **rest, patchesStrategicMerge=["side.yaml"], patchesJson6902=[NAMESPACE])
    assert "to patches/patchset.yaml and patchset.yaml" in migrate(ws, "prod").out
    assert yaml.safe_load(ws.read("prod/kustomization.yaml")) == {
        "resources": ["../base"], **rest, "components": ["patches"], "transformers": ["patchset.yaml"]}
    assert yaml.safe_load(ws.read("prod/patchset.yaml"))["patches"] == [NAMESPACE]


def test_entries_of_both_sides_are_guarded(ws):
    write_prod(ws, "a", namespace="shop", patches=[REPLICAS], patchesJson6902=[NAMESPACE])
    migrate(ws, "a", flags=("--via", "exec"), build_flags=["--enable-exec"])
    assert {"a/patchset.yaml", "a/patches/patchset.yaml"} <= files(ws).keys()
    assert "patchset did not run" in ws.run("kustomize", "build", "--enable-alpha-plugins", "a").err


@pytest.mark.parametrize("owner", ["base", "top"])
def test_a_list_that_merges_by_a_schema_elsewhere_is_left(ws, owner):
    write_overlay(ws, "prod", patch=pod(containers=[{"name": "web", "image": "web:2"}]))
    write_overlay(ws, "flat", base="../base")
    ws.write("top/kustomization.yaml", "resources: [../prod]\n")
    ws.write(f"{owner}/schema.json", '{"swagger": "2.0", "definitions": {}}')
    ws.write(f"{owner}/kustomization.yaml", ws.read(f"{owner}/kustomization.yaml") + "openapi: {path: schema.json}\n")
    found = results(ws.patchset("migrate", ".", "-o", "json"))
    assert f"`openapi` file {owner}/schema.json" in found["prod"] and found["flat"] == "moved"
    assert [path for path in files(ws) if path.endswith(".json")] == [f"{owner}/schema.json"]


@pytest.mark.needs("git")
def test_a_list_of_a_custom_kind_is_left_above_a_remote_base(ws):
    widget = pod("Widget", "example.com/v1", parts=[{"name": "a"}])
    ws.write("base/web.yaml", ws.read("base/web.yaml") + "---\n" + widget)
    ws.run("sh", "-ec", "git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a", cwd="base").ok()
    for name, patch in {"custom": widget, "usual": pod(containers=[{"name": "web", "image": "web:2"}])}.items():
        write_overlay(ws, name, patch=patch, base=f"file://{ws.dir}/base")
    found = results(ws.patchset("migrate", ".", "-o", "json"))
    assert "`openapi` file of the remote base" in found["custom"] and found["usual"] == "moved"


def test_a_checkout_with_flux_is_left_unless_a_route_is_named(ws):
    write_overlay(ws, "prod")
    ws.write("clusters/apps.yaml", "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n")
    before = files(ws)
    assert "clusters/apps.yaml has a Flux Kustomization" in results(ws.patchset("migrate", ".", "-o", "json"))["prod"]
    assert files(ws) == before
    assert "1 moved" in migrate(ws, "prod", flags=("--via", "plugin")).out


def test_bare_names_under_patches_get_their_cure(ws):
    write_prod(ws, patches=["scale.yaml"])
    assert "write each as `- path: FILE`" in ws.patchset("migrate", ".").err


INIT = [{"name": "first", "image": "a"}, {"name": "second", "image": "b"}]
WORKLOADS = {
    "listOrder": (pod(initContainers=INIT), pod(initContainers=[{"name": "second", "image": "c"}]), "patch"),
    "lists": (pod("Rollout", "argoproj.io/v1alpha1", containers=INIT),
              pod("Rollout", "argoproj.io/v1alpha1", containers=[{"name": "first", "args": ["a"]}]),
              {CONTAINERS: "replace"}),
}


@pytest.mark.parametrize("option", WORKLOADS)
def test_an_entry_gets_the_option_that_keeps_its_result(ws, option):
    resource, patch, value = WORKLOADS[option]
    ws.write("base/web.yaml", resource)
    for name in "ab":
        write_prod(ws, name, patches=[{"path": "pod.yaml"}, {**PAUSED, "target": {"name": "web"}}])
        ws.write(f"{name}/pod.yaml", patch)
    assert f"patches[0] gets the option `{option}" in migrate(ws, "a", "b").err
    assert yaml.safe_load(ws.read("a/patches/patchset.yaml"))["patches"][0]["options"] == {option: value}


def test_only_the_dead_target_is_excused(ws):
    write_prod(ws, patches=[REPLICAS, {**PAUSED, "target": {"kind": "Deployment", "name": "gone"}}, SIDECAR])
    before = files(ws)
    ws.patchset("migrate", ".", "--strict").refused("onNoMatch: warn")
    assert files(ws) == before
    assert "patches[1] gets the option `onNoMatch: warn`" in migrate(ws, "prod").err
    written = yaml.safe_load(ws.read("prod/patches/patchset.yaml"))
    assert [entry.get("options") for entry in written["patches"]] == [None, {"onNoMatch": "warn"}, None]
    assert "strict" not in written


def test_a_misspelt_field_is_tolerated_and_named(ws):
    write_overlay(ws, "prod", patch=THREE.replace("replicas", "replcas"))
    assert "gets `strict: false`" in migrate(ws, "prod").err
    assert "replcas" in ws.patchset("-k", "prod").ok().err


def test_a_components_patch_set_reads_the_kustomization_above_and_no_further(ws):
    write_overlay(ws, "prod")
    [built] = builds(ws, "prod")
    ws.patchset("migrate", ".").ok()
    config = "prod/patches/patchset.yaml"
    apply = ("-c", config, "-f", "base/web.yaml")
    assert ws.patchset("-k", "prod").ok().out == built and "replicas: 3" in ws.patchset(*apply).ok().out
    assert "replicas: 3" in ws.patchset("bundle", "-c", config).ok().out

    ws.write("scale.yaml", THREE)
    (ws.dir / "prod/link.yaml").symlink_to("../scale.yaml")
    for file, old, new in [(config, "../scale", "../../scale"), (config, "../scale", "../link"),
                           ("prod/kustomization.yaml", "components", "bases"),
                           ("prod/patches/kustomization.yaml", "Component", "Kustomization")]:
        text = ws.read(file)
        ws.write(file, text.replace(old, new))
        ws.patchset(*apply).refused("leaves the root")
        ws.write(file, text)


def test_a_localized_copy_names_the_cure(ws):
    write_overlay(ws, "prod")
    ws.patchset("migrate", ".").ok()
    ws.run("kustomize", "localize", "prod", "broken", "--scope", ".", "--no-verify").ok()
    broken = ws.run("kustomize", "build", "--enable-alpha-plugins", "broken/prod", env=PLUGIN_HOME)
    assert broken.status != 0 and "patchset bundle" in broken.err
    ws.write("prod/patches/patchset.yaml", ws.patchset("bundle", "-c", "prod/patches/patchset.yaml").ok().raw)
    ws.run("kustomize", "localize", "prod", "whole", "--scope", ".", "--no-verify").ok()
    assert builds(ws, "whole/prod") == builds(ws, "prod")
