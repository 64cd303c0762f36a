"""`check` on real GitOps trees: it finds only what was read and found true, and most slips put into their patches.

PATCHSET_ALL_DATA=1 takes all the trees and 200 slips instead of a sample.
"""
import collections
import os
import random
import shutil

import pytest
import yaml
from checking import Report, commit
from slips import one_slip_for_each_patch
from support import PROJECT

pytestmark = pytest.mark.needs("kustomize", "git")
DATA = PROJECT.parent / "shared/data"
IS_WHOLE = bool(os.environ.get("PATCHSET_ALL_DATA"))
SAMPLE = ["flux", "gitops/gitops-catalog/nfd", "gitops/infra-deployments/components/kubearchive"]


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


def test_slips_in_real_patches_are_found_at_their_lines(ws):
    copy_data(ws)
    commit(ws)
    before = Report(ws)
    users = builds_by_part(ws, [path for path, status in before.statuses.items() if status in ("ok", "findings")])
    chance = random.Random(21)
    slips = [slip for directory in sorted(users)
             for slip in one_slip_for_each_patch(next(directory.glob("kustomization.y*ml")), chance)]
    tried, found = collections.Counter(), collections.Counter()
    for batch in in_batches(chance.sample(slips, 200 if IS_WHOLE else 12), users):
        for slip in batch:
            slip.make()
        places = set(Report(ws, "--since", "HEAD").places) - set(before.places)
        ws.run("git", "checkout", "-q", ".").ok()
        for slip in batch:
            place = f"{slip.word.file.relative_to(ws.dir.resolve())}:{slip.word.line + 1}"
            tried[slip.kind] += 1
            found[slip.kind] += place in places
            if place not in places:
                print("missed", slip.kind, place, slip.word.text, slip.word.wrong)
    print({kind: f"{found[kind]} of {count}" for kind, count in tried.items()})
    assert found.total() >= 0.9 * tried.total()
