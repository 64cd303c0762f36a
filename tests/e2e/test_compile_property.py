"""After any edit to a base or an overlay, a compiled file gives what the function would, or kustomize fails.

PATCHSET_EDITS sets how many edits are tried, and `pytest -s` prints the counts.
"""
import collections
import copy
import json
import os
import random
import shutil

import pytest
import random_overlays
import yaml
from support import PROJECT, documents

pytestmark = pytest.mark.needs("kustomize")

SHARES = 4
EDITS_FOR_EACH_SET = 10
SETS = int(os.environ.get("PATCHSET_EDITS", 240)) // EDITS_FOR_EACH_SET
# The function judges its result as well, which no compiled file does.
JUDGEMENTS = {"validation", "list-order", "duplicate-element"}


class Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data):
        return True


def write_overlay(ws, directory, resources, kustomization):
    ws.write("base/all.yaml", yaml.dump_all(resources, Dumper=Dumper))
    ws.write(f"{directory}/kustomization.yaml", yaml.safe_dump(kustomization))


def leaves(node, path=()):
    if isinstance(node, dict) and node:
        return {leaf for key, child in node.items() for leaf in leaves(child, (*path, key))}
    if isinstance(node, list) and node:
        names = [child.get("name") if isinstance(child, dict) else None for child in node]
        return {leaf for name, child in zip(names, node, strict=True) for leaf in leaves(child, (*path, name))}
    return {(path, json.dumps(node))}


def effect_of_function(ws, resources, overlay, built):
    """What the function adds and takes away. An edit is harmless if it leaves that as it was."""
    write_overlay(ws, "bare", resources, {**overlay, "transformers": []})
    before = ws.run("kustomize", "build", "bare").docs
    shutil.rmtree(ws.dir / "bare")
    old, new = ({leaf for each in side for leaf in leaves(each, (each["kind"], each["metadata"]["name"]))}
                for side in (before, documents(built)))
    return old - new, new - old


def try_one_set(ws, seed, counts):
    rng = random.Random(seed)
    resources, overlay = random_overlays.base(rng), random_overlays.kustomization(rng)
    for directory in ("source", "compiled"):
        for generated in (ws.dir / directory).glob("patchset.*.yaml"):
            generated.unlink()
    for name, document in [("patchset.yaml", random_overlays.patch_set(rng)),
                           ("own.yaml", random_overlays.own_fragment(rng))]:
        for directory in ("source", "compiled"):
            ws.write(f"{directory}/{name}", yaml.safe_dump(document, sort_keys=False))
            write_overlay(ws, directory, resources, overlay)
    first = ws.patchset("-k", "source")
    if first.status != 0:
        return False
    compiled = ws.patchset("compile", "compiled")
    assert compiled.status == 0, f"seed {seed}: {compiled.err}"
    assert ws.run("kustomize", "build", "compiled").ok().out == first.out, seed
    lists = {key: value for key, value in yaml.safe_load(ws.read("compiled/kustomization.yaml")).items()
             if key in ("resources", "transformers")}
    effect = effect_of_function(ws, resources, overlay, first.out)

    for number in range(EDITS_FOR_EACH_SET):
        edited, edited_overlay = copy.deepcopy((resources, overlay))
        kind = random_overlays.edit(rng, edited, edited_overlay)
        write_overlay(ws, "source", edited, edited_overlay)
        write_overlay(ws, "compiled", edited, {**edited_overlay, **lists})
        plain, function = ws.run("kustomize", "build", "compiled"), ws.patchset("-k", "source", "--diagnostics", "json")
        case = f"seed {seed}, edit {number} ({kind})"
        assert plain.status in (0, 1) and "panic" not in plain.err, case
        if plain.status != 0:
            counts["loud"] += 1
            counts["loud, without our wording"] += "patchset compile" not in plain.err
            if function.status == 0 and effect_of_function(ws, edited, edited_overlay, function.out) == effect:
                counts["loud, though harmless"] += 1
                counts[f"loud, though harmless: {kind}"] += 1
        elif function.status != 0:
            errors = {each["code"]
                      for each in map(json.loads, function.err.splitlines()) if each["severity"] == "error"}
            # The function refuses to merge into a list that has a null, and kustomize passes that null on.
            keeps_null = "- null\n" in plain.out
            assert errors <= JUDGEMENTS | ({"cannot-apply"} if keeps_null else set()), f"{case}: {function.err}"
            counts["only the function objects"] += 1
        else:
            assert plain.out == function.out, case
            counts["right"] += 1
    return True


@pytest.mark.parametrize("share", range(SHARES))
def test_a_stale_file_is_right_or_fails(ws, share):
    ws.write("base/kustomization.yaml", "resources: [all.yaml]\n")
    for directory in ("source", "compiled"):
        shutil.copytree(PROJECT / "examples/library", ws.dir / directory / "library")
    counts, wanted = collections.Counter(), SETS // SHARES
    for seed in range(share, SHARES * wanted * 3, SHARES):
        counts["sets"] += counts["sets"] < wanted and try_one_set(ws, seed, counts)
    print(dict(sorted(counts.items())))
    assert counts["sets"] == wanted and counts["right"] > counts["loud"] / 2 > 0
