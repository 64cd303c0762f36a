"""Real GitOps trees, shared through a compiled library and then ejected, build the same bytes with plugins off.

PATCHSET_ALL_DATA=1 takes all of the gitops trees instead of a sample.
"""
import collections
import concurrent.futures
import json
import os
import shutil

import pytest
from compiling import NO_RESTRICTOR
from migration import files
from test_migrate_real import DATA, KUBEARCHIVE, copy_data, read_all

pytestmark = pytest.mark.needs("kustomize", "kubectl")
# Flux builds with plugins off, and with no load restrictor.
AS_FLUX = ("kustomize", "build", *NO_RESTRICTOR)
KUBECTL = ("kubectl", "kustomize")


def build_all(ws, command, directories):
    with concurrent.futures.ThreadPoolExecutor(2) as pool:
        return dict(zip(directories, pool.map(lambda each: ws.run(*command, each).ok().out, directories), strict=True))


def compile_results(ws, *flags):
    done = ws.patchset("compile", "--offline", "-o", "json", *flags, timeout=1800).ok()
    return collections.Counter(row["result"] for row in json.loads(done.out)["patchSets"])


def migrate_and_eject(ws, *flags):
    """Gives the number of PatchSets, once it is clear that no build has changed at either step."""
    directories = [file.parent for file, fields in read_all(ws.dir, "kustomization.y*ml").items()
                   if fields.get("kind") != "Component"]
    some = directories if os.environ.get("PATCHSET_ALL_DATA") else directories[::3]
    before = {AS_FLUX: build_all(ws, AS_FLUX, directories), KUBECTL: build_all(ws, KUBECTL, some)}

    def changed_builds():
        return [each for command, built in before.items() for each, build in build_all(ws, command, built).items()
                if build != built[each]]

    done = ws.patchset("migrate", ".", "--offline", *flags, timeout=1800)
    assert done.status in (0, 1), done.err
    count = sum(name.endswith(".compiled.yaml") for name in files(ws))
    assert changed_builds() == []
    assert compile_results(ws, "--check") == {"unchanged": count}

    assert compile_results(ws, "--eject") == {"compiled": count}
    shutil.rmtree(ws.dir / "library", ignore_errors=True)
    assert changed_builds() == []
    assert [name for name, content in files(ws).items() if b"patchset" in (name.encode() + content).lower()] == []
    print(len(directories), "builds,", count, "PatchSets")
    return count


def test_gitops(ws):
    copy_data(ws, KUBEARCHIVE)
    assert migrate_and_eject(ws, "--share", "library", "--via", "compiled") > 5


def test_flux(ws):
    """These trees repeat too little for a library, so only a plain migration gives them PatchSets."""
    shutil.copytree(DATA.with_name("flux"), ws.dir, dirs_exist_ok=True)
    ws.run("chmod", "-R", "u+w", ".").ok()
    assert migrate_and_eject(ws, "--via", "compiled") >= 2
