"""`field!=value`, `expand`, and what a Fragment makes of its parameters: defaults, a `target` and `at`."""
import json

import pytest

from manifests import WEB, resource, widget
from support import documents, patch_set
from test_modes import Repo, always
from test_modes_library import fragment, use
from test_modes_turns import TWO, containers

ITEMS = [{"name": "app"}, {"name": "istio-proxy"}, {"name": "istio-init"}, {"port": 80}]
MAPS = "---\n".join(resource("ConfigMap", name, metadata={"labels": {"app": name}}) for name in ("a.b", "axb", "c"))
MARK = {"data": {"marked": "true"}}


def param(name):
    return {"$param": name}


def join(*parts):
    return {"$join": list(parts)}


def run(ws, resources, *patches, **fields):
    ws.write("set.yaml", patch_set(patches=list(patches), **fields))
    return ws.patchset("-c", "set.yaml", stdin=resources)


def run_fragment(ws, text, arguments, resources=MAPS):
    ws.write("f.yaml", text.encode())
    return run(ws, resources, {"use": "f", "with": arguments}, fragments=[{"path": "f.yaml"}])


def marked(result):
    return [each["metadata"]["name"] for each in result.docs if "data" in each]


def library_of(ws, text):
    ws.write("lib/library.yaml", resource("Library", "lib", "patchset.dev/v1", fragments=[{"path": "f.yaml"}]))
    ws.write("lib/f.yaml", text.encode())


@pytest.mark.parametrize("token, kept", [("name!=istio-*", [1, 2]), ("[name!=app]", [0]), ("port!=80", [3]),
                                         ("name!=", [])])
def test_a_negated_filter_takes_every_other_element(ws, token, kept):
    """An element that lacks the field does not match it."""
    removal = {"target": {}, "patch": [{"op": "remove", "path": f"/spec/items/{token}"}]}
    assert run(ws, widget(items=ITEMS), removal).docs[0]["spec"]["items"] == [ITEMS[i] for i in kept]


def test_on_a_map_a_negated_filter_is_a_key(ws):
    addition = {"target": {}, "patch": [{"op": "add", "path": "/spec/a!=b", "value": 1}]}
    assert run(ws, widget(a=0), addition).docs[0]["spec"] == {"a": 0, "a!=b": 1}


def test_bounds_take_a_negated_filter(ws):
    def change(name):
        return run(ws, TWO, {"at": f"$containers/name={name}", "patch": {"tty": True},
                             "deny": [{"fields": ["$containers/name!=x"]}]})
    assert "tty" in change("x").ok().out
    change("y").refused("tty")


def test_a_mode_follows_a_negated_filter(ws):
    repo = Repo(ws, TWO)
    for spared, other in ("xy", "yx"):
        repo.run(always("tty: true", at=f"$containers/name!={spared}"))
        assert [name for name, each in containers(repo).items() if "tty" in each] == [other]


def replace(ws, old, **operand):
    return run(ws, widget(v=old), {"at": "/spec", "patch": {"v": {"$replace": operand}}})


@pytest.mark.parametrize("old, pattern, expand, new", [
    ("app:1", r"(\w+):(\w+)", "$2:$1", "1:app"),
    ("app:1", r"(?P<image>\w+):", "${image}-$image-${1}0-$1x-$0", "app-app-app0-appx-app:1"),
    ("a", "(a)", r"$$1 $(HOME) $HOME \1 $", r"$1 $(HOME) $HOME \1 $"),
    ("b", "(a)?b", "<$1>", "<>"),
    ("abcdefghijk", "(.)" * 11, "$11$10", "kj"),
    ("é€", "(x*)", "[$1]", "[]é[]€[]"),
    ("baac", "(a*)", "<$1>", "<>b<aa>c<>"),
    ("aa", "^(a)", "$1$1", "aaa"),
    ("", "^()$", "x$1", "x"),
    (["-a", "b"], "^-(.)", "--$1", ["--a", "b"]),
])
def test_expand_writes_groups(ws, old, pattern, expand, new):
    result = replace(ws, old, pattern=pattern, expand=expand)
    assert (result.docs[0]["spec"]["v"], result.err) == (new, "")


@pytest.mark.parametrize("expand", ["$2", "${nope}", "$10", "$99999999999999999999"])
def test_a_group_that_the_pattern_lacks_is_an_error_wherever_the_patch_goes(ws, expand):
    replace(ws, None, pattern="(a)", expand=expand).refused("set.yaml:", "a group that the pattern does not have")


def test_with_and_expand_do_not_go_together(ws):
    replace(ws, "a", pattern="a", expand="b", **{"with": "c"}).refused("with or expand, not both")


def test_expand_cannot_grow_a_string_without_limit(ws):
    replace(ws, "a" * 100_000, pattern="(.*)", expand="$1" * 100_000).refused("limit of 3 MiB")


@pytest.mark.parametrize("pattern, text, warns", [("(a)", "$1", True), ("(?P<n>a)", "${n}", True), ("a", "$1", False),
                                                  ("(?:a)", "$1", False), ("(a)", "${HOME}", False)])
def test_a_group_in_with_stays_text_and_gets_a_warning(ws, pattern, text, warns):
    result = replace(ws, "a", pattern=pattern, **{"with": text})
    assert result.docs[0]["spec"]["v"] == text and ("write `expand`" in result.err) == warns


def test_the_warning_sees_a_pattern_that_is_an_argument(ws):
    rewrite = {"at": "/spec", "patch": {"v": {"$replace": {"pattern": param("p"), "with": "$1"}}}}
    result = run_fragment(ws, fragment("f", rewrite, p={}), {"p": "(a)"}, widget(v="a"))
    assert result.ok().err.count("write `expand`") == 1


def test_a_mode_takes_expand_for_another_version_than_with(ws):
    repo = Repo(ws, WEB)
    for field, image in (("with", "m/$1:1"), ("expand", "m/app:1"), ("expand", "m/app:1")):
        rewrite = {"image": {"$replace": {"pattern": "^(app)", field: "m/$1"}}}
        repo.run(always(rewrite, at="$containers/*"))
        assert containers(repo)["app"]["image"] == image


HOST = fragment("f", {"target": {"name": "c"}, "patch": {"data": {"url": param("url"), "alias": param("alias")}}},
                url={"default": join("https://", param("host"))},
                host={"type": "string", "maxLength": 16, "default": join(param("cluster"), ".example.com")},
                cluster={"type": "string"}, alias={"default": param("nickname")}, nickname={"default": None})


@pytest.mark.parametrize("arguments, data", [
    ({}, {"url": "https://east.example.com"}),
    ({"host": "h", "nickname": "n"}, {"url": "https://h", "alias": "n"}),
    ({"url": None, "alias": "a"}, {"alias": "a"}),
])
def test_a_default_is_made_of_other_arguments_in_any_order(ws, arguments, data):
    assert run_fragment(ws, HOST, {"cluster": "east", **arguments}).docs[2]["data"] == data


def test_a_computed_default_must_fit_its_parameter(ws):
    run_fragment(ws, HOST, {"cluster": "far-too-long"}).refused("host", "16")


def test_an_argument_that_looks_like_a_value_is_data_in_a_default(ws):
    text = fragment("f", {"at": "/spec", "patch": {"v": param("b")}}, a={}, b={"default": [param("a")]})
    assert run_fragment(ws, text, {"a": param("b")}, widget(v=[])).docs[0]["spec"]["v"] == [param("b")]


@pytest.mark.parametrize("parameters, words", [
    ({"a": {"default": param("b")}, "b": {"default": join(param("a"))}}, "cycle: a -> b -> a"),
    ({"a": {"default": param("a")}}, "cycle: a -> a"),
    ({"a": {"default": param("c")}}, "declares no parameter c"),
    ({"a": {"default": {"$from": "/kind"}}}, "$from cannot be used in a default"),
    ({"a": {}, "p0": {"default": "x"}, **{f"p{i + 1}": {"default": [param(f"p{i}")] * 2} for i in range(60)}}, "limit"),
])
def test_faulty_defaults_are_refused(ws, parameters, words):
    run_fragment(ws, fragment("f", {"target": {}, "patch": MARK}, **parameters), {"a": "x"}).refused("f.yaml:", words)


@pytest.mark.parametrize("through_a_use", [False, True])
@pytest.mark.parametrize("target, argument, names", [
    ({"name": param("v")}, "a.b", ["a.b"]),
    *(({"name": param("v")}, pattern, []) for pattern in (".*", "*", "", "c|axb", "(")),
    ({"name": param("v")}, None, ["a.b", "axb", "c"]),
    ({"name": join(param("v"), ".b"), "kind": "Config.*"}, "a", ["a.b"]),
    ({"group": param("v"), "name": "c"}, "", ["c"]),
    ({"labelSelector": param("v")}, "app in (c,axb)", ["axb", "c"]),
    ({"labelSelector": join("app=", param("v"))}, "c", ["c"]),
])
def test_an_argument_in_a_target_is_no_pattern(ws, target, argument, names, through_a_use):
    entry = {"target": target, **({"use": "g"} if through_a_use else {"patch": MARK})}
    text = fragment("f", entry, v={}) + "\n---\n" + fragment("g", {"target": {}, "patch": MARK})
    assert marked(run_fragment(ws, text, {"v": argument})) == names


@pytest.mark.parametrize("entry, words", [
    ({"target": {"name": param("w")}}, "declares no parameter w"),
    ({"target": {"name": {"$from": "/kind"}}}, "$from cannot be used in a target"),
    ({"target": {"nmae": param("v")}}, "did you mean name?"),
    ({"target": {"name": param("v")}}, "a target's name takes text, not a list"),
    ({"target": param("v")}, "cannot stand for a whole target"),
    ({"at": param("v")}, "can only be a part of a path"),
    ({"at": join("/data/", param("w"))}, "declares no parameter w"),
])
def test_a_value_that_cannot_aim_an_entry_is_refused(ws, entry, words):
    run_fragment(ws, fragment("f", {**entry, "patch": MARK}, v={}), {"v": ["c"]}).refused(words)


def test_each_opt_in_has_a_target_of_its_own(ws):
    def opting_in(name, argument):
        annotations = {"patchset.dev/use": "f", "patchset.dev/with.f": json.dumps({"v": argument})}
        return resource("ConfigMap", name, metadata={"annotations": annotations})
    ws.write("f.yaml", fragment("f", {"target": {"name": param("v")}, "patch": MARK}, v={}))
    fragments = [{"path": "f.yaml"}]
    assert marked(run(ws, opting_in("a", "a") + "---\n" + opting_in("b", "b"), fragments=fragments)) == ["a", "b"]
    run(ws, opting_in("a", "b"), fragments=fragments).refused("does not fit", "named <v>")


def test_an_argument_stays_within_one_token_of_at(ws):
    text = fragment("f", {"at": [join("/spec/", param("key"))], "patch": {"hit": 1}}, key={})
    before = widget(**{"a/b": {}, "a": {"b": {}}})
    assert run_fragment(ws, text, {"key": "a/b"}, before).docs[0]["spec"] == {"a/b": {"hit": 1}, "a": {"b": {}}}


def test_a_mode_follows_an_argument_in_at(ws):
    ws.write("f.yaml", fragment("f", {"at": join("$containers/name=", param("v")), "patch": {"tty": True}}, v={}))
    text = TWO
    for name in "xy":
        text = run(ws, text, use("f", {"v": name}), fragments=[{"path": "f.yaml"}]).ok().out
        pod = documents(text)[0]["spec"]["template"]["spec"]
        assert [each["name"] for each in pod["containers"] if "tty" in each] == [name]


def test_list_shows_what_is_made_of_parameters(ws):
    entry = {"target": {"kind": param("kind"), "name": join(param("app"), "-web")}, "patch": MARK}
    library_of(ws, fragment("f", entry, kind={}, app={"default": param("kind")}))
    listed = ws.patchset("list", "lib").ok().out
    assert "<kind> (named <app>-web)" in listed and "default: {$param: kind}" in listed


def test_test_checks_a_patch_by_the_kind_that_a_default_names(ws):
    entry = {"target": {"kind": param("kind")}, "patch": {"spec": {"replicsa": 1, "paused": param("paused")}}}
    library_of(ws, fragment("f", entry, kind={"default": "Deployment"}, frozen={"default": False},
                            paused={"type": "boolean", "default": param("frozen")}))
    result = ws.patchset("test", "lib")
    assert "did you mean replicas?" in result.err and "1 finding;" in result.out
