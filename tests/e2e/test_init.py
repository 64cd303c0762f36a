"""What `init` writes works at once, and it changes nothing else."""
import json
import re
import shlex

import jsonschema
import pytest
import yaml

from fleet import pinned_ref, platform_repository  # noqa: F401
from git_servers import CLIENT_ENV

WEB = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 1}\n"
KUSTOMIZATION = "# Ours.\nresources:\n- web.yaml  # The server.\n"


def overlay(ws, kustomization=KUSTOMIZATION, directory="prod"):
    ws.write(f"{directory}/web.yaml", WEB)
    ws.write(f"{directory}/kustomization.yaml", kustomization)


def files(ws):
    return {str(path.relative_to(ws.dir)): path.read_bytes() for path in ws.dir.rglob("*") if path.is_file()}


def try_example(ws, name):
    head, _, example = ws.read(name).partition("patches: []\n")
    ws.write(name, head + "patches:\n" + re.sub(r"^# ", "", example, flags=re.M))


def assert_fits_the_schema_of_its_modeline(ws, name):
    text = ws.read(name)
    way = re.match(r"# yaml-language-server: \$schema=(.*)\n", text)[1]
    schema = json.loads((ws.dir / name).parent.joinpath(way).read_text())
    jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({**yaml.safe_load(text), "pathces": []}, schema)


def run_next_steps(ws, result):
    steps = [shlex.split(line, comments=True) for line in result.out.partition("Then:\n")[2].splitlines()]
    assert len(steps) >= 3
    for words in steps:
        if "URL" not in words:
            ws.patchset(*words[1:], "--strict").ok()


@pytest.mark.needs("kustomize")
def test_the_patch_set_works_at_once_and_so_does_its_example(ws):
    overlay(ws, directory="it's prod")
    before = ws.run("kustomize", "build", "it's prod").ok().out
    result = ws.patchset("init", "it's prod").ok()
    assert result.err == ""
    assert_fits_the_schema_of_its_modeline(ws, "it's prod/patchset.yaml")
    ws.patchset("check", "--strict").ok()
    run_next_steps(ws, result)
    assert ws.run("kustomize", "build", "it's prod").ok().out == before

    try_example(ws, "it's prod/patchset.yaml")
    assert_fits_the_schema_of_its_modeline(ws, "it's prod/patchset.yaml")
    ws.patchset("compile").ok()
    assert ws.run("kustomize", "build", "it's prod").docs[0]["spec"] == {"replicas": 3}


@pytest.mark.needs("kustomize")
def test_from_nothing_to_a_library_that_a_compiled_overlay_uses(ws):
    run_next_steps(ws, ws.patchset("init", "--library", "platform").ok())
    assert "1 fragment, 0 findings; 1 test, 0 failed" in ws.patchset("test", "platform").ok().out
    for name in ("library.yaml", "fragments/scale.yaml"):
        assert_fits_the_schema_of_its_modeline(ws, f"platform/{name}")
    release = "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; git tag v1.0.0"
    ws.run("sh", "-ec", release, cwd="platform", env=CLIENT_ENV).ok()
    overlay(ws, directory="shop/prod")
    result = ws.patchset("init", "shop/prod", "--url", "platform").ok()
    [repository] = yaml.safe_load(ws.read("shop/prod/patchset.yaml"))["repositories"]
    assert (repository["name"], repository["url"], repository["ref"]) == ("platform", "../../platform", "v1.0.0")
    ws.patchset("update", "--check").ok()
    run_next_steps(ws, result)
    try_example(ws, "shop/prod/patchset.yaml")
    ws.patchset("compile", "shop").ok()
    assert ws.run("kustomize", "build", "shop/prod").docs[0]["spec"] == {"replicas": 3}
    ws.patchset("check", "shop").ok()


ENTRY = "transformers:\n- patchset.yaml\n"


@pytest.mark.parametrize("before, after", [
    (KUSTOMIZATION, KUSTOMIZATION + ENTRY),
    (KUSTOMIZATION.replace("\n", "\r\n"), (KUSTOMIZATION + ENTRY).replace("\n", "\r\n")),
    ("\ufeff" + KUSTOMIZATION, "\ufeff" + KUSTOMIZATION + ENTRY),
    ("resources:\n  - web.yaml", "resources:\n  - web.yaml\ntransformers:\n  - patchset.yaml"),
    ("Transformers: [a.yaml]  # Ours.\nresources: []\n",
     "Transformers: [a.yaml, patchset.yaml]  # Ours.\nresources: []\n"),
    ("transformers:\nresources: []\n", ENTRY + "resources: []\n"),
    ("transformers: [./patchset.yaml]\n", "transformers: [./patchset.yaml]\n"),
])
def test_every_other_byte_of_the_kustomization_stays(ws, before, after):
    overlay(ws, before.encode(), ".")
    ws.patchset("init").ok()
    assert ws.read("kustomization.yaml") == after


@pytest.mark.parametrize("name, flags", [
    ("patchset.yaml", []), ("patchset.compiled.yaml", []), ("library.yaml", ["--library"]),
    ("tests/scale/expected.yaml", ["--library"])])
def test_it_overwrites_nothing(ws, name, flags):
    overlay(ws)
    ws.write(f"prod/{name}", "# Mine.\n")
    before = files(ws)
    ws.patchset("init", "prod", *flags).refused(f"prod/{name}", "overwrites nothing")
    assert files(ws) == before


def test_it_writes_through_no_symlink(ws):
    overlay(ws)
    (ws.dir / "dev").mkdir()
    (ws.dir / "dev/kustomization.yaml").symlink_to("../prod/kustomization.yaml")
    (ws.dir / "prod/patchset.yaml").symlink_to("../elsewhere.yaml")
    before = files(ws)
    ws.patchset("init", "dev").refused("symlink")
    ws.patchset("init", "prod").refused("overwrites nothing")
    assert files(ws) == before


@pytest.mark.parametrize("text, words", [("", "no fields"), ("transformers: a.yaml\n", "must be a list"),
                                         ("resources: [\n", "kustomization.yaml:")])
def test_a_faulty_kustomization_is_left(ws, text, words):
    overlay(ws, text)
    before = files(ws)
    ws.patchset("init", "prod").refused(words)
    assert files(ws) == before


def test_without_a_kustomization_it_makes_none(ws):
    assert "no kustomization here" in ws.patchset("init", "new").ok().err
    assert set(files(ws)) == {"new/patchset.yaml", "new/patchset.schema.json"}
    try_example(ws, "new/patchset.yaml")
    assert ws.patchset("-c", "new/patchset.yaml", stdin=WEB).docs[0]["spec"] == {"replicas": 3}


def test_one_schema_serves_a_checkout_and_an_old_one_stays(ws):
    ws.run("git", "init", "-q").ok()
    ws.write("patchset.schema.json", ws.patchset("schema").ok().raw)
    overlay(ws, directory="overlays/prod")
    assert ws.patchset("init", "overlays/prod").ok().err == ""
    assert not (ws.dir / "overlays/prod/patchset.schema.json").exists()
    assert_fits_the_schema_of_its_modeline(ws, "overlays/prod/patchset.yaml")
    ws.write("patchset.schema.json", "{}")
    assert "patchset schema > patchset.schema.json" in ws.patchset("init").ok().err
    assert ws.read("patchset.schema.json") == "{}"


@pytest.mark.parametrize("flags, ref", [([], "v2.0.0"), (["--ref", "v1.10.0"], "v1.10.0")])
def test_a_library_is_pinned_by_default_at_its_newest_version(ws, platform, flags, ref):
    platform.tag("v3.0.0-rc.1")
    ws.patchset("init", "--url", platform.url, *flags, env={"PATCHSET_FROZEN": "1"}).ok()
    assert pinned_ref(ws, "patchset.yaml", platform) == ref
    assert_fits_the_schema_of_its_modeline(ws, "patchset.yaml")
    assert "fresh" in ws.patchset("list", "-c", "patchset.yaml", "--frozen", "--offline").ok().out


def test_a_library_without_a_release_is_pinned_at_its_head(ws):
    ws.patchset("init", "--library", "lib").ok()
    commit = "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; git rev-parse HEAD"
    head = ws.run("sh", "-ec", commit, cwd="lib", env=CLIENT_ENV).ok().out.strip()
    ws.patchset("init", "--url", "lib").ok()
    assert yaml.safe_load(ws.read("patchset.yaml"))["repositories"][0]["pin"] == {"ref": "HEAD", "commit": head}
    ws.patchset("update", "--check").ok()


def test_nothing_is_written_for_a_library_that_cannot_be_used(ws, platform):
    overlay(ws, directory=".")
    before = files(ws)
    for tag, change in (("faulty", {"fragments/base.yaml": "kind: [\n"}), ("none", {"library.yaml": None})):
        platform.commit(change)
        platform.tag(tag)
    ws.patchset("init", "--url", platform.url, "--ref", "faulty").refused("fragments/base.yaml")
    ws.patchset("init", "--url", platform.url, "--ref", "none").refused("has no library.yaml at none")
    ws.patchset("init", "--url", platform.url, "--ref", "v9").refused("v9")
    assert "hunter2" not in ws.patchset("init", "--offline", "--url", "https://a:hunter2@git.example.com/a").refused(
        "holds credentials").err
    ws.patchset("init", "--ref", "v1").refused("--ref needs --url")
    ws.patchset("init", "--library", "--url", platform.url).refused("--url does not go with --library")
    ws.patchset("init", "web.yaml").refused("not a directory")
    assert files(ws) == before
