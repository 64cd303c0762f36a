"""`check` on real GitOps trees: kustomize bears out each finding, and most slips put into their patches are found.

PATCHSET_ALL_DATA=1 takes all the trees and 200 slips instead of a sample.
"""
import collections
import os
import random
import shutil

import pytest
import yaml
from checking import Report, commit
from slips import PATCH_FIELDS, fields_of, items_of, one_slip_for_each_patch
from support import PROJECT

pytestmark = pytest.mark.needs("kustomize", "git")
DATA = PROJECT.parent / "shared/data"
IS_WHOLE = bool(os.environ.get("PATCHSET_ALL_DATA"))
SAMPLE = ["flux", "gitops/gitops-catalog/nfd", "gitops/gitops-catalog/jaeger-operator",
          "gitops/infra-deployments/components/cost-management"]


def copy_data(ws):
    for tree in ["flux", "gitops"] if IS_WHOLE else SAMPLE:
        shutil.copytree(DATA / tree, ws.dir / tree)
    ws.run("chmod", "-R", "u+w", ".").ok()


def builds_by_part(ws, builds):
    """Gives, for each kustomization, the builds that read it."""
    users = collections.defaultdict(set)

    def visit(directory, build):
        users[directory].add(build)
        fields = yaml.load(next(directory.glob("kustomization.y*ml")).read_text(), yaml.CSafeLoader)
        for part in (each for field in ("resources", "bases", "components") for each in fields.get(field) or []):
            if (directory / part).is_dir():
                visit((directory / part).resolve(), build)

    for build in builds:
        visit(ws.dir.resolve() / build, build)
    return users


def builds_that_show(slip, users):
    """One is enough, but a Component's target is judged by all its users."""
    builds = sorted(users[slip.owner])
    is_in_component = "kind: Component" in next(slip.owner.glob("kustomization.y*ml")).read_text()
    return builds if is_in_component and slip.kind == "target" else builds[:1]


def in_batches(slips, users):
    """No build gets two slips, since the first may stop it."""
    batches = []
    for slip in slips:
        needs = users[slip.owner] | {slip.word.file}
        batch = next((each for each in batches if not each[0] & needs), None)
        if batch is None:
            batches.append(batch := (set(), []))
        batch[0].update(needs)
        batch[1].append(slip)
    return [slips for _, slips in batches]


def without_entries(text, lines):
    """Gives a kustomization without the patches at these lines, which count from 1."""
    fields = yaml.safe_load(text)
    nodes = fields_of(yaml.compose(text))
    for field in set(PATCH_FIELDS) & set(fields):
        starts = [each.start_mark.line for each in items_of(nodes[field])] + [nodes[field].end_mark.line]
        fields[field] = [entry for at, entry in enumerate(fields[field] or [])
                         if not any(starts[at] < line <= starts[at + 1] for line in lines)]
    assert fields != yaml.safe_load(text)
    return yaml.safe_dump(fields)


def assert_that_findings_are_true(ws, findings, users):
    """All that is wrong in these trees is targets that select nothing, so their builds are the same without them."""
    assert {each["code"] for each in findings} == {"no-match"}, findings
    for name in {each["file"] for each in findings}:
        file, lines = ws.dir.resolve() / name, [each["line"] for each in findings if each["file"] == name]
        text = file.read_text()
        builds = {each: ws.kustomize_build(each).ok().out for each in users[file.parent]}
        file.write_text(without_entries(text, lines))
        assert builds and {each: ws.kustomize_build(each).ok().out for each in builds} == builds, name
        file.write_text(text)
    print(len(findings), "findings are true")


def test_findings_are_true_and_slips_are_found_at_their_lines(ws):
    copy_data(ws)
    commit(ws)
    before = Report(ws)
    assert set(before.statuses.values()) == {"ok", "findings"}, before.text
    users = builds_by_part(ws, before.statuses)
    assert_that_findings_are_true(ws, before.findings, users)

    chance = random.Random(21)
    slips = [slip for directory in sorted(users)
             for slip in one_slip_for_each_patch(next(directory.glob("kustomization.y*ml")), chance)]
    tried, found = collections.Counter(), collections.Counter()
    for batch in in_batches(chance.sample(slips, 200 if IS_WHOLE else 12), users):
        for slip in batch:
            slip.make()
        builds = {build for slip in batch for build in builds_that_show(slip, users)}
        places = set(Report(ws, *sorted(builds)).places) - set(before.places)
        ws.run("git", "checkout", "-q", ".").ok()
        for slip in batch:
            place = f"{slip.word.file.relative_to(ws.dir.resolve())}:{slip.word.line + 1}"
            tried[slip.kind] += 1
            found[slip.kind] += place in places
            if place not in places:
                print("missed", slip.kind, place, slip.word.text, slip.word.wrong)
    print({kind: f"{found[kind]} of {count}" for kind, count in tried.items()})
    assert found.total() >= 0.9 * tried.total()
