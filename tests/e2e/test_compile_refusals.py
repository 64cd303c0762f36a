"""What `compile` leaves as it is, and why."""
import json

import pytest

from compiling import (API, COMPONENT, NO_RESTRICTOR, PULL, SCALE, compile_all, plain_build, reason_for_leaving,
                       results, source, write_overlay)
from fleet import config_map, consumer, platform_repository  # noqa: F401
from migration import THREE, files, write_base
from support import documents

pytestmark = pytest.mark.needs("kustomize", "git")
MARKED = THREE.replace("3\n", '3 # {"$imagepolicy": "flux-system:web:tag"}\n')


def write_consumer(ws, text):
    ws.write("app/patchset.yaml", text)
    ws.write("app/settings.yaml", config_map("settings"))
    ws.write("app/kustomization.yaml", "resources: [settings.yaml]\ntransformers: [patchset.yaml]\n")


@pytest.mark.parametrize("flags", [(), ("--eject",)])
@pytest.mark.parametrize(("entries", "place"), [
    ("- path: scale.yaml\n", "prod/scale.yaml:6:"),
    ("- patch: |\n" + "".join(f"    {line}\n" for line in MARKED.splitlines()), "prod/patchset.yaml:12:")])
def test_a_value_that_a_bot_edits(ws, entries, place, flags):
    write_overlay(ws, entries=entries)
    ws.write("prod/scale.yaml", MARKED)
    assert "a bot edits this file" in reason_for_leaving(ws, *flags)
    assert place in ws.patchset("compile", *flags).err


def test_a_bot_may_move_the_ref_of_a_repository(ws, platform):
    write_consumer(ws, consumer(platform, uses=("base",)).replace("v1.9.0\n", "v1.9.0 # renovate: x\n", 1))
    assert compile_all(ws, "app") == {"app/patchset.yaml": "compiled"}


def test_a_source_without_a_pin_can_only_be_ejected(ws, platform):
    write_consumer(ws, consumer(platform, uses=("base",), pin=False))
    assert reason_for_leaving(ws) == "the repository platform is not pinned"
    assert compile_all(ws, "app", flags=("--eject",)) == {"app/patchset.yaml": "compiled"}


def test_a_git_url_needs_a_commit(ws, platform):
    entries = f"- use: base\nfragments: [{{path: '{platform.url}//fragments/base.yaml?ref=REF'}}]\n"
    write_consumer(ws, source(entries.replace("REF", "v1.9.0")))
    assert "is not pinned" in reason_for_leaving(ws)
    write_consumer(ws, source(entries.replace("REF", platform.commits["v1.9.0"])))
    compile_all(ws, "app")


def test_an_override_is_a_usage_error(ws, platform):
    write_consumer(ws, consumer(platform, uses=("base",)))
    ws.patchset("compile", env={"PATCHSET_OVERRIDE": "platform=v2.0.0"}).refused("takes no override")


def test_a_patch_that_git_ignores_is_not_copied(ws):
    write_overlay(ws, entries="- path: private.yaml\n")
    ws.write("prod/private.yaml", THREE)
    ws.write(".gitignore", "private.yaml\n")
    ws.run("git", "init", "-q").ok()
    assert "is ignored by git" in reason_for_leaving(ws)


@pytest.mark.parametrize(("listed", "flags"), [("components: [../shared]", ()),
                                               ("transformers: [../shared/patchset.yaml]", ("--", *NO_RESTRICTOR))])
def test_users_that_need_different_results(ws, listed, flags):
    write_base(ws)
    ws.write("shared/patchset.yaml", source(PULL))
    if not flags:
        ws.write("shared/kustomization.yaml", COMPONENT)
    ws.write("prod/kustomization.yaml", f"resources: [../base]\n{listed}\n")
    ws.write("api/kustomization.yaml", f"resources: [api.yaml]\n{listed}\n")
    ws.write("api/api.yaml", API)
    assert reason_for_leaving(ws, *flags) == "api and prod need different results of it"


def test_a_component_that_nothing_uses(ws):
    ws.write("shared/patchset.yaml", source(SCALE))
    ws.write("shared/kustomization.yaml", COMPONENT)
    assert reason_for_leaving(ws) == "no kustomization that was built here runs it"


def test_a_directory_that_patches_the_patch_set(ws):
    write_base(ws)
    ws.write("shared/patchset.yaml", source(SCALE))
    ws.write("shared/kustomization.yaml", "resources: [patchset.yaml]\n"
             "patches: [{target: {kind: PatchSet}, patch: '[{op: add, path: /strict, value: true}]'}]\n")
    ws.write("prod/kustomization.yaml", "resources: [../base]\ntransformers: [../shared]\n")
    assert "a directory that may change it" in reason_for_leaving(ws)


def test_a_directory_that_flux_deploys_without_a_kustomization(ws):
    write_base(ws)
    ws.write("cluster/patchset.json", json.dumps(documents(source(SCALE))[0]))
    ws.write("cluster/sync.yaml", "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization,\n"
                                  " metadata: {name: a}, spec: {path: ./cluster, sourceRef: {kind: GitRepository}}}\n")
    ws.write("prod/kustomization.yaml", "resources: [../base]\ntransformers: [../cluster/patchset.json]\n")
    assert "would take its patches for manifests" in reason_for_leaving(ws, "--", *NO_RESTRICTOR)


def test_a_base_in_another_checkout(ws):
    write_overlay(ws, "other")
    ws.write("own/kustomization.yaml", "resources: [../other]\n")
    ws.run("git", "init", "-q", "own").ok()
    assert reason_for_leaving(ws, "own") == "it lies outside this checkout"


def test_a_file_of_the_users_is_not_overwritten(ws):
    write_overlay(ws)
    ws.write("prod/patchset.compiled.yaml", "# Notes.\n")
    assert "another file has it" in reason_for_leaving(ws)


def test_an_overlay_that_would_differ_leaves_its_base_and_nothing_else(ws):
    """These annotations name the transformers that ran, so the two builds of `audited` cannot be the same."""
    for name in ("prod", "staging"):
        write_overlay(ws, name)
    ws.write("audited/kustomization.yaml", "resources: [../prod]\nbuildMetadata: [transformerAnnotations]\n")
    done = ws.patchset("compile", "-o", "json")
    assert done.status == 1
    assert "would not build audited as the function does" in results(done)["prod/patchset.yaml"]
    assert "compiled" not in ws.read("prod/kustomization.yaml") and "replicas: 3" in plain_build(ws, "staging")


@pytest.mark.parametrize(("name", "text", "words"), [
    ("eu/kustomization.yaml", "resources: [../prod, missing.yaml]\n", "it is run by eu, which does not build"),
    ("prod/patchset.yaml", source("- use: absent\n"), "absent"),
    ("prod/patchset.yaml", "kind: [PatchSet\n", "prod/patchset.yaml:")])
def test_after_an_error_nothing_is_written(ws, name, text, words):
    for each in ("prod", "staging"):
        write_overlay(ws, each)
    ws.write(name, text)
    before = files(ws)
    ws.patchset("compile").refused(words)
    assert files(ws) == before


def test_a_file_that_cannot_be_written_keeps_all_from_changing(ws):
    for each in ("prod", "staging"):
        write_overlay(ws, each)
    (ws.dir / "staging/kustomization.yaml").chmod(0o444)
    before = files(ws)
    done = ws.patchset("compile")
    assert done.status == 2 and "read-only" in done.err
    assert files(ws) == before


def test_a_broken_kustomization_without_transformers_holds_nothing_up(ws):
    write_overlay(ws)
    ws.write("template/kustomization.yaml", "resources: {{ range .files }\n")
    assert "template/kustomization.yaml" in ws.patchset("compile").ok().err
    assert "replicas: 3" in plain_build(ws)
