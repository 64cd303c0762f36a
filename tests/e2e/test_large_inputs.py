"""Large inputs take other routes, with threads and indexes. They give what small ones give."""
import json
import random

import pytest
import yaml

from support import PROJECT, patch_set

MANY = 1400
RESTRICTED = PROJECT / "examples/library/workloads/restricted.yaml"
DEPLOYMENT = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-NUMBER
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app # the only one
        image: app:NUMBER
"""
FILTER = {"apiVersion": "example.com/v1", "kind": "Filter", "metadata": {"name": "app"}}


def numbered(template, count=MANY):
    return "---\n".join(template.replace("NUMBER", str(number)) for number in range(count))


def config_maps(has_key):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: app-{}}}\ndata: {{{}: old}}\n"
    return "---\n".join(head.format(number, "key" if has_key(number) else "other") for number in range(MANY))


def run(ws, resources, *entries, **fields):
    ws.write("set.yaml", patch_set(patches=list(entries), **fields))
    return ws.patchset("-c", "set.yaml", stdin=resources)


def operations(kind, steps):
    return {"target": {"kind": kind}, "patch": yaml.safe_dump(steps, default_flow_style=False)}


def test_each_of_many_resources_is_patched_as_if_alone(ws):
    ws.write("restricted.yaml", RESTRICTED.read_bytes())
    fragments = [{"path": "restricted.yaml"}]
    alone = run(ws, DEPLOYMENT, {"use": "restricted"}, fragments=fragments).ok().out
    assert "RuntimeDefault" in alone
    # The comment makes the text so long that its maps are kept in the compact form.
    comment = "# " + "x" * 1500 + "\n"
    result = run(ws, numbered(DEPLOYMENT + comment), {"use": "restricted"}, fragments=fragments).ok()
    assert result.out == numbered(alone + comment)


ODD_SPELLINGS = """\
        args: ["a\\tb", 'it''s', [], {}, ~]
        env:
        - name: LONG
          value: some words
            carried on
        - {name: EMPTY, value: ''}
        command:
        - |
          # no comment

"""


@pytest.mark.parametrize("later", [{"runAsUser": 7}, {"capabilities": {"add": ["CHOWN"]}}, {"seccompProfile": None}])
def test_a_later_entry_changes_what_many_resources_have_alike_in_its_own_only(ws, later):
    ws.write("restricted.yaml", RESTRICTED.read_bytes())
    fragments = [{"path": "restricted.yaml"}]
    template = DEPLOYMENT + ODD_SPELLINGS + "# " + "x" * 1500 + "\n"
    entry = {"at": "$containers/*/securityContext", "patch": later}
    first = run(ws, template, {"use": "restricted"}, fragments=fragments).ok().out
    both = run(ws, template, {"use": "restricted"}, entry, fragments=fragments).ok().out
    assert first != both
    result = run(ws, numbered(template), {"use": "restricted"}, {**entry, "target": {"name": "app-.*[02468]"}},
                 fragments=fragments).ok()
    assert result.out == "---\n".join((first if number % 2 else both).replace("NUMBER", str(number))
                                      for number in range(MANY))


# Each entry depends on the one before it. Some of them warn, at once or in validation, of some resources only.
CHAIN = [
    {"target": {"name": "app-.*[05]"}, "patch": {"metadata": {"labels": {"tier": "front"}}}},
    {"target": {"labelSelector": "tier=front"}, "at": "$containers/*",
     "patch": {"env": [{"name": "TIER", "value": {"$from": "$root/metadata/labels/tier"}}]}},
    {"at": "$containers/*", "options": {"unlessSet": ["/imagePulPolicy"]}, "patch": {"imagePullPolicy": "Always"}},
    {"target": {"name": "app-.*77"}, "at": "$containers/*", "patch": {"image": None}},
]
ENDINGS = {
    "nothing": [],
    "a deletion": [{"target": {"name": "app-333"}, "patch": {"$patch": "delete"}}],
    "an error": [{"target": {"name": "app-333"}, "patch": {"spec": {"selector": ["app"]}}}],
}


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("as_fragment", [True, False])
def test_sharing_the_work_changes_neither_the_output_nor_the_messages(ws, as_fragment, ending):
    """A verbose run takes one resource after the other."""
    stray_pod = "apiVersion: example.com/v1\nkind: Runner\nmetadata: {name: app-NUMBER}\n" \
                "spec: {runner: {containers: [{name: app, image: app}]}}\n"
    resources = "---\n".join((stray_pod if number % 97 == 1 else DEPLOYMENT).replace("NUMBER", str(number))
                             for number in range(400))
    entries = CHAIN + ENDINGS[ending]
    ws.write("chain.yaml", json.dumps({"apiVersion": "patchset.dev/v1", "kind": "Fragment",
                                       "metadata": {"name": "chain"}, "patches": entries}, indent=1))
    through_a_use = patch_set(fragments=[{"path": "chain.yaml"}], patches=[{"use": "chain"}])
    ws.write("set.yaml", through_a_use if as_fragment else patch_set(patches=entries))

    def outcome(*flags):
        result = ws.patchset("-c", "set.yaml", "--diagnostics", "json", *flags, stdin=resources)
        messages = [json.loads(line) for line in result.err.splitlines()]
        return result.out, [message for message in messages if message["severity"] != "info"]

    out, messages = outcome()
    assert (out, messages) == outcome("--verbose")
    assert {"no-match", "no-effect", "validation"} <= {message["code"] for message in messages}
    assert out.count("value: front") == (0 if ending == "an error" else 79)


def test_errors_among_many_resources_come_in_their_order(ws):
    lacking = [300, 301, 1399]
    entry = operations("ConfigMap", [{"op": "remove", "path": "/data/key"}])
    result = run(ws, config_maps(lambda number: number not in lacking), entry).refused("has no key key")
    places = [result.err.index(f"app-{number}") for number in lacking]
    assert places == sorted(places)


def test_many_resources_cannot_all_take_one_name(ws):
    entry = operations("ConfigMap", [{"op": "replace", "path": "/metadata/name", "value": "same"}])
    result = run(ws, config_maps(lambda number: True), entry).refused("already exists", "app-1:")
    assert "app-0:" not in result.err


def test_operations_by_name_see_what_earlier_ones_did(ws):
    chance = random.Random(1)
    rules = [{"name": f"rule-{number % 50}", "step": 0} for number in range(60)]
    resource = yaml.safe_dump({**FILTER, "rules": rules})
    steps = []
    for step in range(1, 400):
        name = chance.choice(rules)["name"]
        path = f"/rules/name={name}"
        new = {"name": f"rule-{chance.randrange(200)}", "step": step}
        what = chance.choice(["set", "rename", "replace", "insert", "append", "remove"])
        steps.append({
            "set": {"op": "replace", "path": f"{path}/step", "value": step},
            "rename": {"op": "replace", "path": f"{path}/name", "value": new["name"]},
            "replace": {"op": "replace", "path": path, "value": new},
            "insert": {"op": "add", "path": path, "value": new},
            "append": {"op": "add", "path": "/rules/-", "value": new},
            "remove": {"op": "remove", "path": path},
        }[what])
        before, rules = rules, []
        for rule in before:
            outcomes = {"set": [{**rule, "step": step}], "rename": [{**rule, "name": new["name"]}], "replace": [new],
                        "insert": [new, rule], "append": [rule], "remove": []}
            rules += outcomes[what] if rule["name"] == name else [rule]
        if what == "append":
            rules.append(new)
    assert run(ws, resource, operations("Filter", steps)).docs[0]["rules"] == rules


def test_at_reaches_every_value_of_a_large_map(ws):
    keys = [f"rule-{number}" for number in range(400)]
    resource = yaml.safe_dump({**FILTER, "rules": {key: {"name": key} for key in keys}})
    entry = {"target": {"kind": "Filter"}, "at": "/rules/*", "patch": "action: drop"}
    assert run(ws, resource, entry).docs[0]["rules"] == {key: {"name": key, "action": "drop"} for key in keys}
