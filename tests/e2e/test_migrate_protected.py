"""The files and values that `patchset migrate` neither lifts, rewrites nor shows."""
import json
import os
import shutil
import signal

import pytest
import yaml

from migration import LONG, builds, files, migrate, results, write_base, write_overlay
from support import BINARY

pytestmark = [pytest.mark.needs("kustomize"), pytest.mark.needs("git")]

SHARE = ("--share", "platform")
PATCH_SET = "apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata: {name: other}\n"
FRAGMENT = ("apiVersion: patchset.dev/v1\nkind: Fragment\nmetadata: {{name: {}}}\n"
            "patches: [{{target: {{kind: Deployment}}, patch: {{spec: {{paused: true}}}}}}]\n")


@pytest.fixture(autouse=True)
def overlays(ws):
    write_base(ws)
    for count, name in enumerate(["prod", "test", "dev"], start=2):
        write_overlay(ws, name, patch=LONG.format(count))
    ws.run("git", "init", "-q").ok()


# Each command protects the file prod/$NAME.
PROTECTIONS = {
    "is ignored by git": 'echo "/prod/$NAME" > .gitignore',
    "goes through git's filter crypt": 'echo "prod/$NAME filter=crypt" > .git/info/attributes',
    "is private": 'chmod 600 "prod/$NAME"',
    "is encrypted": 'echo "#ENC[AES256_GCM,data:AA,iv:AA,tag:AA,type:comment]" >> "prod/$NAME"',
    "has a comment that a bot acts on": 'echo "# renovate: datasource=docker" >> "prod/$NAME"',
    "has another name, as a hard link": 'ln "prod/$NAME" twin',
    "is shared through the symlink twin": 'ln -s "prod/$NAME" twin',
    "is named by bump.sh": 'echo "yq -i . \\"\\$ROOT/prod/$NAME\\"" > bump.sh',
    "is named by Makefile": 'echo "cd prod && sed -i s/a/b/ $NAME" > Makefile',
    "is named by all.sh": 'echo "sed -i s/a/b/ prod/*.yaml" > all.sh',
}


@pytest.mark.parametrize("reason", PROTECTIONS)
def test_a_protected_kustomization_is_left(ws, reason):
    ws.run("sh", "-ec", PROTECTIONS[reason], env={"NAME": "kustomization.yaml"}).ok()
    before = ws.read("prod/kustomization.yaml")
    found = results(ws.patchset("migrate", ".", "-o", "json"))
    assert found == {"prod": f"this file {reason}", "test": "moved", "dev": "moved"}
    assert ws.read("prod/kustomization.yaml") == before and not (ws.dir / "prod/patches").exists()


def assert_not_lifted(ws, reason, file="prod/scale.yaml"):
    before = ws.read(file)
    done = ws.patchset("migrate", ".", *SHARE).ok()
    assert f"this patch is not lifted, since its file {reason}" in done.err and "2 moved" in done.out
    assert ws.read(file) == before and "test/scale.yaml" not in files(ws)


@pytest.mark.parametrize("reason", PROTECTIONS)
def test_a_protected_patch_file_is_not_lifted(ws, reason):
    ws.run("sh", "-ec", PROTECTIONS[reason], env={"NAME": "scale.yaml"}).ok()
    assert_not_lifted(ws, reason)


@pytest.mark.parametrize(("reader", "text"), [
    ("set.yaml", PATCH_SET + "patches: [{path: prod/more}]\n"),
    ("set.yaml", PATCH_SET + "patches: [{path: 'prod/*/b*.yaml'}]\n"),
    ("notes/kustomization.yaml", "configMapGenerator: [{name: a, files: [../prod/more/big one.yaml]}]\n"),
    ("deploy.sh", "patchset -p prod/more/ -f -\n"),
    ("ci.yml", 'run: yq -i . "${{matrix.stage}}/more/big one.yaml"\n')])
def test_a_patch_file_with_another_reader_is_not_lifted(ws, reader, text):
    ws.write("prod/more/big one.yaml", LONG.format(3))
    ws.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: more/big one.yaml}]\n")
    ws.write(reader, text)
    assert_not_lifted(ws, f"is named by {reader}", "prod/more/big one.yaml")


def test_a_script_that_only_lints_or_builds_protects_nothing(ws):
    ws.write("ci.sh", """\
        # Builds prod/kustomization.yaml, with prod/scale.yaml.
        yamllint *.yaml ./**/*.yaml
        for each in $(find . -name kustomization.yaml); do kustomize build ./prod/; done
        """)
    ws.write("release.sh", '[ -f "$stage/kustomization.yaml" ] && cd "$stage" && kustomize edit set image web=web:2\n')
    assert "3 moved" in migrate(ws, "prod", flags=SHARE).out


def test_a_private_patch_file_is_read_where_it_lies(ws):
    (ws.dir / "prod/scale.yaml").chmod(0o600)
    ws.write(".gitignore", "/prod/scale.yaml\n")
    assert "3 moved" in migrate(ws, "prod").out
    assert [path for path, content in files(ws).items() if b"replicas: 2" in content] == ["prod/scale.yaml"]


def test_no_new_file_is_one_that_git_would_ignore(ws):
    ws.write(".gitignore", "/prod/patches/\n/platform/\n")
    before = files(ws)
    ws.patchset("migrate", ".", *SHARE).refused("this file of the library is ignored by git")
    assert files(ws) == before
    assert "its new file prod/patches/" in results(ws.patchset("migrate", ".", "-o", "json"))["prod"]


def test_the_checkouts_settings_start_nothing(ws):
    ws.write(".gitattributes", "prod/*.yaml filter=crypt\n")
    ws.run("git", "add", ".").ok()
    for key in ("core.fsmonitor", "filter.crypt.clean", "filter.crypt.smudge", "core.pager"):
        ws.run("git", "config", key, f"touch {ws.dir}/started").ok()
    assert "filter crypt" in results(ws.patchset("migrate", ".", "-o", "json"))["prod"]
    assert "started" not in files(ws)


def test_a_checkout_that_git_cannot_read_is_not_touched(ws):
    ws.write(".git/config", "[torn\n")
    ws.patchset("migrate", ".").refused("git cannot say which files")


def library_text(ws):
    return "".join(content.decode() for path, content in files(ws).items() if path.startswith("platform/"))


def test_no_overlays_own_value_enters_the_library(ws):
    for name, host in {"prod": "usual.example", "test": "usual.example", "dev": "rare.example"}.items():
        own = json.dumps([{"op": "add", "path": f"/spec/{name}", "value": "mine"}])
        twice = [{"target": {"kind": "Service"}, "patch": own} for _ in range(2)]
        ws.write(f"{name}/scale.yaml", LONG.format(len(name)) + f"    spec: {{hostname: {host}}}\n")
        ws.write(f"{name}/kustomization.yaml",
                 yaml.safe_dump({"resources": ["../base"], "patches": [{"path": "scale.yaml"}, *twice]}))
    migrate(ws, "prod", "test", "dev", flags=SHARE)
    text = library_text(ws)
    assert "$param: hostname" in text and ".example" not in text and "mine" not in text


SECRET_ENTRIES = [
    {"target": {"name": "db"}, "patch": "- op: add\n  path: >-\n    /stringData/a\n  value: hunter2"},
    {"target": {"kind": "Sec.*"}, "patch": '[{"op": "add", "path": "\\u002fdata", "value": {"a": "hunter2="}}]'},
    {"patch": 'apiVersion: v1\nkind: "\\x53ecret"\nmetadata: {name: db}\n? data\n: {a: hunter2=}'},
    {"target": {"kind": "Deployment"}, "patch": "- {op: add, path: /spec/template/spec/containers/0/env, "
                                                "value: [{name: DB_PASSWORD, value: hunter2}]}"},
    *({"target": {"kind": "Deployment"}, "patch": json.dumps(
        [{"op": "add", "path": f"/spec/template/spec/containers/0/{field}", "value": value} for field, value in added])}
      for added in [
        *([("env", [{"name": name, "value": "hunter2"}])] for name in ("SECRET_KEY", "DB_PASS", "JWT_SECRET", "dbPwd")),
        [("args", ["--password", "hunter2"])],
        [("args", []), ("args/-", "--password"), ("args/-", "hunter2")]])]


def write_long_copies(ws, entry):
    """The entry is made long enough to be worth a fragment by itself."""
    patch, labels = entry["patch"], {f"a{each}": "b" for each in range(60)}
    more = json.dumps({"op": "add", "path": "/metadata/labels", "value": labels}, indent=1).replace("\n", "\n  ")
    if "target" not in entry:
        patch = patch.replace("{name: db}", json.dumps({"name": "db", "labels": labels}, indent=1).replace("\n", "\n "))
    else:
        patch = f"{patch[:-1]}, {more}]" if patch.startswith("[") else f"{patch}\n- {more}"
    for name in ("prod", "test"):
        ws.write(f"{name}/db.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {a: b}}\n")
        patches = [{"path": "scale.yaml"}, {**entry, "patch": patch}]
        ws.write(f"{name}/kustomization.yaml",
                 yaml.safe_dump({"resources": ["../base", "db.yaml"], "patches": patches}, width=10))


def test_a_patch_like_those_is_shared_if_it_holds_no_secret(ws):
    write_long_copies(ws, {"target": {"kind": "Service"}, "patch": "- {op: add, path: /spec/type, value: NodePort}"})
    migrate(ws, "prod", flags=SHARE)
    assert "NodePort" in library_text(ws)


@pytest.mark.parametrize("entry", SECRET_ENTRIES)
def test_a_secret_patch_is_neither_shared_nor_shown_however_it_is_spelt(ws, entry):
    write_long_copies(ws, entry)
    shown = ws.patchset("migrate", ".", *SHARE, "--check").out
    assert "b/prod/patches/patchset.yaml" in shown and "hunter2" not in shown
    migrate(ws, "prod", flags=SHARE)
    assert "hunter2" in ws.read("prod/kustomization.yaml") and "hunter2" not in library_text(ws)


@pytest.mark.parametrize("generator", [
    "SECRETGENERATOR: [{name: db, Literals: [a=hunter2]}]\n",
    "generators:\n- '{apiVersion: builtin, kind: SecretGenerator, metadata: {name: db}, literals: [a=hunter2]}'\n"])
def test_a_generators_literals_are_not_shown(ws, generator):
    write_overlay(ws, "prod", generator)
    shown = ws.patchset("migrate", "prod", "--check").out
    assert "+++ b/prod/kustomization.yaml" in shown and "hunter2" not in shown


def write_library_with_a_user(ws):
    ws.write("platform/library.yaml", "apiVersion: patchset.dev/v1\nkind: Library\nmetadata: {name: platform}\n"
             "fragments: [{path: pause.yaml}]\n")
    ws.write("platform/pause.yaml", FRAGMENT.format("pause"))
    ws.write("other/own.yaml", FRAGMENT.format("scale"))
    ws.write("other/kustomization.yaml", "resources: [../base]\ntransformers: [set.yaml]\n")
    ws.write("other/set.yaml", PATCH_SET + "repositories: [{name: p, directory: ../platform}]\n"
             "fragments: [{repository: p}, {path: own.yaml}]\npatches: [{use: scale}]\n")


def test_the_librarys_other_users_keep_their_own_fragments(ws):
    write_library_with_a_user(ws)
    assert "3 moved" in migrate(ws, "other", "prod", flags=SHARE).out
    assert "use: web-scale" in ws.read("prod/patches/patchset.yaml")


@pytest.mark.needs("strace")
def test_every_build_works_after_a_kill_at_any_write(ws):
    write_library_with_a_user(ws)
    ws.patchset("migrate", "test").ok()
    names = ("prod", "test", "other")
    before = builds(ws, *names)
    start = shutil.copytree(ws.dir, ws.dir.parent / "start")
    renames = "?rename,?renameat,?renameat2"
    for count in range(1, 100):
        kill = ("strace", "-o", os.devnull, f"--trace={renames}", f"--inject={renames}:signal=KILL:when={count}")
        # A sanitized build cannot look for leaks while it is traced.
        done = ws.run(*kill, BINARY, "migrate", ".", *SHARE, env={"ASAN_OPTIONS": "detect_leaks=0"})
        assert builds(ws, *names) == before
        if done.status != -signal.SIGKILL:
            break
        shutil.rmtree(ws.dir)
        shutil.copytree(start, ws.dir)
    assert count > 10 and "3 moved" in done.out
