"""What `patchset migrate --share` calls fragments and parameters, and what it says of them."""
import pytest
import yaml

from sharing import NOTHING, SHARE

pytestmark = pytest.mark.needs("kustomize")

BULK = {f"key{each}": "value" for each in range(70)}


def propose(ws, overlays):
    """Each overlay has the name of its patch file, or None, and what it sets in the Widget. Gives the plan by name."""
    widget = {"apiVersion": "a.dev/v1", "kind": "Widget", "metadata": {"name": "web"}}
    for path, (file, spec) in overlays.items():
        patch = yaml.safe_dump({**widget, "spec": spec}, sort_keys=False)
        ws.write(f"{path}/all.yaml", yaml.safe_dump(widget))
        if file:
            ws.write(f"{path}/{file}", patch)
        entry = f"path: {file}" if file else "patch: |\n" + "".join(f"    {line}\n" for line in patch.splitlines())
        ws.write(f"{path}/kustomization.yaml", f"resources: [all.yaml]\npatches:\n- {entry}\n")
    (ws.dir / "plan.yaml").unlink(missing_ok=True)
    ws.patchset("migrate", *SHARE, "--plan", "plan.yaml").ok()
    return {each["name"]: each for each in yaml.safe_load(ws.read("plan.yaml"))["fragments"]}


@pytest.mark.parametrize(("files", "spec", "name", "description"), [
    (["tuning-patch.yaml"] * 2, {"store": BULK}, "tuning", "Sets store in the Widget web."),
    (["prod-tuning.yaml", "staging-tuning.yaml"], {"store": BULK}, "tuning", "Sets store in the Widget web."),
    (["this.yaml", "that.yaml"], {"store": BULK}, "set-web-store", "Sets store in the Widget web."),
    (["patch-widget.yaml"] * 2, {"kmsKeyId": 1, "store": BULK}, "set-web-kms-key-id-and-store",
     "Sets kmsKeyId and store in the Widget web."),
    ([None] * 2, {"old": None, "store": BULK}, "configure-web", "Changes old and store in the Widget web."),
    ([None] * 2, BULK, "configure-web", "")])
def test_a_name_comes_from_the_files_or_else_from_what_is_done(ws, files, spec, name, description):
    plan = propose(ws, {overlay: (file, spec) for overlay, file in zip("ab", files, strict=True)})
    assert {name: each["description"] for name, each in plan.items()} == {name: description}


def test_namesakes_are_told_apart_by_their_stage_or_else_only_the_most_used_is_made(ws):
    usual, rare = (None, {"store": BULK}), (None, {"store": {**BULK, "more": 1}})
    overlays = {"prod/a": usual, "prod/b": usual, "prod/c": usual, "staging/a": rare, "staging/b": rare}
    assert set(propose(ws, overlays)) == {"set-web-store-for-prod", "set-web-store-for-staging"}
    plan = propose(ws, {"prod/d": rare, "staging/c": usual})
    assert {name: len(each["users"]) for name, each in plan.items()} == {"set-web-store": 4}


def test_a_name_has_the_application_and_the_stage_and_no_long_list_of_fields(ws):
    copy = (None, {"aRatherLongFieldName": 1, "anotherLongFieldName": BULK})
    assert list(propose(ws, {"shop/prod/a": copy, "shop/prod/b": copy})) == ["configure-shop-web-for-prod"]


def test_a_second_run_does_not_make_the_namesake_that_the_first_left(ws):
    usual, rare = (None, {"store": BULK}), (None, {"store": {**BULK, "more": 1}})
    assert list(propose(ws, {"a": usual, "b": usual, "c": usual, "d": rare, "e": rare})) == ["set-web-store"]
    assert "3 moved" in ws.patchset("migrate", *SHARE).ok().out
    assert propose(ws, {}) == {}


def variables(**values):
    return {"env": [{"name": name, "value": value} for name, value in values.items()]}


@pytest.mark.parametrize(("first", "second", "names"), [
    ({"args": ["a", "b"]}, {"args": ["c", "d", "e"]}, ["args"]),
    ({"rules": [{"to": "a"}, {"to": "b"}]}, {"rules": [{"to": "c"}, {"to": "d"}]}, ["rules"]),
    (variables(LOG_LEVEL="a", SAME="b"), variables(LOG_LEVEL="c", SAME="b"), ["logLevel"]),
    (variables(A="a", B="b"), variables(A="a", C="b"), ["env"]),
    ({"limits": {"cpu": 1}, "requests": {"cpu": 1}}, {"limits": {"cpu": 2}, "requests": {"cpu": 2}},
     ["limitsCpu", "requestsCpu"]),
    ({"audit": {"days": 1}, "access": {"days": 2}}, {"audit": {"days": 3}, "access": {"days": 4}},
     ["auditDays", "accessDays"]),
    ({"team": "red", "owner": "red"}, {"team": "blue", "owner": "blue"}, ["team"])])
def test_a_parameter_is_named_for_its_place_and_a_list_that_differs_is_one(ws, first, second, names):
    [fragment] = propose(ws, {"a": (None, {**first, "store": BULK}), "b": (None, {**second, "store": BULK})}).values()
    assert fragment["parameters"] == names


@pytest.mark.parametrize("overlays, flags, is_shared", [
    (("staging", "prod"), (), False),
    (("staging", "prod"), ("--url", "https://git.example.com/platform.git"), True),
    (("prod/east", "prod/west"), (), True),
])
def test_a_list_that_is_promoted_by_copying_stays_with_its_stages(ws, overlays, flags, is_shared):
    widget = {"apiVersion": "a.dev/v1", "kind": "Widget", "metadata": {"name": "web"}, "spec": {"rules": []}}
    entry = {"path": "rules.yaml", "target": {"kind": "Widget"}}
    for path in overlays:
        ws.write(f"{path}/all.yaml", yaml.safe_dump(widget))
        ws.write(f"{path}/rules.yaml", yaml.safe_dump([{"op": "replace", "path": "/spec/rules", "value": [BULK]}]))
        ws.write(f"{path}/kustomization.yaml", yaml.safe_dump({"resources": ["all.yaml"], "patches": [entry]}))
    report = ws.patchset("migrate", *SHARE, *flags).ok().out
    assert ("new  rules  2 users" if is_shared else NOTHING) in report
