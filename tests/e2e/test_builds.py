"""`-k` has the real kustomize build a tree, with every PatchSet running in this binary."""
import json
import os
import shutil
import signal
import subprocess
import time

import pytest
import yaml

from callers import assert_patched, copy_examples, follow
from support import BINARY, PROJECT

pytestmark = pytest.mark.needs("kustomize", "kubectl")

WEB = """\
# The shop's front.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: web
        image: web:1
"""
DECLARATIONS = {
    "plugin": "",
    "exec": "  annotations:\n    config.kubernetes.io/function: 'exec: {path: /nowhere/patchset}'\n",
    "container": "  annotations:\n    config.kubernetes.io/function: 'container: {image: patchset:none}'\n",
}


def config(name, body, route="plugin"):
    return f"apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata:\n  name: {name}\n{DECLARATIONS[route]}{body}"


def setting(field):
    return f"patches:\n- target: {{kind: Deployment}}\n  at: /spec\n  patch: |\n    {field}\n"


def shop(ws, route="plugin"):
    """A base, a Component and an overlay, each with a PatchSet."""
    ws.write("base/web.yaml", WEB)
    ws.write("base/kustomization.yaml", "resources: [web.yaml]\ntransformers: [patchset.yaml]\n")
    ws.write("base/patchset.yaml", config("base", setting("minReadySeconds: 5"), route))
    ws.write("paused/kustomization.yaml", "kind: Component\ntransformers: [patchset.yaml]\n")
    ws.write("paused/patchset.yaml", config("paused", setting("paused: true"), route))
    ws.write("prod/kustomization.yaml", """\
        namePrefix: prod-
        resources: [../base]
        components: [../paused]
        transformers: [patchset.yaml]
        configMapGenerator: [{name: settings, files: [a=settings.txt]}]
        """)
    ws.write("prod/settings.txt", "x")
    ws.write("prod/patchset.yaml", config("prod", "patches:\n- path: scale.yaml\n", route))
    ws.write("prod/scale.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  replicas: 3\n")


def spec_of(result):
    return next(each["spec"] for each in result.docs if each["kind"] == "Deployment")


def files_of(ws):
    return {path: path.read_bytes() for path in ws.dir.rglob("*") if path.is_file()}


def only_on_path(ws, *programs):
    directory = ws.dir.parent / "bin"
    directory.mkdir()
    for program in programs:
        (directory / program).symlink_to(shutil.which(program))
    return {"PATH": str(directory)}


@pytest.mark.parametrize("route", DECLARATIONS)
def test_each_route_prints_what_kustomize_prints_and_leaves_no_trace(ws, route, tmp_path):
    shop(ws)
    home = {"KUSTOMIZE_PLUGIN_HOME": str(PROJECT / "fn/kustomize/plugin")}
    expected = ws.run("kustomize", "build", "--enable-alpha-plugins", "prod", env=home).ok().out
    shop(ws, route)
    before, scratch = files_of(ws), tmp_path / ("long" * 30)
    scratch.mkdir()
    result = ws.patchset("-k", "prod", env={"TMPDIR": str(scratch), **only_on_path(ws, "kustomize")}).ok()
    assert (result.out, result.err) == (expected, "")
    assert {"minReadySeconds": 5, "paused": True, "replicas": 3}.items() <= spec_of(result).items()
    assert files_of(ws) == before
    assert not list(scratch.iterdir())


def test_the_manuals_commands(ws):
    copy_examples(ws)
    assert_patched(follow(ws, "how-to/kustomize.md", "patchset -k").ok().out)
    assert "spec.replicas: 1 -> 3" in follow(ws, "how-to/kustomize.md", "explain -k").ok().out


def test_kubectl_stands_in(ws):
    shop(ws, "exec")
    assert spec_of(ws.patchset("-k", "prod", env=only_on_path(ws, "kubectl")))["replicas"] == 3


def test_without_either(ws):
    shop(ws)
    ws.patchset("-k", "prod", env=only_on_path(ws)).refused("neither kustomize nor kubectl is on PATH")


@pytest.mark.parametrize("route", ["container", "exec"])
def test_warnings_are_at_real_lines_and_strict_fails_on_them(ws, route):
    shop(ws, route)
    ws.write("base/patchset.yaml", config("base", setting("replcas: 5"), route))
    line = ws.read("base/patchset.yaml").splitlines().index("    replcas: 5") + 1
    assert f"base/patchset.yaml:{line}:5: warning:" in ws.patchset("-k", "prod").ok().err
    ws.patchset("-k", "prod", "--strict").refused(f"base/patchset.yaml:{line}:5: error:")


def test_a_fault_in_a_resource_is_at_its_file(ws):
    shop(ws)
    opted_in = "  name: web\n  annotations:\n    patchset.dev/use: tpyo\n"
    ws.write("base/web.yaml", WEB.replace("  name: web\n", opted_in, 1))
    fragment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: typo}\nspec: {replicas: 2}\n"
    ws.write("prod/fragment.yaml", fragment)
    ws.write("prod/patchset.yaml", config("prod", "fragments: [{path: fragment.yaml}]\n"))
    ws.write("base/kustomization.yaml", "resources: [web.yaml]\n")
    ws.write("paused/kustomization.yaml", "kind: Component\nnameSuffix: -a\n")
    result = ws.patchset("-k", "prod").refused("base/web.yaml:7:23: error:", "tpyo")
    assert "kustomize cannot" not in result.err


def test_an_opt_in_that_nothing_serves(ws):
    ws.write("web.yaml", WEB.replace("  name: web\n", "  name: web\n  annotations: {patchset.dev/use: scale}\n", 1))
    ws.write("kustomization.yaml", "resources: [web.yaml]\n")
    assert "web.yaml:6:35: warning: Deployment/web: it asks for scale" in ws.patchset("-k", ".").ok().err
    ws.patchset("-k", ".", "--strict").refused("it asks for scale")


@pytest.mark.parametrize("route", ["plugin", "exec"])
def test_inline_configs_and_directories_of_configs(ws, route):
    ws.write("web.yaml", WEB)
    inline = config("inline", setting("replicas: 4"), route)
    ws.write("kustomization.yaml", yaml.safe_dump({"resources": ["web.yaml"], "transformers": [inline, "configs"]}))
    ws.write("configs/kustomization.yaml", "namePrefix: a-\nresources: [two.yaml]\n")
    ws.write("configs/two.yaml", config("one", setting("paused: true"), route) + "---\n"
             + config("two", setting("minReadySeconds: 2"), route))
    result = ws.patchset("-k", ".")
    assert {"replicas": 4, "paused": True, "minReadySeconds": 2}.items() <= spec_of(result).items()
    assert result.err == ""


def test_declared_flags_and_a_config_map_as_the_config(ws):
    shop(ws)
    ws.write("prod/patchset.yaml", """\
        apiVersion: v1
        kind: ConfigMap
        metadata:
          name: prod
          annotations:
            config.kubernetes.io/function: 'exec: {path: patchset, args: [-p, scale.yaml]}'
        """)
    assert spec_of(ws.patchset("-k", "prod"))["replicas"] == 3


def test_symlinks_and_what_follows_the_dashes(ws):
    shop(ws, "exec")
    (ws.dir / "base/web.yaml").rename(ws.dir / "web.yaml")
    (ws.dir / "base/web.yaml").symlink_to(ws.dir / "web.yaml")
    (ws.dir / "-link").symlink_to("prod")
    refusal = ws.patchset("-k", "prod").refused("prod/kustomization.yaml: error: kustomize cannot build it", "security")
    assert "patchset-build" not in refusal.err
    assert spec_of(ws.patchset("-k./-link", "--", "--load-restrictor", "LoadRestrictionsNone"))["replicas"] == 3


def test_another_exec_function_is_not_skipped_and_not_enabled(ws):
    shop(ws, "exec")
    ws.write("bin/stamp", "#!/bin/sh\nsed s/web:1/web:2/\n").chmod(0o755)
    ws.write("base/stamp.yaml", """\
        apiVersion: example.com/v1
        kind: Stamp
        metadata:
          name: stamp
          annotations: {config.kubernetes.io/function: 'exec: {path: ../bin/stamp}'}
        """)
    ws.write("base/kustomization.yaml", "resources: [web.yaml]\ntransformers: [stamp.yaml]\n")
    ws.patchset("-k", "prod").refused("base/stamp.yaml:5", "would skip Stamp/stamp", "-- --enable-exec")
    assert "web:2" in ws.patchset("-k", "prod", "--", "--enable-exec").ok().out


def test_the_users_other_plugins_still_run(ws):
    shop(ws)
    ws.write("home/example.com/v1/stamp/Stamp", "#!/bin/sh\nsed s/web:1/web:2/\n").chmod(0o755)
    ws.write("base/patchset.yaml", "apiVersion: example.com/v1\nkind: Stamp\nmetadata: {name: stamp}\n")
    assert "web:2" in ws.patchset("-k", "prod", env={"KUSTOMIZE_PLUGIN_HOME": "home"}).ok().out


def test_an_unquoted_ref_is_refused_as_in_a_plain_build(ws):
    shop(ws)
    ws.write("prod/patchset.yaml", config("prod", "repositories: [{name: a, url: ../a, ref: 1.5}]\npatches: []\n"))
    ws.patchset("-k", "prod").refused("was not quoted")


@pytest.mark.parametrize(("base", "words"), [
    ("resources: [../prod]\n", ["cycle: prod -> base -> prod"]),
    ("resources: [gone.yaml]\n", ["kustomize cannot build it", "gone.yaml"]),
    ("resources: [web.yaml\n", ["base/kustomization.yaml:"]),
    ("resources: ['https://example.invalid/a.git']\n", ["--offline forbids", "example.invalid"]),
])
def test_trees_that_do_not_build(ws, base, words):
    shop(ws)
    ws.write("base/kustomization.yaml", base)
    ws.patchset("-k", "prod", "--offline").refused(*words)


@pytest.mark.parametrize("flags", [["-f", "base"], ["-c", "base/patchset.yaml"], ["-i"], ["bundle"]])
def test_flags_that_do_not_go_with_it(ws, flags):
    shop(ws)
    ws.patchset("-k", "prod", *flags).refused("-k")


def test_diff_by_patch_set_and_resource(ws):
    shop(ws, "exec")
    result = ws.patchset("diff", "-k", "prod")
    changed = [line for line in result.out.splitlines() if line[0] in "+-"]
    assert (result.status, changed) == (1, [
        "--- Deployment/web", "+++ Deployment/web\tby base (base/patchset.yaml)", "+  minReadySeconds: 5",
        "--- Deployment/web", "+++ Deployment/web\tby paused (paused/patchset.yaml)", "+  paused: true",
        "--- Deployment/prod-web", "+++ Deployment/prod-web\tby prod (prod/patchset.yaml)", "-  replicas: 1",
        "+  replicas: 3"])
    assert "kubernetes.io" not in result.out


def test_secrets_stay_masked(ws):
    ws.write("kustomization.yaml", """\
        secretGenerator: [{name: key, literals: [a=old-secret]}]
        transformers: [patchset.yaml]
        """)
    ws.write("patchset.yaml", config("a", "patches: [{path: key.yaml}]\n"))
    ws.write("key.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: key}\ndata: {a: bmV3LXNlY3JldA==}\n")
    for command in ("diff", "explain"):
        shown = ws.patchset(command, "-k", ".").out
        assert "***" in shown
        assert "LXNlY3JldA" not in shown


def test_explain_follows_a_resource_through_its_names(ws):
    shop(ws, "container")
    explained = ws.patchset("explain", "-k", "prod", "Deployment/prod-web", "-o", "json").ok()
    resources = json.loads(explained.out)["resources"]
    assert [(each["patchSet"], each["file"], each["line"]) for each in resources] == [
        (name, "base/web.yaml", 2) for name in ("base", "paused", "prod")]
    assert resources[2]["changes"][0]["source"] == {"entry": "patches[0]", "file": "prod/scale.yaml", "line": 5}
    ws.patchset("explain", "-k", "prod", "Deployment/wbe").refused("Deployment/web")


@pytest.mark.parametrize("command", ["diff", "explain"])
def test_files_of_an_overlay_point_to_its_build(ws, command):
    shop(ws)
    arguments = [command, "--strict", "-c", "base/patchset.yaml", "-f", "base"]
    assert ws.patchset(*arguments).err == ""
    result = ws.patchset(*arguments, "prod/")
    assert result.status != 2
    assert "builds on ../paused" in result.err
    assert f"patchset {command} -k prod" in result.err


def test_a_killed_build_leaves_no_copy(ws, tmp_path):
    shop(ws, "exec")
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    ws.write("bin/kustomize", "#!/bin/sh\ntouch started; sleep 60\n").chmod(0o755)
    env = {**ws.env, "TMPDIR": str(scratch), "PATH": f"{ws.dir}/bin:{os.environ['PATH']}"}
    with subprocess.Popen([BINARY, "-k", "prod"], cwd=ws.dir, env=env, stderr=subprocess.PIPE) as process:
        while not (ws.dir / "started").exists() and process.poll() is None:
            time.sleep(0.01)
        assert list(scratch.rglob("web.yaml"))
        process.send_signal(signal.SIGKILL)
        process.communicate()
    assert not list(scratch.iterdir())


class TestInstallPlugin:
    @pytest.fixture
    def home(self, ws):
        return {"HOME": str(ws.dir / "home"), "XDG_CONFIG_HOME": None, "KUSTOMIZE_PLUGIN_HOME": None}

    @pytest.mark.parametrize("variable", ["HOME", "XDG_CONFIG_HOME", "KUSTOMIZE_PLUGIN_HOME"])
    def test_the_one_binary_is_then_enough(self, ws, home, variable):
        shop(ws)
        program = ws.dir / "it's $odd/patchset"
        program.parent.mkdir()
        shutil.copy(BINARY, program)
        env = {**home, variable: str(ws.dir / "chosen"), **only_on_path(ws, "kustomize")}
        assert "Installed " + str(ws.dir / "chosen") in ws.run(program, "install-plugin", env=env).ok().out
        assert "Already" in ws.run(program, "install-plugin", env=env).ok().out
        assert spec_of(ws.run("kustomize", "build", "--enable-alpha-plugins", "prod", env=env))["replicas"] == 3

    @pytest.mark.parametrize("plugins", [None, str(PROJECT / "fn/kustomize/plugin")])
    def test_a_config_cannot_give_the_shim_flags(self, ws, home, plugins):
        shop(ws)
        ws.write("prod/patchset.yaml", config("prod", "argsOneLiner: --log-file planted\npatches: []\n"))
        ws.patchset("install-plugin", env=home).ok()
        env = {**home, "KUSTOMIZE_PLUGIN_HOME": plugins}
        assert "argsOneLiner" in ws.run("kustomize", "build", "--enable-alpha-plugins", "prod", env=env).err
        assert not list(ws.dir.rglob("planted"))

    def test_it_does_not_hide_a_plugin_home_that_is_in_use(self, ws, home):
        ws.write("home/kustomize/plugin/example.com/v1/a/A", "")
        ws.patchset("install-plugin", env=home).ok()
        assert (ws.dir / "home/kustomize/plugin/patchset.dev/v1/patchset/PatchSet").exists()
        assert not (ws.dir / "home/.config").exists()

    def test_it_replaces_a_shim_and_nothing_else(self, ws, home):
        shutil.copytree(PROJECT / "fn/kustomize", ws.dir / "home/.config/kustomize")
        assert "Installed" in ws.patchset("install-plugin", env=home).ok().out
        shim = ws.write("home/.config/kustomize/plugin/patchset.dev/v1/patchset/PatchSet", "#!/bin/sh\nmine\n")
        ws.patchset("install-plugin", env=home).refused("not patchset's shim")
        assert "mine" in shim.read_text()
