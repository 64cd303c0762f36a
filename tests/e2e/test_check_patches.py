"""`check` finds what is wrong in kustomize's own patches, and nothing in those that are right."""
import json

import pytest

from checking import COMPONENT, DEPLOYMENT, FEED, WEB, Report, in_pod, write_base, write_overlay

pytestmark = pytest.mark.needs("kustomize")

FOR_WEB = "  target: {kind: Deployment}\n"
FOR_FEED = "  target: {kind: Feed}\n"
CRD = """---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: feeds.example.com}
spec:
  group: example.com
  names: {kind: Feed, plural: feeds}
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              channel: {type: string, enum: [stable, fast]}
              host: {type: string}
              routes:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, properties: {name: {type: string}, weight: {type: integer}}}
"""
FAULTS = {
    "unknown field": (DEPLOYMENT + "spec:\n  replcas: 2\n", "", 5, "did you mean replicas"),
    "wrong type": (DEPLOYMENT + 'spec:\n  replicas: "2"\n', "", 5, "must be an integer"),
    "order": (in_pod("initContainers: [{name: two, image: c}]"), "", 4, "two would run before one"),
    "custom field": (FEED + "spec:\n  chanel: fast\n", "", 5, "did you mean channel"),
    "custom field in a list": (FEED + "spec:\n  routes:\n  - name: b\n    wieght: 2\n", "", 7, "did you mean weight"),
    "replaced key": ("- op: replace\n  path: /spec/hosts\n  value: b\n", FOR_FEED, 2, "did you mean host"),
    "ignored element": (in_pod("containers: [{name: web, ports: [{containerPort: 80, name: http}]}]"), "", 4,
                        "ignores what the patch says of spec.template.spec.containers[name=web].ports"),
    "ignored replacement": (FEED + "$patch: replace\nspec: {channel: stable, routes: [{name: a, weight: 1}]}\n",
                            "", 5, "kustomize keeps spec.host"),
    "leak": (DEPLOYMENT + "spec:\n  strategy:\n    $retainKeys: [rollingUpdate]\n", "", 6, "it in spec.strategy"),
    "leak in a custom list": (FEED + "spec:\n  routes:\n  - {name: a, $patch: delete}\n", "", 6, "no merge key"),
    "null label": ("kind: Any\nmetadata:\n  name: any\n  labels: {tier: null}\n", FOR_WEB, 4, "metadata.labels"),
    "date": (FEED + "spec:\n  since: 2024-01-02\n", "", 5, "2024-01-02T00:00:00Z"),
    "inherited quotes": (DEPLOYMENT + "spec:\n  strategy: {rollingUpdate: {maxSurge: 1}}\n", "", 5, "keeps the quotes"),
    "key twice": (FEED + "spec:\n  host: b\n  host: c\n", "", 6, "duplicate-key"),
}


@pytest.mark.parametrize(("patch", "target", "line", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_that_kustomize_passes_is_found_at_its_line(ws, patch, target, line, words):
    write_overlay(ws, patch, target)
    ws.kustomize_build("prod").ok()
    report = Report(ws)
    assert report.has_only(f"prod/patch.yaml:{line}", words).statuses == {"prod": "findings"}


def test_patches_that_are_right_give_no_finding(ws):
    write_base(ws)
    patches = [in_pod("initContainers: [{name: two}, {name: one}]"), FEED + "spec: {hosts: [b], routes: [{name: b}]}\n",
               in_pod("containers: [{name: web, env: [{name: LEVEL, value: 3}]}]"), "# Nothing yet.\n" + FEED]
    for number, patch in enumerate(patches):
        ws.write(f"prod/{number}.yaml", patch)
    ws.write("prod/kustomization.yaml", """\
        resources: [../base]
        namespace: shop
        namePrefix: prod-
        labels: [{pairs: {stage: prod}}]
        configMapGenerator: [{name: settings, literals: [a=b]}]
        patchesStrategicMerge:
        - 0.yaml
        - |
          apiVersion: v1
          kind: ConfigMap
          metadata: {name: settings}
          data:
            text: |
              line
        Patches:
        - path: 1.yaml
        - Path: 2.yaml
          target: &web {Kind: Deployment}
        - path: 3.yaml
        - target: {kind: Feed}
          options: {allowNameChange: true}
          patch: '{apiVersion: example.com/v1, kind: Feed, metadata: {name: other}}'
        patchesJson6902:
        - target: {kind: Deployment, name: prod-web, namespace: shop, labelSelector: stage=prod}
          patch: '[{"op": "remove", "path": "/metadata/labels/stage"}]'
        replacements:
        - source: *web
          targets: [{select: {kind: Feed}, fieldPaths: [spec.host]}]
        """)
    Report(ws).is_clean()


@pytest.mark.parametrize(("patch", "target", "line", "words"), [
    (DEPLOYMENT.replace("web", "wbe") + "spec: {replicas: 2}\n", "", 3, "Deployment/web"),
    ("- op: add\n  path: /spec/tempalte/spec/hostname\n  value: a\n", FOR_WEB, 2, "did you mean template"),
    (DEPLOYMENT + "spec:\n  replicas: [2\n", "", 5, "syntax"),
])
def test_a_patch_at_which_kustomize_fails_is_named_by_its_line(ws, patch, target, line, words):
    write_overlay(ws, patch, target)
    assert Report(ws).has_only(f"prod/patch.yaml:{line}", words, status=2).statuses == {"prod": "broken"}


@pytest.mark.parametrize(("field", "entry", "line"), [
    ("patches", "- target:\n    kind: Deployment\n    name: wbe\n  path: op.yaml\n", 5),
    ("patches", "- target:\n    kind: Deploymnet\n    name: web\n  path: op.yaml\n", 4),
    ("patches", "- target: {kind: Deployment}\n  patch: |\n    - op: add\n      path: /spce\n      value: 1\n", 6),
    ("patches", '- target: {kind: Deployment}\n  patch: "- {op: add, path: /spec/replcas, value: 1}"\n', 4),
    ("patchesJson6902", "- path: op.yaml\n  target: {kind: Deployment, name: wbe}\n", 4),
    ("patchesStrategicMerge", "- |\n  " + (DEPLOYMENT + "spec: {replcas: 1}").replace("\n", "\n  ") + "\n", 7),
])
def test_a_fault_in_a_bases_kustomization_is_found_there_once(ws, field, entry, line):
    write_base(ws, f"{field}:\n{entry}")
    ws.write("base/op.yaml", "- {op: add, path: /spec/paused, value: true}\n")
    for name in ("a", "b"):
        ws.write(f"{name}/kustomization.yaml", f"resources: [../base]\nnamePrefix: {name}-\n")
    assert Report(ws).has_only(f"base/kustomization.yaml:{line}").statuses == {"a": "findings", "b": "findings"}


def test_a_fault_that_an_overlay_cures_is_no_finding_for_that_overlay(ws):
    write_base(ws, "patches: [{path: patch.yaml}]\n")
    ws.write("base/patch.yaml", DEPLOYMENT + "spec: {replicas: REPLACE_ME}\n")
    write_overlay(ws, DEPLOYMENT + "spec: {replicas: 2}\n", name="cured")
    ws.write("uncured/kustomization.yaml", "resources: [../base]\n")
    assert Report(ws).has_only("base/patch.yaml:4").statuses == {"cured": "ok", "uncured": "findings"}


def test_a_mistyped_value_and_an_order_that_an_overlay_puts_right_are_no_findings(ws):
    write_base(ws, "patches: [{path: patch.yaml}]\n")
    ws.write("base/patch.yaml", in_pod("restartPolicy: always,\n initContainers: [{name: two, image: c}]"))
    write_overlay(ws, in_pod("restartPolicy: Always, initContainers: [{name: one}, {name: two}]"), name="cured")
    ws.write("uncured/kustomization.yaml", "resources: [../base]\n")
    report = Report(ws)
    assert report.places == ["base/patch.yaml:4", "base/patch.yaml:5"], report.text
    assert report.statuses == {"cured": "ok", "uncured": "findings"}


def test_a_slip_that_reaches_elements_of_other_names_is_given_once(ws):
    write_base(ws, resources=WEB + "---\n" + WEB.split("---")[0].replace("web", "api"))
    write_overlay(ws, "- {op: add, path: /spec/template/spec/containers/0/workingDri, value: /a}\n", FOR_WEB)
    Report(ws).has_only("prod/patch.yaml:1", "did you mean workingDir")


def test_one_line_that_breaks_two_limits_gives_a_finding_for_each(ws):
    def deployment(name, limit):
        container = {"name": name, "image": "app", "resources": {"limits": {"cpu": limit}, "requests": {"cpu": "1m"}}}
        labels = {"app": name}
        spec = {"selector": {"matchLabels": labels},
                "template": {"metadata": {"labels": labels}, "spec": {"containers": [container]}}}
        return json.dumps({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})

    write_base(ws, resources=deployment("web", "100m") + "\n---\n" + deployment("api", "200m") + "\n")
    write_overlay(ws, "- {op: add, path: /spec/template/spec/containers/0/resources/requests/cpu, value: 500m}\n",
                  FOR_WEB)
    messages = [finding["message"] for finding in Report(ws).findings]
    assert [sum(limit in message for message in messages) for limit in ("100m", "200m")] == [1, 1]


def test_a_field_that_the_builds_crd_declares_is_no_slip(ws):
    fields = "              hoist: {type: string}\n              replicas: {type: string}\n"
    write_base(ws, resources=WEB + CRD + fields)
    write_overlay(ws, FEED + "spec: {hoist: a, replicas: 2x}\n")
    Report(ws).is_clean()


def test_a_crd_in_the_build_judges_values_but_gives_no_merge_keys(ws):
    write_base(ws, resources=WEB + CRD)
    write_overlay(ws, FEED + "spec:\n  routes: [{name: b}]\n  channel: slow\n")
    Report(ws).has_only("prod/patch.yaml:6", "stable")


def test_the_merge_keys_of_an_openapi_file_are_obeyed(ws):
    routes = {"type": "array", "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge",
              "items": {"type": "object"}}
    feed = {"type": "object", "properties": {"spec": {"type": "object", "properties": {"routes": routes}}},
            "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Feed"}]}
    ws.write("prod/schema.json", json.dumps({"definitions": {"Feed": feed}}))
    write_overlay(ws, FEED + "spec: {colour: red, routes: [{name: b}]}\n", "openapi: {path: schema.json}\n")
    assert len(ws.kustomize_build("prod").docs[-1]["spec"]["routes"]) == 2
    Report(ws).is_clean()


def test_a_components_target_must_miss_for_all_its_users(ws):
    ws.write("part/kustomization.yaml", COMPONENT + "patches:\n- path: op.yaml\n  target: {kind: Feed}\n")
    ws.write("part/op.yaml", "- {op: add, path: /spec/host, value: b}\n")
    for name, resources in (("with", WEB), ("without", WEB.split("---")[0])):
        ws.write(f"{name}/all.yaml", resources)
        ws.write(f"{name}/kustomization.yaml", "resources: [all.yaml]\ncomponents: [../part]\n")
    Report(ws).is_clean()
    Report(ws, "without").is_clean()
    Report(ws, "--exclude", "with").is_clean()
    ws.write("with/all.yaml", WEB.split("---")[0])
    Report(ws).has_only("part/kustomization.yaml:5", "no resource matches")


def test_a_secrets_values_are_in_no_finding_diff_or_explanation(ws):
    head = "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\n"
    write_base(ws, resources=head + "stringData: {old: hunter2}\n")
    write_overlay(ws, head + "stringData: {day: 2031-07-08}\n", """\
- target: {kind: Secret}
  patch: |
    - {op: add, path: /metadata/labels, value: {}}
    - {op: copy, from: /stringData/old, path: /metadata/labels/copy}
""")
    shown = Report(ws).has_only("prod/patch.yaml:4", "stringData.day").text
    for command in ("diff", "explain"):
        done = ws.patchset(command, "-k", "prod", "--all")
        assert "day" in done.out and "copy" in done.out, done.err
        shown += done.out + done.err
    assert "hunter2" not in shown and "2031" not in shown


@pytest.mark.parametrize("save", [lambda text: text.replace("\n", "\r\n").encode(), lambda text: text.encode("utf-16"),
                                  lambda text: text.encode("utf-8-sig"), lambda text: text.rstrip().encode()],
                         ids=["crlf", "bom", "utf-16", "no last break"])
def test_files_may_be_saved_in_any_form(ws, save):
    write_base(ws)
    ws.write("prod/a [1]*.yaml", save(DEPLOYMENT + "spec:\n  replcas: 2\n"))
    ws.write("prod/kustomization.yaml", save("resources: [../base]\npatches:\n- path: a [1]*.yaml\n"))
    ws.kustomize_build("prod").ok()
    Report(ws).has_only("prod/a [1]*.yaml:5")
