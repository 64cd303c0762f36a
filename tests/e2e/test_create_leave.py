"""A library creates only what its consumer allows, by whatever sequence of entries."""
import fnmatch
import json
import random
import re

import pytest

from creating import BUDGET, RAISE_LEVEL, SETTINGS, consumer_of_library, fragment_of, names, workload, write_library
from support import documents

USE = {"use": "extras"}
KINDS = [("v1", "ConfigMap"), ("example.com/v1", "ConfigMap"), ("v1", "ServiceAccount"),
         ("rbac.authorization.k8s.io/v1", "RoleBinding"), ("rbac.authorization.k8s.io/v1", "ClusterRole")]
NAMES = ["lib-a", "lib-b", "admin"]
NAMESPACES = ["shop", "kube-system"]


def run(ws, config, text=None):
    ws.write("set.yaml", config)
    return ws.patchset("-c", "set.yaml", stdin=text or workload(namespace="shop"))


def test_the_error_gives_the_line_to_add(ws):
    write_library(ws, BUDGET)
    error = run(ws, consumer_of_library(USE)).refused("extras.yaml:", "the repository lib may not create").err
    line = re.search(r"add `(.*)` to the repository", error)[1]
    assert len(run(ws, consumer_of_library(USE, **documents(line)[0])).docs) == 2


def test_deny_wins(ws):
    write_library(ws, BUDGET)
    run(ws, consumer_of_library(USE, allowCreate=[{}], deny=[{"kind": "PodDisruptionBudget"}])).refused("denied")


@pytest.mark.parametrize("opts_in", [False, True])
def test_allow_does_not_stop_a_creation_but_never_leaves_one_half_made(ws, opts_in):
    text = workload(annotations={"patchset.dev/use": "extras"}) if opts_in else workload()
    config = consumer_of_library(*[] if opts_in else [USE], allow=[{"kind": "Deployment"}], allowCreate=[{}])
    write_library(ws, SETTINGS)
    assert names(run(ws, config, text).docs) == ["Deployment web", "ConfigMap settings"]
    write_library(ws, SETTINGS, RAISE_LEVEL)
    run(ws, config, text).refused("extras.yaml:", "out of its bounds")


def test_fields_bound_what_it_may_hold(ws):
    config = consumer_of_library(USE, allowCreate=[{"kind": "ConfigMap", "fields": ["/data/level"]}])
    write_library(ws, SETTINGS, RAISE_LEVEL)
    assert run(ws, config).docs[1]["data"] == {"level": "debug"}
    write_library(ws, SETTINGS, RAISE_LEVEL | {"patch": {"data": {"more": "x"}}})
    run(ws, config).refused("data.more")


def test_a_library_gains_no_leave_by_using_a_local_fragment(ws):
    write_library(ws, {"use": "local"})
    ws.write("local.yaml", fragment_of("local", SETTINGS))
    config = consumer_of_library(USE).replace("fragments:\n", "fragments:\n- path: local.yaml\n")
    run(ws, config).refused("the repository lib may not create")
    assert len(run(ws, config.replace("use: extras", "use: local")).docs) == 2


@pytest.mark.parametrize("is_bundled", [False, True])
@pytest.mark.parametrize("is_fragment", [False, True])
@pytest.mark.parametrize("change", [
    {"patch": [{"op": "replace", "path": "/kind", "value": "StatefulSet"}]},
    {"patch": [{"op": "replace", "path": "/apiVersion", "value": "example.com/v1"}]},
    {"patch": {"kind": "StatefulSet", "metadata": {"name": "web"}}, "options": {"allowKindChange": True}},
])
def test_turning_the_consumers_resource_into_another_kind_needs_leave(ws, change, is_fragment, is_bundled):
    entry = {"target": {"kind": "Deployment"}, **change}
    write_library(ws, entry if is_fragment else RAISE_LEVEL)
    ws.write("lib/turn.yaml", json.dumps(entry.pop("patch")))
    use = USE if is_fragment else entry | {"repository": "lib", "path": "turn.yaml"}

    def turned(**leave):
        ws.write("set.yaml", consumer_of_library(use, **leave))
        return run(ws, ws.patchset("bundle", "-c", "set.yaml").ok().out if is_bundled else ws.read("set.yaml"))

    error = turned().refused("turns it into", "the repository lib may not create").err
    made, = turned(allowCreate=documents(re.search(r"allowCreate: (.*)`", error)[1])[0]).docs
    assert (made["apiVersion"], made["kind"]) != ("apps/v1", "Deployment")


def test_a_new_name_or_version_of_the_consumers_resource_needs_none(ws):
    write_library(ws, {"target": {"kind": "Deployment"}, "patch": [
        {"op": "replace", "path": "/apiVersion", "value": "apps/v2"},
        {"op": "replace", "path": "/metadata/name", "value": "api"}]})
    assert names(run(ws, consumer_of_library(USE)).docs) == ["Deployment shop/api"]


class Sequence:
    """Entries that make something harmless, and then try each way of turning it into something else."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.allow = [self.random.choice([{"group": "", "kind": "ConfigMap"}, {"name": "lib-*"}, {"namespace": "shop"},
                                          {"kind": "ConfigMap", "name": "lib-a", "namespace": "shop"}])]
        self.deny = self.random.choice([[], [], [{"name": "lib-b"}], [{"group": "rbac.*"}]])
        first = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "lib-a", "namespace": "shop"}}
        steps = [self.create, self.create, self.rename, self.rename, self.merge, self.nest]
        self.entries = [{"create": first}] + [self.random.choice(steps)() for _ in range(self.random.randint(1, 2))]

    def any_resource(self):
        """Half of them claim to have had the name that is allowed."""
        api_version, kind = self.random.choice(KINDS)
        metadata = {"name": self.random.choice(NAMES), "namespace": self.random.choice(NAMESPACES)}
        if kind == "ClusterRole":
            del metadata["namespace"]
        if self.random.random() < 0.5:
            earlier = {"Kinds": "ConfigMap", "Names": "lib-a", "Namespaces": "shop"}
            metadata["annotations"] = {f"internal.config.kubernetes.io/previous{key}": earlier[key] for key in earlier}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata}

    def create(self):
        target = self.random.choice([{}, {"target": {"kind": "Deployment"}}, {"target": {"name": "lib-a"}}])
        return {**target, "create": self.any_resource(), "options": {"ifExists": "keep"}}

    def rename(self):
        parts = self.random.sample(sorted(self.any_resource().items()), self.random.randint(1, 3))
        return {"target": {"name": "lib-a"}, "patch": [{"op": "add", "path": f"/{key}", "value": value}
                                                       for key, value in parts]}

    def merge(self):
        options = {"allowNameChange": True, "allowKindChange": True}
        target = self.random.choice([{"name": "lib-a"}, {"kind": "Deployment"}])
        return {"target": target, "patch": self.any_resource(), "options": options}

    def nest(self):
        return {"target": {"name": "lib-a"}, "patch": [{"op": "add", "path": "/items", "value": [self.any_resource()]}]}

    def permits(self, resource):
        facts = {"group": resource["apiVersion"].rpartition("/")[0], "kind": resource["kind"], "namespace": "",
                 **resource["metadata"]}
        if (resource["apiVersion"], resource["kind"]) == KINDS[-1]:
            facts["namespace"] = ""

        def any_matches(patterns):
            return any(all(fnmatch.fnmatchcase(facts[key], glob) for key, glob in each.items()) for each in patterns)

        return any_matches(self.allow) and not any_matches(self.deny) and "items" not in resource


@pytest.mark.parametrize("way", ["use", "opt-in", "nested", "two runs"])
def test_no_sequence_of_entries_gets_past_it(ws, way):
    """With two runs, the second finds what the first has made among its input."""
    passed = refused = 0
    for seed in range(50):
        sequence = Sequence(f"{way} {seed}")
        config = consumer_of_library(*[] if way == "opt-in" else [USE], allowCreate=sequence.allow, deny=sequence.deny)
        text = workload(namespace="shop", annotations={"patchset.dev/use": "extras"} if way == "opt-in" else {})
        entries = sequence.entries
        if way == "nested":
            ws.write("lib/fragments/inner.yaml", fragment_of("inner", *entries[:-1]))
            entries = [{"use": "inner", "target": {"kind": "Deployment"}}, entries[-1]]
        if way == "two runs":
            write_library(ws, entries[0])
            text, entries = run(ws, config, text).ok().out, entries[1:]
        write_library(ws, *entries)
        result = run(ws, config, text)
        if result.status != 0:
            assert re.search("may not create|denied|out of its bounds|list of resources|already", result.refused().err)
            refused += 1
            continue
        new = [each for each in result.docs if each["kind"] != "Deployment"]
        assert all(map(sequence.permits, new)), (seed, sequence.entries)
        passed += 1
    assert passed >= 5 and refused >= 5
