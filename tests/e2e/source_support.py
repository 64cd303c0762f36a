"""A small shared repository and a PatchSet that uses it, for the tests of remote sources."""
import os
import pathlib
import shlex
import shutil
import subprocess

import pytest

from git_servers import CLIENT_ENV, Repository
from support import BINARY, Result, Workspace, patch_set

PASSWORD = "c0rrect/horse@9"
CURES = ("network: true", "--network", "PATCHSET_CACHE", "patchset bundle")
INPUT = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  own: kept\n"


def setting(value: str, key: str = "version") -> str:
    """A patch that sets one key of INPUT."""
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: app\ndata:\n  {key}: {value}\n"


@pytest.fixture
def repo(ws: Workspace, tmp_path: pathlib.Path) -> Repository:
    """Its `patches/app.yaml` sets `version` to `one`, in the commit `repo.first`."""
    ws.env = {key: value for key, value in ws.env.items() if not key.startswith(("GIT_", "SSH_"))} | CLIENT_ENV
    repository = Repository(tmp_path / "served/shared.git")
    repository.first = repository.commit({"patches/app.yaml": setting("one"), "README.md": "notes\n"})
    return repository


def declare(ws: Workspace, url: str, *paths: str, **fields: object) -> None:
    """Writes set.yaml, with the repository `platform`."""
    patches = [{"repository": "platform", "path": path} for path in paths or ["patches/app.yaml"]]
    ws.write("set.yaml", patch_set(repositories=[{"name": "platform", "url": url, **fields}], patches=patches).encode())


def declare_paths(ws: Workspace, *paths: str) -> None:
    ws.write("set.yaml", patch_set(patches=[{"path": path} for path in paths]).encode())


def pinned(ref: str, commit: str) -> dict[str, object]:
    return {"ref": ref, "pin": {"ref": ref, "commit": commit}}


def apply(ws: Workspace, *flags: str, **options: object) -> Result:
    return ws.patchset("-c", "set.yaml", *flags, stdin=INPUT, **options)


def start(ws: Workspace, *flags: str, env: dict[str, str] | None = None) -> subprocess.Popen:
    """Like `apply`, without waiting."""
    if not (ws.dir / "input.yaml").exists():
        ws.write("input.yaml", INPUT)
    with open(ws.dir / "input.yaml") as stdin:
        return subprocess.Popen([BINARY, "-c", "set.yaml", *flags], cwd=ws.dir, env=ws.env | (env or {}), stdin=stdin,
                                stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def version(result: Result) -> str:
    return result.docs[0]["data"]["version"]


def script(ws: Workspace, name: str, body: str) -> pathlib.Path:
    path = ws.write(name, f"#!/bin/sh\n{body}\n".encode())
    path.chmod(0o755)
    return path


class Spy:
    """Logs the arguments of every later call of a program, and then runs the real one."""

    def __init__(self, ws: Workspace, program: str) -> None:
        self.log = ws.write(f"spies/{program}.log", "")
        real = shlex.quote(shutil.which(program))
        script(ws, f"spies/{program}", f'printf "%s\\n" "$*" >> {shlex.quote(str(self.log))}\nexec {real} "$@"')
        ws.env["PATH"] = f"{self.log.parent}{os.pathsep}{ws.env['PATH']}"

    def calls(self, word: str = "") -> list[str]:
        return [line for line in self.log.read_text().splitlines() if not word or word in line.split()]


def contents(directory: pathlib.Path) -> dict[pathlib.Path, bytes]:
    return {path: path.read_bytes() for path in sorted(directory.rglob("*")) if path.is_file()}


def processes_naming(text: str) -> list[str]:
    found = []
    for path in pathlib.Path("/proc").glob("[0-9]*/cmdline"):
        try:
            arguments = path.read_bytes()
        except OSError:
            continue
        if text.encode() in arguments:
            found.append(path.parent.name)
    return found
