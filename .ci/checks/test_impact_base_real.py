"""Random edits to real GitOps trees: `impact --base` must agree with kustomize's builds before and after each.

Every deployed kustomization that a naive search finds near the edit is built, whatever `impact` has chosen.
PATCHSET_ALL_DATA=1 makes 50 edits to all the trees, instead of a few to a sample.
"""

import collections
import concurrent.futures
import json
import os
import pathlib
import random
import re
import shutil

import pytest
import yaml

from checkout import commit
from git_servers import CLIENT_ENV
from support import PROJECT

pytestmark = pytest.mark.needs("git", "kustomize")
DATA = PROJECT.parent / "shared/data"
IS_WHOLE = bool(os.environ.get("PATCHSET_ALL_DATA"))
SAMPLE = ["gitops-catalog/[c-e]*", "infra-deployments/components/a*"]
# Its Flux Kustomizations name only kustomizations that no other builds on, so the tops are what is deployed.
CHECKOUTS = {"gitops": (["*"], 40) if IS_WHOLE else (SAMPLE, 7), "flux": (["*"], 10 if IS_WHOLE else 3)}


def load(text):
    return [each for each in yaml.load_all(text, yaml.CBaseLoader) if each]


def strings_in(value):
    if isinstance(value, str):
        return [value]
    return [text for each in (value.values() if isinstance(value, dict) else value) for text in strings_in(each)]


def reach_of_tops(top):
    """Gives, for each kustomization that no other builds on, the directories of all files that it could name."""
    named, components = {}, set()
    for file in top.rglob("kustomization.y*ml"):
        try:
            fields = load(file.read_text())
        except yaml.YAMLError:
            fields = []
        words = [each for each in strings_in(fields) if "\n" not in each and len(each) < 200]
        paths = {pathlib.Path(os.path.normpath(file.parent / each)) for each in words if each}
        named[file.parent] = paths - {file.parent}
        if fields and fields[0].get("kind") == "Component":
            components.add(file.parent)

    def reach(directory):
        return {directory}.union(*(reach(each) if each in named else {each} for each in named[directory]))

    return {each: reach(each) for each in named.keys() - set().union(*named.values()) - components}


def build(ws, directory):
    """Gives the resources by their names, or None if kustomize fails."""
    result = ws.run("kustomize", "build", directory)
    if result.status != 0:
        return None
    return {
        (each["kind"], each["metadata"].get("namespace", ""), each["metadata"]["name"]): each
        for each in load(result.out)
    }


def change_a_value(file, chance):
    lines = file.read_text().splitlines(keepends=True)
    plain = [i for i, line in enumerate(lines) if re.fullmatch(r"\s+(- )?(?!kind|op)[\w./-]+: [\w./:-]+\n", line)]
    if plain:
        at = chance.choice(plain)
        lines[at] = lines[at].rstrip() + "x\n"
    file.write_text("".join(lines))


def drop_a_line(file, chance):
    lines = file.read_text().splitlines(keepends=True)
    file.write_text("".join(lines[: (at := chance.randrange(len(lines)))] + lines[at + 1 :]))


def add_a_comment(file, _):
    file.write_text(f"# A remark.\n{file.read_text()}")


def delete_the_file(file, _):
    file.unlink()


def copy_the_directory(file, _):
    shutil.copytree(file.parent, file.parent.with_name(f"{file.parent.name}-copy"))


def rename_the_directory(file, _):
    file.parent.rename(file.parent.with_name(f"{file.parent.name}-renamed"))


EDITS = [change_a_value, drop_a_line, change_a_value, delete_the_file, copy_the_directory, change_a_value]
EDITS += [rename_the_directory, add_a_comment, change_a_value, change_a_value]


def status_of(before, after, path):
    if path not in after:
        return "removed"
    if after[path] is None:
        return "broken" if path in before and before[path] is None else "breaks"
    return "added" if path not in before else "unchanged" if before[path] == after[path] else "changed"


def differing(before, after):
    """Only kinds are compared, since `impact` takes a resource whose hash or namespace changes for the same one."""
    return {name[0] for name in before.keys() | after.keys() if before.get(name) != after.get(name)}


@pytest.mark.parametrize("name", CHECKOUTS)
def test_impact_agrees_with_the_builds_before_and_after_random_edits(ws, name):
    ws.env |= CLIENT_ENV
    patterns, count = CHECKOUTS[name]
    for tree in (each for pattern in patterns for each in (DATA / name).glob(pattern) if each.is_dir()):
        shutil.copytree(tree, ws.dir / tree.relative_to(DATA / name))
    ws.run("sh", "-ec", "chmod -R u+w . && git init -q").ok()
    commit(ws)
    earlier = shutil.copytree(ws.dir, ws.dir.with_name("earlier"))
    tops = {each.relative_to(earlier): reach for each, reach in reach_of_tops(earlier).items()}
    read = set().union(*tops.values())
    files = sorted(each.relative_to(earlier) for each in earlier.rglob("*.yaml") if {each, each.parent} & read)
    chance = random.Random(name)
    seen = collections.Counter()

    for number in range(count):
        edit, file = EDITS[number % len(EDITS)], chance.choice(files)
        edit(ws.dir / file, chance)
        now = {each.relative_to(ws.dir): reach for each, reach in reach_of_tops(ws.dir).items()}
        near = {
            path
            for top, reaches in ((earlier, tops), (ws.dir, now))
            for path, reach in reaches.items()
            if any(each.is_relative_to(top / file.parent) or (top / file).is_relative_to(each) for each in reach)
        } | (tops.keys() ^ now.keys())
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            before, after = (
                dict(zip(paths, pool.map(lambda each, top=top: build(ws, top / each), paths), strict=True))
                for top, paths in ((earlier, sorted(near & tops.keys())), (ws.dir, sorted(near & now.keys())))
            )
        report = json.loads(ws.patchset("impact", "--base", "HEAD", "--offline", "-o", "json", timeout=600).out)
        reported = {pathlib.Path(each["path"]): each["status"] for each in report["consumers"]}
        what = f"{edit.__name__} {file}"
        assert reported.keys() <= near, what
        for path in near:
            status = status_of(before, after, path)
            if path not in reported:
                # A base that gains its first overlay, or loses its last, reads no changed file.
                is_same = build(ws, earlier / path) == build(ws, ws.dir / path)
                assert status in ("unchanged", "broken") or (is_same and (ws.dir / path).exists()), (what, path)
                continue
            assert reported[path] == status, (what, path)
            seen[status] += 1
            if status in ("changed", "added", "removed") and None not in (before.get(path, {}), after.get(path, {})):
                kinds = {
                    each["kind"]
                    for change in report["changes"]
                    for each in change["resources"]
                    if each["consumer"] == str(path)
                }
                assert kinds == differing(before.get(path, {}), after.get(path, {})), (what, path)
        ws.run("sh", "-ec", "git checkout -q . && git clean -qfd").ok()
    assert seen["changed"] > 0
    print(count, "edits:", dict(seen))
