"""`patchset migrate --share` with `--plan` and `--from-plan`."""
import json

import pytest
import yaml

from migration import LONG_TAIL, SCALE, files, write_base
from sharing import SCALE_FILE, SHARE, fragments, own_patches, share, uses, write_copies, write_entries

pytestmark = pytest.mark.needs("kustomize")

FOLLOW = ("--from-plan", "plan.yaml")
LABELS = SCALE.format(1) + LONG_TAIL.replace("annotations", "labels").replace("a5", "# a5")


@pytest.fixture
def plan(ws):
    """Both patches set the replicas, so `labels` cannot be lifted without `scale`."""
    write_base(ws)
    write_copies(ws, "abc")
    for name in "abc":
        ws.write(f"{name}/labels.yaml", LABELS)
        write_entries(ws, name, SCALE_FILE, {"path": "labels.yaml"})
    before = files(ws)
    assert "Only plan.yaml was written" in ws.patchset("migrate", *SHARE, "--plan", "plan.yaml").ok().out
    assert files(ws) == {**before, "plan.yaml": ws.read("plan.yaml").encode()}
    return yaml.safe_load(ws.read("plan.yaml"))["fragments"]


def save(ws, *entries):
    ws.write("plan.yaml", yaml.safe_dump({"fragments": list(entries)}))


def test_the_user_renames_and_deletes(ws, plan):
    assert plan[0]["saves"] > plan[1]["saves"] > 0
    [scale] = [each for each in plan if each["name"] == "scale"]
    assert (scale["parameters"], scale["users"]) == (["replicas"], ["a", "b", "c"])
    save(ws, {**scale, "name": "sized", "description": "Ours: #1.", "parameters": ["count"], "users": ["a", "c"]})
    untouched = ws.read("b/kustomization.yaml")
    share(ws, "a", "c", flags=FOLLOW)
    assert {name: each["description"] for name, each in fragments(ws).items()} == {"sized": "Ours: #1."}
    assert uses(ws, "c") == [{"use": "sized", "with": {"count": 4}}]
    assert own_patches(ws, "c") == [{"path": "labels.yaml"}] and ws.read("b/kustomization.yaml") == untouched


def test_an_edited_plan_is_not_overwritten(ws, plan):
    again = ("migrate", *SHARE, "--plan", "plan.yaml")
    ws.patchset(*again).ok()
    save(ws, plan[0])
    ws.patchset(*again).refused("plan.yaml", "--from-plan")
    assert yaml.safe_load(ws.read("plan.yaml"))["fragments"] == [plan[0]]


def test_the_savings_are_those_of_the_users_that_are_left(ws, plan):
    save(ws, *({**each, "users": ["a", "c"]} for each in plan))
    report = json.loads(ws.patchset("migrate", *SHARE, *FOLLOW, "-o", "json").ok().out)["fragments"]
    assert [new["saves"] < old["saves"] for new, old in zip(report, plan, strict=True)] == [True, True]


def test_a_plan_that_is_not_edited_does_what_share_does(ws, plan):
    whole = ws.patchset("migrate", *SHARE, "--check").out
    assert "+- use: labels" in whole and ws.patchset("migrate", *SHARE, *FOLLOW, "--check").out == whole


def test_a_deleted_fragment_holds_back_what_must_run_after_it(ws, plan):
    save(ws, *(each for each in plan if each["name"] == "labels"))
    before = files(ws)
    assert "would run ahead" in share(ws, flags=FOLLOW).err and files(ws) == before


def test_a_plan_at_fault_changes_nothing(ws, plan):
    scale, labels = sorted(plan, key=lambda each: each["name"], reverse=True)
    for entries, words in [([{**scale, "name": "../up"}], "cannot be a name"),
                           ([scale, {**labels, "name": "scale"}], "is taken"),
                           ([{**scale, "name": "kustomization"}], "is taken"),
                           ([{**scale, "parameters": []}], "has 1 parameter"),
                           ([{**scale, "users": ["base"]}], "no user"),
                           ([{**scale, "nmae": "a"}], "nmae")]:
        save(ws, *entries)
        ws.patchset("migrate", *SHARE, *FOLLOW).refused("plan.yaml:", words)
    save(ws, *plan)
    for name in "abc":
        ws.write(f"{name}/labels.yaml", LABELS.replace("a1: b", "a1: c"))
    before = files(ws)
    ws.patchset("migrate", *SHARE, *FOLLOW).refused("as they are now", "--plan")
    ws.patchset("migrate", *SHARE, "--from-plan", "a/scale.yaml").refused("no plan")
    ws.patchset("migrate", *SHARE, "--from-plan", "missing.yaml").refused("missing.yaml")
    ws.patchset("migrate", *SHARE, "--plan", "a/scale.yaml").refused("is there already")
    assert files(ws) == before
