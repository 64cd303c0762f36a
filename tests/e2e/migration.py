"""Small repositories to migrate, and builds of them by kustomize itself."""
import json

from support import PROJECT

WEB = (PROJECT / "examples/migration/before/base/web.yaml").read_text()
SCALE = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: {}\n"
THREE = SCALE.format(3)
# This is long enough to be worth a fragment for two overlays.
LONG_TAIL = "  template:\n    metadata:\n      annotations:\n" + "".join(f"        a{each}: b\n" for each in range(60))
LONG = SCALE + LONG_TAIL
PLUGIN_HOME = {"KUSTOMIZE_PLUGIN_HOME": str(PROJECT / "fn/kustomize/plugin")}


def write_base(ws):
    ws.write("base/web.yaml", WEB)
    ws.write("base/kustomization.yaml", "resources:\n- web.yaml\n")


def write_overlay(ws, name, more="", patch=THREE, base="../base"):
    ws.write(f"{name}/kustomization.yaml", f"resources:\n- {base}\n{more}patches:\n- path: scale.yaml\n")
    ws.write(f"{name}/scale.yaml", patch)


def files(ws):
    return {str(path.relative_to(ws.dir)): path.read_bytes() for path in ws.dir.rglob("*") if path.is_file()}


def builds(ws, *names, flags=()):
    command = ("kustomize", "build", "--enable-alpha-plugins", *flags)
    return [ws.run(*command, name, env=PLUGIN_HOME).ok().out for name in names]


def results(done):
    """By path: `moved`, or the reason why it was left."""
    rows = json.loads(done.out)["kustomizations"]
    assert all(row["result"] == ("left" if row["reason"] else "moved") for row in rows)
    return {row["path"]: row["reason"] or "moved" for row in rows}


def migrate(ws, *names, flags=(), build_flags=()):
    """Migrates everything, and checks the builds of `names` and that a second run changes nothing."""
    before = builds(ws, *names, flags=build_flags)
    done = ws.patchset("migrate", ".", *flags).ok()
    assert builds(ws, *names, flags=build_flags) == before
    written = files(ws)
    ws.patchset("migrate", ".", *flags).ok()
    assert files(ws) == written
    return done
