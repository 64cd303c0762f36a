"""The promises of ApplyAlways, over seeded random pairs of patch versions and edits by hand."""
import copy
import json
import random

import pytest

COUNT = 150
KEYS = {"containers": "name", "env": "name", "ports": "containerPort"}


def some(rng, choices, chance=0.5):
    return [each for each in choices if rng.random() < chance]


def random_pod(rng, name, who):
    """Every value says who wrote it."""
    value = lambda: f"{who}-{rng.randrange(2)}"
    fields = lambda keys: {key: value() for key in some(rng, keys)}
    filled = lambda **maps: {key: each for key, each in maps.items() if each and rng.random() < 0.8}
    containers = [{"name": each, **fields(["image", "workingDir"]),
                   **filled(env=[{"name": variable, "value": value()} for variable in some(rng, "ABC")], args=[value()],
                            ports=[{"containerPort": port, **fields(["name"])} for port in some(rng, [80, 81])])}
                  for each in some(rng, "xyz")]
    metadata = filled(labels=fields("abc"), annotations=fields("ab"), finalizers=some(rng, ["f1", "f2", f"{who}-f"]))
    spec = filled(containers=containers, nodeSelector=fields("ab"), tolerations=[{"key": f"{who}-{i}"} for i in some(rng, [0, 1])],
                  securityContext=filled(seLinuxOptions=fields(["user", "role"])))
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, **metadata}, "spec": {**fields(["hostname"]), **spec}}


def leaves(node, path=()):
    """Each value by a path that does not depend on list order."""
    if isinstance(node, dict) and node:
        return {place: value for key, child in node.items() if key != "patchset.dev/applied" for place, value in leaves(child, (*path, key)).items()}
    if isinstance(node, list) and node and path[-1] in KEYS:
        return {place: value for child in node for place, value in leaves(child, (*path, child[KEYS[path[-1]]])).items()}
    if isinstance(node, list) and node and path[-1] != "args":
        return {(*path, json.dumps(child)): True for child in node}
    return {} if path == ("spec",) else {path: node}


def edit_by_hand(rng, node):
    for key, child in list(node.items() if isinstance(node, dict) else enumerate(node)):
        if key in ("tolerations", "finalizers", "args"):
            continue
        if isinstance(child, (dict, list)):
            edit_by_hand(rng, child)
        elif isinstance(child, str) and child.startswith(("v1-", "own-")) and rng.random() < 0.2:
            node[key] = "hand"
    if isinstance(node, dict) and "image" in node and rng.random() < 0.3:
        node["imagePullPolicy"] = "hand"


def stream(pods):
    return "---\n".join(json.dumps(pod, indent=1) + "\n" for pod in pods)


def run(ws, patches, given, options):
    ws.write("p.yaml", stream(patches))
    entry = {"name": "e", "mode": "ApplyAlways", "path": "p.yaml", "options": {"lists": {"/spec/tolerations": "append"}, **options}}
    ws.write("set.yaml", json.dumps({"kind": "PatchSet", "metadata": {"name": "s"}, "patches": [entry]}))
    result = ws.patchset("-c", "set.yaml", stdin=given.encode()).ok()
    assert ws.patchset("-c", "set.yaml", stdin=result.raw).ok().raw == result.raw, "a second run changed bytes"
    return result


def read(result):
    return [json.loads(text) for text in result.out.split("---\n")]


@pytest.mark.parametrize("seed, options", enumerate([{}, {}, {"overwrite": False}, {"listOrder": "resource"}]))
def test_apply_always(ws, seed, options):
    rng = random.Random(seed)
    own, first, second = ([random_pod(rng, f"p{i}", who) for i in range(COUNT)] for who in ("own", "v1", "v2"))
    after_first = run(ws, first, stream(own), options)
    alone = read(run(ws, second, stream(own), options))
    in_turn = read(run(ws, second, after_first.out, options))
    applied = read(after_first)
    edited = copy.deepcopy(applied)
    edit_by_hand(rng, edited)
    after_edits = run(ws, second, stream(edited), options)

    for i, final in enumerate(read(after_edits)):
        original, wanted, set_now = leaves(own[i]), leaves(alone[i]), leaves(second[i])
        overwritten = {place: value for place, value in leaves(applied[i]).items() if original.get(place, value) != value}
        kept = {place: value for place, value in overwritten.items() if place not in set_now}
        assert leaves(in_turn[i]) == {**wanted, **kept}, f"p{i}: version 1 then 2 is not version 2 alone"
        assert "v1-" not in in_turn[i]["metadata"]["annotations"]["patchset.dev/applied"]

        was_ours = {place for place, value in leaves(applied[i]).items() if str(value).startswith("v1-")}
        for place in (place for place, value in leaves(edited[i]).items() if value == "hand"):
            yields = place in set_now and options.get("overwrite", True)
            assert leaves(final).get(place) == (set_now[place] if yields else "hand"), f"p{i}: {place}"
            if yields and place in was_ours:
                assert any(f"Pod/p{i}: " in line and f"{place[-1]} was edited by hand" in line for line in after_edits.err.splitlines())

    unbound = read(run(ws, [{**first[0], "metadata": {"name": "nobody"}}], after_first.out, {**options, "onNoMatch": "ignore"}))
    for i, pod in enumerate(unbound):
        assert leaves(pod).keys() == leaves(own[i]).keys(), f"p{i}: unbinding left or took a field"
        assert "patchset.dev/applied" not in json.dumps(pod)
