"""`patchset argocd`, with the directory and the variables that Argo CD's sidecar gives it."""
import json
import shutil

import pytest
import yaml

from callers import argocd_command, argocd_plugin, assert_patched, copy_examples, follow
from git_servers import CLIENT_ENV, HttpServer, Repository, SshServer, WebServer, git_config
from support import PROJECT, patch_set

needs = pytest.mark.needs
TOP = "_cmp_server/request"
WEB = (PROJECT / "examples/argocd/app/web.yaml").read_text()
CHART = "{apiVersion: v2, name: web, version: 1.0.0}"
LISTED = "resources: [web.yaml]\ntransformers: [patchset.yaml]\n"
APPEND = {"target": {"kind": "Deployment"},
          "patch": "[{op: add, path: /spec/template/spec/containers/-, value: {name: extra, image: extra}}]"}
RESTRICTED = {"fragments": [{"repository": "platform"}], "patches": [{"use": "restricted"}]}
MISSES = {"patches": [{"target": {"kind": "Job"}, "at": "/spec", "patch": "a: b"}]}
RECURSE = {"name": "recurse", "string": "true"}
TYPES = ["directory", pytest.param("kustomization", marks=needs("kustomize")),
         pytest.param("listed", marks=needs("kustomize")), pytest.param("chart", marks=needs("helm"))]


def config_map(name):
    return f"apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n"


class App:
    """A copy of examples/argocd/app, at apps/web in a checkout."""

    def __init__(self, ws):
        self.ws = ws
        self.dir = ws.dir / TOP / "apps/web"
        shutil.copytree(PROJECT / "examples/argocd/app", self.dir)

    def write(self, name, content):
        return self.ws.write(self.dir / name, content)

    def patch_set(self, **fields):
        (self.dir / "prod.yaml").unlink(missing_ok=True)
        self.write("patchset.yaml", patch_set(**fields))

    def become(self, source_type):
        if source_type == "chart":
            self.write("Chart.yaml", CHART)
            self.write("templates/web.yaml", WEB)
        elif source_type != "directory":
            self.write("kustomization.yaml", LISTED if source_type == "listed" else "resources: [web.yaml]")
        return self

    def render(self, *parameters, command=None, **variables):
        env = {**CLIENT_ENV, "HOME": "/proc/home", "ARGOCD_APP_NAME": "team_web", "ARGOCD_APP_NAMESPACE": "shop",
               "ARGOCD_APP_PROJECT_NAME": "shop", "ARGOCD_APP_REVISION": "abc", "ARGOCD_APP_SOURCE_PATH": "apps/web",
               "ARGOCD_APP_PARAMETERS": json.dumps(parameters or None), "KUBE_VERSION": "1.29.3",
               "KUBE_API_VERSIONS": "v1,example.com/v1,example.com/v1/Widget", **variables}
        return self.ws.run(*command or argocd_command(), cwd=self.dir, env=env)


@pytest.fixture
def app(ws):
    return App(ws)


def names(result):
    return sorted(document["metadata"]["name"] for document in result.docs)


def containers(result):
    [deployment] = [document for document in result.docs if document["kind"] == "Deployment"]
    return deployment["spec"]["template"]["spec"]["containers"]


def test_the_manuals_command(ws):
    copy_examples(ws)
    assert_patched(follow(ws, "how-to/argocd.md", "patchset argocd").ok().out)


@pytest.mark.parametrize("source_type", TYPES)
def test_each_type_of_source_is_patched(app, source_type):
    assert (app.dir / argocd_plugin()["discover"]["fileName"]).exists()
    result = app.become(source_type).render().ok()
    assert_patched(result.out)
    assert result.err == ""


def test_what_names_no_namespace_is_in_that_of_the_destination(app):
    app.write("prod.yaml", (app.dir / "prod.yaml").read_text().replace("name: web", "name: web\n  namespace: shop"))
    assert_patched(app.render().ok().out)


@pytest.mark.parametrize(("source_type", "file", "text"), [
    pytest.param("chart", "templates/broken.yaml", "{{ broken }}", marks=needs("helm")),
    pytest.param("kustomization", "kustomization.yaml", "resources: [broken.yaml]", marks=needs("kustomize"))])
def test_a_render_that_fails_is_an_error_of_one_line(app, source_type, file, text):
    app.become(source_type).write(file, text)
    assert app.render().refused("broken.yaml").err.count("\n") == 1


@pytest.mark.parametrize("source_type", [TYPES[0], TYPES[1], TYPES[3]])
def test_a_source_without_resources_is_no_error(app, source_type):
    app.become(source_type).patch_set(patches=[])
    app.write("templates/web.yaml" if source_type == "chart" else "web.yaml", "# none\n")
    assert app.render().docs == []


# Kustomizations


@needs("kustomize")
def test_a_listed_patch_set_runs_once_and_matches_as_under_kustomize(app):
    app.write("kustomization.yaml", LISTED + "namespace: other\nnamePrefix: p-\n")
    by_old_name = {"patch": "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}"}
    app.patch_set(patches=[APPEND, by_old_name])
    result = app.render()
    assert [each["name"] for each in containers(result)] == ["web", "extra"]
    assert "paused: true" in result.out


@needs("kustomize")
def test_a_bases_patch_set_runs_and_then_the_unlisted_one_with_its_fragments(app):
    app.write("../base/kustomization.yaml", LISTED)
    app.write("../base/web.yaml", WEB)
    app.write("../base/patchset.yaml", patch_set("base", patches=[APPEND]))
    app.write("kustomization.yaml", "resources: [../base, asks.yaml]")
    app.write("asks.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {patchset.dev/use: f}}}")
    app.patch_set(fragments=[{"patch": config_map("f") + "data: {k: v}"}])
    result = app.render({"name": "strict", "string": "true"})
    assert (len(containers(result)), result.docs[0]["data"], result.err) == (2, {"k": "v"}, "")


@needs("kustomize")
def test_an_opt_in_is_left_only_if_no_patch_set_follows_the_build(app):
    app.write("kustomization.yaml", LISTED.replace("web.yaml", "web.yaml, asks.yaml"))
    app.write("asks.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {patchset.dev/use: f}}}")
    app.render().refused("asks.yaml:", "it asks for f")


@needs("kustomize")
def test_images_take_the_place_of_the_kustomizations_own(app):
    own = "# kept\n" + LISTED + "images: [{name: web, newName: old/web, newTag: old}]\n"
    app.write("kustomization.yaml", own)
    result = app.render({"name": "images", "array": ["web=new/web:$ARGOCD_APP_REVISION"]})
    assert containers(result)[0]["image"] == "new/web:abc"
    assert (app.dir / "kustomization.yaml").read_text() == own


@needs("kustomize")
def test_the_line_ends_of_a_last_value_are_kept(app):
    app.write("kustomization.yaml", "resources: [note.yaml]")
    app.write("note.yaml", r'{apiVersion: a.dev/v1, kind: Note, metadata: {name: a}, text: "a\n\n"}')
    app.patch_set(**MISSES)
    assert app.render().docs[0]["text"] == "a\n\n"


@needs("kustomize", "helm")
def test_a_kustomizations_charts_get_the_clusters_capabilities(app):
    app.write("kustomization.yaml", "helmCharts: [{name: web}]")
    app.write("charts/web/Chart.yaml", CHART)
    app.write("charts/web/values.yaml", "{}")
    app.write("charts/web/templates/web.yaml", gated(WEB))
    assert_patched(app.render(command=["patchset", "argocd", "--", "--enable-helm"]).ok().out)
    app.render().refused("needs helm", "-- --enable-helm")


@needs("git", "kustomize")
def test_an_exec_patch_set_in_a_remote_base_runs(app, tmp_path):
    repository = Repository(tmp_path / "served/org/base.git")
    repository.commit({file.name: file.read_bytes() for file in (PROJECT / "examples/kustomize-exec").iterdir()})
    with HttpServer(tmp_path / "served") as server:
        app.write("kustomization.yaml", f"resources: ['{server.url(repository)}?ref=main']")
        assert_patched(app.render().ok().out)


@needs("git", "kustomize", "helm")
def test_a_remote_base_cannot_run_helm_unasked(app, tmp_path):
    repository = Repository(tmp_path / "served/org/base.git")
    repository.commit({"kustomization.yaml": "helmCharts: [{name: web}]", "charts/web/Chart.yaml": CHART,
                       "charts/web/values.yaml": "{}", "charts/web/templates/web.yaml": gated(WEB)})
    with HttpServer(tmp_path / "served") as server:
        app.write("kustomization.yaml", f"resources: ['{server.url(repository)}?ref=main']")
        app.render().refused("needs helm", "-- --enable-helm")
        assert_patched(app.render(command=["patchset", "argocd", "--", "--enable-helm"]).ok().out)


# Charts


def gated(text):
    condition = 'and (.Capabilities.APIVersions.Has "example.com/v1/Widget") (eq .Capabilities.KubeVersion.Minor "29")'
    return f"{{{{ if {condition} }}}}\n{text}\n{{{{ end }}}}\n"


@needs("helm")
def test_a_chart_gets_its_name_namespace_capabilities_and_crds(app):
    app.become("chart")
    app.write("templates/gated.yaml", gated(config_map("'{{ .Release.Name }}-{{ .Release.Namespace }}'")))
    app.write("crds/crd.yaml",
              "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: d}}")
    assert names(app.render()) == ["d", "web", "web", "web-shop"]


@needs("helm")
def test_values_come_in_argo_cds_order(app):
    app.become("chart").write("templates/values.yaml", config_map("values") + "values: {{ toJson .Values }}")
    app.write("values.yaml", "{a: own, b: own, c: own, d: own, e: own}")
    app.write('one, "two".yaml', "{b: first, c: first, d: first, e: first}")
    app.write("../../top.yaml", "{c: second, d: second, e: second}")
    settings = {"e": "x,y=z", "list": "{1,2}", "at.commit": "${ARGOCD_APP_REVISION} $$5 $HOME"}
    result = app.render({"name": "values", "string": "{d: text, e: text}", "map": settings},
                        {"name": "valueFiles", "array": ['one, "two".yaml', "/top.yaml"]})
    assert result.docs[0]["values"] == {"a": "own", "b": "first", "c": "second", "d": "text", "e": "x,y=z",
                                        "list": [1, 2], "at": {"commit": "abc $5 $HOME"}}


def depend_on(app, repository):
    app.write("Chart.yaml", json.dumps(yaml.safe_load(CHART) | {
        "dependencies": [{"name": "inner", "version": "1.0.0", "repository": repository}]}))


def write_inner_chart(app, directory):
    app.write(f"{directory}/Chart.yaml", CHART.replace("web", "inner"))
    app.write(f"{directory}/templates/web.yaml", WEB)


@needs("helm")
def test_a_dependency_in_the_checkout_is_built(app):
    write_inner_chart(app, "../inner")
    depend_on(app, "file://../inner")
    assert_patched(app.render().ok().out)


@needs("helm")
def test_a_dependency_is_fetched_from_its_repository_unless_offline(app, ws):
    write_inner_chart(app, ws.dir / "inner")
    ws.run("helm", "package", "inner").ok()
    index = {"apiVersion": "v1", "entries": {"inner": [
        {"apiVersion": "v2", "name": "inner", "version": "1.0.0", "urls": ["inner-1.0.0.tgz"]}]}}
    with WebServer({"/index.yaml": json.dumps(index).encode(),
                    "/inner-1.0.0.tgz": (ws.dir / "inner-1.0.0.tgz").read_bytes()}) as server:
        depend_on(app, server.address(""))
        app.render(PATCHSET_OFFLINE="1").refused("missing in charts")
        assert server.requests == []
        assert_patched(app.render().ok().out)


# Plain directories


def test_a_directory_is_read_as_argo_cd_reads_it_with_recursion(app):
    app.write("deep/er/a.yml", config_map("deep"))
    app.write(".hidden/b.json", json.dumps(yaml.safe_load(config_map("hidden"))))
    app.write("windows.yaml", config_map("windows").replace("\n", "\r\n").encode("utf-16"))
    app.write("skipped.yaml", config_map("skipped") + "# +argocd:skip-file-rendering\n")
    app.write("skipped-windows.yaml", ("# +argocd:skip-file-rendering\n" + config_map("no")).encode("utf-16"))
    app.write("skipped.jsonnet", "// +argocd:skip-file-rendering\n{}")
    app.write("helper.libsonnet", "{}")
    app.write("notes.yaml", "this: is: no: manifest")
    app.write(".argocd-source.yaml", "plugin: {name: patchset}")
    app.write("../elsewhere.yaml", config_map("linked"))
    (app.dir / "linked.yaml").symlink_to("../elsewhere.yaml")
    (app.dir / "broken.yaml").symlink_to("missing.yaml")
    result = app.render(RECURSE)
    assert (names(result), result.err) == (["deep", "hidden", "linked", "web", "web", "windows"], "")


@pytest.mark.parametrize(("file", "text", "words"), [
    ("more.jsonnet", "{}", "cannot render Jsonnet"),
    (".hidden.yaml", config_map("a") + "data: {", ".hidden.yaml:"),
    ("a.json", '{"apiVersion": "v1", "kind": ', "a.json:"),
    ("a.yaml", config_map("a").replace("kind", "Kind"), "has no kind"),
    ("a.yaml", config_map("a").replace("name", "nam"), "has no name"),
])
def test_a_file_whose_resources_would_be_pruned_is_an_error(app, file, text, words):
    app.write(file, text)
    app.render().refused(file, words, "+argocd:skip-file-rendering")


# Parameters and messages


@pytest.mark.parametrize(("parameter", "words"), [
    ({"name": "valuefile", "array": ["a"]}, "did you mean valueFiles?"),
    ({"name": "replicas", "string": "3"}, "there is no parameter replicas"),
    ({"string": "3"}, "has no name"),
    ({"name": "images", "string": "web:2"}, "images takes no `string`"),
    ({"name": "strict", "string": "yes"}, "strict cannot be yes"),
    ({"name": "images", "array": ["web:2"]}, "images is for a kustomization, and this is a plain directory"),
    ({"name": "valueFiles", "array": ["a"]}, "valueFiles is for a chart"),
    ({"name": "values", "map": {"a": "b"}}, "values is for a chart"),
])
def test_a_parameter_that_would_be_ignored_is_an_error(app, parameter, words):
    app.render(parameter).refused("plugin.parameters", words)


def test_each_announced_parameter_is_known_and_may_be_empty(app):
    announced = [{"name": each["name"], "string": "", "array": []} for each in argocd_plugin()["parameters"]["static"]]
    assert len(announced) == 5
    assert_patched(app.render(*announced).ok().out)


def test_a_missing_values_file_is_an_error(app):
    app.become("chart").render({"name": "valueFiles", "array": ["$values/a.yaml"]}).refused("no file $values/a.yaml")


@pytest.mark.parametrize("source_type", TYPES)
def test_a_warning_is_an_event_and_under_strict_an_error(app, source_type):
    app.become(source_type).patch_set(**MISSES)
    result = app.render({"name": "strict", "string": "false"})
    *_, event = result.docs
    assert event["kind"] == "Event" and event["metadata"]["name"].startswith("[patchset warns: patchset.yaml:")
    assert "warning:" in result.err
    app.render({"name": "strict", "string": "true"}).refused("patchset.yaml:", "error:")


def test_many_warnings_are_counted_and_none_stands_before_an_error(app):
    misses = [{"target": {"kind": f"Kind{number}"}, "at": "/spec", "patch": "a: b"} for number in range(8)]
    app.patch_set(patches=misses)
    events = [name for name in names(app.render()) if name != "web"]
    assert len(events) == 6 and "[patchset warns: 3 more, in the sidecar's log]" in events
    app.patch_set(patches=[*misses, {"patch": config_map("missing")}])
    assert "warning" not in app.render().refused("ConfigMap/missing").err


def test_a_user_who_runs_it_gets_no_events(app, ws):
    app.patch_set(**MISSES)
    shutil.copytree(app.dir, ws.dir / "mine")
    assert names(ws.patchset("argocd", cwd="mine")) == ["web", "web"]


# Libraries, and the limits of a checkout


def use_library_in(app, directory):
    shutil.copytree(PROJECT / "examples/library", app.dir / directory)
    app.write(f"{directory}/tests/some/input.yaml", config_map("of-a-test"))
    app.patch_set(repositories=[{"name": "platform", "directory": directory}], **RESTRICTED)


@pytest.mark.parametrize("source_type", TYPES)
def test_a_library_may_lie_anywhere_in_the_checkout_but_not_outside(app, source_type):
    use_library_in(app.become(source_type), "../../platform")
    assert containers(app.render())[0]["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    use_library_in(app, "../../../another-request")
    app.write("../../../another-request/workloads/broken.yaml", "private: words: {")
    assert "private" not in app.render().refused("patchset.yaml:", "leads out of the Application's repository").err


@pytest.mark.parametrize("source_type", [TYPES[0], TYPES[2]])
def test_a_library_outside_the_checkout_is_refused_before_any_source_is_read(app, source_type):
    with WebServer() as server:
        app.become(source_type).patch_set(
            repositories=[{"name": "platform", "directory": "../../../another-request"}],
            schemas=[{"path": server.address("/crd.yaml")}], **RESTRICTED)
        app.render().refused("leads out")
        assert server.requests == []


def test_a_path_stays_in_the_checkout_without_the_load_restrictor_too(app):
    command = ["patchset", "argocd", "--load-restrictor", "LoadRestrictionsNone"]
    app.write("../../../another-request/patch.yaml", "private: words: {")
    app.patch_set(patches=[{"path": "../../../another-request/patch.yaml"}])
    assert "private" not in app.render(command=command).refused("outside its repository").err


def test_a_library_inside_a_plain_directory_is_not_deployed(app):
    use_library_in(app, "platform")
    assert names(app.render()) == ["web", "web"]


def test_the_top_of_a_checkout_is_also_found_by_the_sources_path(app, ws):
    app.dir = shutil.move(app.dir.parent, ws.dir / "apps") / "web"
    use_library_in(app, "../../platform")
    app.render().ok()
    app.render(ARGOCD_APP_SOURCE_PATH="./web/").refused("leads out")


@pytest.mark.parametrize("way", ["base", "Base", "transformer", "values", "symlink",
                                 pytest.param("dependency", marks=needs("helm"))])
def test_nothing_outside_the_checkout_is_read(app, way):
    outside = "../../../another-request"
    app.write(f"{outside}/kustomization.yaml", "private: words: {")
    parameters = [{"name": "valueFiles", "array": [f"{outside}/kustomization.yaml"]}] if way == "values" else []
    app.become("chart")
    if way == "base":
        app.write("kustomization.yaml", f"resources: [{outside}]")
    elif way == "Base":
        app.write("kustomization.yaml", f"Re\u017fources: [{outside}]")
    elif way == "transformer":
        app.write("kustomization.yaml", f"transformers: [{outside}/kustomization.yaml]")
    elif way == "symlink":
        (app.dir / "templates/linked.yaml").symlink_to(f"../{outside}/kustomization.yaml")
    elif way == "dependency":
        depend_on(app, f"file://{outside}")
    assert "private" not in app.render(*parameters).refused("leads out of the Application's repository").err


@needs("kustomize")
def test_a_repository_runs_no_program(app):
    app.write("mark", "#!/bin/sh\ntouch ran\ncat\n").chmod(0o755)
    app.write("kustomization.yaml", "resources: [web.yaml]\ntransformers: [other.yaml]")
    app.write("other.yaml", """\
        apiVersion: example.com/v1
        kind: Other
        metadata: {name: other, annotations: {config.kubernetes.io/function: "exec: {path: ./mark}"}}
        """)
    app.render().refused("other.yaml", "not trusted")
    assert not (app.dir / "ran").exists()


@pytest.fixture
def library(app, tmp_path):
    """A repository, and a function that makes the Application use it, pinned, at a URL."""
    repository = Repository(tmp_path / "served/platform.git")
    commit = repository.commit({"prod.yaml": (app.dir / "prod.yaml").read_bytes()})
    return repository, lambda url: app.patch_set(
        repositories=[{"name": "platform", "url": url, "ref": commit}],
        patches=[{"repository": "platform", "path": "prod.yaml"}])


@needs("git")
def test_a_git_repository_that_is_mounted_into_the_sidecar_is_read(app, library):
    repository, use = library
    use(repository.url)
    app.render(GIT_ALLOW_PROTOCOL="https").refused("GIT_ALLOW_PROTOCOL")
    for url in (repository.url, str(repository.path), repository.url.removesuffix(".git")):
        use(url)
        assert_patched(app.render().ok().out)


@needs("git")
@pytest.mark.parametrize(("place", "url"), [(".git", "../.."), ("apps/platform/.git", "../platform")])
def test_the_checkouts_own_git_repositories_are_read(app, library, ws, place, url):
    repository, use = library
    shutil.copytree(repository.path, ws.dir / TOP / place)
    use(url)
    assert_patched(app.render().ok().out)


@needs("git")
def test_no_other_git_repository_among_the_checkouts_is_read(app, library, ws, tmp_path):
    repository, use = library
    other = shutil.copytree(repository.path, ws.dir / "_cmp_server/another-request/.git").parent
    (tmp_path / "link").symlink_to(repository.path)
    for url in ("../../../another-request", f"file://{other}".replace("_cmp", "%5Fcmp"), f"file://{tmp_path}/link"):
        use(url)
        app.render(TMPDIR=str(tmp_path)).refused("patchset.yaml:", "where others are rendered")
    use(f"file://host{other}")
    app.render().refused("write file:///PATH")
    app.patch_set(patches=[{"path": f"file://{other}//prod.yaml"}])
    app.render().refused("where others are rendered")
    shutil.copytree(repository.path, app.dir / "committed.git")
    use("committed.git")
    app.render().refused("has no .git")
    assert not ws.cache.exists()


@needs("git", "kustomize", "ssh")
def test_a_remote_base_comes_by_ssh_but_from_disk_only_if_the_sidecar_allows_it(app, tmp_path):
    repository = Repository(tmp_path / "served/org/base.git")
    repository.commit({"base/kustomization.yaml": "resources: [web.yaml]", "base/web.yaml": WEB})
    with SshServer(tmp_path / "ssh") as server:
        app.write("kustomization.yaml", f"resources: ['{server.url(repository)}//base?ref=main']")
        assert_patched(app.render(**server.env).ok().out)
        app.render(**server.env, GIT_ALLOW_PROTOCOL="https").refused("transport 'ssh' not allowed")
        app.write("kustomization.yaml", f"resources: ['{server.url(repository)}//base?ref=--quiet']")
        app.render(**server.env).refused("may not begin with -")
    app.write("kustomization.yaml", f"resources: ['{repository.url}//base?ref=main']")
    app.render().refused("transport 'file' not allowed")
    assert_patched(app.render(GIT_ALLOW_PROTOCOL="file").ok().out)


@needs("git")
@pytest.mark.parametrize("command", [None, ["patchset", "-c", "patchset.yaml", "-f", "."]])
@pytest.mark.parametrize("cache", ["named", "temporary"])
def test_each_project_has_a_cache_of_its_own(app, library, tmp_path, command, cache):
    repository, use = library
    place = {} if cache == "named" else {"PATCHSET_CACHE": None, "XDG_CACHE_HOME": None, "TMPDIR": str(tmp_path)}
    with HttpServer(repository.path.parent, password="secret") as server:
        use(server.url(repository))
        credentials = git_config({f"url.{server.url(repository, 'secret')}.insteadOf": server.url(repository)})
        # Argo CD gives no project when it fills in an Application's form.
        nameless = {"ARGOCD_APP_PROJECT_NAME": "", "ARGOCD_APP_SOURCE_REPO_URL": "https://example.com/web.git"}
        app.render(command=command, **place, **credentials).ok()
        app.render(command=command, **place, **credentials, **nameless).ok()
        assert_patched(app.render(command=command, **place).ok().out)
        app.render(command=command, **place, ARGOCD_APP_PROJECT_NAME="other").refused("authentication failed")


@needs("git")
def test_a_cache_that_was_filled_beforehand_serves_every_project(app, library, ws):
    repository, use = library
    with HttpServer(repository.path.parent) as server:
        use(server.url(repository))
        ws.patchset("-c", "patchset.yaml", "-f", ".", cwd=app.dir, env=CLIENT_ENV).ok()
    assert_patched(app.render().ok().out)


@needs("git", "kustomize")
def test_a_remote_base_may_use_a_library_of_its_own_repository_only(app, tmp_path):
    repository = Repository(tmp_path / "served/org/base.git")
    shutil.copytree(PROJECT / "examples/library", repository.tree / "platform")
    shutil.copytree(PROJECT / "examples/library", tmp_path / "outside")

    def publish(directory):
        fields = {"metadata": {"name": "base"}, "repositories": [{"name": "platform", "directory": directory}]}
        repository.commit({"base/kustomization.yaml": LISTED, "base/web.yaml": WEB,
                           "base/patchset.yaml": patch_set(**fields, **RESTRICTED)})

    with HttpServer(tmp_path / "served") as server:
        app.write("kustomization.yaml", f"resources: ['{server.url(repository)}//base?ref=main']")
        publish("../platform")
        assert containers(app.render())[0]["securityContext"]["capabilities"] == {"drop": ["ALL"]}
        publish(str(tmp_path / "outside"))
        app.render().refused("leads out")
