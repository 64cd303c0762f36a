"""Argo CD's repo server, application controller and Redis, with patchset installed as fn/argocd/ installs it."""
import contextlib
import json
import os
import pathlib
import shutil
import subprocess
import tempfile

import yaml

from git_servers import CLIENT_ENV
from processes import Server, listens
from support import BINARY, PROJECT

DATA = PROJECT.parent / "shared/data/argo-cd"
REDIS_PORT, REPO_SERVER_PORT = 6379, 8081
APPLICATIONS = "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications"


def own(kind, name, labels=None, **fields):
    """An object in Argo CD's namespace."""
    version = "v1" if kind in ("ConfigMap", "Secret") else "argoproj.io/v1alpha1"
    metadata = {"name": name, "namespace": "argocd", "labels": {"app.kubernetes.io/part-of": "argocd"} | (labels or {})}
    return {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}


def errors_of(application):
    conditions = application.get("status", {}).get("conditions", [])
    return "\n".join(each["message"] for each in conditions if each["type"].endswith("Error"))


def has_settled(application):
    status = application.get("status", {})
    if "argocd.argoproj.io/refresh" in application["metadata"].get("annotations", {}):
        return False
    phase = status.get("operationState", {}).get("phase")
    is_synced = status.get("sync", {}).get("status") == "Synced" and phase == "Succeeded"
    return is_synced or phase in ("Failed", "Error") or bool(errors_of(application))


class ArgoCd:
    def __init__(self, api, directory, stack):
        self.api, self.directory, self.stack = api, directory, stack
        for name in ("sockets", "plugin", "kustomize-plugins", "ssh", "tls", "gnupg", "repo-server", "sidecar"):
            (directory / name).mkdir()
        # Argo CD's image has a HOME that nothing can be written to.
        self.env = {**CLIENT_ENV, "HOME": "/proc/home", "PATH": f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}",
                    "ARGOCD_PLUGINSOCKFILEPATH": directory / "sockets",
                    "ARGOCD_ASK_PASS_SOCK": directory / "askpass.sock", "PATCHSET_CACHE": "", "XDG_CACHE_HOME": ""}
        self.stack.enter_context(Server("redis", [
            "redis-server", "--bind", "127.0.0.1", "--port", REDIS_PORT, "--save", ""], directory))
        self.sidecar = self.start_sidecar()
        repo_server = self.start_repo_server()
        self.install()
        self.sidecar.wait_until((directory / "sockets/patchset.sock").exists)
        repo_server.wait_until(lambda: listens(REPO_SERVER_PORT))
        self.controller = None

    def start(self, program, arguments, env):
        env = self.env | env | {"ARGOCD_BINARY_NAME": f"argocd-{program}"}
        return self.stack.enter_context(Server(program, ["argocd", *arguments], self.directory, env))

    def start_sidecar(self):
        plugin = (PROJECT / "fn/argocd/plugin.yaml").read_text()
        (self.directory / "plugin/plugin.yaml").write_text(
            plugin.replace("provideGitCreds: false", "provideGitCreds: true"))
        return self.start("cmp-server", ["--config-dir-path", self.directory / "plugin"],
                          {"TMPDIR": self.directory / "sidecar"})

    def start_repo_server(self):
        directory = self.directory
        plugins = {"KUSTOMIZE_PLUGIN_HOME": directory / "kustomize-plugins"}
        subprocess.run([BINARY, "install-plugin"], env=plugins, check=True, capture_output=True)
        arguments = ["--address", "127.0.0.1", "--port", REPO_SERVER_PORT, "--metrics-address", "127.0.0.1",
                     "--redis", f"127.0.0.1:{REDIS_PORT}"]
        return self.start("repo-server", arguments, plugins | {
            "TMPDIR": directory / "repo-server", "ARGOCD_GPG_ENABLED": "false", "ARGOCD_GNUPGHOME": directory / "gnupg",
            "ARGOCD_SSH_DATA_PATH": directory / "ssh", "ARGOCD_TLS_DATA_PATH": directory / "tls"})

    def start_controller(self):
        """Applications that exist by now are taken up all at once."""
        arguments = ["--namespace", "argocd", "--redis", f"127.0.0.1:{REDIS_PORT}",
                     "--repo-server", f"127.0.0.1:{REPO_SERVER_PORT}", "--commit-server", "127.0.0.1:8086",
                     "--repo-error-grace-period-seconds", "0"]
        self.controller = self.start("application-controller", arguments, {
            "ARGOCD_FAKE_IN_CLUSTER": "true", "KUBECONFIG": self.api.kubeconfig, "TMPDIR": self.directory})

    def create(self, resource):
        reply = self.api.create(resource)
        assert reply.ok, reply.body

    def create_namespace(self, name):
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})

    def install(self):
        self.api.kubectl("create", *(f"--filename={file}" for file in DATA.glob("*-crd.yaml")))
        self.create_namespace("argocd")
        settings = yaml.safe_load((PROJECT / "fn/argocd/kustomize/settings.yaml").read_text())["data"]
        self.create(own("ConfigMap", "argocd-cm", data=settings))
        self.create(own("Secret", "argocd-secret", stringData={"server.secretkey": "test"}))
        kinds = [own(kind, "") for kind in ("Application", "ApplicationSet", "AppProject")]
        self.sidecar.wait_until(lambda: all(self.api.collection(each) for each in kinds))

    def uninstall_plugin(self):
        """Leaves Argo CD as it comes: with no sidecar, no legacy plugin and no options for kustomize."""
        self.sidecar.stop()
        (self.directory / "sockets/patchset.sock").unlink(missing_ok=True)
        shutil.rmtree(self.directory / "kustomize-plugins")
        self.api.kubectl("--namespace", "argocd", "patch", "configmap", "argocd-cm", "--patch", '{"data": null}')

    def create_project(self, name):
        self.create(own("AppProject", name, spec={
            "sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}))

    def create_application(self, name, project, source):
        """It syncs by itself, into a namespace of its own name."""
        self.create_namespace(name)
        self.create(own("Application", name, spec={
            "project": project, "source": source, "destination": {"name": "in-cluster", "namespace": name},
            "syncPolicy": {"automated": {}}}))

    def refresh(self, name):
        patch = json.dumps({"metadata": {"annotations": {"argocd.argoproj.io/refresh": "hard"}}})
        assert self.api.request("PATCH", f"{APPLICATIONS}/{name}", patch, "application/merge-patch+json").ok

    def settled(self, name):
        """The Application, once it has synced or has an error."""
        def fetch():
            application = self.api.request("GET", f"{APPLICATIONS}/{name}").body
            return has_settled(application) and application
        return self.controller.wait_until(fetch)


@contextlib.contextmanager
def running(api):
    """An ArgoCd that lacks only its controller. Its directory has a short name, since it holds sockets."""
    with contextlib.ExitStack() as stack:
        directory = pathlib.Path(tempfile.mkdtemp(prefix="argo-"))
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        yield ArgoCd(api, directory, stack)
