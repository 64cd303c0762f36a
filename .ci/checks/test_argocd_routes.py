"""The components in fn/argocd/, alone and together, built over Argo CD's real installation manifests."""
import re
import shutil

import pytest

from support import PROJECT, documents

pytestmark = pytest.mark.needs("kustomize")


def install(ws, *components):
    """The repo server's pod, and Argo CD's settings."""
    shutil.copytree(PROJECT / "fn/argocd", ws.dir / "argocd")
    ws.write("install.yaml", (PROJECT.parent / "shared/data/argo-cd/namespace-install.yaml").read_bytes())
    ws.write("kustomization.yaml", f"resources: [install.yaml]\ncomponents: {list(components)}")
    resources = {(item["kind"], item["metadata"]["name"]): item for item in ws.run("kustomize", "build").docs}
    pod = resources["Deployment", "argocd-repo-server"]["spec"]["template"]["spec"]
    mounts = [mount for each in pod["containers"] + pod["initContainers"] for mount in each["volumeMounts"]]
    assert {mount["name"] for mount in mounts} <= {volume["name"] for volume in pod["volumes"]}
    return pod, resources["ConfigMap", "argocd-cm"]["data"]


def named(items, name):
    [found] = [each for each in items if each["name"] == name]
    return found


def volume_at(container, path):
    [found] = [mount["name"] for mount in container["volumeMounts"] if mount["mountPath"] == path]
    return found


@pytest.mark.parametrize("others", [[], ["argocd", "argocd/git-credentials"]])
def test_the_repo_server_finds_the_plugin_and_the_program_that_the_init_containers_leave(ws, others):
    pod, settings = install(ws, "argocd/kustomize", *others)
    options = settings["kustomize.buildOptions"].split()
    assert "--enable-exec" not in options
    server = pod["containers"][0]
    installer, copier = (named(pod["initContainers"], name) for name in ("install-patchset-plugin", "copy-patchset"))
    home = named(server["env"], "KUSTOMIZE_PLUGIN_HOME")["value"]
    assert named(installer["env"], "KUSTOMIZE_PLUGIN_HOME")["value"] == home
    assert volume_at(server, home) == volume_at(installer, home)
    program, *arguments = installer["command"]
    assert volume_at(server, program) == volume_at(copier, "/tools")

    plugins = {"KUSTOMIZE_PLUGIN_HOME": str(ws.dir / "plugins"), "HOME": None}
    ws.patchset(*arguments, env=plugins).ok()
    built = ws.run("kustomize", "build", *options, PROJECT / "examples/kustomize-legacy", env=plugins)
    assert "replicas: 3" in built.ok().out


def test_the_socket_for_credentials_is_on_a_volume_that_both_containers_have(ws):
    pod, _ = install(ws, "argocd", "argocd/git-credentials")
    server, sidecar = pod["containers"]
    assert (server["name"], sidecar["image"]) == ("argocd-repo-server", server["image"])
    [socket] = {named(each["env"], "ARGOCD_ASK_PASS_SOCK")["value"] for each in (server, sidecar)}
    directory = socket.rpartition("/")[0]
    assert volume_at(server, directory) == volume_at(sidecar, directory)


def test_the_operators_resource_asks_for_what_the_components_add(ws):
    """The operator appends these lists to the repo server's own, and gives a sidecar without an image the server's."""
    [wanted] = documents((PROJECT / "examples/argocd-operator/argocd.yaml").read_text())
    repo = wanted["spec"]["repo"]
    pod, settings = install(ws, "argocd/kustomize", "argocd")
    assert wanted["spec"]["kustomizeBuildOptions"] == settings["kustomize.buildOptions"]
    for each in repo["initContainers"] + repo["sidecarContainers"]:
        same = named(pod["initContainers"] + pod["containers"], each["name"])
        del same["securityContext"]["runAsUser"]
        assert {**each, "image": ""} == {**same, "image": ""}
    for field in ("env", "volumeMounts"):
        added = [each for each in pod["containers"][0][field] if re.match("patchset|KUSTOMIZE", each["name"])]
        assert repo[field] == added
    assert {each["name"] for each in repo["volumes"]} == {
        each["name"] for each in pod["volumes"] if each["name"].startswith("patchset")
    }
