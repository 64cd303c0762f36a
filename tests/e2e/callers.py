"""Runs the manual's own commands on a copy of the examples, and knows what they should give."""
import re
import shutil

import yaml

from support import PROJECT, documents


def copy_examples(ws):
    for name in ("examples", "fn"):
        shutil.copytree(PROJECT / name, ws.dir / name)


def copy_exec_example_without_guard(ws, name):
    directory = shutil.copytree(PROJECT / "examples/kustomize-exec", ws.dir / name, ignore=shutil.ignore_patterns("*guard*"))
    for file in (directory / "kustomization.yaml", directory / "patchset.yaml"):
        file.write_text(re.sub(r"(- patch: \|\n)?.*patchset-guard.*\n", "", file.read_text()))
    return directory


def block(page, words, language="sh"):
    """The one code block of docs/`page` that contains `words`."""
    text = (PROJECT / "docs" / page).read_text()
    [found] = [code for code in re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S) if words in code]
    return found


def token_recipe(address):
    """The manual's commands that give git a token, for the server at `address`."""
    return block("reference/git.md", "GIT_CONFIG_COUNT").replace("https://git.example.com", address)


def follow(ws, page, words, env=None):
    """Runs that block as a reader would, with an empty home directory."""
    home = ws.dir.parent / "home"
    home.mkdir(exist_ok=True)
    unset = {name: None for name in ws.env if name.startswith(("XDG_", "HELM_", "KUSTOMIZE_"))}
    return ws.run("bash", "-ec", block(page, words), env={**unset, "HOME": str(home), **(env or {})})


def edit(ws, name, old, new):
    text = ws.read(name)
    assert old in text
    ws.write(name, text.replace(old, new).encode())


def by_kind(resources):
    return sorted(resources, key=lambda resource: resource["kind"])


def assert_patched(text):
    """`text` is the web.yaml that the callers' examples share, after their prod.yaml, and nothing else."""
    deployment, service = documents((PROJECT / "examples/kustomize-exec/web.yaml").read_text())
    deployment["spec"]["replicas"] = 3
    service["spec"]["type"] = "LoadBalancer"
    assert by_kind(documents(text)) == [deployment, service]


def argocd_plugin():
    return yaml.safe_load((PROJECT / "fn/argocd/plugin.yaml").read_text())["spec"]


def argocd_command():
    generate = argocd_plugin()["generate"]
    return generate["command"] + generate.get("args", [])


ARGOCD_VARIABLES = {"ARGOCD_APP_NAME": "team_web", "ARGOCD_APP_NAMESPACE": "shop", "ARGOCD_APP_REVISION": "0" * 40,
                    "ARGOCD_APP_PARAMETERS": "null"}
