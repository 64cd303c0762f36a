"""`patchset bundle`: the same result with no files and no network."""
import json
import shutil

import pytest

from git_servers import HttpServer
from source_support import INPUT, PASSWORD, apply, declare, declare_paths, pinned, repo, setting, version
from support import patch_set

pytestmark = pytest.mark.needs("git")

FRAGMENT = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: audited\ndata:\n  audit: 'on'  # from the library\n"
CRD = """\
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: widgets.example.com}
    spec:
      group: example.com
      names: {kind: Widget, plural: widgets}
      scope: Namespaced
      versions:
      - name: v1
        schema:
          openAPIV3Schema:
            type: object
            properties:
              spec:
                type: object
                properties:
                  parts:
                    type: array
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [id]
                    items: {type: object, properties: {id: {type: string}}}
    """


def widget(part):
    return f"apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\nspec:\n  parts:\n  - id: {part}\n"


def bundle(ws, *flags):
    return ws.patchset("bundle", "-c", "set.yaml", *flags)


def run_alone(ws, text, stdin=INPUT):
    """Runs a bundle after every file and the cache are gone, with no program on PATH."""
    for directory in (ws.dir, ws.cache):
        shutil.rmtree(directory, ignore_errors=True)
    ws.write("bundle.yaml", text)
    result = ws.patchset("-c", "bundle.yaml", "--offline", "--frozen", stdin=stdin, env={"PATH": str(ws.dir)})
    assert not ws.cache.exists()
    return result


@pytest.mark.needs("curl")
def test_every_kind_of_source_gives_the_same_bytes(ws, repo):
    repo.commit({"library/audited.yaml": FRAGMENT, "crds/widget.yaml": CRD, "short.yaml": setting("x", "short")})
    ws.write("local/1.yaml", widget("added"))
    ws.write("local/2.json", '[{"op": "add", "path": "/data/json", "value": "x"}]')
    ws.write("defaults.yaml", setting("overwritten", "own"))
    carrier = setting(json.dumps(setting("x", "carried")), "p.yaml").replace("app", "carrier", 1)
    stdin = "---\n".join([INPUT.replace("app\n", "app\n  annotations:\n    patchset.dev/use: audited\n"), widget("own"),
                          carrier])
    with HttpServer(repo.path.parent, PASSWORD) as server:
        server.pages["/download.yaml"] = setting("x", "downloaded").encode()
        ws.write("set.yaml", patch_set(
            repositories=[{"name": "platform", "url": server.url(repo, PASSWORD)}],
            schemas=[{"repository": "platform", "path": "crds"}],
            fragments=[{"repository": "platform", "path": "library/"}],
            patches=[{"repository": "platform", "path": "patches/*.yaml"},
                     {"path": server.url(repo, PASSWORD) + "//short.yaml"},
                     {"path": server.address("/download.yaml", PASSWORD)},
                     {"path": "local/1.yaml"},
                     {"path": "local/2.json", "target": {"name": "app"}},
                     {"path": "defaults.yaml", "options": {"overwrite": False}},
                     {"configMap": {"name": "carrier"}},
                     {"patch": setting("x", "inline")}]))
        direct = ws.patchset("-c", "set.yaml", stdin=stdin)
        bundled = bundle(ws).ok()
    assert set(direct.docs[0]["data"]) == {"own", "audit", "version", "short", "downloaded", "json", "carried",
                                           "inline"}
    assert len(direct.docs[1]["spec"]["parts"]) == 2
    assert "horse" not in bundled.out + bundled.err
    assert run_alone(ws, bundled.raw, stdin).ok().raw == direct.raw


@pytest.mark.parametrize("text", [
    setting("|+\n    kept\n\n").encode(),
    setting("|\n    no final newline").rstrip("\n").encode(),
    setting("|\n    trailing  \n    \ttab").encode(),
    ("\n  # indented first\n" + setting('"größe \u00a0\U0001F600"')).encode(),
    setting("crlf  # comment").replace("\n", "\r\n").encode(),
    setting("bom").encode("utf-8-sig"),
    setting("größe").encode("utf-16"),
], ids=["kept newlines", "no final newline", "blanks", "unicode", "crlf", "bom", "utf-16"])
def test_files_are_carried_exactly(ws, text):
    ws.write("p.yaml", text)
    declare_paths(ws, "p.yaml")
    direct = apply(ws)
    assert version(direct)
    assert run_alone(ws, bundle(ws).ok().raw).ok().raw == direct.raw


def test_it_holds_the_pinned_commit_and_messages_still_name_it(ws, repo):
    commit = repo.commit({"patches/app.yaml": setting("one").replace("app", "absent")})
    repo.commit({"patches/app.yaml": setting("two")})
    declare(ws, repo.url, **pinned("main", commit))
    run_alone(ws, bundle(ws).ok().raw).refused(f"platform@{commit[:12]}/patches/app.yaml:", "absent")


@pytest.mark.parametrize("on_repository, on_entry, patched", [
    ({"deny": [{"name": "b"}]}, {}, "a c"),
    ({"allow": [{"name": "a"}, {"name": "b"}]}, {"allow": [{"name": "b"}, {"name": "c"}]}, "b"),
    ({"allow": [{"name": "a"}, {"name": "b"}]}, {"deny": [{"name": "a"}]}, "b"),
    ({"deny": [{"name": "a"}]}, {"deny": [{"name": "b"}]}, "c")])
def test_bounds_are_kept(ws, repo, on_repository, on_entry, patched):
    repo.commit({"all.yaml": setting("one").replace("app", "'*'")})
    ws.write("set.yaml", patch_set(repositories=[{"name": "platform", "url": repo.url, **on_repository}],
                                   patches=[{"repository": "platform", "path": "all.yaml", **on_entry}]))
    stdin = "---\n".join(INPUT.replace("app", name) for name in "abc")
    result = run_alone(ws, bundle(ws).ok().raw, stdin)
    assert [item["metadata"]["name"] for item in result.docs if "version" in item["data"]] == patched.split()


def test_a_bundle_of_a_bundle_is_the_same(ws, repo):
    declare(ws, repo.url)
    first = bundle(ws).ok().raw
    ws.write("set.yaml", first)
    assert bundle(ws).ok().raw == first


def test_a_failing_source_gives_no_bundle(ws, repo):
    declare(ws, repo.url, "patches", "absent")
    bundle(ws).refused("platform", "absent")
    declare(ws, repo.url)
    bundle(ws, "--frozen").refused("platform", "not pinned")


@pytest.mark.needs("kustomize")
def test_kustomize_runs_a_bundle(ws, repo):
    declare(ws, repo.url)
    ws.write("bundle.yaml", bundle(ws).ok().raw)
    shutil.rmtree(repo.path)
    ws.write("app.yaml", INPUT)
    ws.write("kustomization.yaml", "resources: [app.yaml]\ntransformers: [bundle.yaml]\n")
    assert version(ws.kustomize_build()) == "one"
