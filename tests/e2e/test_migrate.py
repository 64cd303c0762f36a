"""What `patchset migrate` writes."""
import json
import re

import pytest
import yaml

from migration import LONG, SCALE, WEB, builds, files, migrate, results, write_base, write_overlay

pytestmark = pytest.mark.needs("kustomize")

REPLICAS = "replicas:\n- {name: web, count: 5}\n"
HEAD = "apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata:\n  name: prod\n"


@pytest.fixture(autouse=True)
def base(ws):
    write_base(ws)


COMMENTED = """\
# The top.
resources:
  - ../base  # beside

# Above the field.
patches: # beside the field
  # Above an entry.
  - path: scale.yaml # beside an entry

  - target: {kind: Service}
    patch: |-
      # Within a patch.
      - {op: add, path: /spec/type, value: NodePort}
  # - path: old.yaml

namespace: shop # stays
"""


@pytest.mark.parametrize("save", [str.encode, lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()])
def test_entries_move_with_their_comments_and_layout(ws, save):
    write_overlay(ws, "prod")
    ws.write("prod/kustomization.yaml", save(COMMENTED))
    done = migrate(ws, "prod")
    start, end = COMMENTED.index("# Above the field"), COMMENTED.index("\nnamespace")
    assert files(ws)["prod/kustomization.yaml"] == save(
        COMMENTED[:start] + "components:\n  - patches\n" + COMMENTED[end:])
    moved = HEAD + COMMENTED[start:end].replace("patches: #", "patches:\n  #").replace("scale", "../scale")
    assert files(ws)["prod/patches/patchset.yaml"] == save(moved).removeprefix(b"\xef\xbb\xbf")
    assert "patchset install-plugin" in done.out and "kustomize build --enable-alpha-plugins prod\n" in done.out


INLINE = json.dumps(SCALE.format(3))
FORMS = {
    "all three fields": """\
        resources: [../base]
        patchesJson6902: # c1
        - target: {version: v1, kind: Deployment, name: web}
          patch: '[{"op": "replace", "path": "/spec/replicas", "value": 9}]'
        # c2
        patches:
        - path: scale.yaml
        patchesStrategicMerge:
          - scale.yaml # c3
          - |- # c4
            apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec: {replicas: 7, paused: true}""",
    "brackets": "resources: [../base]\npatches: [ # c1\n  {path: scale.yaml}, # c2\n"
                f"  # c3\n  {{patch: {INLINE}}}\n  ] # c4\n",
    "json": json.dumps({"resources": ["../base"], "patches": [{"path": "scale.yaml"}]}, indent=2),
    "anchors": "resources: [../base]\npatches:\n- path: scale.yaml # c1\n  target: &web {kind: Deployment}\n"
               f"# c2\n- target: *web\n  patch: {INLINE}\n",
    "an anchor that another field needs": """\
        resources: [../base]
        patches:
        - {path: scale.yaml, target: &web {kind: Deployment}}
        replacements:
        - source: {kind: Service}
          targets:
          - {select: *web, fieldPaths: [metadata.labels.service], options: {create: true}}""",
    "all in brackets": "{resources: [../base], # c1\n patches: [{path: scale.yaml}], # c2\n namespace: shop}\n",
    "another case": "resources: [../base]\npatchesJSON6902:\n- target: {version: v1, kind: Service, name: web}\n"
                    "  patch: '- {op: add, path: /spec/type, value: NodePort}'\nPatches:\n- path: scale.yaml\n",
    "indented, with patches first": "---\n  # c1\n  patches:\n  - path: scale.yaml\n  resources:\n  - ../base\n",
    "empty lists": "resources: [../base]\ntransformers: []\ncomponents:\npatches:\n- path: ./scale.yaml\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_kustomization_moves(ws, form):
    write_overlay(ws, "prod")
    ws.write("prod/kustomization.yaml", FORMS[form])
    migrate(ws, "prod")
    kustomization = ws.read("prod/kustomization.yaml")
    assert not [field for field in yaml.safe_load(kustomization) if field.lower().startswith("patches")]
    comments = re.findall(r"# c\d", kustomization + "".join(map(ws.read, ws.dir.rglob("patchset.yaml"))))
    assert sorted(comments) == re.findall(r"# c\d", FORMS[form])


def test_a_component_keeps_the_patches_ahead_of_other_fields(ws):
    write_overlay(ws, "prod", REPLICAS, "# Three.\n" + SCALE.format(3))
    assert "to patches/patchset.yaml" in migrate(ws, "prod").out
    assert ws.read("prod/kustomization.yaml") == f"resources:\n- ../base\n{REPLICAS}components:\n- patches\n"
    assert [path for path in files(ws) if path.endswith("scale.yaml")] == ["prod/scale.yaml"]


def test_names_that_are_taken_are_avoided(ws):
    write_overlay(ws, "o d'd: #1", "components:\n- patches\n")
    ws.write("o d'd: #1/patches/kustomization.yaml", "kind: Component\nnamePrefix: p-\n")
    migrate(ws, "o d'd: #1")
    assert yaml.safe_load(ws.read("o d'd: #1/kustomization.yaml"))["components"] == ["patches", "patchset"]


def test_a_component_is_judged_by_the_builds_that_use_it(ws):
    ws.write("big/kustomization.yaml", "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
             f"{REPLICAS}patches:\n- patch: {INLINE}\n")
    write_overlay(ws, "prod", "components:\n- ../big\n", SCALE.format(1).replace("replicas: 1", "paused: true"))
    alone = ws.patchset("migrate", "big", "-o", "json")
    assert alone.status == 1 and "no kustomization uses this Component" in results(alone)["big"]
    migrate(ws, "prod")
    assert {"big/patches/patchset.yaml", "prod/patches/patchset.yaml"} <= set(files(ws))


def test_items_that_are_commented_out_stay_with_their_list(ws):
    write_overlay(ws, "prod")
    kept = "resources:\n- ../base\n# - old.yaml\n"
    moved = "patches:\n- path: scale.yaml\n# - target:\n#     kind: Job\n"
    ws.write("prod/kustomization.yaml", f"{kept}{moved}# Where.\nnamespace: shop\n")
    migrate(ws, "prod")
    assert ws.read("prod/kustomization.yaml") == f"{kept}components:\n- patches\n# Where.\nnamespace: shop\n"
    assert ws.read("prod/patches/patchset.yaml") == HEAD + moved.replace("scale", "../scale")


def test_a_patch_file_beyond_the_kustomization_is_not_copied_but_can_be_shared(ws):
    for name in "ab":
        ws.write(f"{name}.yaml", LONG.format(3))
        ws.write(f"{name}/kustomization.yaml", f"resources: [../base]\npatches:\n- path: ../{name}.yaml\n")
    unrestricted = ("--", "--load-restrictor", "LoadRestrictionsNone")
    before, built = files(ws), builds(ws, "a", "b", flags=unrestricted[1:])
    found = results(ws.patchset("migrate", ".", "-o", "json", *unrestricted))
    assert "could not read the patch a.yaml" in found["a"] and files(ws) == before
    ws.patchset("migrate", ".", "--share", "platform", *unrestricted).ok()
    assert "a.yaml" not in files(ws) and builds(ws, "a", "b") == built


def test_openapi_becomes_schemas(ws):
    steps = {"type": "array", "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge",
             "items": {"type": "object", "properties": {"name": {"type": "string"}}}}
    flow = {"type": "object", "x-kubernetes-group-version-kind": [{"group": "a.dev", "version": "v1", "kind": "Flow"}],
            "properties": {"steps": steps}}
    ws.write("prod/schema.yaml", yaml.safe_dump({"swagger": "2.0", "info": {"title": "a", "version": "1"}, "paths": {},
                                                 "definitions": {"v1.Flow": flow}}))
    document = "apiVersion: a.dev/v1\nkind: Flow\nmetadata: {{name: f}}\nsteps: [{{name: {}}}]\n"
    ws.write("prod/flow.yaml", document.format("old"))
    write_overlay(ws, "prod", "openapi: {path: schema.yaml}\n", document.format("new"), base="flow.yaml")
    migrate(ws, "prod")
    assert yaml.safe_load(ws.read("prod/patches/patchset.yaml"))["schemas"] == [{"path": "../schema.yaml"}]


@pytest.mark.parametrize("more", ["", REPLICAS])
def test_exec_gets_a_guard(ws, more):
    write_overlay(ws, "prod", "namePrefix: p-\nnamespace: shop\n" + more)
    done = migrate(ws, "prod", flags=("--via", "exec"), build_flags=("--enable-exec",))
    assert "kustomize build --enable-alpha-plugins --enable-exec prod\n" in done.out
    skipped = ws.run("kustomize", "build", "--enable-alpha-plugins", "prod")
    assert skipped.status != 0 and "patchset did not run" in skipped.err


def test_a_container_gets_its_files_mounted(ws):
    write_overlay(ws, "prod")
    before = builds(ws, "prod")
    unseen = ws.patchset("migrate", ".", "--via", "container", "-o", "json")
    assert "a container could not see the patch prod/scale.yaml" in results(unseen)["prod"]
    ws.write("prod/patches/scale.yaml", SCALE.format(3))
    ws.write("prod/kustomization.yaml", "resources: [../base]\npatches:\n- path: patches/scale.yaml\n")
    assert "patchset:dev" in ws.patchset("migrate", ".", "--via", "container").ok().out
    [declared] = yaml.safe_load(ws.read("prod/patches/patchset.yaml"))["metadata"]["annotations"].values()
    assert yaml.safe_load(declared) == {
        "container": {"image": "patchset:dev", "mounts": [{"type": "bind", "src": ".", "dst": "/source"}]}}
    assert [ws.patchset("-k", "prod").ok().out] == before


@pytest.mark.needs("helm")
def test_a_chart_in_the_tree_is_built_even_offline(ws):
    ws.write("prod/charts/web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    ws.write("prod/charts/web/values.yaml", "{}")
    ws.write("prod/charts/web/templates/web.yaml", WEB)
    ws.write("prod/kustomization.yaml", f"helmCharts:\n- name: web\npatches:\n- patch: {INLINE}\n")
    assert "--enable-helm prod" in migrate(ws, "prod", flags=["--offline"], build_flags=("--enable-helm",)).out


@pytest.mark.needs("git")
def test_check_prints_the_diff_that_a_run_would_make(ws):
    write_overlay(ws, "prod")
    write_overlay(ws, "big one", REPLICAS)
    before = files(ws)
    checked = ws.patchset("migrate", ".", "--check")
    assert checked.status == 1 and files(ws) == before
    ws.patchset("migrate", ".").ok()
    assert ws.patchset("migrate", ".", "--check").ok().out == ""
    ws.run("git", "apply", "--reverse", stdin=checked.raw).ok()
    assert files(ws) == before


def test_check_masks_secrets(ws):
    secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\nstringData:\n  password: {}\n"
    ws.write("prod/secret.yaml", secret.format("none"))
    ws.write("prod/merge.yaml", secret.format("hunter1"))
    ws.write("prod/json.yaml", "- {op: add, path: /stringData/key, value: hunter2}\n")
    patches = [{"path": "merge.yaml"}, {"path": "json.yaml", "target": {"kind": "Secret", "name": "db"}},
               {"patch": "- {op: add, path: /stringData/other, value: hunter4}", "target": {"name": "db"}},
               {"patch": secret.format("hunter3")}, {"patch": SCALE.format(3)}]
    fields = {"resources": ["../base", "secret.yaml"], "patches": patches}
    ws.write("prod/kustomization.yaml", REPLICAS + yaml.safe_dump(fields))
    shown = ws.patchset("migrate", ".", "--check").out
    assert "path: ../json.yaml" in shown and "hunter" not in shown
