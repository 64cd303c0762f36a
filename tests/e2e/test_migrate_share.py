"""What `patchset migrate --share` lifts, what it leaves, and the files that it writes."""
import json
import shutil

import pytest
import yaml

from migration import LONG, LONG_TAIL, SCALE, THREE, WEB, builds, files, migrate, results, write_base, write_overlay
from sharing import (NOTHING, SCALE_FILE, SHARE, count_lines, fragments, operation, own_patches, share, uses,
                     write_copies, write_entries)

pytestmark = pytest.mark.needs("kustomize")

NOTE = "  # Shared fragments, which run before the patches of this file."
SERVICE = {"kind": "Service", "name": "web"}
HEAD = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
DELETION = "$patch: delete\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {}\n"


@pytest.fixture(autouse=True)
def base(ws):
    write_base(ws)


def test_copies_become_one_fragment_and_their_difference_a_parameter(ws):
    write_overlay(ws, "dev", patch="# Everywhere.\n" + LONG.format("1 # Only in dev."))
    write_overlay(ws, "prod", patch="# Everywhere.\n" + LONG.format(3))
    write_entries(ws, "other", operation("/spec/type", "NodePort", SERVICE))
    untouched, lines = ws.read("other/kustomization.yaml"), count_lines(ws)
    done = migrate(ws, "dev", "prod", flags=(*SHARE, "-o", "json"))
    [report] = json.loads(done.out)["fragments"]
    assert (report["name"], report["users"]) == ("scale", 2) and 10 <= report["saves"] <= lines - count_lines(ws)
    assert ws.read("other/kustomization.yaml") == untouched and "dev/scale.yaml" not in files(ws)
    assert ws.read("dev/kustomization.yaml") == f"resources:\n- ../base\ncomponents:\n- patches{NOTE}\n"
    assert ws.read("dev/patches/patchset.yaml").endswith("# Only in dev.\n- use: scale\n  with: {replicas: 1}\n")
    assert ws.read("platform/fragments/scale.yaml").startswith("""\
apiVersion: patchset.dev/v1
kind: Fragment
metadata:
  name: scale
description: Sets replicas and annotations in the Deployment web.
parameters:
  replicas: {type: integer, description: Sets spec.replicas.}
patches:
- patch:
    # Everywhere.
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
    spec:
      replicas: {$param: replicas}
""")
    ws.patchset("test", "platform").ok()


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_what_stays_keeps_its_bytes_and_its_files(ws, line_break):
    lifted = "    # Why it scales.\n    - path: scale.yaml\n\n"
    text = ("resources: [../base]\n{}patches: # Ours.\n    -   path: 'type.yaml'   # Mine.\n"
            "        target: {{ kind: Service }}\n\n{}    # - path: old.yaml\n    - patch: |-\n"
            "        {{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web}}, spec: {{paused: true}}}}\n")
    write_copies(ws)
    for name in "ab":
        ws.write(f"{name}/kustomization.yaml", text.format("", lifted).replace("\n", line_break).encode())
        ws.write(f"{name}/type.yaml", "- {op: add, path: /spec/type, value: NodePort}\n")
    share(ws, "a")
    expected = text.format(f"components:\n    - patches{NOTE}\n", "").replace("\n", line_break)
    assert files(ws)["a/kustomization.yaml"].decode() == expected and "a/type.yaml" in files(ws)
    assert "# Why it scales." in ws.read("platform/fragments/scale.yaml")


def test_an_entry_leaves_a_list_in_brackets_and_an_old_field(ws):
    write_copies(ws)
    for name in "ab":
        ws.write(f"{name}/own.yaml", HEAD + "spec: {paused: true}\n")
    ws.write("a/kustomization.yaml", "resources: [../base]\npatches: [{path: scale.yaml}, {path: own.yaml}]\n")
    ws.write("b/kustomization.yaml", "resources: [../base]\n# Old.\npatchesStrategicMerge:\n- scale.yaml\n"
                                     "# - gone.yaml\npatches:\n- path: own.yaml\n")
    share(ws, "a", "b")
    assert own_patches(ws, "a") == own_patches(ws, "b") == [{"path": "own.yaml"}]
    assert "Strategic" not in ws.read("b/kustomization.yaml")
    assert "# Old.\n# - gone.yaml\npatches:" in ws.read("b/patches/patchset.yaml")


def test_a_patch_stays_if_it_is_short_or_sets_one_field_however_often_it_recurs(ws):
    write_copies(ws, "abcdefgh")
    for name in "abcdefgh":
        write_entries(ws, name, SCALE_FILE, {"patch": THREE.replace("replicas", "minReadySeconds")})
    write_overlay(ws, "x", patch=THREE + "  paused: true\n")
    write_overlay(ws, "y", patch=THREE + "  paused: true\n")
    assert "8 moved, 0 left" in share(ws, "a").out
    assert list(fragments(ws)) == ["scale"] and len(own_patches(ws, "a")) == 1


@pytest.mark.parametrize("why", ["one file", "json6902", "snapshot", "excluded", "secret"])
def test_nothing_is_lifted_from(ws, why):
    write_copies(ws)
    assert "+++ b/platform/fragments/scale.yaml" in ws.patchset("migrate", *SHARE, "--check").out
    flags = ("--exclude", "b") if why == "excluded" else ()
    if why == "one file":
        write_entries(ws, "b", {"path": "../a/scale.yaml"})
        flags = ("--", "--load-restrictor", "LoadRestrictionsNone")
    if why == "snapshot":
        shutil.move(ws.dir / "b", ws.dir / "b-snapshot")
    for name in "ab" if why == "json6902" else "":
        values = {f"a{each}": "b" for each in range(60)}
        ws.write(f"{name}/scale.yaml", yaml.safe_dump([{"op": "add", "path": "/spec/selector", "value": values}]))
        write_entries(ws, name, patchesJson6902=[{**SCALE_FILE, "target": {**SERVICE, "version": "v1"}}])
    for name in "ab" if why == "secret" else "":
        ws.write(f"{name}/scale.yaml", LONG.format(2) + "        password: hunter2\n")
    before = files(ws)
    done = ws.patchset("migrate", *SHARE, *flags).ok()
    assert done.out == NOTHING and files(ws) == before and ("suggests a copy" in done.err) == (why == "snapshot")


def test_the_library_has_the_layout_of_its_users(ws):
    for name in ("a", "snapshot-controller"):
        ws.write(f"{name}/kustomization.yaml", "---\nresources:\n  - ../base\npatches:\n  - path: scale.yaml\n")
        ws.write(f"{name}/scale.yaml", LONG.format(3))
    share(ws, "a", "snapshot-controller")
    for file, words in [("library.yaml", "fragments:\n  - path:"), ("fragments/scale.yaml", "patches:\n  - patch:")]:
        assert ws.read(f"platform/{file}").startswith("---\n") and words in ws.read(f"platform/{file}")


def test_small_patches_that_stand_together_become_one_fragment_with_their_heading(ws):
    names = ["debug-a", "debug-b", "debug-c", "debug-d"]
    ws.write("base/web.yaml", WEB + "".join("---\n" + DELETION.format(each).split("\n", 1)[1] for each in names))
    entries = "".join("- patch: |\n" + "".join(f"    {line}\n" for line in DELETION.format(each).splitlines())
                      for each in names)
    own = "# Mine.\n- path: scale.yaml\n"
    for count in range(8):
        write_overlay(ws, f"o{count}", patch=SCALE.format(count))
        ws.write(f"o{count}/kustomization.yaml", f"resources: [../base]\npatches:\n# These are noisy.\n{entries}{own}")
    share(ws, "o0")
    assert uses(ws, "o0") == [{"use": "delete-debug-config-maps"}]
    assert ws.read("o0/kustomization.yaml").endswith("patches:\n" + own)
    assert ws.read("platform/fragments/delete-debug-config-maps.yaml").count("# These are noisy.") == 1


def test_a_heading_stays_with_the_entries_that_stay_and_a_comment_on_an_argument_with_its_use(ws):
    for count, name in enumerate("ab", start=2):
        ws.write(f"{name}/scale.yaml", LONG.format(f"{count} # As of 1.4."))
        ws.write(f"{name}/own.yaml", HEAD + "spec: {paused: true}\n")
        ws.write(f"{name}/kustomization.yaml",
                 "resources: [../base]\npatches:\n# These please the linter.\n- path: scale.yaml\n- path: own.yaml\n")
    share(ws, "a")
    assert ws.read("a/kustomization.yaml").endswith("patches:\n# These please the linter.\n- path: own.yaml\n")
    assert "# As of 1.4." in ws.read("a/patches/patchset.yaml")
    assert [words for words in ("1.4", "linter") if words in ws.read("platform/fragments/scale.yaml")] == []


BLOCKING = {
    "the same field": {"patch": SCALE.format(9)},
    "a map above": operation("/spec/template/metadata/annotations", {"c": "d"}),
    "a selector": operation("/spec/template/metadata/annotations", {"c": "d"}, {"labelSelector": "no=ne"}),
    "a rename": operation("/metadata/name", "other"),
}


@pytest.mark.parametrize("why", BLOCKING)
def test_no_patch_passes_one_that_stays_and_may_touch_its_fields(ws, why):
    write_copies(ws, "abc")
    write_entries(ws, "a", BLOCKING[why], SCALE_FILE)
    write_entries(ws, "b", SCALE_FILE, BLOCKING["the same field"])
    before = ws.read("a/kustomization.yaml")
    done = share(ws, "a", "b")
    assert ws.read("a/kustomization.yaml") == before and "would run ahead of the one at line 2" in done.err
    assert uses(ws, "b") == [{"use": "scale", "with": {"replicas": 3}}]


def test_later_edits_act_as_they_would_have(ws):
    write_copies(ws)
    write_entries(ws, "a", {"patch": HEAD + "spec: {paused: true}"}, operation("/spec/type", "NodePort", SERVICE),
                  SCALE_FILE)
    shutil.copytree(ws.dir / "a", ws.dir / "vendor")
    share(ws, "a")
    assert len(own_patches(ws, "a")) == 2 and len(own_patches(ws, "vendor")) == 3
    ws.write("base/web.yaml", WEB.replace("replicas: 1", "replicas: 1\n  paused: false\n  minReadySeconds: 1"))
    for edit in (["add", "patch", "--patch", SCALE.format(7)], ["set", "replicas", "web=8"]):
        for name in ("a", "vendor"):
            ws.run("kustomize", "edit", *edit, cwd=name).ok()
        migrated, original = builds(ws, "a", "vendor")
        assert migrated == original


def test_copies_for_other_resources_take_the_name_and_still_need_it(ws):
    names = ["web", "db.v2"]
    for name in names:
        ws.write(f"{name}/all.yaml", WEB.replace("name: web", f"name: {name}"))
        write_overlay(ws, name, patch=LONG.format(2).replace("web", name), base="all.yaml")
    migrate(ws, *names, flags=SHARE)
    assert uses(ws, "db.v2") == [{"use": "scale", "with": {"name": "db.v2"}}]
    ws.write("db.v2/all.yaml", WEB.replace("name: web", "name: dbxv2"))
    ws.patchset("-k", "db.v2").refused("no resource matches")


def test_arguments_keep_their_type_and_text(ws):
    values = ["1.10", "yes", "007", "a: b, {c} #d", "", 80, "PATCHSET_PARAMETER_0_", "é\t$(X)"]
    for name, shift in {"a": 0, "b": 1}.items():
        lists = yaml.safe_dump({"one": values[shift], "many": values[shift:], "last": values[-1 - shift]})
        ws.write(f"{name}/all.yaml", "{apiVersion: a.dev/v1, kind: Widget, metadata: {name: web}}\n")
        write_overlay(ws, name, base="all.yaml", patch="apiVersion: a.dev/v1\nkind: Widget\nmetadata: {name: web}\n"
                      + lists + "spec:\n" + LONG_TAIL + LONG_TAIL.replace("template", "other"))
    share(ws, "a", "b")
    assert uses(ws, "a")[0]["with"] == {"one": "1.10", "many": values, "last": values[-1]}


def test_a_file_of_several_patches(ws):
    for name, count in {"a": 2, "b": 3}.items():
        write_overlay(ws, name, patch=LONG.format(count) + "---\n# Gone.\n$patch: delete\napiVersion: v1\n"
                      "kind: Service\nmetadata: {name: web}\n")
    migrate(ws, "a", "b", flags=SHARE)
    assert uses(ws, "b") == [{"use": "scale", "with": {"replicas": 3}}]
    assert len(fragments(ws)["scale"]["patches"]) == 2 and "# Gone." in ws.read("platform/fragments/scale.yaml")


@pytest.mark.parametrize("route", ["plugin", "exec"])
def test_patch_sets_of_an_earlier_migration_are_shared_too(ws, route):
    write_copies(ws)
    ws.patchset("migrate", "--via", route).ok()
    migrate(ws, "a", "b", flags=SHARE, build_flags=["--enable-exec"])
    assert uses(ws, "a")[-1] == {"use": "scale", "with": {"replicas": 2}}
    assert list(fragments(ws)) == ["scale"] and not list(ws.dir.glob("[ab]/scale.yaml"))


def test_a_later_run_adds_to_the_same_patch_set(ws):
    write_copies(ws)
    share(ws)
    for name in "ab":
        ws.write(f"{name}/labels.yaml", HEAD + "spec:\n" + LONG_TAIL.replace("annotations", "labels"))
        write_entries(ws, name, {"path": "labels.yaml"}, components=["patches"])
    share(ws, "a")
    assert [each["use"] for each in uses(ws, "a")] == ["scale", "labels"]
    assert yaml.safe_load(ws.read("a/kustomization.yaml")) == {"resources": ["../base"], "components": ["patches"]}


def test_a_library_that_exists_is_used_and_extended(ws):
    ws.write("platform/library.yaml", "apiVersion: patchset.dev/v1\nkind: Library\nmetadata: {name: ours}\n"
             "fragments:\n- path: size.yaml # mine\n")
    ws.write("platform/size.yaml", yaml.safe_dump({
        "apiVersion": "patchset.dev/v1", "kind": "Fragment", "metadata": {"name": "size"},
        "parameters": {"to": {"type": "integer", "maximum": 5}},
        "patches": [{"target": {"kind": "Deployment"}, "patch": "spec:\n  replicas: {$param: to}\n" + LONG_TAIL}]}))
    for name, count in {"a": 3, "big": 50, "huge": 60}.items():
        write_overlay(ws, name, patch=LONG.format(count))
    migrate(ws, "a", "big", flags=SHARE)
    assert uses(ws, "a") == [{"use": "size", "target": {"kind": "Deployment", "name": "web"}, "with": {"to": 3},
                              "options": {"onNoMatch": "error"}}]
    assert ws.read("platform/library.yaml").endswith("- path: size.yaml # mine\n- path: fragments/\n")

    write_overlay(ws, "late", patch=LONG.format(50))
    share(ws, "late")
    assert uses(ws, "late") == uses(ws, "big") and len(fragments(ws)) == 1


def test_the_library_is_planned_without_what_is_left(ws):
    write_overlay(ws, "a", patch=LONG.format(3))
    write_overlay(ws, "b", patch=LONG.format(3))
    write_overlay(ws, "broken", patch=LONG.format(9), base="../missing")
    write_overlay(ws, "traced", "buildMetadata: [transformerAnnotations]\n", LONG.format(8))
    done = ws.patchset("migrate", ".", *SHARE, "-o", "json")
    assert done.status == 1
    assert [path for path, result in results(done).items() if result != "moved"] == ["broken", "traced"]
    assert uses(ws, "a") == [{"use": "scale"}]


def test_a_patch_that_would_need_an_option_stays(ws):
    write_copies(ws)
    for name in "ab":
        ws.write(f"{name}/typo.yaml", HEAD + "spec:\n  pausd: true\n" + LONG_TAIL.replace("annotations", "labels"))
        write_entries(ws, name, SCALE_FILE, {"path": "typo.yaml"})
    assert "pausd" in share(ws, "a").err
    assert own_patches(ws, "a") == [{"path": "typo.yaml"}] and list(fragments(ws)) == ["scale"]
    assert "strict" not in ws.read("a/patches/patchset.yaml")


@pytest.mark.parametrize(("rules", "lost"), [
    ("* @all\n/a/ @all @Team\n", "@Team does not own"),
    ("a/ @one @two # both\r\n", "@one and @two do not own"),
    ("[Apps] @team\na/*\n[Rest]\n* @all\n", "@team does not own"),
    ("/a/ @team\n/platform/ @other @TEAM\n", None),
    ("/a/ @team\n*.yaml @all\n", None)])
def test_owners_that_the_library_lacks_are_named(ws, rules, lost):
    write_copies(ws)
    ws.write(".github/CODEOWNERS", rules.encode())
    done = share(ws)
    assert "2 moved" in done.out and done.err.count("CODEOWNERS:") == bool(lost) and (lost or "") in done.err


@pytest.mark.needs("git")
def test_consumers_name_the_url_and_ref_before_the_library_is_there(ws):
    write_copies(ws)
    before = builds(ws, "a", "b")
    url = f"file://{ws.dir}/published.git"
    flags = (*SHARE, "--url", url, "--ref", "v1.0.0")
    assert "Publish platform" in ws.patchset("migrate", ".", *flags).ok().out
    assert yaml.safe_load(ws.read("a/patches/patchset.yaml"))["repositories"] == [
        {"name": "platform", "url": url, "ref": "v1.0.0"}]
    assert ws.patchset("migrate", ".", *flags, "--check").ok().out == ""
    ws.run("sh", "-ec", "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm one;"
           "git tag v1.0.0; git clone -q --bare . ../published.git", cwd="platform").ok()
    assert builds(ws, "a", "b") == before


def test_flags_that_cannot_work(ws):
    write_overlay(ws, "a")
    ws.write("bad/library.yaml", "apiVersion: patchset.dev/v1\nkind: Library\nfragments: [{path: gone/}]\n")
    before = files(ws)
    ws.patchset("migrate", ".", *SHARE, "--ref", "v1").refused("--ref needs --url")
    ws.patchset("migrate", ".", *SHARE, "--via", "container").refused("--url")
    ws.patchset("migrate", ".", *SHARE, "--url", "https://me:pw@git.invalid/a.git").refused("credentials")
    ws.patchset("migrate", ".", "--share", "a/scale.yaml").refused("a/scale.yaml", "directory")
    ws.patchset("migrate", ".", "--share", "bad").refused("gone")
    ws.patchset("migrate", ".", "--plan", "plan.yaml").refused("--share")
    ws.patchset("migrate", ".", *SHARE, "--plan", "plan.yaml", "--check").refused("--plan goes with neither")
    assert files(ws) == before


def test_no_empty_directory_and_no_blank_line_is_left_behind(ws):
    for name in ("a", "b"):
        ws.write(f"{name}/kustomization.yaml", "resources: [../base]\npatches:\n\n- path: patches/web/scale.yaml\n")
        ws.write(f"{name}/patches/web/scale.yaml", LONG.format(3))
    ws.write("b/patches/notes.txt", "mine\n")
    share(ws, "a", "b")
    assert not list(ws.dir.glob("[ab]/patches/web")) and "b/patches/notes.txt" in files(ws)
    assert ws.read("a/patches/patchset.yaml").endswith("patches:\n- use: scale\n")
