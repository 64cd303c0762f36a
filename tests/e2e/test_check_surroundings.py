"""`check` judges a patch by what the rest of the checkout tells: its words, and the steps that follow the build."""
import pytest

from checking import COMPONENT, DEPLOYMENT, FEED, WEB, Report, in_pod, write_base, write_overlay

pytestmark = pytest.mark.needs("kustomize")

CIPHER = "ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:int]"
FLUX = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: web}
spec: {path: ./prod, sourceRef: {kind: GitRepository, name: own}, %s}
"""
ARGO_CD = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec: {source: {repoURL: "https://example.com/a.git", path: prod, kustomize: {%s}}}
"""
with_each_deployer = pytest.mark.parametrize("deployer", [FLUX, ARGO_CD], ids=["flux", "argo cd"])


def test_slips_in_a_custom_kind_are_told_by_the_words_of_kubernetes_and_of_other_files(ws):
    ws.write("elsewhere.yaml", "trustDomain: a\napproval: Manual\njsonPatch: a\nsellector: a\n")
    write_overlay(ws, FEED + """\
spec:
  trustDomani: a
  matchhLabels: {}
  approval: Manaul
  enabled: ture
  minReplicas: 2o
  resources: {limits: {memory: 1GiB}}
  sellector: a
  jsonPath: a
  day: tue
  maxReplicas: ${MOST}
  replicas: "2"
  labels: {trustDomani: ture}
""")
    report = Report(ws)
    assert report.places == [f"prod/patch.yaml:{line}" for line in range(5, 11)], report.text
    assert [each["hint"].split()[3].rstrip("?") for each in report.findings[:4]] == [
        "trustDomain", "matchLabels", "Manual", "true"]


def test_a_real_word_that_is_one_letter_from_a_field_is_no_slip(ws):
    write_base(ws, resources=FEED + "spec: {path: a, context: b, channel: c, labels: {project: d}}\n")
    ws.write("elsewhere.yaml", "patch: a\ncontent: b\nchannle: c\n")
    write_overlay(ws, FEED + """\
spec:
  channle: c
  patch: a
  content: b
  labels: {protect: d}
  replicas: 1-3
  resources: {limits: {cpu: 50%}}
""")
    Report(ws).has_only("prod/patch.yaml:5", "did you mean channel")


def test_a_slip_in_a_value_that_an_overlay_replaces_is_no_finding(ws):
    write_base(ws, "patches: [{path: patch.yaml}]\n")
    ws.write("base/patch.yaml", FEED + "spec: {replicas: 2x}\n")
    write_overlay(ws, FEED + "spec: {replicas: 2}\n", name="cured")
    ws.write("uncured/kustomization.yaml", "resources: [../base]\n")
    assert Report(ws).has_only("base/patch.yaml:4").statuses == {"cured": "ok", "uncured": "findings"}


def test_what_a_tool_fills_in_or_decrypts_after_the_build_is_no_finding(ws):
    write_overlay(ws, DEPLOYMENT + f"""\
spec:
  replicas: {CIPHER}
  paused: ${{PAUSED:=false}}
  minReadySeconds: <path:vault/web#seconds>
  revisionHistoryLimit: $HISTORY
  progressDeadlineSeconds: soon
sops: {{mac: "{CIPHER}", version: 3.9.0}}
""")
    Report(ws).has_only("prod/patch.yaml:9", "must be an integer")


def test_a_part_for_server_side_apply_may_lack_required_fields(ws):
    write_base(ws, resources=DEPLOYMENT + "spec: {replicas: 1}\n")
    write_overlay(ws, in_pod("containers: [{name: dns, env: [{name: A, value: b}]}]"))
    Report(ws).is_clean()
    write_base(ws)
    Report(ws).has_only("prod/patch.yaml:4", "image is missing")


@with_each_deployer
def test_a_deployers_own_patches_may_cure_all_but_a_misspelt_field(ws, deployer):
    write_overlay(ws, in_pod("containers: [{name: web, volumeMounts: [{name: data, mountPath: /a}]}],\n hostnmae: a"))
    ws.write("deployer.yaml", deployer % "patches: []")
    assert Report(ws).places == ["prod/patch.yaml:4", "prod/patch.yaml:5"]
    ws.write("deployer.yaml", deployer % "patches: [{patch: adds the volume}]")
    Report(ws).has_only("prod/patch.yaml:5", "hostname")


@with_each_deployer
def test_a_deployers_components_may_supply_or_serve_a_target(ws, deployer):
    write_base(ws, resources=WEB.split("---")[0])
    write_overlay(ws, FEED, "  target: {kind: Feed}\n")
    ws.write("part/kustomization.yaml", COMPONENT + "patches:\n- {path: feed.yaml, target: {kind: Feed}}\n")
    ws.write("part/feed.yaml", FEED)
    ws.write("dev/kustomization.yaml", "resources: [../base]\ncomponents: [../part]\n")
    assert Report(ws).places == ["part/kustomization.yaml:4", "prod/kustomization.yaml:4"]
    ws.write("deployer.yaml", deployer % "components: [../part]")
    Report(ws).is_clean()
    write_overlay(ws, FEED)
    report = Report(ws, "prod")
    assert (report.statuses, report.findings) == ({"prod": "not-checked"}, []), report.text
