"""`impact --base`: which consumers it compares with a commit, and what it says of them."""

import json
import os

import pytest
import yaml

from checkout import commit, overlay, report_since, statuses_since, web_checkout  # noqa: F401
from fleet import LIBRARY, config_map, fragment
from support import patch_set

pytestmark = pytest.mark.needs("git", "kustomize")


def edit(ws, name, old, new):
    assert old in ws.read(name)
    ws.write(name, ws.read(name).replace(old, new).encode())


def test_an_edit_to_a_base_is_grouped_over_the_overlays_that_it_reaches(web):
    edit(web, "base/map.yaml", "kept", "next")
    result = web.patchset("impact", "--base", "main")
    assert (result.status, result.err) == (1, "")
    assert result.out == (
        "main -> the working tree: 3 consumers, 2 change, 1 unchanged\n\n"
        "~ data.own: kept -> next\n  2 ConfigMaps in 2 consumers\n    dev   web\n    prod  web\n"
    )
    markdown = web.patchset("impact", "--base", "main", "-o", "markdown").out
    assert markdown.startswith("## `main` → the working tree\n\n**3 consumers, 2 change, 1 unchanged**\n")
    assert "| `prod` | `web` |" in markdown


def test_committed_staged_and_untracked_edits_all_count_and_nothing_is_touched(web):
    web.run("git", "switch", "-qc", "topic").ok()
    edit(web, "dev/patch.yaml", "dev", "committed")
    commit(web)
    edit(web, "prod/patch.yaml", "prod", "staged")
    web.run("git", "add", "prod").ok()
    overlay(web, "fresh", "stage: untracked")
    os.utime(web.dir / "own/patch.yaml", (1, 1))

    def state():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in web.dir.rglob("*")}

    before = state()
    assert statuses_since(web, "main") == {"dev": "changed", "fresh": "added", "prod": "changed"}
    assert state() == before


def test_an_edit_that_was_taken_back_or_that_no_build_reads_is_none(web):
    web.run("git", "switch", "-qc", "topic").ok()
    edit(web, "dev/patch.yaml", "dev", "tried")
    commit(web)
    edit(web, "dev/patch.yaml", "tried", "dev")
    web.write("base/README.md", "Notes\n")
    assert web.patchset("impact", "--base", "main").ok().out == "main -> the working tree: 0 consumers\n"


def test_added_removed_and_renamed_consumers_show_their_resources(web):
    web.run("git", "mv", "dev", "test").ok()
    result = web.patchset("impact", "--base", "HEAD")
    assert result.status == 1
    assert result.out.startswith(
        "HEAD -> the working tree: 2 consumers, 1 added, 1 removed\n\nadded  test\n\nremoved  dev\n"
    )
    assert "- the whole resource\n  1 ConfigMap in 1 consumer\n    dev  web\n" in result.out
    assert "+ the whole resource\n+   apiVersion: v1\n" in result.out and "+     stage: dev\n" in result.out
    markdown = web.patchset("impact", "--base", "HEAD", "-o", "markdown").out
    assert "### Added\n\n```text\ntest\n```" in markdown and "### Removed\n\n```text\ndev\n```" in markdown


def test_what_fails_is_blamed_on_the_edits_only_if_it_built_before(web):
    for name in ("mended", "broken"):
        overlay(web, name, "a: b", resources=["../base", "missing.yaml"])
    commit(web)
    (web.dir / "dev/patch.yaml").unlink()
    edit(web, "broken/patch.yaml", "a: b", "a: c")
    web.write("mended/missing.yaml", config_map("found"))
    overlay(web, "fresh", "a: b", resources=["../nowhere"])
    assert statuses_since(web) == {"broken": "broken", "dev": "breaks", "fresh": "breaks", "mended": "changed"}
    result = web.patchset("impact", "--base", "HEAD", "--diagnostics", "github")
    assert result.status == 2 and "patchset-build" not in result.out + result.err
    assert [line.split("::")[1] for line in result.err.splitlines()] == [
        "error file=dev/kustomization.yaml",
        "error file=fresh/kustomization.yaml",
        "warning file=mended",
    ]
    assert web.patchset("impact", "--base", "HEAD").err == ""


def test_a_deleted_base_breaks_its_overlays(web):
    web.run("git", "rm", "-qr", "base").ok()
    assert statuses_since(web) == {"dev": "breaks", "own": "breaks", "prod": "breaks"}


def test_a_library_in_the_same_checkout_reaches_those_that_load_it(web):
    for name, text in {"library.yaml": LIBRARY, **fragment("tag"), **fragment("spare"), "README.md": "Notes"}.items():
        web.write(f"platform/{name}", text)
    taken = {
        "repositories": [{"name": "platform", "directory": "../platform"}],
        "fragments": [{"repository": "platform"}],
        "patches": [{"use": "tag"}],
    }
    overlay(web, "listed", "a: b", transformers=["set.yaml"])
    web.write("listed/set.yaml", patch_set(**taken))
    web.write("plain/patchset.yaml", patch_set(**taken))
    web.write("plain/map.yaml", config_map("plain"))
    commit(web)
    web.write("platform/README.md", "More notes")
    assert statuses_since(web) == {}
    (web.dir / "platform/fragments/spare.yaml").unlink()
    assert statuses_since(web) == {"listed": "unchanged", "plain/patchset.yaml": "unchanged"}
    edit(web, "platform/fragments/tag.yaml", "one", "two")
    assert (
        "~ data.tag: one -> two\n  2 ConfigMaps in 2 consumers, by platform/fragments/tag.yaml:10\n"
        in web.patchset("impact", "--base", "HEAD").out
    )
    edit(web, "platform/fragments/tag.yaml", "tag: two", "other: two")
    assert "no longer by platform/fragments/tag.yaml\n" in web.patchset("impact", "--base", "HEAD").out


@pytest.mark.parametrize("path", ["more", "more/*.yaml", "**/extra-*.yaml"])
def test_a_file_that_comes_to_or_leaves_a_patch_sets_directory_or_glob_counts(web, path):
    overlay(web, "set", "a: b", transformers=["set.yaml"])
    web.write("set/set.yaml", patch_set(patches=[{"path": path}]))
    for name in ("one", "two"):
        web.write(f"set/more/extra-{name}.yaml", config_map("web").replace("own", name))
    commit(web)
    web.write("set/more/notes.txt", "Notes")
    assert statuses_since(web) == {}
    (web.dir / "set/more/extra-two.yaml").unlink()
    assert [(each["op"], each["field"]) for each in report_since(web)["changes"]] == [("remove", "data.two")]
    commit(web)
    web.write("set/more/extra-new.yaml", config_map("web").replace("own", "new"))
    assert [(each["op"], each["field"]) for each in report_since(web)["changes"]] == [("add", "data.new")]


def test_a_symlink_counts_when_it_or_its_target_changes(web):
    web.write("next/kustomization.yaml", "resources: [map.yaml]\n")
    web.write("next/map.yaml", config_map("web").replace("kept", "next"))
    overlay(web, "linked", "a: b", resources=["../current"])
    (web.dir / "current").symlink_to("base")
    commit(web)
    (web.dir / "current").unlink()
    (web.dir / "current").symlink_to("next")
    assert statuses_since(web) == {"linked": "changed"}
    commit(web)
    edit(web, "next/map.yaml", "next", "later")
    assert statuses_since(web) == {"linked": "changed"}


def test_an_absolute_symlink_is_not_taken_for_unchanged(web):
    overlay(web, "linked", "a: b", resources=["../current"])
    (web.dir / "current").symlink_to(web.dir / "base")
    commit(web)
    edit(web, "base/map.yaml", "kept", "next")
    assert statuses_since(web)["linked"] == "not-compared"


def test_what_git_ignores_is_the_same_on_both_sides_and_deploys_nothing(web):
    web.write(".gitignore", ".env\nprivate/\nscratch/\n")
    overlay(web, "dev", "a: b", configMapGenerator=[{"name": "env", "envs": [".env"], "files": ["private/key"]}])
    web.write("dev/.env", "A=b\n")
    web.write("dev/private/key", "text")
    overlay(web, "scratch", "a: b")
    commit(web)
    edit(web, "base/map.yaml", "kept", "next")
    assert statuses_since(web) == {"dev": "changed", "own": "unchanged", "prod": "changed"}
    assert [each["field"] for each in report_since(web)["changes"]] == ["data.own"]


def test_a_base_beside_the_checkout_and_a_submodule_are_found(web, tmp_path):
    for name in ("beside", "module"):
        web.write(f"../{name}/kustomization.yaml", "resources: [map.yaml]\n")
        web.write(f"../{name}/map.yaml", config_map(name))
    web.run("git", "init", "-q", cwd="../module").ok()
    commit(web, "../module")
    web.run("git", "-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "module", "vendor").ok()
    overlay(web, "dev", "a: b", resources=["../base", "../../beside", "../vendor"])
    commit(web)
    edit(web, "vendor/map.yaml", "kept", "next")
    commit(web, "vendor")
    [change] = report_since(web)["changes"]
    assert (change["old"], change["new"], change["resources"][0]["name"]) == ("kept", "next", "module")


def test_odd_names_and_converted_line_ends(web):
    name = 'a "b"\\ é'
    web.write(".gitattributes", "*.txt text eol=crlf\n")
    overlay(web, name, "a: b", configMapGenerator=[{"name": "text", "files": ["a.txt"]}])
    web.write(f"{name}/a.txt", b"one\r\ntwo\r\n")
    commit(web)
    os.utime(web.dir / name / "a.txt", (1, 1))
    assert statuses_since(web) == {}
    web.write(f"{name}/a.txt", b"one\r\nthree\r\n")
    assert ("one\r\ntwo\r\n", "one\r\nthree\r\n") in [
        (each["old"], each["new"]) for each in report_since(web)["changes"]
    ]


def flux(path, **source):
    spec = {"path": path, "sourceRef": source or {"kind": "GitRepository", "name": "flux-system"}}
    return {"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "spec": spec}


def argo(kind, spec):
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "spec": spec}


ARTIFACTS = {
    "apiVersion": "source.extensions.fluxcd.io/v1beta1",
    "kind": "ArtifactGenerator",
    "spec": {"artifacts": [{"name": "apps", "copy": [{"from": "@repo/base/**", "to": "@artifact/web/"}]}]},
}
GENERATED = {
    "generators": [{"git": {"directories": [{"path": "b*"}]}}],
    "template": {"spec": {"source": {"path": "{{.path.path}}"}}},
}


@pytest.mark.parametrize(
    "deployers",
    [
        [flux("./base")],
        [flux("./web", kind="ExternalArtifact", name="apps"), ARTIFACTS],
        [argo("Application", {"source": {"path": "base"}})],
        [argo("Application", {"sources": [{"chart": "other"}, {"path": "base/"}]})],
        [argo("ApplicationSet", GENERATED)],
    ],
    ids=["flux", "artifact", "application", "sources", "set"],
)
def test_a_base_is_deployed_while_a_deployer_names_it(web, deployers):
    web.write("clusters/apps.yaml", yaml.safe_dump_all(deployers))
    assert statuses_since(web) == {"base": "added"}
    commit(web)
    edit(web, "base/map.yaml", "kept", "next")
    assert statuses_since(web)["base"] == "changed"
    commit(web)
    (web.dir / "clusters/apps.yaml").unlink()
    assert statuses_since(web) == {"base": "removed"}


@pytest.mark.parametrize("tool", ["flux", "argo"])
def test_a_change_in_a_component_that_a_deployer_adds_is_not_passed_over(web, tool):
    added = {"components": ["../extra"]}
    deployer = argo("Application", {"source": {"path": "prod", "kustomize": added}})
    if tool == "flux":
        deployer = flux("./prod")
        deployer["spec"] |= added
    web.write("clusters/apps.yaml", yaml.safe_dump(deployer))
    web.write("extra/kustomization.yaml", "kind: Component\nnamePrefix: a-\n")
    commit(web)
    edit(web, "extra/kustomization.yaml", "a-", "b-")
    assert statuses_since(web) == {"prod": "not-compared"}
    assert "checked without the Components" in web.patchset("check").err


def test_a_directory_without_a_kustomization_gets_a_note_unless_it_is_another_repositorys(web):
    other = {
        "apiVersion": "source.toolkit.fluxcd.io/v1",
        "kind": "GitRepository",
        "metadata": {"name": "tenant"},
        "spec": {"url": "https://git.example.com/tenant.git"},
    }
    web.run("git", "remote", "add", "origin", "https://git.example.com/fleet.git").ok()
    web.write("clusters/all.yaml", yaml.safe_dump_all([flux("./clusters"), flux("./", name="tenant"), other]))
    [note] = web.patchset("impact", "--base", "HEAD").ok().err.splitlines()
    assert note.startswith("clusters: ") and "deployed without a kustomization" in note


def test_directories_and_excludes_choose_the_consumers(web):
    edit(web, "base/map.yaml", "kept", "next")
    assert statuses_since(web, "HEAD", "prod") == {"prod": "changed"}
    assert statuses_since(web, "HEAD", "base").keys() == {"dev", "own", "prod"}
    assert statuses_since(web, "HEAD", "--exclude", "d*").keys() == {"own", "prod"}
    result = web.patchset("impact", "--base", "HEAD", "-o", "json", cwd="prod")
    assert json.loads(result.out)["consumers"] == [{"path": ".", "status": "changed", "message": ""}]
    overlay(web, "fresh/one", "a: b", resources=["../../base"])
    assert statuses_since(web, "HEAD", "fresh") == {"fresh/one": "added"}


@pytest.mark.parametrize("flags", [[], ["-o", "markdown"], ["-o", "json"]])
def test_secrets_are_masked_whether_changed_added_or_removed(web, flags):
    def with_secret(name, value):
        generator = {"name": "key", "literals": [f"password={value}"], "options": {"disableNameSuffixHash": True}}
        overlay(web, name, "a: b", secretGenerator=[generator])

    with_secret("dev", "hunter2-old")
    with_secret("gone", "hunter2-gone")
    commit(web)
    web.run("git", "rm", "-qr", "gone").ok()
    with_secret("dev", "hunter2-new")
    with_secret("fresh", "hunter2-fresh")
    result = web.patchset("impact", "--base", "HEAD", "-v", *flags)
    assert result.status == 1 and "data.password" in result.out
    assert "hunter2" not in result.out + result.err and "aHVudGVy" not in result.out + result.err


def test_neither_a_commit_nor_gits_settings_can_start_a_program(web):
    program = web.write("dev/program", f"#!/bin/sh\ntouch '{web.dir}/ran'\ncat\n")
    program.chmod(0o755)
    function = {"name": "a", "annotations": {"config.kubernetes.io/function": "exec: {path: ./program}"}}
    web.write("dev/function.yaml", yaml.safe_dump({"apiVersion": "a.io/v1", "kind": "Other", "metadata": function}))
    overlay(web, "dev", "a: b", transformers=["function.yaml"])
    web.write(".gitattributes", "*.yaml filter=a=b\n")
    commit(web)
    overlay(web, "dev", "a: b")
    edit(web, "prod/patch.yaml", "prod", "next")
    for name in ("filter.a=b.clean", "filter.a=b.smudge", "core.fsmonitor"):
        web.run("git", "config", name, program).ok()
    web.run("git", "config", "filter.a=b.required", "true").ok()
    (web.dir / ".git/hooks/post-index-change").symlink_to(program)
    assert statuses_since(web) == {"dev": "not-compared", "prod": "changed"}
    assert "patchset-build" not in web.patchset("impact", "--base", "HEAD").out
    assert not (web.dir / "ran").exists()


def test_what_cannot_be_compared_at_all_is_refused(web):
    web.patchset("impact", "--base", "nowhere").refused("has no commit nowhere", "shallow")
    web.patchset("impact", "--base=--output=x").refused("has no commit --output=x")
    web.patchset("impact", "--base", "HEAD", "missing").refused("missing", "not a directory")
    web.patchset("impact", "--base", "HEAD", "--override", "a=b").refused("not both")
    web.write("../plain/kustomization.yaml", "resources: []\n")
    web.patchset("impact", "--base", "HEAD", "../plain").refused("in no git checkout")


@pytest.fixture(name="compiled")
def compiled_overlay(web):
    """`prod` has a PatchSet that copies a field of the base, and so is compiled with a guard."""
    copy = {"target": {"kind": "ConfigMap"}, "patch": {"data": {"copy": {"$from": "/data/own"}}}}
    overlay(web, "prod", "a: b", transformers=["set.yaml"])
    web.write("prod/set.yaml", patch_set(patches=[copy]))
    web.patchset("compile").ok()
    commit(web)
    return web


def test_an_edit_that_trips_a_compiled_files_guard_breaks_until_it_is_compiled_again(compiled):
    edit(compiled, "base/map.yaml", "kept", "next")
    assert statuses_since(compiled)["prod"] == "breaks"
    compiled.patchset("compile").ok()
    report = report_since(compiled, "HEAD", "prod")
    assert report["consumers"] == [{"path": "prod", "status": "changed", "message": ""}]
    assert {each["field"] for each in report["changes"]} == {"data.own", "data.copy"}


def test_an_edit_by_hand_to_a_compiled_file_is_shown(compiled):
    patch = "- {op: add, path: /data/hidden, value: here}"
    added = {"apiVersion": "builtin", "kind": "PatchTransformer", "metadata": {"name": "by-hand"}}
    added |= {"target": {"kind": "ConfigMap"}, "patch": patch}
    compiled.write(
        "prod/set.compiled.yaml", f"{compiled.read('prod/set.compiled.yaml')}---\n{yaml.safe_dump(added)}".encode()
    )
    report = report_since(compiled)
    [consumer] = report["consumers"]
    assert consumer["status"] == "changed" and "prod/set.compiled.yaml: warning" in consumer["message"]
    assert [(each["field"], each["new"]) for each in report["changes"]] == [("data.hidden", "here")]


def test_an_edit_to_a_source_is_shown_before_it_is_compiled(compiled):
    edit(compiled, "prod/set.yaml", "copy", "twin")
    report = report_since(compiled)
    [consumer] = report["consumers"]
    assert consumer["status"] == "changed" and "not deployed yet" in consumer["message"]
    assert {each["field"] for each in report["changes"]} == {"data.copy", "data.twin"}
