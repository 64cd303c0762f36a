"""Small repositories to compile, and builds of them by kustomize with plugins off."""
import json

from migration import WEB, files, write_base
from support import Result, Workspace

HEAD = "apiVersion: patchset.dev/v1\nkind: PatchSet\nmetadata:\n  name: {}\n"
# kustomize has this patch itself, while the next one depends on the resources.
SCALE = "- target: {kind: Deployment}\n  patch: '[{op: replace, path: /spec/replicas, value: 3}]'\n"
PULL = "- at: $containers/*\n  options: {unlessSet: [/imagePullPolicy]}\n  patch: 'imagePullPolicy: Always'\n"
CREATE = "- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {key: one}}\n"
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ntransformers: [patchset.yaml]\n"
API = WEB.replace("web", "api")
NO_RESTRICTOR = ("--load-restrictor", "LoadRestrictionsNone")


def source(entries: str, name: str = "test") -> str:
    return f"{HEAD.format(name)}patches:\n{entries}"


def write_overlay(ws: Workspace, name: str = "prod", entries: str = SCALE) -> None:
    write_base(ws)
    ws.write(f"{name}/patchset.yaml", source(entries))
    ws.write(f"{name}/kustomization.yaml", "resources:\n- ../base\ntransformers:\n- patchset.yaml\n")


def plain_build(ws: Workspace, name: str = "prod", *flags: str) -> str:
    return ws.run("kustomize", "build", *flags, name).ok().out


def results(done: Result) -> dict[str, str]:
    """By path: `compiled`, `unchanged`, or the reason why it was left."""
    rows = json.loads(done.out)["patchSets"]
    assert all((row["result"] == "left") == bool(row["reason"]) for row in rows)
    return {row["path"]: row["reason"] or row["result"] for row in rows}


def compile_all(ws: Workspace, *names: str, flags: tuple[str, ...] = (),
                build_flags: tuple[str, ...] = ()) -> dict[str, str]:
    """Compiles everything, and checks the builds of `names` and that nothing is out of date afterwards."""
    rest = ("--", *build_flags) if build_flags else ()
    wanted = [ws.patchset("-k", name, *rest).ok().out for name in names]
    found = results(ws.patchset("compile", "-o", "json", *flags, *rest).ok())
    assert [plain_build(ws, name, *build_flags) for name in names] == wanted
    assert ws.patchset("compile", "--check", *rest).ok().out == ""
    return found


def reason_for_leaving(ws: Workspace, *arguments: str) -> str:
    """Why the one PatchSet is left, once it is clear that no file has changed."""
    before = files(ws)
    done = ws.patchset("compile", "-o", "json", *arguments)
    assert done.status == 1, done.err
    assert files(ws) == before
    [reason] = results(done).values()
    assert all(part in done.err for part in reason.split(": "))
    return reason
