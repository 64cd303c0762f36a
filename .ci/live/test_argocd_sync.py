"""A real Argo CD syncs Applications through both routes. All are made at once, and each test looks at one."""
import pytest

import argo_cd
from argo_cd import errors_of, own
from creating import workload
from git_servers import HttpServer, Repository
from support import PROJECT

WEB = (PROJECT / "examples/argocd/app/web.yaml").read_text()
PLUGIN = {"plugin": {"name": "patchset"}}
OWN = {"kustomize": {"images": ["web:override"]}}
HEAD = "apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata: {name: prod}\n"
USE = "fragments: [{repository: platform}]\npatches: [{use: restricted}]\n"
SLIP = HEAD + "patches: [{patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replica: 3}}'}]"
LISTED = "resources: [web.yaml]\ntransformers: [patchset.yaml]\n"
GATED = """\
{{- if and (.Capabilities.APIVersions.Has "argoproj.io/v1alpha1/Application")
           (eq .Capabilities.KubeVersion.Minor "34") }}
apiVersion: v1
kind: ConfigMap
metadata: {name: gated}
data: {file: "{{ .Values.file }}", text: "{{ .Values.text }}", map: "{{ .Values.map }}"}
{{- end }}
"""


def with_parameters(*parameters):
    return {"plugin": {"name": "patchset", "parameters": list(parameters)}}


# Each Application's directory, and the rest of its source.
SOURCES = {
    "own-kustomize": ("kustomization", OWN),
    "empty-kustomize": ("kustomization", {"kustomize": {}}),
    "renamed": ("renamed", {}),
    "kustomization": ("kustomization", with_parameters({"name": "images", "array": ["web:override"]})),
    "chart": ("chart", with_parameters(
        {"name": "valueFiles", "array": ["prod-values.yaml"]},
        {"name": "values", "string": "text: b", "map": {"map": "c"}})),
    "plain": ("plain", PLUGIN),
    "recursing": ("nested", with_parameters({"name": "recurse", "string": "true"})),
    "flat": ("nested", with_parameters({"name": "recurse", "string": "false"})),
    "undecided": ("nested", PLUGIN),
    "discovered": ("plain", {}),
    "near-library": ("near-library", PLUGIN),
    "shop-own-kustomize": ("shop-own-kustomize", OWN),
    "shop-sidecar": ("shop-sidecar", PLUGIN),
    "creating-own-kustomize": ("creating", OWN),
    "creating-sidecar": ("creating", PLUGIN),
    "warned": ("warned", PLUGIN),
    "strict": ("slip", with_parameters({"name": "strict", "string": "true"})),
    "jsonnet": ("jsonnet", PLUGIN),
    "inflated-own-kustomize": ("inflated", OWN),
    "inflated-sidecar": ("inflated", PLUGIN),
    "tagged-in-checkout": ("tagged-in-checkout", PLUGIN),
    "unknown-parameter": ("plain", with_parameters({"name": "imgaes", "array": ["web:override"]})),
    "plugin-and-images": ("kustomization", PLUGIN | OWN),
    "plugin-and-values": ("chart", PLUGIN | {"helm": {"valueFiles": ["prod-values.yaml"]}}),
    "values-without-plugin": ("chart", {"helm": {"valueFiles": ["prod-values.yaml"]}}),
}


def files_under(directory):
    return {str(path.relative_to(directory)): path.read_text() for path in directory.rglob("*") if path.is_file()}


def team_shop(namespace, url, pin):
    """The example, with the library's real address, and in a namespace where it is not in the other copy's way."""
    files = files_under(PROJECT / "examples/rollout/team-shop")
    files["patchset.yaml"] = files["patchset.yaml"].replace("url: ../platform", f"pin: {pin}\n  url: {url}")
    return {name: text.replace("namespace: argocd", f"namespace: {namespace}") for name, text in files.items()}


def application_files(url, commit):
    pin = f"{{ref: v1, commit: {commit}}}"
    pinned = f"{HEAD}repositories: [{{name: platform, url: '{url}', ref: v1, pin: {pin}}}]\n{USE}"
    plain = {"web.yaml": WEB, "patchset.yaml": pinned}
    skipped = "# +argocd:skip-file-rendering\n{apiVersion: v1, kind: ConfigMap, metadata: {name: skipped}}"
    directories = {
        "kustomization": plain | {"kustomization.yaml": LISTED},
        "chart": {"Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}", "patchset.yaml": pinned,
                  "templates/web.yaml": WEB, "templates/gated.yaml": GATED, "prod-values.yaml": "file: a"},
        "plain": plain,
        "nested": plain | {"skipped.yaml": skipped,
                           "deep/below.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: below}}"},
        "near-library": plain | {
            "patchset.yaml": f"{HEAD}repositories: [{{name: platform, directory: ../lib}}]\n{USE}"},
        "lib": files_under(PROJECT / "examples/library"),
        "shop-own-kustomize": team_shop("shop-own-kustomize", url, pin),
        "shop-sidecar": team_shop("shop-sidecar", url, pin),
        "warned": plain | {"patchset.yaml": HEAD + "patches: [{target: {kind: Job}, at: /spec, patch: 'a: b'}]"},
        "inflated": plain | {
            "kustomization.yaml": LISTED + "helmCharts: [{name: gated}]", "charts/gated/values.yaml": "{}",
            "charts/gated/Chart.yaml": "{apiVersion: v2, name: gated, version: 1.0.0}",
            "charts/gated/templates/gated.yaml": GATED},
        "tagged-in-checkout": plain | {
            "patchset.yaml": f"{HEAD}repositories: [{{name: platform, url: .., ref: v1}}]\n{USE}"},
        "renamed": {"web.yaml": WEB, "patches.yaml": pinned,
                    "kustomization.yaml": LISTED.replace("patchset", "patches")},
        "creating": {"web.yaml": workload(), "kustomization.yaml": LISTED, "patchset.yaml": (
            f"{HEAD}repositories: [{{name: platform, directory: ../lib, allowCreate: [{{group: policy}}]}}]\n"
            + USE.replace("restricted", "disruption-budget"))},
        "slip": plain | {"patchset.yaml": SLIP},
        "jsonnet": plain | {"more.jsonnet": "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'more'}}"},
    }
    return {f"{directory}/{name}": text for directory, files in directories.items() for name, text in files.items()}


@pytest.fixture(scope="module")
def argo(api, tmp_path_factory):
    """The project `team` has the password of the private server. `public_url` is a copy of its repository."""
    root = tmp_path_factory.mktemp("git")
    library, team, public = (Repository(root / name) for name in ("private/lib.git", "private/team.git", "open/a.git"))
    commit = library.commit(files_under(PROJECT / "examples/library"))
    library.tag("v1")
    with (HttpServer(root / "private", password="secret") as private, HttpServer(root / "open") as open_server,
          argo_cd.running(api) as running):
        team.commit(files_under(PROJECT / "examples/library"))
        team.tag("v1")
        for repository in (team, public):
            repository.commit(application_files(private.url(library), commit))
        running.public_url = open_server.url(public)
        running.public = public
        running.create_project("team")
        running.create_project("outsider")
        running.create(own("Secret", "team", {"argocd.argoproj.io/secret-type": "repository"}, stringData={
            "url": private.url(team), "username": private.user, "password": "secret", "project": "team"}))
        for name, (path, rest) in SOURCES.items():
            running.create_application(name, "team", {"repoURL": private.url(team), "path": path, **rest})
        running.start_controller()
        yield running


def live(argo, name, collection):
    """The objects in the Application's namespace, by name, once it is Synced."""
    application = argo.settled(name)
    assert (errors_of(application), application["status"]["sync"]["status"]) == ("", "Synced"), application["status"]
    prefix, _, plural = collection.rpartition("/")
    items = argo.api.request("GET", f"/{prefix}/namespaces/{name}/{plural}").body["items"]
    return {item["metadata"]["name"]: item for item in items}


def live_container(argo, name):
    return live(argo, name, "apis/apps/v1/deployments")["web"]["spec"]["template"]["spec"]["containers"][0]


@pytest.mark.parametrize("name", ["own-kustomize", "kustomization", "chart", "plain", "discovered", "near-library",
                                  "tagged-in-checkout", "renamed"])
def test_the_live_objects_are_patched(argo, name):
    assert live_container(argo, name)["securityContext"]["capabilities"] == {"drop": ["ALL"]}


@pytest.mark.parametrize("name", ["own-kustomize", "kustomization"])
def test_an_image_override_holds(argo, name):
    assert live_container(argo, name)["image"] == "web:override"


@pytest.mark.parametrize(("name", "source_type"), [
    ("own-kustomize", "Kustomize"), ("shop-own-kustomize", "Kustomize"), ("renamed", "Kustomize"),
    ("empty-kustomize", "Plugin"), ("shop-sidecar", "Plugin")])
def test_each_takes_the_route_that_the_manual_says(argo, name, source_type):
    assert argo.settled(name)["status"]["sourceType"] == source_type


@pytest.mark.parametrize("name", ["creating-own-kustomize", "creating-sidecar"])
def test_a_created_resource_is_deployed_beside_its_target(argo, name):
    budget = live(argo, name, "apis/policy/v1/poddisruptionbudgets")["web"]
    assert budget["spec"]["selector"] == {"matchLabels": {"app": "web"}}


def test_a_chart_gets_its_values_and_the_clusters_capabilities(argo):
    assert live(argo, "chart", "api/v1/configmaps")["gated"]["data"] == {"file": "a", "text": "b", "map": "c"}


def test_a_plain_directory_is_read_as_deep_as_asked_without_the_files_marked_to_skip(argo):
    assert set(live(argo, "recursing", "api/v1/configmaps")) == {"below"}
    assert set(live(argo, "flat", "api/v1/configmaps")) == set()


@pytest.mark.parametrize("name", ["shop-own-kustomize", "shop-sidecar"])
def test_the_team_shop_example_is_patched_once(argo, name):
    checkout = live(argo, name, "apis/argoproj.io/v1alpha1/applicationsets")["checkout"]["spec"]
    assert checkout["strategy"]["rollingSync"]["steps"][1]["maxUpdate"] == 1
    assert checkout["syncPolicy"] == {"preserveResourcesOnDeletion": True}
    project = live(argo, name, "apis/argoproj.io/v1alpha1/appprojects")["shop"]["spec"]
    assert [window["duration"] for window in project["syncWindows"]] == ["24h", "8h"]


def test_a_warning_is_a_condition_of_the_application_and_deploys_nothing(argo):
    assert live(argo, "warned", "api/v1/events") == {}
    status = argo.settled("warned")["status"]
    [condition] = status["conditions"]
    assert condition["type"] == "ExcludedResourceWarning"
    assert "patchset warns: patchset.yaml:4:" in condition["message"] and "Job" in condition["message"]
    assert {resource["kind"] for resource in status["resources"]} == {"Deployment", "Service"}


@pytest.mark.parametrize(("name", "words"), [
    ("strict", "did you mean replicas?"),
    ("undecided", "does not say whether to recurse"),
    ("jsonnet", "more.jsonnet: error: the plugin cannot render Jsonnet"),
    ("inflated-own-kustomize", "helm-is-not-enabled"),
    ("inflated-sidecar", "its build needs helm"),
    ("unknown-parameter", "there is no parameter imgaes"),
    ("plugin-and-images", "multiple application sources defined"),
    ("plugin-and-values", "multiple application sources defined"),
])
def test_what_cannot_be_rendered_is_a_short_error_and_deploys_nothing(argo, name, words):
    errors = errors_of(argo.settled(name))
    assert 0 <= errors.find(words) < 700, errors
    assert argo.api.request("GET", f"/apis/apps/v1/namespaces/{name}/deployments").body["items"] == []


def test_as_the_manual_warns_argo_cd_passes_over_a_plugin_that_is_not_named(argo):
    assert "securityContext" not in live_container(argo, "values-without-plugin")


def test_a_project_without_credentials_is_not_served_from_the_cache_of_another(argo):
    for name in ("own-kustomize", "plain"):
        live_container(argo, name)
        path, rest = SOURCES[name]
        argo.create_application(f"outside-{name}", "outsider", {"repoURL": argo.public_url, "path": path, **rest})
    for name in ("own-kustomize", "plain"):
        assert "authentication failed" in errors_of(argo.settled(f"outside-{name}"))


def test_a_sidecar_that_is_down_is_an_error_where_the_plugin_is_named(argo):
    for name in SOURCES:
        argo.settled(name)
    argo.sidecar.stop()
    # As it does when Kubernetes stops it.
    (argo.directory / "sockets/patchset.sock").unlink()
    argo.refresh("plain")
    assert "patchset" in errors_of(argo.settled("plain"))


def test_without_any_plugin_a_compiled_overlay_syncs_and_a_stale_one_is_an_error(argo, ws):
    """It comes last, since it takes the plugin away."""
    library = files_under(PROJECT / "examples/library")
    for name, text in library.items():
        ws.write(f"library/{name}", text.encode())
    for overlay in ("compiled", "stale", "uncompiled"):
        ws.write(f"{overlay}/web.yaml", WEB)
        ws.write(f"{overlay}/kustomization.yaml", LISTED)
        ws.write(f"{overlay}/patchset.yaml", f"{HEAD}repositories: [{{name: platform, directory: ../library}}]\n{USE}")
    ws.patchset("compile", "compiled", "stale").ok()
    ws.write("stale/web.yaml", f"{WEB}---\n{WEB.replace('web', 'api')}")
    argo.public.commit({name: text for name, text in files_under(ws.dir).items() if not name.startswith("library/")})

    argo.uninstall_plugin()
    for name in ("compiled", "stale", "uncompiled"):
        argo.create_application(name, "outsider", {"repoURL": argo.public_url, "path": name, **OWN})
        argo.refresh(name)
    container = live_container(argo, "compiled")
    assert (container["securityContext"]["capabilities"], container["image"]) == ({"drop": ["ALL"]}, "web:override")
    assert "patchset compile" in errors_of(argo.settled("stale"))
    assert "external plugins disabled" in errors_of(argo.settled("uncompiled"))
