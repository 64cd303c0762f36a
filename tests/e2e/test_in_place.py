"""--in-place writes only what changed, and never half a file."""
import os
import resource as limits
import signal
import subprocess

from manifests import SCALE, SCALED, WEB, resource, widget
from support import BINARY


def snapshot(ws):
    return {path.name: path.read_bytes() for path in (ws.dir / "app").iterdir()}


def test_only_changed_files_are_written_and_modes_and_symlinks_stay(ws):
    ws.write("p.yaml", SCALE + "---\n" + widget(size=1))
    real = ws.write("real/web.yaml", WEB)
    real.chmod(0o640)
    untouched = [ws.write("app/same.yaml", widget(size=1)), ws.write("app/other.yaml", resource("Service", "s"))]
    (ws.dir / "app/web.yaml").symlink_to("../real/web.yaml")
    for path in untouched:
        os.utime(path, (1000, 1000))
    assert ws.patchset("-p", "p.yaml", "-f", "app", "real", "-i").ok().out == ""
    assert (real.read_text(), real.stat().st_mode & 0o777) == (SCALED, 0o640)
    assert (ws.dir / "app/web.yaml").is_symlink()
    assert [path.stat().st_mtime for path in untouched] == [1000, 1000]


def test_a_file_left_without_documents_is_removed(ws):
    ws.write("app/web.yaml", WEB + "---\n")
    ws.write("app/p.yaml", SCALE + "$patch: delete\n")
    ws.patchset("-p", "app/p.yaml", "-f", "app", "-i").ok()
    assert list(snapshot(ws)) == ["p.yaml"]


def test_a_failing_patch_changes_no_file(ws):
    ws.write("app/web.yaml", WEB)
    ws.write("p.yaml", SCALE + "---\n" + widget())
    ws.patchset("-p", "p.yaml", "-f", "app", "-i").refused("Widget/w")
    assert snapshot(ws) == {"web.yaml": WEB.encode()}


def test_a_write_that_fails_changes_no_file_and_leaves_nothing(ws):
    ws.write("app/a.yaml", widget("small", size=1))
    ws.write("app/b.yaml", widget("large", size=1, text="x" * 10_000))
    ws.write("p.yaml", widget("*", size=2))
    before = snapshot(ws)
    no_room = lambda: limits.setrlimit(limits.RLIMIT_FSIZE, (4096, 4096))
    ws.patchset("-p", "p.yaml", "-f", "app", "-i", preexec_fn=no_room).refused("app/b.yaml", "no file was changed")
    assert snapshot(ws) == before


def test_a_kill_leaves_every_file_whole_and_the_next_run_finishes(ws):
    names = [f"w{i}" for i in range(200)]
    ws.write("p.yaml", widget("*", size=2))

    def killed_while_writing():
        for name in names:
            ws.write(f"app/{name}.yaml", widget(name, size=1))
        with subprocess.Popen([BINARY, "-p", "p.yaml", "-f", "app", "-i"], cwd=ws.dir) as process:
            while process.poll() is None and len(os.listdir(ws.dir / "app")) == len(names):
                pass
            process.kill()
        return process.returncode == -signal.SIGKILL

    assert any(killed_while_writing() for _ in range(50))
    assert all(ws.read(f"app/{name}.yaml") in (widget(name, size=1), widget(name, size=2)) for name in names)
    ws.patchset("-p", "p.yaml", "-f", "app", "-i").ok()
    assert all(ws.read(f"app/{name}.yaml") == widget(name, size=2) for name in names)
