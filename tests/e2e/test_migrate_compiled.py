"""`patchset migrate --via compiled`, and the directories that Flux and Argo CD deploy."""
import json

import pytest
import yaml

from migration import LONG, files, results, write_base, write_overlay
from sharing import SHARE, WEB_TARGET, operation, uses, write_copies, write_entries

pytestmark = [pytest.mark.needs("kustomize"), pytest.mark.needs("git")]

COMPILED = ("--via", "compiled")
FLUX = ("apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: all}}\n"
        "spec: {{path: {}, sourceRef: {{kind: GitRepository, name: all}}}}\n")
ARGO = ("apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: all}}\n"
        "spec: {{source: {{path: {}, directory: {{recurse: true}}}}}}\n")


@pytest.fixture(autouse=True)
def checkout(ws):
    write_base(ws)
    ws.run("git", "init", "-q").ok()


def plain_builds(ws, names):
    return [ws.run("kustomize", "build", name).ok().out for name in names]


def migrate(ws, names, *flags):
    """Checks that kustomize builds the same without plugins, and that `compile` would write the same files."""
    before = plain_builds(ws, names)
    done = ws.patchset("migrate", *flags).ok()
    assert plain_builds(ws, names) == before
    rows = json.loads(ws.patchset("compile", "--check", "-o", "json").ok().out)["patchSets"]
    assert rows and {row["result"] for row in rows} == {"unchanged"}
    return done


def test_what_is_shared_builds_without_a_plugin_before_and_after_an_edit_of_the_library(ws):
    write_copies(ws)
    assert "The PatchSets are compiled" in migrate(ws, "ab", *SHARE, *COMPILED).out
    assert uses(ws, "b") == [{"use": "scale", "with": {"replicas": 3}}]
    ws.write("platform/fragments/scale.yaml", ws.read("platform/fragments/scale.yaml").replace("a7: b", "a7: new"))
    assert ws.patchset("compile", "--check").status == 1
    ws.patchset("compile").ok()
    assert all("a7: new" in build for build in plain_builds(ws, "ab"))


def test_it_is_the_default_for_a_library_beside_flux(ws):
    write_copies(ws)
    ws.write("clusters/a.yaml", FLUX.format("./a"))
    assert "compiled" not in ws.patchset("migrate", *SHARE, "--via", "plugin", "--check").out
    migrate(ws, "ab", *SHARE)
    assert yaml.safe_load(ws.read("a/patches/kustomization.yaml"))["transformers"] == ["patchset.compiled.yaml"]


def test_both_patch_sets_of_an_overlay_and_that_of_its_base_are_compiled(ws):
    write_overlay(ws, "a")
    late = operation("/metadata/labels/team", "ours", {"group": "apps", "version": "v1", **WEB_TARGET})
    write_entries(ws, "b", operation("/spec/paused", True), base="../a", labels=[{"pairs": {"team": "any"}}],
                  patchesJson6902=[late])
    migrate(ws, "ab", *COMPILED)
    assert {path for path in files(ws) if "compiled" in path} == {
        "a/patches/patchset.compiled.yaml", "b/patches/patchset.compiled.yaml", "b/patchset.compiled.yaml"}


@pytest.mark.parametrize("first", [(), SHARE])
def test_a_later_run_compiles_again_whatever_its_route(ws, first):
    write_copies(ws)
    migrate(ws, "ab", *first, *COMPILED)
    for name in "ab" if first else "":
        ws.write(f"{name}/labels.yaml", LONG.format(9).replace("annotations", "labels"))
        write_entries(ws, name, {"path": "labels.yaml"}, components=["patches"])
    assert "The PatchSets are compiled" in migrate(ws, "ab", *SHARE).out
    assert [each["use"] for each in uses(ws, "a")] == (["scale", "labels"] if first else ["scale"])


@pytest.mark.parametrize(("command", "words"), [
    ("echo /a/scale.yaml > .gitignore", "is ignored by git"),
    ("echo '/a/**/*.compiled.yaml' > .gitignore", "patchset.compiled.yaml is ignored by git"),
    ("echo 'sed -i s/2/3/ a/scale.yaml' > bump.sh", "is named by bump.sh"),
    ("echo '# {\"$imagepolicy\": \"a:b\"}' >> a/scale.yaml", "a bot")])
def test_a_patch_that_must_not_be_copied_holds_back_only_its_own_kustomization(ws, command, words):
    write_copies(ws)
    ws.run("sh", "-ec", command).ok()
    before = plain_builds(ws, "ab")
    found = results(ws.patchset("migrate", *COMPILED, "-o", "json"))
    assert words in found["a"] and found["b"] == "moved"
    assert not (ws.dir / "a/patches").exists() and plain_builds(ws, "ab") == before


def test_no_secret_is_copied_or_shown(ws):
    ws.write("a/db.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: b}}\n")
    write_entries(ws, "a", operation("/stringData/a", "hunter2", {"kind": "Secret"}), base="db.yaml")
    variables = [{"name": "DB_PASSWORD", "value": "hunter2"}]
    write_entries(ws, "b", operation("/spec/template/spec/containers/0/env", variables))
    write_overlay(ws, "c")
    done = ws.patchset("migrate", *COMPILED, "--check")
    assert "+++ b/c/patches/patchset.compiled.yaml" in done.out and "hunter2" not in done.out + done.err
    assert "could not be compiled" in results(ws.patchset("migrate", *COMPILED, "-o", "json"))["a"]


def test_a_file_with_the_compiled_name_is_kept(ws):
    write_overlay(ws, "a")
    ws.write("a/patches/patchset.compiled.yaml", "mine: true\n")
    migrate(ws, "a", *COMPILED)
    assert ws.read("a/patches/patchset.compiled.yaml") == "mine: true\n"


@pytest.mark.parametrize("deployer", [FLUX, ARGO], ids=["flux", "argo"])
def test_no_library_is_written_where_it_would_be_deployed(ws, deployer):
    write_copies(ws)
    ws.write("clusters/all.yaml", deployer.format("clusters"))
    before = files(ws)
    ws.patchset("migrate", "--share", "clusters/platform").refused("taken for a manifest", "clusters/all.yaml:4")
    assert files(ws) == before
    migrate(ws, "ab", *SHARE, *COMPILED)


def test_a_deployer_that_git_ignores_or_that_another_checkout_has_is_no_obstacle(ws):
    write_overlay(ws, "apps/a", base="../../base")
    ws.write(".gitignore", "/scratch/\n")
    ws.write("scratch/all.yaml", ARGO.format("apps"))
    ws.write("nested/all.yaml", ARGO.format("apps"))
    ws.run("git", "init", "-q", "nested").ok()
    assert results(ws.patchset("migrate", *COMPILED, "-o", "json"))["apps/a"] == "moved"


@pytest.mark.parametrize(("deployer", "words"), [(FLUX, "moved"), (ARGO, "taken for a manifest")], ids=["flux", "argo"])
def test_only_flux_leaves_a_directory_with_a_kustomization_to_kustomize(ws, deployer, words):
    write_overlay(ws, "apps/a", base="../../base")
    ws.write("all.yaml", deployer.format("apps"))
    assert words in results(ws.patchset("migrate", *COMPILED, "-o", "json"))["apps/a"]
