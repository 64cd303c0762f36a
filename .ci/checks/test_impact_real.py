"""Real GitOps trees, migrated to a library that git serves: `impact` must foretell what `update` does to their builds.

PATCHSET_ALL_DATA=1 takes all the trees instead of a sample.
"""
import collections
import concurrent.futures
import json
import os
import shutil

import pytest
import yaml
from git_servers import CLIENT_ENV, HttpServer, Repository
from support import PROJECT

pytestmark = pytest.mark.needs("git", "kustomize")
DATA = PROJECT.parent / "shared/data/gitops"
SAMPLE = ["infra-deployments/components/kubearchive"]


def copy_data(ws):
    for pattern in ["*"] if os.environ.get("PATCHSET_ALL_DATA") else SAMPLE:
        for tree in DATA.glob(pattern):
            shutil.copytree(tree, ws.dir / "checkouts" / tree.relative_to(DATA))
    ws.run("chmod", "-R", "u+w", "checkouts").ok()


def load(text):
    return [each for each in yaml.load_all(text, yaml.CBaseLoader) if each]


def expected_consumers(ws):
    """Of the kustomizations that reach a PatchSet with the library, those that no other builds on, and the rest.

    The third are all that reach a remote base, which `impact` would have to fetch.
    """
    parts, sharing, remote, components = {}, set(), set(), set()
    for file in (ws.dir / "checkouts").rglob("kustomization.y*ml"):
        [fields] = load(file.read_text())
        entries = [each for field in ("resources", "bases", "components") for each in fields.get(field) or []]
        parts[file.parent] = {path for each in entries if (path := (file.parent / each).resolve()).is_dir()}
        configs = [file.parent / each for each in fields.get("transformers") or []]
        if any(each.is_file() and "repositories:" in each.read_text() for each in configs):
            sharing.add(file.parent)
        if any("://" in each or each.startswith(("github.com", "git@")) for each in entries):
            remote.add(file.parent)
        if fields.get("kind") == "Component":
            components.add(file.parent)

    def reaches(directory, wanted):
        return directory in wanted or any(reaches(each, wanted) for each in parts.get(directory, ()))

    def named(directories):
        return sorted(str(each.relative_to(ws.dir)) for each in directories)

    far = {each for each in parts if reaches(each, remote)}
    consumers = {each for each in parts.keys() - far if reaches(each, sharing)}
    built_on = set().union(*parts.values())
    return named(consumers - built_on), named(consumers & built_on - components), named(far)


def build_all(ws, consumers):
    """By plain kustomize. Each is the resources by their names, or None if it fails."""
    def build(path):
        home = {"KUSTOMIZE_PLUGIN_HOME": str(PROJECT / "fn/kustomize/plugin")}
        result = ws.run("kustomize", "build", "--enable-alpha-plugins", path, env=home)
        if result.status != 0:
            return None
        return {(each["kind"], each["metadata"].get("namespace", ""), each["metadata"]["name"]): each
                for each in load(result.out)}

    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return dict(zip(consumers, pool.map(build, consumers), strict=True))


def status_of(before, after):
    if after is None:
        return "broken" if before is None else "breaks"
    return "unchanged" if before == after else "changed"


def patch_sets(ws):
    files = {file: file.read_text() for file in sorted((ws.dir / "checkouts").rglob("*.yaml"))}
    return {file: yaml.safe_load(text) for file, text in files.items() if "kind: PatchSet" in text}


def uses_in(patch_set):
    return [entry for entry in patch_set["patches"] if "use" in entry]


def file_of(library, fragment):
    [file] = library.tree.rglob(f"{fragment}.yaml")
    return file


def set_default(library, fragment, parameter, value):
    document = yaml.safe_load(file_of(library, fragment).read_text())
    document["parameters"][parameter]["default"] = value
    file_of(library, fragment).write_text(yaml.safe_dump(document, sort_keys=False))


def make_a_default(ws, library):
    """Of the commonest image, which those who gave it then leave out, as a library's owner would have it."""
    documents = patch_sets(ws)
    given = collections.Counter((entry["use"], *argument) for each in documents.values() for entry in uses_in(each)
                                for argument in entry.get("with", {}).items() if argument[0] == "image")
    [((fragment, parameter, value), _)] = given.most_common(1)
    set_default(library, fragment, parameter, value)
    for file, document in documents.items():
        for entry in uses_in(document):
            if entry["use"] == fragment and entry.get("with", {}).get(parameter) == value:
                del entry["with"][parameter]
                file.write_text(yaml.safe_dump(document, sort_keys=False))
    return fragment, parameter, value


def least_used_fragment(ws, but):
    used = collections.Counter(entry["use"] for each in patch_sets(ws).values() for entry in uses_in(each))
    return next(name for name, _ in reversed(used.most_common()) if name != but)


def test_impact_foretells_each_build_and_fetches_each_version_once(ws, tmp_path):
    ws.env |= CLIENT_ENV
    copy_data(ws)
    library = Repository(tmp_path / "served/platform.git")
    with HttpServer(library.path.parent) as server:
        url = server.url(library)
        migrated = ws.patchset("migrate", "checkouts", "--offline", "--share", library.tree, "--url", url,
                               "--ref", "v1.0.0", timeout=1800)
        assert migrated.status < 2, migrated.err
        fragment, parameter, value = make_a_default(ws, library)
        library.commit({})
        library.tag("v1.0.0")
        ws.patchset("update", "-c", "checkouts").ok()
        tops, built_on, far = expected_consumers(ws)
        consumers = tops + built_on
        before = build_all(ws, consumers)
        set_default(library, fragment, parameter, f"{value}-next")
        file_of(library, least_used_fragment(ws, but=fragment)).unlink()
        library.commit({})
        library.tag("v2.0.0")

        shutil.rmtree(ws.cache)
        server.packs.clear()
        command = ["impact", "checkouts", "--override", f"{url}=v2.0.0", "-o", "json"]
        command += [f"--exclude={each}/kustomization.y*ml" for each in far]
        foretold = ws.patchset(*command, timeout=600)
        assert (foretold.status, server.fetches) == (2, 2), foretold.err
        requests = len(server.requests)
        assert ws.patchset(*command, "--offline", timeout=600).out == foretold.out
        assert len(server.requests) == requests

        shutil.rmtree(ws.cache)
        server.packs.clear()
        ws.patchset("update", "-c", "checkouts", "--to", "v2.0.0", "--force", timeout=600).ok()
        assert server.fetches == 2
        after = build_all(ws, consumers)

    report = json.loads(foretold.out)
    statuses = {path: status_of(before[path], after[path]) for path in consumers}
    reported = {each["path"]: each["status"] for each in report["consumers"]}
    # A base is reported only for what its overlays do not show, and any other that is built on if it is affected.
    statuses = {path: status for path, status in statuses.items() if path in tops or path in reported
                or (status in ("changed", "breaks") and not {"base", "bases"} & set(path.split("/")))}
    assert reported == statuses
    assert set(statuses.values()) == {"unchanged", "changed", "breaks"}
    named = {(each["consumer"], each["kind"], each["namespace"], each["name"])
             for change in report["changes"] for each in change["resources"]}
    assert named == {(path, *name) for path in statuses if statuses[path] == "changed"
                     for name, resource in after[path].items() if resource != before[path].get(name)}
    assert {(each["old"], each["new"]) for each in report["changes"]} == {(value, f"{value}-next")}
    print(dict(collections.Counter(statuses.values())), len(named), "resources")
