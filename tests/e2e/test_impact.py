"""Who `impact` takes for a consumer, what it says of each, and when it may do without a build."""

import json

import pytest
import yaml

from fleet import LIBRARY, config_map, consumer, fragment, platform_repository  # noqa: F401
from git_servers import HttpServer, Repository
from impact_support import app, impact, release, report, statuses
from source_support import Spy
from support import patch_set

pytestmark = pytest.mark.needs("git", "kustomize")


def test_each_status_and_its_exit_code(ws, platform):
    app(ws, platform, "calm", use="same")
    assert impact(ws, "v2.0.0").ok().out == "platform v1.9.0 -> v2.0.0: 1 consumer, 1 unchanged\n"
    app(ws, platform, "typo", use="tpyo")
    assert "1 broken" in impact(ws, "v2.0.0").ok().out
    app(ws, platform, "moves", use="base")
    assert impact(ws, "v2.0.0").status == 1
    app(ws, platform, "loses", use="old")
    assert impact(ws, "v2.0.0").status == 2

    found = report(ws, "v2.0.0")
    assert [(each["path"], each["status"]) for each in found["consumers"]] == [
        ("calm", "unchanged"),
        ("loses", "breaks"),
        ("moves", "changed"),
        ("typo", "broken"),
    ]
    assert found["consumers"][1]["message"].startswith("loses/map.yaml:3:55: error: ConfigMap/map: ")
    assert found["changes"] == [
        {
            "op": "replace",
            "field": "data.base",
            "old": "one",
            "new": "two",
            "resources": [{"consumer": "moves", "kind": "ConfigMap", "namespace": "", "name": "map"}],
        }
    ]


def test_only_those_that_may_change_are_built(ws, platform):
    app(ws, platform, "same-by-opt-in", use="same")
    app(ws, platform, "same-by-entry", uses=["same"])
    app(ws, platform, "there-already", use="base", ref="v1.10.0")
    app(ws, platform, "through-another", uses=["both"])
    spy = Spy(ws, "kustomize")
    result = impact(ws, "v2.0.0")
    assert result.out.startswith("platform v1.9.0, v1.10.0 -> v2.0.0: 4 consumers, 1 changes, 3 unchanged\n")
    assert [call.rpartition("/")[2] for call in spy.calls("build")] == ["through-another"] * 2


USE = "patchset.dev/use"
POINTER = "/metadata/annotations/patchset.dev~1use"
TO_MAP = {"kind": "ConfigMap"}
OPTED_IN = config_map("map", "base")
REPLACEMENT = {
    "source": {**TO_MAP, "fieldPath": "data.wish"},
    "targets": [{"select": TO_MAP, "fieldPaths": [f"metadata.annotations.[{USE}]"]}],
}
WAYS_TO_OPT_IN = {
    "common-annotations": ({"commonAnnotations": {USE: "base"}}, {}),
    "patch-file": ({"patches": [{"path": "p.yaml"}]}, {"p.yaml": OPTED_IN}),
    "inline-patch": ({"patches": [{"patch": OPTED_IN}]}, {}),
    "json-patch": (
        {"patches": [{"target": TO_MAP, "patch": json.dumps([{"op": "add", "path": POINTER, "value": "base"}])}]},
        {},
    ),
    "json-copy": (
        {"patches": [{"target": TO_MAP, "patch": json.dumps([{"op": "copy", "path": POINTER, "from": "/data/wish"}])}]},
        {},
    ),
    "replacement": ({"replacements": [REPLACEMENT]}, {}),
    "replacement-file": ({"replacements": [{"path": "r.yaml"}]}, {"r.yaml": yaml.safe_dump(REPLACEMENT)}),
    "generator": ({"configMapGenerator": [{"name": "made", "options": {"annotations": {USE: "base"}}}]}, {}),
    "escaped": ({}, {"map.yaml": OPTED_IN.replace(f"{USE}: 'base'", r'"\x70atchset.dev/use": "b\x61se"')}),
    "escaped-inline": ({"patches": [{"patch": OPTED_IN.replace(USE, r'"\x70atchset.dev/use"')}]}, {}),
    "utf-16": ({}, {"map.yaml": OPTED_IN.encode("utf-16")}),
    "addressed": ({}, {"map.yaml": config_map("map", "test/base")}),
    "earlier-patch-set": (
        {"transformers": ["first.yaml"]},
        {"first.yaml": patch_set("first", patches=[{"path": "p.yaml"}]), "p.yaml": OPTED_IN},
    ),
    "built-in-plugin": (
        {"transformers": ["t.yaml"]},
        {
            "t.yaml": yaml.safe_dump(
                {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "t"}, "path": "p.yaml"}
            ),
            "p.yaml": OPTED_IN,
        },
    ),
}


def test_no_way_to_opt_in_passes_for_unchanged(ws, platform):
    for name, (fields, files) in WAYS_TO_OPT_IN.items():
        app(ws, platform, name, kustomization={"resources": ["base"]})
        ws.write(f"{name}/base/kustomization.yaml", yaml.safe_dump({"resources": ["map.yaml"], **fields}))
        for file, text in {"map.yaml": config_map("map", "same").replace("own: kept", "wish: base"), **files}.items():
            ws.write(f"{name}/base/{file}", text)
    assert statuses(ws, "v2.0.0") == dict.fromkeys(WAYS_TO_OPT_IN, "changed")


def test_opt_ins_in_a_remote_base_and_what_offline_makes_of_it(ws, platform):
    bases = Repository(platform.path.with_name("bases.git"))
    bases.commit({"kustomization.yaml": "resources: [map.yaml]\n", "map.yaml": config_map("far", "base")})
    with HttpServer(platform.path.parent) as server:
        app(ws, platform, "remote", kustomization={"resources": [server.url(bases)]})
        assert statuses(ws, "v2.0.0") == {"remote": "changed"}
    offline = impact(ws, "v2.0.0", "--offline")
    assert offline.status == 2 and "1 of the consumers could not be compared" in offline.err


@pytest.mark.needs("helm")
def test_opt_ins_in_a_chart(ws, platform):
    app(ws, platform, "chart", kustomization={"helmCharts": [{"name": "web"}]})
    ws.write("chart/charts/web/Chart.yaml", "apiVersion: v2\nname: web\nversion: 1.0.0\n")
    ws.write("chart/charts/web/values.yaml", "wish: base\n")
    ws.write("chart/charts/web/templates/map.yaml", config_map("web", "{{ .Values.wish }}"))
    assert statuses(ws, "v2.0.0") == {"chart": "not-compared"}
    assert statuses(ws, "v2.0.0", "--", "--enable-helm") == {"chart": "changed"}


def test_what_is_no_fragment_counts_too(ws, platform):
    def files(value, kind):
        schema = {"type": "object", "properties": {"size": {"type": kind}}}
        versions = [{"name": "v1", "served": True, "schema": {"openAPIV3Schema": schema}}]
        crd = {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "a"},
            "spec": {"group": "example.com", "names": {"kind": "Box"}, "scope": "Namespaced", "versions": versions},
        }
        return {"patch.yaml": config_map("map").replace("kept", value), "crd.yaml": yaml.safe_dump(crd)}

    release(platform, "v3", files("three", "integer"))
    release(platform, "v4", files("four", "string"))
    app(ws, platform, "path", ref="v3", patches=[{"repository": "platform", "path": "patch.yaml"}])
    app(
        ws,
        platform,
        "schema",
        ref="v3",
        schemas=[{"repository": "platform", "path": "crd.yaml"}],
        patches=[{"target": {"kind": "Box"}, "patch": "- {op: add, path: /size, value: 1}"}],
    )
    ws.write("schema/map.yaml", "apiVersion: example.com/v1\nkind: Box\nmetadata: {name: box}\n")
    assert statuses(ws, "v4") == {"path": "changed", "schema": "breaks"}


def test_a_deprecation_warns_and_breaks_the_strict(ws, platform):
    app(ws, platform, "lax", use="old")
    app(ws, platform, "strict", use="old", strict=True)
    assert statuses(ws, "v1.10.0") == {"lax": "unchanged", "strict": "breaks"}
    assert "warns  lax\n  lax/map.yaml:3:55: warning: " in impact(ws, "v1.10.0").out


def test_a_warning_in_a_fragment_that_nobody_uses_breaks_the_strict(ws, platform):
    misspelt = {"metadata": {"annotations": {"patchset.dev/optoins": "a"}}}
    release(platform, "v3", fragment("unused", patches=[{"target": TO_MAP, "patch": misspelt}]))
    app(ws, platform, "lax", use="same")
    app(ws, platform, "strict", use="same", strict=True)
    assert statuses(ws, "v3") == {"lax": "unchanged", "strict": "breaks"}


def test_new_wording_that_reaches_a_build(ws, platform):
    def files(word):
        head = "apiVersion: patchset.dev/v1\nkind: Fragment\nmetadata: {name: outer}\n"
        outer = f"{head}patches:\n- use: inner\n  with:\n    value:\n      # {word}\n      size: 1\n"
        short = config_map("short", word).replace(USE, "patchset.dev/description")
        return {"fragments/outer.yaml": outer, "fragments/short.yaml": short}

    into_string = {"target": TO_MAP, "at": "/data/own", "patch": {"added": {"$param": "value"}}}
    release(platform, "v3", {**files("one"), **fragment("inner", parameters={"value": {}}, patches=[into_string])})
    release(platform, "v4", files("two"))
    app(ws, platform, "argument", use="outer", ref="v3")
    ws.write("argument/map.yaml", config_map("map", "outer").replace("kept", '"first: 1\\n"'))
    app(ws, platform, "record", use="short", ref="v3", fragments=[{"repository": "platform", "mode": "ApplyAlways"}])
    assert statuses(ws, "v4") == {"argument": "changed", "record": "changed"}
    assert '~ metadata.annotations["patchset.dev/applied"]: the record of what a mode wrote\n' in impact(ws, "v4").out


def test_a_use_that_a_fragment_addresses_to_one_patch_set(ws, platform):
    release(platform, "v3", {"fragments/short.yaml": config_map("short", "prod/base")})
    release(platform, "v4", fragment("base", "three"))
    names = ["dev-1", "dev-2", "dev-3", "prod"]
    for name in names:
        app(ws, platform, name, use="short", ref="v3")
        ws.write(f"{name}/set.yaml", ws.read(f"{name}/set.yaml").replace("name: test", f"name: {name}"))
    assert statuses(ws, "v4") == {**dict.fromkeys(names, "unchanged"), "prod": "changed"}


def test_one_that_the_version_mends_has_changed(ws, platform):
    app(ws, platform, "early", use="fresh")
    [found] = report(ws, "v2.0.0")["consumers"]
    assert (found["status"], "would build" in found["message"]) == ("changed", True)


def test_final_builds_are_compared_and_a_base_is_no_consumer(ws, platform):
    app(ws, platform, "base", use="base")
    ws.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: prod-\nnamespace: shop\n")
    ws.write(
        "own/kustomization.yaml",
        yaml.safe_dump({"resources": ["../base"], "patches": [{"patch": config_map("map").replace("own", "base")}]}),
    )
    ws.write("other/kustomization.yaml", "configMapGenerator: [{name: a}]\n")
    assert statuses(ws, "v2.0.0") == {"own": "unchanged", "prod": "changed"}
    shown = impact(ws, "v2.0.0", "-v").out
    assert "  1 ConfigMap in 1 consumer, by fragments/base.yaml:10\n    prod  ConfigMap/shop/prod-map\n" in shown


def test_patch_sets_that_no_kustomization_lists(ws, platform):
    ws.write("plain/set.yaml", consumer(platform))
    ws.write("plain/deep/map.yaml", config_map("map", "base"))
    app(ws, platform, "piped", use="base", kustomization={"transformers": [], "nameSuffix": "-built"})
    ws.write("alone/set.yaml", consumer(platform, uses=["base"]))
    found = report(ws, "v2.0.0")
    assert [(each["consumer"], each["name"]) for each in found["changes"][0]["resources"]] == [
        ("piped/set.yaml", "map-built"),
        ("plain/set.yaml", "map"),
    ]
    assert found["consumers"][0]["status"] == "not-compared"


def test_one_bad_consumer_hides_no_other(ws, platform):
    app(ws, platform, "good", use="base")
    app(ws, platform, "cycle", kustomization={"resources": ["."]})
    app(ws, platform, "missing", kustomization={"resources": ["gone.yaml"]})
    for name, file in (("bad-kustomization", "kustomization.yaml"), ("bad-set", "set.yaml"), ("bad-map", "map.yaml")):
        app(ws, platform, name, use="same")
        ws.write(f"{name}/{file}", ws.read(f"{name}/{file}") + "a: [\n")
    app(ws, platform, "stale-pin")
    ws.write("stale-pin/set.yaml", ws.read("stale-pin/set.yaml").replace("ref: v1.9.0", "ref: v1.10.0", 1))
    ws.write("stranger/kustomization.yaml", "a: [\n")
    broken = ["bad-kustomization", "bad-map", "bad-set", "cycle", "missing", "stale-pin"]
    assert statuses(ws, "v2.0.0") == {"good": "changed", **dict.fromkeys(broken, "broken")}
    result = impact(ws, "v2.0.0")
    assert result.status == 1 and "stranger: warning: skipped" in result.err


def test_a_directory_as_the_version_and_a_url_as_the_name(ws, platform):
    app(ws, platform, "a", use="base")
    platform.commit(fragment("base", "draft"))
    result = ws.patchset("impact", ws.dir / "a", "--override", f"{platform.url}={platform.tree}")
    assert "~ data.base: one -> draft\n" in result.out and f"    {ws.dir}/a  map\n" in result.out
    assert "fragments/base.yaml:10" in result.out


def test_a_library_in_the_same_checkout(ws):
    for directory, value in (("lib", "one"), ("draft", "two")):
        for name, text in {"library.yaml": LIBRARY, **fragment("base", value)}.items():
            ws.write(f"{directory}/{name}", text)
    ws.write("a/kustomization.yaml", "resources: [map.yaml]\ntransformers: [set.yaml]\n")
    ws.write("a/map.yaml", config_map("map", "base"))
    ws.write(
        "a/set.yaml",
        patch_set(repositories=[{"name": "platform", "directory": "../lib"}], fragments=[{"repository": "platform"}]),
    )
    assert statuses(ws, "./draft") == {"a": "changed"}
    by_ref = impact(ws, "v2")
    assert by_ref.status == 2 and "has no ref v2" in by_ref.err and "1 not compared" in by_ref.out


def test_faults_of_the_command_blame_no_consumer(ws, platform):
    app(ws, platform, "a", use="base")
    ws.patchset("impact", ".").refused("needs --override")
    ws.patchset("impact", "gone", "--override", "platform=v2.0.0").refused("gone: error: this is not a directory")
    ws.patchset("impact", ".", "--override", "platfrom=v2.0.0").refused("did you mean platform?")
    impact(ws, "v9").refused("v9")
    impact(ws, "a").refused("for the directory of that name, write ./a")
    impact(ws, "v2.0.0", "--", "-o", "out.yaml").refused("no --output")
    assert impact(ws, "v2.0.0").status == ws.patchset("impact", "--override", "platform=v2.0.0").status == 1
    unbuilt = impact(ws, "v2.0.0", "--offline", env={"PATH": str(ws.dir)})
    assert unbuilt.status == 2 and "could not be compared: neither kustomize nor kubectl" in unbuilt.err


def test_the_only_patch_set_being_unreadable_is_said(ws, platform):
    app(ws, platform, "a")
    ws.write("a/set.yaml", ws.read("a/set.yaml") + "a: [\n")
    impact(ws, "v2.0.0").refused("no repository platform", "a/set.yaml:")
