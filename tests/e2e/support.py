"""Runs the built program, and its callers, in a scratch directory."""
import dataclasses
import os
import pathlib
import subprocess
import textwrap

import yaml

PROJECT = pathlib.Path(__file__).resolve().parents[2]
BINARY = pathlib.Path(os.environ.get("PATCHSET_BINARY", PROJECT / "build/patchset")).resolve()


def documents(text):
    return [document for document in yaml.safe_load_all(text) if document is not None]


def patch_set(name="test", **fields):
    """A PatchSet as YAML, declared as an exec function."""
    metadata = {"name": name, "annotations": {"config.kubernetes.io/function": "exec: {path: patchset}\n"}}
    head = {"apiVersion": "patchset.dev/v1", "kind": "PatchSet", "metadata": metadata}
    return yaml.safe_dump({**head, **fields}, sort_keys=False)


@dataclasses.dataclass
class Result:
    status: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def docs(self):
        return documents(self.ok().out)

    def ok(self):
        assert self.status == 0, self.err
        return self

    def refused(self, *words):
        """Exit status 2, no output, and every one of `words` in the message."""
        assert (self.status, self.raw) == (2, b""), self.err
        for word in words:
            assert word in self.err, self.err
        return self


class Workspace:
    def __init__(self, scratch):
        self.dir = scratch / "work"
        self.dir.mkdir()
        self.cache = scratch / "cache"
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("PATCHSET_")}
        path = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
        self.env = {**inherited, "PATH": path, "PATCHSET_CACHE": str(self.cache)}

    def write(self, name, content):
        """Writes bytes exactly, and text without its common indentation."""
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        return path

    def read(self, name):
        return (self.dir / name).read_bytes().decode()

    def run(self, *command, stdin=b"", cwd=".", env=None, timeout=120, **options):
        """A None in `env` unsets that variable."""
        merged = {key: value for key, value in {**self.env, **(env or {})}.items() if value is not None}
        data = stdin if isinstance(stdin, bytes) else textwrap.dedent(stdin).encode()
        done = subprocess.run([str(word) for word in command], input=data, cwd=self.dir / cwd, env=merged,
                              capture_output=True, timeout=timeout, **options)
        return Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))

    def patchset(self, *arguments, **options):
        return self.run(BINARY, *arguments, **options)

    def kustomize_build(self, directory="."):
        return self.run("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", directory)
