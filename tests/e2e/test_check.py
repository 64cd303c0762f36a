"""`check` chooses the deployed kustomizations, says how each fared, and trusts none of them."""
import json

import pytest

from checking import COMPONENT, DEPLOYMENT, FEED, WEB, Report, commit, write_base, write_overlay
from support import patch_set

pytestmark = pytest.mark.needs("kustomize", "git")

SOUND = FEED + "spec: {channel: fast}\n"
MISSPELT = FEED + "spec: {chanel: fast}\n"
ASKS = WEB.replace("metadata: {name: news}", "metadata: {name: news, annotations: {patchset.dev/use: fast}}")
FRAGMENT = "apiVersion: example.com/v1\nkind: Feed\nmetadata: {name: fast}\nspec: {channel: fast}\n"
APPLICATION = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec: {source: {repoURL: "https://example.com/a.git", path: %s}}
"""


def test_the_text_report_lists_what_is_not_ok_and_changes_no_file(ws):
    write_overlay(ws, SOUND, name="dev")
    write_overlay(ws, MISSPELT)
    commit(ws)
    done = ws.patchset("check")
    assert (done.status, done.out) == (1, "findings    prod\n1 finding in 2 kustomizations: 1 ok, 1 with findings\n")
    assert done.err.startswith("prod/patch.yaml:4:8: warning: Feed/news: ")
    assert ws.run("git", "status", "--porcelain", "--ignored").ok().out == ""
    assert ws.patchset("check", "--strict").status == 2
    assert ws.patchset("check", "--diagnostics", "github").err.startswith("::warning file=prod/patch.yaml,line=4,")


def test_a_base_is_checked_by_itself_only_if_a_deployer_names_it(ws):
    write_overlay(ws, SOUND)
    ws.write("unused/kustomization.yaml", COMPONENT + "patches: [{path: nowhere.yaml}]\n")
    assert list(Report(ws).is_clean().statuses) == ["prod"]
    ws.write("application.yaml", APPLICATION % "base")
    assert list(Report(ws).is_clean().statuses) == ["base", "prod"]


def test_since_and_exclude_choose_the_builds(ws):
    for name in ("a", "b", "c"):
        write_overlay(ws, SOUND, name=name)
    commit(ws)
    assert ws.patchset("check", "--since", "HEAD").ok().out == "0 findings in 0 kustomizations\n"
    ws.write("b/patch.yaml", MISSPELT)
    assert Report(ws, "--since", "HEAD").statuses == {"b": "findings"}
    ws.write("base/all.yaml", WEB.replace("host: a", "host: b"))
    assert list(Report(ws, "--since", "HEAD", "--exclude", "b").is_clean().statuses) == ["a", "c"]
    ws.patchset("check", "--since", "nowhere").refused("nowhere")


def test_a_directory_without_kustomizations_is_an_error(ws):
    ws.write("notes.yaml", "a: b\n")
    ws.patchset("check").refused("no kustomization")


@pytest.mark.parametrize(("more", "place", "words"), [
    ("patches:\n- path: gone.yaml\n", "base/kustomization.yaml:3", "gone.yaml does not exist"),
    ("replicas: [{name: gone, count: 1}]\n", "base/kustomization.yaml:0", "kustomize cannot build it"),
    ("patches: [\n", "base/kustomization.yaml:3", "syntax"),
    ("images:\n- name: web\n  newTga: a\n", "base/kustomization.yaml:4", "no field newTga"),
])
def test_a_broken_base_is_reported_once_and_the_others_are_checked(ws, more, place, words):
    write_base(ws, more)
    write_overlay(ws, SOUND, name="a")
    write_overlay(ws, SOUND, name="b")
    ws.write("own/all.yaml", WEB)
    ws.write("own/kustomization.yaml", "resources: [all.yaml]\n")
    report = Report(ws).has_only(place, words, status=2)
    assert report.statuses == {"a": "broken", "b": "broken", "own": "ok"} and "probe" not in report.text


def test_a_malformed_manifest_is_named_by_its_line_which_is_not_shown(ws):
    write_base(ws, resources=WEB + "---\nkind: Secret\nstringData:\n  a: hunter2: b\n")
    report = Report(ws).has_only("base/all.yaml:24", "syntax", status=2)
    assert "hunter2" not in report.text


def test_a_key_that_a_kustomization_has_twice_is_a_finding(ws):
    write_overlay(ws, SOUND, "patches: []\n")
    Report(ws).has_only("prod/kustomization.yaml:4", "patches is written twice")


def test_a_patch_that_cannot_be_read_says_that_it_hides_the_others(ws):
    write_overlay(ws, DEPLOYMENT + "spec: {replicas: 2, replicas: 3}\n", "- path: more.yaml\n")
    ws.write("prod/more.yaml", SOUND)
    assert "other patches are not read" in Report(ws).has_only("prod/patch.yaml:4", "twice").text


def test_what_a_patch_set_warns_of_is_a_finding(ws):
    write_overlay(ws, SOUND, "transformers: [set.yaml]\n")
    ws.write("prod/more.yaml", DEPLOYMENT + "spec: {replcas: 2}\n")
    ws.write("prod/set.yaml", patch_set(patches=[{"path": "more.yaml"}]))
    Report(ws).has_only("prod/more.yaml:4", "replicas", '"patchSet": "test"')


def test_an_opt_in_that_nothing_serves_is_a_finding(ws):
    write_base(ws, resources=ASKS)
    write_overlay(ws, SOUND)
    assert Report(ws).has_only("base/all.yaml:19", "asks for fast").statuses == {"prod": "findings"}


def test_an_unlisted_patch_set_is_a_finding_unless_argo_cd_applies_it(ws):
    write_base(ws, resources=ASKS)
    write_overlay(ws, SOUND)
    ws.write("prod/patchset.yaml", patch_set(fragments=[{"patch": FRAGMENT}]))
    assert Report(ws).places == ["base/all.yaml:19", "prod/patchset.yaml:0"]
    ws.write("application.yaml", APPLICATION % "prod")
    Report(ws).is_clean()


def test_a_checkout_runs_no_program_of_its_own(ws):
    write_overlay(ws, SOUND, "transformers: [tool.yaml]\n")
    function = {"config.kubernetes.io/function": "exec: {path: ./tool}"}
    ws.write("prod/tool.yaml", json.dumps({"apiVersion": "a/v1", "kind": "Tool",
                                           "metadata": {"name": "a", "annotations": function}}))
    ws.write("prod/tool", f"#!/bin/sh\ntouch {ws.dir}/ran\ncat\n").chmod(0o755)
    report = Report(ws)
    assert (report.status, report.statuses, report.findings) == (2, {"prod": "not-checked"}, [])
    assert "not trusted" in report.text and not (ws.dir / "ran").exists()
    Report(ws, "--", "--enable-alpha-plugins", "--enable-exec").is_clean()
    assert (ws.dir / "ran").exists()


def test_a_patch_outside_its_kustomization_is_read_only_where_kustomize_may(ws):
    write_base(ws)
    ws.write("outside.yaml", MISSPELT)
    ws.write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: ../outside.yaml}]\n")
    report = Report(ws)
    assert (report.status, report.statuses) == (2, {"prod": "not-checked"}) and "chanel" not in report.text
    Report(ws, "--", "--load-restrictor", "LoadRestrictionsNone").has_only("outside.yaml:4")
