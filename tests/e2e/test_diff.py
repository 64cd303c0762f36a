"""`patchset diff` shows what --in-place would write, and no Secret's value is ever shown."""
import json
import random
import shutil

import pytest

from manifests import SCALE, SCALED, WEB, resource, widget
from support import patch_set


def tree(directory):
    return {str(path.relative_to(directory)): path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def assert_patch_agrees(ws):
    shutil.copytree(ws.dir / "app", ws.dir / "copy/app", symlinks=True)
    diff = ws.patchset("diff", "-p", "p.yaml", "-f", "app")
    assert diff.status == 1, diff.err
    ws.run("patch", "-p1", "--fuzz=0", stdin=diff.raw, cwd="copy").ok()
    ws.patchset("-p", "p.yaml", "-f", "app", "-i").ok()
    assert tree(ws.dir / "copy/app") == tree(ws.dir / "app")


@pytest.mark.needs("patch")
def test_patch_applies_the_diff_whatever_the_files_are_like(ws):
    ws.write("app/crlf.yaml", widget("a", size=1).replace("\n", "\r\n").encode("utf-8-sig"))
    ws.write("app/with space.yaml", widget("b", size=1).rstrip())
    ws.write('app/odd"\\name.json', json.dumps({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "c"}}))
    ws.write("app/deep/gone.yaml", WEB)
    ws.write("app/deep/real.yaml", widget("d", size=1))
    (ws.dir / "app/a-link.yaml").symlink_to("deep/real.yaml")
    ws.write("p.yaml", widget("*", size=2, more=[1]) + "---\n" + SCALE + "$patch: delete\n")
    assert_patch_agrees(ws)


@pytest.mark.needs("patch")
@pytest.mark.parametrize("seed", range(12))
def test_patch_applies_the_diff_of_random_edits_among_secrets(ws, seed):
    rng = random.Random(seed)
    fields = lambda: {f"k{i}": rng.randrange(3) for i in range(8) if rng.random() < 0.6}
    parts, patches = [], [widget("w0", always=1)]
    for i in range(10):
        parts.append(widget(f"w{i}", **fields()))
        if rng.random() < 0.5:
            parts.append(resource("Secret", f"s{i}", stringData={"password": "hunter2"}))
            patches += [resource("Secret", f"s{i}", metadata={"labels": {"a": "b"}})] * rng.randrange(2)
        patches.append(widget(f"w{i}", **{key: value or None for key, value in fields().items()}) + "$patch: delete\n" * (rng.random() < 0.2))
    ws.write("app/all.yaml", "---\n".join(parts))
    ws.write("p.yaml", "---\n".join(patches))
    shown = ws.patchset("diff", "-p", "p.yaml", "-f", "app").out
    assert "--- a/app/all.yaml" in shown and "hunter2" not in shown
    assert_patch_agrees(ws)


def test_no_difference_is_exit_0_and_no_output(ws):
    ws.write("p.yaml", SCALE)
    assert ws.patchset("diff", "-p", "p.yaml", stdin=SCALED).ok().out == ""


SECRET = """\
apiVersion: v1
kind: Secret
metadata:
  name: db
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: '{"data":{"a":"hunter1"}}'
    shared: &password hunter2
data: {a: hunter3, b: *password}
stringData:
  pem: |
    hunter4
    hunter5: hunter6
  kept: hunter7
"""
SECRET_PATCHES = [
    {"target": {}, "patch": "- {op: copy, from: /stringData/kept, path: /metadata/annotations/copy}"},
    {"target": {}, "patch": "- {op: move, from: /data, path: /dat}"},
    {"patch": resource("Secret", "db", stringdata={"a": "hunter8"})},
    {"patch": resource("Secret", "db", stringData={"new": {"hunter8": 1}})},
    {"patch": resource("Secret", "db", data={"a": "hunter8", "b": None}, stringData={"pem": "hunter9\nhunter10\n"})},
    {"patch": resource("Secret", "db", stringData={"new": "hunter8"}), "name": "n", "mode": "ApplyAlways"},
    {"patch": resource("Secret", "db", stringData=None)},
    {"patch": resource("Secret", "db", **{"$patch": "delete"})},
    {"patch": resource("Secret", "db", data={"c": 1234567})},
    {"target": {}, "patch": "- {op: replace, path: /kind, value: ConfigMap}\n- {op: add, path: /data/z, value: hunter8}"},
]
REFUSED_SECRET_PATCHES = [
    ({"target": {}, "patch": "- {op: add, path: data/a, value: hunter8}"}, "is not a JSON pointer"),
    ({"patch": resource("Secret", "db", data={"a": ["hunter8"]})}, "makes it a list"),
    ({"patch": resource("Secret", "dv", data={"a": "hunter8"})}, "no resource matches"),
    ({"patch": "kind: Secret\nstringData: {a: hunter8, a: hunter9}"}, "written twice"),
    ({"patch": "kind: Secret\nstringData:\n  a: *hunter8"}, "has no anchor"),
    ({"patch": "kind: Secret\nstringData:\n  a: hunter8: x"}, "invalid YAML"),
    ({"target": {}, "patch": resource("ConfigMap", "any", data={"a": {"hunter": "hunter8"}})}, "makes it a map"),
    ({"target": {}, "patch": "- {op: test, path: /data/a, value: hunter8}"}, "the values differ"),
    ({"target": {}, "patch": "- {op: add, path: /data/x/y, value: hunter8}"}, "has no key x"),
]


@pytest.mark.parametrize("entry, error", [(entry, None) for entry in SECRET_PATCHES] + REFUSED_SECRET_PATCHES)
def test_secret_values_never_appear(ws, entry, error):
    ws.write("set.yaml", patch_set(patches=[entry]))
    for command in (["diff", "-v"], ["explain"], ["explain", "-o", "json", "--diagnostics", "json"]):
        result = ws.patchset(*command, "-c", "set.yaml", stdin=SECRET)
        if error:
            result.refused(error)
        elif command[0] == "diff":
            assert result.status == 1 and "***" in result.out, result.err
        else:
            assert "patches[0]" in result.ok().out or "set.yaml" in result.out
        assert "hunter" not in result.out + result.err and "1234567" not in result.out + result.err


def test_a_secret_nested_in_another_resource_is_masked_too(ws):
    ws.write("p.yaml", widget(objects=[{"kind": "Secret", "data": {"a": "hunter2"}}]))
    for command in ("diff", "explain"):
        shown = ws.patchset(command, "-p", "p.yaml", stdin=widget(objects=[{"kind": "Secret", "data": {"a": "hunter1"}}])).out
        assert "***" in shown and "hunter" not in shown
