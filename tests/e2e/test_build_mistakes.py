"""What `-k` makes of kustomizations and command lines as people write them."""
import json
import shutil

import pytest

from callers import assert_patched
from git_servers import WebServer
from source_support import contents
from callers import copy_exec_example_without_guard
from support import PROJECT

pytestmark = pytest.mark.needs("kustomize")
CHART = {"apiVersion": "v2", "name": "web", "version": "1.0.0"}


@pytest.fixture
def app(ws):
    """Its PatchSet is an exec function, which kustomize skips unless `-k` finds it."""
    return copy_exec_example_without_guard(ws, "app")


@pytest.mark.parametrize("text", [
    "Resources: [web.yaml]\nTransformers: [patchset.yaml]",
    "resources: [web.yaml]\ntransformers: [patchset.yaml]\nTRANSFORMERS: []",
    "resources: [web.yaml]\ntransformers: []\ntransformers: [patchset.yaml]",
    "resources: [web.yaml]\nTransformers: [INLINE]\nconfigmapgenerator: [{name: a, Files: [prod.yaml]}]",
])
def test_a_field_is_found_as_kustomize_finds_it(ws, app, text):
    ws.write("app/kustomization.yaml", text.replace("INLINE", json.dumps(ws.read("app/patchset.yaml"))))
    built = ws.patchset("-k", "app").ok()
    assert "\n  replicas: 3\n" in built.out
    assert (built.out, built.err) == (ws.kustomize_build("app").ok().out, "")


@pytest.mark.parametrize("more", ["", "configMapGenerator: [{name: a, files: [patchset.yaml]}]"])
def test_a_patch_set_that_nothing_lists_is_a_warning(ws, app, more):
    ws.write("app/kustomization.yaml", "resources: [web.yaml]\n" + more)
    built = ws.patchset("-k", "app").ok()
    assert built.out == ws.kustomize_build("app").ok().out and "does not list this file" in built.err
    ws.patchset("-k", "app", "--strict").refused("does not list this file")


def test_a_patch_set_among_the_resources_fails_the_build(ws, app):
    ws.write("app/kustomization.yaml", "resources: [web.yaml, patchset.yaml]")
    ws.kustomize_build("app").ok()
    refusal = ws.patchset("-k", "app").refused("is printed as a resource")
    assert refusal.err.startswith("app/patchset.yaml:") and refusal.err.count("error:") == 1


def test_a_diff_says_that_it_has_no_patch_set_to_show(ws, app):
    (app / "patchset.yaml").unlink()
    ws.write("app/kustomization.yaml", "resources: [web.yaml]\npatches: [{path: prod.yaml}]")
    result = ws.patchset("diff", "-k", "app", "--strict").ok()
    assert result.out == "" and "no PatchSet runs" in result.err


def test_a_misspelt_kind_is_not_taken_for_another_programs(ws, app):
    ws.write("app/patchset.yaml", ws.read("app/patchset.yaml").replace("PatchSet", "Patchset"))
    assert "enable-exec" not in ws.patchset("-k", "app").refused("app/patchset.yaml:2:", "kind: PatchSet").err


@pytest.mark.parametrize(("arguments", "words"), [
    (["-k", "app/kustomization.yaml"], "name the directory"),
    (["-k", "file:///srv/shop.git//app"], "not a URL"),
    (["-k", "app", "--enable-helm"], "go after `--`"),
    (["app"], "a kustomization with -k"),
])
def test_a_habit_from_kustomize_gets_a_hint(ws, app, arguments, words):
    ws.patchset(*arguments).refused(words)


@pytest.mark.needs("helm")
def test_a_chart_is_rendered_without_its_flag_and_never_unpacked_into_the_tree(ws, app):
    ws.write("web/Chart.yaml", json.dumps(CHART))
    ws.write("web/values.yaml", "{}")
    ws.write("web/templates/web.yaml", ws.read("app/web.yaml"))
    ws.run("helm", "package", "web").ok()
    index = {"apiVersion": "v1", "entries": {"web": [CHART | {"urls": ["web.tgz"]}]}}
    pages = {"/index.yaml": json.dumps(index).encode(), "/web.tgz": (ws.dir / "web-1.0.0.tgz").read_bytes()}
    with WebServer(pages) as server:
        ws.write("plain/kustomization.yaml", f"helmCharts: [{{name: web, repo: '{server.address('')}'}}]")
        before = contents(ws.dir / "plain")
        assert len(ws.patchset("-k", "plain", env={"NO_PROXY": "127.0.0.1"}).docs) == 2
        assert contents(ws.dir / "plain") == before

    shutil.copytree(ws.dir / "web", app / "charts/web")
    ws.write("app/kustomization.yaml", "helmCharts: [{name: web}]\ntransformers: [patchset.yaml]")
    assert_patched(ws.patchset("-k", "app").ok().out)


@pytest.mark.needs("helm")
def test_a_chart_in_the_deprecated_field_is_rendered_from_its_home_with_its_values(ws, app):
    ws.write("app/own/web/Chart.yaml", json.dumps(CHART))
    ws.write("app/own/web/templates/web.yaml", ws.read("app/web.yaml").replace("web:1.4", "'{{ .Values.image }}'"))
    ws.write("app/mine.yaml", "image: mine")
    ws.write("app/kustomization.yaml", """\
        helmChartInflationGenerator: [{chartName: web, chartHome: own, values: mine.yaml}]
        transformers: [patchset.yaml]
        """)
    built = ws.patchset("-k", "app").ok().out
    assert "image: mine" in built and built == ws.kustomize_build("app").ok().out


def test_the_command_that_install_plugin_prints_works_with_a_relative_home(ws):
    shutil.copytree(PROJECT / "examples/kustomize-legacy", ws.dir / "DIR")
    env = {"KUSTOMIZE_PLUGIN_HOME": "my plugins"}
    command = ws.patchset("install-plugin", env=env).ok().out.partition("Build with: ")[2]
    assert_patched(ws.run("sh", "-c", command, env=env).ok().out)
