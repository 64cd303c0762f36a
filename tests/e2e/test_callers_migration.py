"""What the pages on migrating and sharing say about kustomize and patchset, checked against both."""
import pytest
import yaml

from callers import block, copy_examples, copy_exec_example_without_guard, follow
from migration import builds
from support import PROJECT, documents, patch_set

pytestmark = pytest.mark.needs("kustomize")


@pytest.fixture(autouse=True)
def examples(ws):
    copy_examples(ws)


def tree(directory):
    return {str(path.relative_to(directory)): path.read_text() for path in directory.rglob("*") if path.is_file()}


def test_the_commands_keep_the_builds_and_share_turns_before_into_after(ws):
    page = "how-to/share.md"
    assert follow(ws, "how-to/migrate.md", "cp -r").ok().out.startswith(block("how-to/migrate.md", "3 moved", "text"))
    assert follow(ws, page, "cp -r").ok().out.startswith(block(page, "saves", "text"))
    assert ws.read("store/prod/patches/patchset.yaml").endswith(block(page, "use:", "yaml"))
    assert tree(ws.dir / "store") == tree(ws.dir / "examples/migration/after")
    built = [builds(ws, f"{top}/staging", f"{top}/prod") for top in ("examples/migration/before", "shop", "store")]
    assert built[0] == built[1] == built[2]


PROD = "examples/migration/before/prod"
SKIPPING = [("kustomize", "build"), pytest.param(("kubectl", "kustomize"), marks=pytest.mark.needs("kubectl"))]


@pytest.mark.parametrize("build", SKIPPING)
def test_a_skipped_function_is_silent_without_the_guard_and_fails_with_it(ws, build):
    silent = ws.run(*build, "--enable-alpha-plugins", copy_exec_example_without_guard(ws, "bare"))
    assert silent.err == "" and silent.docs[1]["spec"]["replicas"] == 1
    ws.patchset("migrate", PROD, "--via", "exec").ok()
    for directory in (PROD, "examples/kustomize-exec"):
        guarded = ws.run(*build, "--enable-alpha-plugins", directory)
        assert guarded.status != 0 and guarded.out == ""
        assert block("how-to/kustomize.md", "did not run", "text").strip() in guarded.err


def test_the_guard_in_the_example_is_the_one_that_migrate_writes(ws):
    ws.patchset("migrate", PROD, "--via", "exec").ok()
    for name in ("patchset-guard.yaml", "patchset-guard-check.yaml"):
        assert documents(ws.read(f"examples/kustomize-exec/{name}")) == documents(ws.read(f"{PROD}/patches/{name}"))


def merge(**fields):
    return {"patch": yaml.safe_dump({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, **fields})}


COPY_REPLICAS = {"source": {"kind": "Deployment", "fieldPath": "spec.replicas"},
                 "targets": [{"select": {"kind": "Service"}, "fieldPaths": ["spec.ports.0.port"]}]}
# The built-in transformer, the patch, and a text that is in the output only when the patch runs first or only when last.
ORDER = {
    "replicas": ({"replicas": [{"name": "web", "count": 5}]}, merge(spec={"replicas": 3}), "replicas: 5", "replicas: 3"),
    "images": ({"images": [{"name": "proxy", "newTag": "2"}]},
               merge(spec={"template": {"spec": {"containers": [{"name": "proxy", "image": "proxy:1"}]}}}),
               "proxy:2", "proxy:1"),
    "replacements": ({"replacements": [COPY_REPLICAS]}, merge(spec={"replicas": 3}), "port: 3", "port: 1"),
    "prefix": ({"namePrefix": "p-"},
               {"target": {"kind": "Deployment"}, "patch": "- {op: replace, path: /metadata/name, value: new}"},
               "name: p-new", "name: new"),
    "labels": ({"labels": [{"pairs": {"tier": "web"}}]},
               {"target": {"kind": "Deployment", "labelSelector": "tier=web"}, **merge(spec={"replicas": 3})},
               "replicas: 1", "replicas: 3"),
}


@pytest.mark.parametrize("case", ORDER)
def test_transformers_run_last_unless_they_are_in_a_component(ws, case):
    built_in, entry, first, last = ORDER[case]
    ws.write("web.yaml", (PROJECT / "examples/migration/before/base/web.yaml").read_bytes())
    ws.write("patches/patchset.yaml", patch_set(patches=[entry]))
    ws.write("patches/kustomization.yaml", block("how-to/migrate.md", "# Keep this last", "yaml"))

    def build(**fields):
        ws.write("kustomization.yaml", yaml.safe_dump({"resources": ["web.yaml"], **built_in, **fields}))
        return ws.kustomize_build().ok().out

    own, transformer = build(patches=[entry]), build(transformers=["patches/patchset.yaml"])
    assert first in own and last not in own
    assert last in transformer and first not in transformer
    assert build(components=["patches"]) == own


def test_a_transformer_runs_after_the_patches_that_stay(ws):
    ws.write("web.yaml", (PROJECT / "examples/migration/before/base/web.yaml").read_bytes())
    ws.write("patchset.yaml", patch_set(patches=[merge(spec={"replicas": 3})]))
    ws.write("kustomization.yaml", yaml.safe_dump({"resources": ["web.yaml"], "transformers": ["patchset.yaml"],
                                                   "patches": [merge(spec={"replicas": 5})]}))
    assert "replicas: 3" in ws.kustomize_build().ok().out


def test_openapi_moves_to_schemas(ws):
    steps = {"type": "array", "x-kubernetes-patch-merge-key": "name", "x-kubernetes-patch-strategy": "merge",
             "items": {"type": "object", "properties": {"name": {"type": "string"}}}}
    definition = {"type": "object", "x-kubernetes-group-version-kind": [{"group": "a.dev", "version": "v1", "kind": "Flow"}],
                  "properties": {"steps": steps}}
    ws.write("schema.yaml", yaml.safe_dump({"swagger": "2.0", "info": {"title": "a", "version": "1"}, "paths": {},
                                            "definitions": {"v1.Flow": definition}}))
    ws.write("flow.yaml", "{apiVersion: a.dev/v1, kind: Flow, metadata: {name: f}, steps: [{name: old}]}")
    ws.write("p.yaml", "{apiVersion: a.dev/v1, kind: Flow, metadata: {name: f}, steps: [{name: new}]}")

    def names(**fields):
        ws.write("kustomization.yaml", yaml.safe_dump({"resources": ["flow.yaml"], **fields}))
        return [step["name"] for step in ws.kustomize_build().docs[0]["steps"]]

    schema, patches = {"path": "schema.yaml"}, [{"path": "p.yaml"}]
    ws.write("without.yaml", patch_set(patches=patches))
    ws.write("with.yaml", patch_set(patches=patches, schemas=[schema]))
    assert names(openapi=schema, patches=patches) == ["new", "old"]
    assert names(openapi=schema, transformers=["without.yaml"]) == ["new"]
    assert names(transformers=["with.yaml"]) == ["new", "old"]
