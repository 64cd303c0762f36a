"""Real GitOps trees, migrated: plain kustomize must build them as before, and `--share` must make them shorter.

PATCHSET_ALL_DATA=1 takes all the trees instead of a sample.
"""
import collections
import concurrent.futures
import os
import re
import shutil

import pytest
import yaml
from migration import builds, files, results
from support import PROJECT

pytestmark = pytest.mark.needs("kustomize")
DATA = PROJECT.parent / "shared/data/gitops"
KUBEARCHIVE = "infra-deployments/components/kubearchive"
PATCH_FIELDS = ("patches", "patchesStrategicMerge", "patchesJson6902")


def copy_data(ws, *sample):
    for pattern in ["*"] if os.environ.get("PATCHSET_ALL_DATA") else sample:
        for tree in DATA.glob(pattern):
            shutil.copytree(tree, ws.dir / tree.relative_to(DATA))
    ws.run("chmod", "-R", "u+w", ".").ok()


def load(text):
    return [each for each in yaml.load_all(text, yaml.CBaseLoader) if each]


def read_all(directory, pattern):
    return {file: load(file.read_text())[0] for file in sorted(directory.rglob(pattern))}


def with_patches(ws):
    return [file for file, fields in read_all(ws.dir, "kustomization.y*ml").items()
            if any(fields.get(each) for each in PATCH_FIELDS)]


def build_all(ws, directories):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return dict(zip(directories, pool.map(lambda each: builds(ws, each), directories), strict=True))


def comments(ws):
    """By the application that has them, such as `gitops-catalog/nfd`."""
    found = collections.defaultdict(set)
    for name, content in files(ws).items():
        application = re.match(r"[^/]*/(components/)?[^/]*", name)[0]
        owner = "library" if name.startswith("library/") else application
        found[owner].update(each.strip() for each in re.findall(r"(?:^|\s)(#.*)", content.decode(), re.M))
    return found


def migrate(ws, *flags):
    """Gives the results, once it is clear that no build has changed, no comment is lost and no work is left."""
    directories = [file.parent for file, fields in read_all(ws.dir, "kustomization.y*ml").items()
                   if fields.get("kind") != "Component"]
    built, said = build_all(ws, directories), comments(ws)
    command = ("migrate", ".", "--offline", "-o", "json", *flags)
    found = results(ws.patchset(*command, timeout=1800))

    assert [each for each, build in build_all(ws, directories).items() if build != built[each]] == []
    kept = comments(ws)
    assert {each for owner in said for each in said[owner] - kept[owner] - kept["library"]} == set()
    written = files(ws)
    assert "moved" not in results(ws.patchset(*command, timeout=1800)).values()
    assert files(ws) == written
    print(len(directories), "builds,", sum(map(len, said.values())), "comments,", collections.Counter(found.values()))
    return found


def test_migrate_moves_nearly_all(ws):
    copy_data(ws, "gitops-catalog/[f-k]*", "infra-deployments/components/[bs]*")
    overlays = with_patches(ws)
    found = migrate(ws)
    assert len(found) == len(overlays) > 20
    assert len(with_patches(ws)) == sum(each != "moved" for each in found.values()) <= 0.01 * len(overlays)


def test_share_saves_20_lines_for_each_fragment_and_leaves_the_other_patches(ws):
    copy_data(ws, "gitops-catalog/[f-g]*", KUBEARCHIVE)
    before = files(ws)
    found = migrate(ws, "--share", "library")
    after = files(ws)
    saved = sum(each.count(b"\n") for each in before.values()) - sum(each.count(b"\n") for each in after.values())
    names = [file.stem for file in (ws.dir / "library/fragments").iterdir()]
    assert set(found.values()) == {"moved"} and len(names) > 5 and saved >= 20 * len(names)
    assert [name for name in names if re.search(r"-\d+$", name)] == []
    assert all(path.rpartition("/")[0] in found for path in before if before[path] != after.get(path))
    assert {ws.dir / path for path in found} <= {file.parent for file in with_patches(ws)}
    ws.patchset("test", "library").ok()
    print(f"{len(names)} fragments save {saved} lines")
