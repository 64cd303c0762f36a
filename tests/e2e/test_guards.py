"""Configs and patches that would quietly do more, or less, than they seem to."""
import pytest

from manifests import SCALE, WEB, resource, widget
from support import patch_set

ACCOUNT = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: x}}"


@pytest.mark.parametrize("fields, words", [
    ({"patches": [{"patch": widget() + f"items: [{ACCOUNT}]"}]}, "list of resources"),
    ({"patches": [{"target": {}, "patch": "[{op: add, path: /items, value: []}, {op: add, path: /kind, value: List}]"}]}, "list of resources"),
    ({"patches": [{"patch": widget(), "allow": None}]}, "allow has no value"),
    ({"patches": [{"patch": widget(), "deny": [{"group": "apps/v1"}]}]}, "matches nothing"),
    ({"patches": [{"patch": widget(), "deny": [{"kind": "Cluster.*"}]}]}, "matches nothing"),
    ({"fragments": [{"patch": widget("team/x")}]}, "no resource could ask"),
    ({"fragments": [{"patch": widget("x"), "options": {"allowNameChange": True}}]}, "rename every user")])
def test_refused(ws, fields, words):
    ws.write("set.yaml", patch_set(**fields))
    ws.patchset("-c", "set.yaml", stdin=widget()).refused(words)


def test_the_log_file_may_not_be_an_input(ws):
    ws.write("web.yaml", WEB)
    ws.patchset("-p", "p.yaml", "-f", "web.yaml", "--log-file", "web.yaml").refused("would overwrite")
    assert ws.read("web.yaml") == WEB


def test_in_place_leaves_configs_and_the_files_that_they_name(ws):
    kptfile = resource("Kptfile", "app", "kpt.dev/v1", pipeline={"mutators": [{"exec": "patchset", "configMap": {"path": "kpt.yaml"}}]})
    kept = {"common/p.yaml": SCALE, "app/kpt.yaml": SCALE, "app/Kptfile": kptfile, "app/Kustomization": "patches: [{path: link.yaml}]\n",
            "app/config.yaml": resource("ConfigMap", "config", data={"patch": resource("*", "*", "*", {"labels": {"a": "b"}})})}
    for name, text in {**kept, "app/web.yaml": WEB}.items():
        ws.write(name, text)
    (ws.dir / "app/link.yaml").symlink_to("../common/p.yaml")
    ws.patchset("-c", "app/config.yaml", "-f", "app", "-i").ok()
    assert {name: ws.read(name) for name in kept} == kept and "a: b" in ws.read("app/web.yaml")
