"""The basic example, and the story that scripts/demo shows."""

import pytest

from support import PROJECT, documents


def test_the_basic_example_gives_its_recorded_output(ws):
    basic = PROJECT / "examples/basic"
    result = ws.patchset("-p", basic / "patches.yaml", stdin=(basic / "resources.yaml").read_bytes()).ok()
    assert (result.raw, result.err) == ((basic / "expected.yaml").read_bytes(), "")


def by_name(text):
    return {document["metadata"]["name"]: document for document in documents(text)}


def test_the_rollout_story(ws):
    shown = ws.run(PROJECT / "examples/rollout/run", "story").ok().out
    assert "did you mean progressive-rollout?" in shown
    assert "2 consumers, 1 changes, 1 breaks" in shown and "maxUpdate: 25% -> 5%" in shown
    old, new, billing = (by_name(ws.read(f"story/{name}.yaml")) for name in ("shop-v1", "shop-v2", "billing"))
    steps = [each["spec"]["strategy"]["rollingSync"]["steps"] for each in (old["storefront"], new["storefront"], billing["invoices"])]
    assert [each[1]["maxUpdate"] for each in steps] == ["25%", "10%", "25%"]
    assert [window["duration"] for window in new["shop"]["spec"]["syncWindows"]] == ["24h", "8h"]
    assert billing["ledger"]["spec"]["strategy"] == {"type": "AllAtOnce"}
    assert billing["ledger"]["spec"]["syncPolicy"] == {"preserveResourcesOnDeletion": True}


@pytest.mark.needs("kustomize")
def test_the_rollout_story_gives_the_same_under_kustomize(ws):
    ws.run(PROJECT / "examples/rollout/run", "story").ok()
    plugins = {"KUSTOMIZE_PLUGIN_HOME": str(PROJECT / "fn/kustomize/plugin")}
    built = ws.run("kustomize", "build", "--enable-alpha-plugins", "story/team-shop", env=plugins)
    assert by_name(built.ok().out) == by_name(ws.read("story/shop-v2.yaml"))
