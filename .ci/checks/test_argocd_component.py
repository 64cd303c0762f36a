"""The component in fn/argocd/, built over Argo CD's real installation manifests."""
import shutil

import pytest

from callers import block
from support import PROJECT


@pytest.mark.needs("kustomize")
def test_the_component_adds_a_sidecar_whose_volumes_exist(ws):
    shutil.copytree(PROJECT / "fn/argocd", ws.dir / "argocd")
    ws.write("install.yaml", (PROJECT.parent / "shared/data/argo-cd/namespace-install.yaml").read_bytes())
    ws.write("kustomization.yaml", "resources: [install.yaml]\n" + block("how-to/argocd.md", "components:", "yaml"))
    resources = {(item["kind"], item["metadata"]["name"]): item for item in ws.run("kustomize", "build").docs}

    pod = resources["Deployment", "argocd-repo-server"]["spec"]["template"]["spec"]
    server, sidecar = pod["containers"]
    assert (server["name"], sidecar["name"], sidecar["image"]) == ("argocd-repo-server", "patchset", server["image"])
    [copy] = [container for container in pod["initContainers"] if container["name"] == "copy-patchset"]
    assert copy["image"] == "registry.example.com/patchset:0.2.0"
    volumes = {volume["name"]: volume for volume in pod["volumes"]}
    assert {mount["name"] for mount in sidecar["volumeMounts"] + copy["volumeMounts"]} <= set(volumes)
    config = resources["ConfigMap", volumes["patchset-plugin"]["configMap"]["name"]]
    assert config["data"] == {"plugin.yaml": (PROJECT / "fn/argocd/plugin.yaml").read_text()}
