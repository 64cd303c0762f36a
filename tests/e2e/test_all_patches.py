"""`diff -k --all` and `explain -k --all` include kustomize's own patches."""
import json
import re

import pytest

from checking import COMPONENT, DEPLOYMENT, FEED, write_base, write_overlay
from support import patch_set

pytestmark = pytest.mark.needs("kustomize")


def write_layers(ws):
    """Each of four layers sets the channel."""
    write_base(ws, "patchesStrategicMerge: [patch.yaml]\ntransformers: [set.yaml]\n")
    ws.write("base/patch.yaml", FEED + "spec: {channel: one}\n")
    ws.write("base/set.yaml", patch_set(patches=[{"patch": FEED + "spec: {channel: two}\n"}]))
    ws.write("part/kustomization.yaml", COMPONENT + """\
patches:
- target: {kind: Feed}
  patch: |
    - {op: replace, path: /spec/channel, value: three}
""")
    write_overlay(ws, FEED + "spec: {channel: four}\n", "components: [../part]\nnamePrefix: prod-\n")


def test_diff_goes_through_all_layers_in_order(ws):
    write_layers(ws)
    done = ws.patchset("diff", "-k", "prod", "--all")
    assert (done.status, re.findall(r"^\+  channel: (\w+)", done.out, re.M)) == (1, ["one", "two", "three", "four"])
    assert re.findall(r"\tby (.*)", done.out) == ["the patches of base/kustomization.yaml", "test (base/set.yaml)",
                                                 "the patches of part/kustomization.yaml",
                                                 "the patches of prod/kustomization.yaml"]
    assert re.findall(r"^\+  channel: (\w+)", ws.patchset("diff", "-k", "prod").out, re.M) == ["two"]


def test_explain_names_the_line_in_each_layer(ws):
    write_layers(ws)
    done = ws.patchset("explain", "Feed/news", "-k", "prod", "--all", "-o", "json").ok()
    resources = json.loads(done.out)["resources"]
    own = [(each["kustomization"], *each["changes"][0]["source"].values())
           for each in resources if "patchSet" not in each]
    assert own == [("base/kustomization.yaml", "patchesStrategicMerge[0]", "base/patch.yaml", 4),
                   ("part/kustomization.yaml", "patches[0]", "part/kustomization.yaml", 6),
                   ("prod/kustomization.yaml", "patches[0]", "prod/patch.yaml", 4)]
    assert [each["changes"][0]["new"] for each in resources] == ["one", "two", "three", "four"]


def test_explain_finds_a_resource_by_its_name_in_the_build(ws):
    write_layers(ws)
    assert "prod/patch.yaml:4" in ws.patchset("explain", "Feed/prod-news", "-k", "prod", "--all").ok().out


def test_diff_shows_what_kustomize_does_and_warns_where_that_is_not_what_the_patch_says(ws):
    write_overlay(ws, f"{DEPLOYMENT}$patch: delete\n---\n{FEED}spec: {{since: 2024-01-02}}\n")
    done = ws.patchset("diff", "-k", "prod", "--all")
    assert "+++ /dev/null" in done.out and re.search(r"^\+  since: .*T00:00:00Z", done.out, re.M)
    assert done.err.startswith("prod/patch.yaml:9:") and done.status == 1


def test_all_needs_a_kustomization(ws):
    write_overlay(ws, FEED)
    ws.patchset("diff", "--all", "-f", "base/all.yaml", "-p", "prod/patch.yaml").refused("--all", "-k")
