"""Every fragment of examples/library can be compiled and ejected."""
import json

import pytest
import yaml

from compiling import plain_build, results
from support import PROJECT, patch_set
from starter_resources import KINDS, workload
from test_starter_resources import service

pytestmark = pytest.mark.needs("kustomize")
LIBRARY = PROJECT / "examples/library"
ARGUMENTS = {"autoscaler": {"maxReplicas": 5}, "configured-sidecar": {"image": "agent:1", "files": {"a.conf": "a\n"}},
             "registry-mirror": {"mirror": "mirror.example.com"}, "sidecar": {"image": "agent:1"}}


def argo(kind, **spec):
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": "shop"}, "spec": spec}


def test_every_fragment_compiles_and_ejects(ws):
    resources = [workload("Deployment", "web", replicas=3), service("web", "metrics"),
                 argo("ApplicationSet", generators=[{"clusters": {}}]), argo("AppProject", sourceRepos=["*"])]
    ws.write("base/all.yaml", yaml.safe_dump_all(resources).replace("app:1", "docker.io/team/app:1"))
    ws.write("base/kustomization.yaml", "resources: [all.yaml]\n")
    ws.run("cp", "-r", LIBRARY, "library").ok()
    ws.run("git", "init", "-q").ok()
    names = [each["name"] for each in json.loads(ws.patchset("list", LIBRARY, "-o", "json").ok().out)["fragments"]]
    assert set(names) > set(ARGUMENTS)
    library = {"name": "starter", "directory": "../library", "allowCreate": [{"kind": kind} for kind in KINDS]}
    for name in names:
        ws.write(f"{name}/patchset.yaml", patch_set(repositories=[library], fragments=[{"repository": "starter"}],
                                                    patches=[{"use": name, "with": ARGUMENTS.get(name, {})}]))
        ws.write(f"{name}/kustomization.yaml", "resources: [../base]\ntransformers: [patchset.yaml]\n")
    wanted = {name: ws.patchset("-k", name).ok().out for name in names}
    assert plain_build(ws, "base") not in wanted.values()

    for flags in ((), ("--eject",)):
        done = ws.patchset("compile", "-o", "json", *flags, timeout=300).ok()
        assert results(done) == {f"{name}/patchset.yaml": "compiled" for name in names}
        assert {name: plain_build(ws, name) for name in names} == wanted
