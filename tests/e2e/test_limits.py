"""Hostile sizes and failing surroundings end in a clear refusal, never in a crash or a partial result."""
import os
import resource
import subprocess

import pytest

from manifests import SCALE, WEB, widget
from support import BINARY, patch_set


def capped(size):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))


@pytest.fixture(params=[pytest.param(capped(1 << 30), marks=pytest.mark.caps_memory, id="capped"), pytest.param(None, id="free")])
def cap(request):
    return request.param


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{i}: &a{i} [*a{i - 1}, *a{i - 1}]\n" for i in range(1, 60))
MERGE_BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{i}: &a{i} {{<<: *a{i - 1}, k{i}: *a{i - 1}}}\n" for i in range(1, 60))
HOSTILE = {
    "alias bomb": (ALIAS_BOMB, "1,000,000 nodes"),
    "merge key bomb": (MERGE_BOMB, "1,000,000 nodes"),
    "many small bombs": ("---\n".join([ALIAS_BOMB[:ALIAS_BOMB.index("a15:")]] * 2000), "1,000,000 nodes"),
    "long text repeated": (f"a: &a {'x' * 1_000_000}\nb: [{'*a, ' * 5000}]\n", "128 MiB"),
    "alias cycle": ("a: &a [*a]\n", "cycle"),
    "open brackets": ("[" * 200_000, "256"),
    "open brackets in YAML": ("a: " + "[" * 200_000, "256"),
    "open braces": ("{a: " * 200_000, "256"),
    "block maps": ("".join(" " * i + "a:\n" for i in range(3000)), "256"),
    "block lists": ("- " * 200_000, "256"),
    "depth through aliases": ("a0: &a0 x\n" + "".join(f"a{i}: &a{i} [*a{i - 1}]\n" for i in range(1, 400)), "256"),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_refused_as_input_and_as_patch(ws, cap, name):
    text, words = HOSTILE[name]
    ws.write("scale.yaml", SCALE)
    ws.write("hostile.yaml", text.encode())
    ws.patchset("-p", "scale.yaml", stdin=text.encode(), preexec_fn=cap).refused("<stdin>", words)
    ws.patchset("-p", "hostile.yaml", stdin=WEB, preexec_fn=cap).refused("hostile.yaml", words)


def test_the_deepest_allowed_document_is_patched(ws, cap):
    def nested(value):
        return widget() .replace("spec: {}", "spec: " + "{a: " * 255 + value + "}" * 255)

    ws.write("p.yaml", nested("2"))
    assert ws.patchset("-p", "p.yaml", stdin=nested("1"), preexec_fn=cap).ok().out == nested("2")


@pytest.mark.parametrize("path, words", [("/spec/copy{}", "1,000,000 nodes"), ("/spec/a", "256")])
def test_a_copy_that_keeps_growing_is_refused(ws, cap, path, words):
    operations = "".join(f"- {{op: copy, from: /spec, path: {path.format(i)}}}\n" for i in range(400))
    ws.write("set.yaml", patch_set(patches=[{"target": {}, "patch": operations}]))
    ws.patchset("-c", "set.yaml", stdin=widget(a=1), preexec_fn=cap).refused(words)


def test_oversized_files_are_refused(ws, cap):
    ws.write("p.yaml", SCALE)
    os.truncate(ws.write("huge.yaml", ""), 600 << 20)
    ws.patchset("-p", "p.yaml", "-f", "huge.yaml", preexec_fn=cap).refused("huge.yaml", "512 MiB")
    ws.patchset("-p", "huge.yaml", stdin=WEB, preexec_fn=cap).refused("huge.yaml", "64 MiB")


@pytest.mark.caps_memory
def test_an_endless_pipe_is_refused(ws):
    ws.write("p.yaml", SCALE)
    ws.run("sh", "-c", "yes '# more' | patchset -p p.yaml", preexec_fn=capped(1 << 30)).refused("512 MiB")


@pytest.mark.caps_memory
@pytest.mark.parametrize("megabytes", [24, 40, 64, 100])
def test_running_out_of_memory_is_an_error(ws, megabytes):
    ws.write("p.yaml", SCALE)
    given = WEB + ("---\na: [" + "1, " * 1000 + "]\n") * 4000
    ws.patchset("-p", "p.yaml", stdin=given.encode(), preexec_fn=capped(megabytes << 20)).refused("memory")


@pytest.mark.parametrize("given", ["", "\n", "# nothing\n---\n"])
def test_empty_input_is_an_error(ws, given):
    ws.write("p.yaml", SCALE.replace("name: web", "name: '*'"))
    ws.patchset("-p", "p.yaml", stdin=given).refused("empty")


def test_a_resource_list_cut_short_never_loses_an_item(ws):
    items = "".join(f"- apiVersion: v1\n  kind: ConfigMap\n  metadata:\n    name: c{i}\n" for i in range(2))
    whole = f"apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}functionConfig:\n  kind: PatchSet\n  patches: []\n"
    ws.patchset(stdin=whole).ok()
    for size in range(0, len(whole) - 1, 3):
        result = ws.patchset(stdin=whole[:size].encode())
        assert result.status == 2 or (result.out.startswith(whole[:size]) and "name: c1" in result.out and "warning" in result.err)


def test_a_full_disk_and_a_closed_pipe_are_errors(ws):
    ws.write("p.yaml", SCALE)
    reading, closed_pipe = os.pipe()
    os.close(reading)
    for out, words in ((os.open("/dev/full", os.O_WRONLY), b"no space"), (closed_pipe, b"broken pipe")):
        done = subprocess.run([BINARY, "-p", "p.yaml"], input=WEB.encode(), stdout=out, stderr=subprocess.PIPE, cwd=ws.dir)
        os.close(out)
        assert done.returncode == 2 and words in done.stderr
    ws.run("sh", "-c", "patchset -p p.yaml >&-", stdin=WEB).refused("standard output")


def test_a_large_stream_is_the_same_however_the_cores_share_it(ws):
    def stream(size):
        return "---\n".join(f"# w{i} é\n" + widget(f"w{i}", size=size, text="line\n---x\n" * 9) for i in range(1200))

    ws.write("p.yaml", widget("*", size=2))
    assert ws.patchset("-p", "p.yaml", stdin=stream(1).encode()).ok().out == stream(2)
    broken = stream(1).replace("name: w700\n", "name: a: b\n").replace("name: w1100\n", "name: c: d\n")
    line = broken[:broken.index("a: b")].count("\n") + 1
    ws.patchset("-p", "p.yaml", stdin=broken.encode()).refused(f"<stdin>:{line}:")
