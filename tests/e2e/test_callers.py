"""The how-to pages for each caller, followed with the real programs. Those that need Docker are in tests/packaging/."""
import pytest
import yaml

from callers import assert_patched, copy_examples, edit, follow
from support import documents

needs = pytest.mark.needs


@pytest.fixture(autouse=True)
def examples(ws):
    copy_examples(ws)


def misspell(ws, name):
    edit(ws, name, "name: web", "name: wbe")


@needs("kustomize")
def test_kustomize_exec(ws):
    assert_patched(follow(ws, "how-to/kustomize.md", "examples/kustomize-exec").ok().out)


LEGACY = [pytest.param("kubectl kustomize", marks=needs("kubectl")),
          pytest.param("KUSTOMIZE_PLUGIN_HOME", marks=needs("kustomize"))]


@pytest.mark.parametrize("route", LEGACY)
def test_legacy_plugin(ws, route):
    assert_patched(follow(ws, "how-to/kustomize.md", route).ok().out)


@pytest.mark.parametrize("route", LEGACY)
def test_legacy_plugin_shows_an_error(ws, route):
    misspell(ws, "examples/kustomize-legacy/prod.yaml")
    result = follow(ws, "how-to/kustomize.md", route)
    assert result.status != 0 and result.out == ""
    assert "prod.yaml:" in result.err and "wbe" in result.err


@needs("kubectl")
def test_legacy_plugin_keeps_hashes_and_references_under_an_overlay(ws):
    ws.write("my base/kustomization.yaml", """
        namePrefix: a-
        resources: [../examples/kustomize-legacy]
        configMapGenerator: [{name: settings, literals: [level=info]}]
        transformers: [config/patchset.yaml]
        """)
    ws.write("my base/config/patchset.yaml", """
        {apiVersion: patchset.dev/v1, kind: PatchSet, metadata: {name: base}, patches: [{path: p.yaml}]}
        """)
    ws.write("my base/p.yaml", """
        {apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: debug}}
        ---
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: web}
        spec: {template: {spec: {containers: [{name: web, envFrom: [{configMapRef: {name: settings}}]}]}}}
        """)
    ws.write("overlay/kustomization.yaml", "{namePrefix: b-, resources: [../my base]}")
    home = {"KUSTOMIZE_PLUGIN_HOME": str(ws.dir / "fn/kustomize/plugin")}
    settings, _, web = ws.run("kubectl", "kustomize", "--enable-alpha-plugins", "overlay", env=home).docs
    assert settings["data"] == {"level": "debug"} and settings["metadata"]["name"].startswith("b-a-settings-")
    [container] = web["spec"]["template"]["spec"]["containers"]
    assert container["envFrom"] == [{"configMapRef": {"name": settings["metadata"]["name"]}}]


@needs("kubectl")
def test_legacy_plugin_cannot_be_skipped(ws):
    home = {"KUSTOMIZE_PLUGIN_HOME": str(ws.dir / "fn/kustomize/plugin")}
    result = ws.run("kubectl", "kustomize", "examples/kustomize-legacy", env=home)
    assert result.status != 0 and "plugins disabled" in result.err


@needs("kustomize")
@pytest.mark.parametrize("route", ["--enable-exec\n", "--exec-path"])
def test_fn_run(ws, route):
    patches = documents(ws.read("examples/fn-run/manifests/prod.yaml"))
    if route == "--exec-path":
        (ws.dir / "examples/fn-run/manifests/patchset.yaml").unlink()
    follow(ws, "how-to/kustomize.md", route).ok()
    assert_patched(ws.read("examples/fn-run/manifests/web.yaml"))
    assert "replicas: 3 # enough for development" in ws.read("examples/fn-run/manifests/web.yaml")
    assert documents(ws.read("examples/fn-run/manifests/prod.yaml")) == patches


KPT = ["--exec patchset", "kpt fn render"]
PACKAGE = "examples/kpt/package"


def name_a_patch_file_in_the_package(ws):
    config = yaml.safe_load(ws.read(f"{PACKAGE}/patchset.yaml"))
    ws.write(f"{PACKAGE}/prod.yaml", config["patches"][0]["patch"])
    ws.write(f"{PACKAGE}/patchset.yaml", yaml.safe_dump({**config, "patches": [{"path": "prod.yaml"}]}))


@needs("kpt")
@pytest.mark.parametrize("route", KPT)
def test_kpt(ws, route):
    others = {name: ws.read(f"{PACKAGE}/{name}") for name in ("Kptfile", "patchset.yaml")}
    follow(ws, "how-to/kpt.md", route).ok()
    assert_patched(ws.read(f"{PACKAGE}/web.yaml"))
    assert "replicas: 3 # enough for development" in ws.read(f"{PACKAGE}/web.yaml")
    for name, before in others.items():
        # Newer versions of kpt note the render in the Kptfile's status.
        after = yaml.safe_load(ws.read(f"{PACKAGE}/{name}"))
        assert {key: value for key, value in after.items() if key != "status"} == yaml.safe_load(before)


@needs("kpt")
@pytest.mark.parametrize("route", KPT)
@pytest.mark.parametrize("ignored", [False, True])
def test_kpt_with_a_patch_file(ws, route, ignored):
    name_a_patch_file_in_the_package(ws)
    patches = ws.read(f"{PACKAGE}/prod.yaml")
    if ignored:
        ws.write(f"{PACKAGE}/.krmignore", "prod.yaml\n")
    root = {"PATCHSET_ROOT": PACKAGE} if ignored and "render" not in route else {}
    follow(ws, "how-to/kpt.md", route, env=root).ok()
    assert_patched(ws.read(f"{PACKAGE}/web.yaml"))
    assert ws.read(f"{PACKAGE}/prod.yaml") == patches


@needs("kpt")
@pytest.mark.parametrize("route", KPT)
def test_kpt_shows_an_error_and_writes_nothing(ws, route):
    misspell(ws, f"{PACKAGE}/patchset.yaml")
    before = ws.read(f"{PACKAGE}/web.yaml")
    result = follow(ws, "how-to/kpt.md", route)
    assert result.status != 0 and "wbe" in result.err
    assert ws.read(f"{PACKAGE}/web.yaml") == before


def helm_template(ws):
    follow(ws, "how-to/helm.md", "helm plugin install").ok()
    return follow(ws, "how-to/helm.md", "helm template")


@needs("helm")
def test_helm(ws):
    result = helm_template(ws).ok()
    assert_patched(result.out)
    assert result.out.count("# Source: web/templates/web.yaml") == 2


@needs("helm")
def test_helm_patches_hooks_and_resources_that_name_the_namespace(ws):
    ws.write("examples/helm/chart/templates/hook.yaml", """
        apiVersion: batch/v1
        kind: Job
        metadata:
          name: migrate
          namespace: {{ .Release.Namespace }}
          annotations: {helm.sh/hook: pre-install}
        """)
    ws.write("examples/helm/prod.yaml", "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate}, spec: {backoffLimit: 1}}")
    [job] = [resource for resource in helm_template(ws).docs if resource["kind"] == "Job"]
    assert job["spec"] == {"backoffLimit": 1} and job["metadata"]["annotations"] == {"helm.sh/hook": "pre-install"}


@needs("helm")
def test_helm_fails_and_the_log_says_why(ws):
    misspell(ws, "examples/helm/prod.yaml")
    result = helm_template(ws)
    assert result.status != 0 and result.out == ""
    assert "prod.yaml:" in ws.read("patchset.log") and "wbe" in ws.read("patchset.log")


@needs("kustomize")
def test_ci_pipe(ws):
    assert_patched(follow(ws, "how-to/pipe.md", "pipefail").ok().out)


@needs("kustomize")
def test_ci_render_keeps_the_old_file_on_failure(ws):
    follow(ws, "how-to/pipe.md", "examples/ci/render").ok()
    rendered = ws.dir / "examples/ci/rendered"
    misspell(ws, "examples/ci/app/prod.yaml")
    follow(ws, "how-to/pipe.md", "examples/ci/render").refused("wbe")
    [file] = rendered.iterdir()
    assert_patched(file.read_text())


@needs("kustomize", "git")
def test_ci_workflow_fails_while_the_rendered_files_are_stale(ws):
    steps = yaml.safe_load(ws.read("examples/ci/workflow.yaml"))["jobs"]["render"]["steps"]
    job = "\n".join(step["run"] for step in steps if "run" in step)
    commit = "git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm rendered"
    ws.run("sh", "-ec", f"./render && {commit} && {job}", cwd="examples/ci").ok()
    edit(ws, "examples/ci/app/prod.yaml", "replicas: 3", "replicas: 4")
    result = ws.run("sh", "-ec", job, cwd="examples/ci")
    assert result.status == 1 and "replicas: 4" in result.out


@needs("kustomize", "kubectl")
def test_the_flux_example_is_compiled_and_builds_with_plugins_off(ws):
    said, built = follow(ws, "how-to/flux.md", "patchset compile").ok().out.split("\n", 1)
    assert said == "0 compiled, 1 unchanged, 0 left. No file was changed."
    assert "image: mirror.example.com/example/web:1.4" in built and "replicas: 3" in built
    path = yaml.safe_load(ws.read("examples/flux/flux.yaml"))["spec"]["path"]
    assert ws.run("kubectl", "kustomize", path, cwd="examples/flux").ok().out == built


@needs("kustomize")
def test_the_flux_workflow_passes_a_new_tag_and_fails_an_edit_to_the_source(ws):
    steps = yaml.safe_load(ws.read("examples/flux/workflow.yaml"))["jobs"]["check"]["steps"]
    job = "\n".join(step["run"] for step in steps if "run" in step)
    edit(ws, "examples/flux/base/web.yaml", "web:1.4", "web:1.5")
    ws.run("sh", "-ec", job, cwd="examples/flux").ok()
    edit(ws, "examples/flux/prod/patchset.yaml", "value: 3", "value: 4")
    result = ws.run("sh", "-ec", job, cwd="examples/flux")
    assert result.status == 1 and "value: 4" in result.out
