"""patchset under the real kustomize."""
import pytest
import yaml

from manifests import SCALE, WEB, resource, widget
from support import PROJECT, documents, patch_set

pytestmark = pytest.mark.needs("kustomize")


def kustomization(ws, directory=".", **fields):
    ws.write(f"{directory}/kustomization.yaml", yaml.safe_dump(fields))


def built_in_and_ours(ws, patches, **fields):
    """Builds `base` with kustomize's own patches and with patchset, under an overlay that renames everything."""
    ws.write("base/set.yaml", patch_set(patches=patches))
    kustomization(ws, resources=["base"], namePrefix="prod-", namespace="prod")
    results = []
    for way in ({"patches": patches}, {"transformers": ["set.yaml"]}):
        kustomization(ws, "base", **fields, **way)
        results.append(ws.kustomize_build().docs)
    return results


def test_many_documents_in_a_base_under_an_overlay(ws):
    ws.write("base/all.yaml", WEB + "---\n" + resource("Service", "web") + "---\n" + resource("Service", "old"))
    ws.write("base/p.yaml", SCALE + "---\n" + resource("Service", "web", spec={"type": "NodePort"}) + "---\n"
             + resource("Service", "old", **{"$patch": "delete"}))
    theirs, ours = built_in_and_ours(ws, [{"path": "p.yaml"}], resources=["all.yaml"])
    assert ours == theirs
    assert [(each["metadata"]["name"], each["spec"].get("type")) for each in ours] == [("prod-web", "NodePort"), ("prod-web", None)]


def test_a_generated_config_map_keeps_its_hash_and_references(ws):
    ws.write("base/web.yaml", WEB + "        envFrom:\n        - configMapRef: {name: settings}\n")
    patches = [{"patch": resource("ConfigMap", "settings", data={"MODE": "slow"})}]
    theirs, ours = built_in_and_ours(ws, patches, resources=["web.yaml"], namePrefix="p-",
                                     configMapGenerator=[{"name": "settings", "literals": ["MODE=fast"]}])
    assert ours == theirs
    config_map, deployment = ours
    assert config_map["data"] == {"MODE": "slow"} and config_map["metadata"]["name"].startswith("prod-p-settings-")
    assert deployment["spec"]["template"]["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"] == config_map["metadata"]["name"]


def test_references_follow_a_rename(ws):
    ws.write("base/all.yaml", WEB + "      serviceAccountName: old\n---\n" + resource("ServiceAccount", "old"))
    patches = [{"target": {"kind": "ServiceAccount"}, "patch": "- {op: replace, path: /metadata/name, value: new}"}]
    theirs, ours = built_in_and_ours(ws, patches, resources=["all.yaml"])
    assert ours == theirs and ours[1]["spec"]["template"]["spec"]["serviceAccountName"] == "prod-new"


@pytest.mark.parametrize("api_version, kind", [("rbac.authorization.k8s.io/v1", "ClusterRole"),
                                               ("admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy")])
def test_an_overlay_finds_a_renamed_cluster_scoped_resource_by_its_old_name(ws, api_version, kind):
    ws.write("base/all.yaml", resource(kind, "old", api_version))
    ws.write("base/set.yaml", patch_set(patches=[{"target": {"name": "old"}, "patch": "- {op: replace, path: /metadata/name, value: new}"}]))
    kustomization(ws, "base", resources=["all.yaml"], transformers=["set.yaml"])
    kustomization(ws, resources=["base"], patches=[{"patch": resource(kind, "old", api_version, {"labels": {"seen": "later"}})}])
    assert ws.kustomize_build().docs[0]["metadata"] == {"name": "new", "labels": {"seen": "later"}}


def test_in_a_component(ws):
    ws.write("web.yaml", WEB)
    ws.write("scale/p.yaml", SCALE)
    ws.write("scale/set.yaml", patch_set(patches=[{"path": "p.yaml"}]))
    kustomization(ws, "scale", apiVersion="kustomize.config.k8s.io/v1alpha1", kind="Component", transformers=["set.yaml"])
    kustomization(ws, resources=["web.yaml"], components=["scale"], namePrefix="p-")
    [web] = ws.kustomize_build().docs
    assert (web["metadata"]["name"], web["spec"]["replicas"]) == ("p-web", 3)


RESHAPE = "- {op: replace, path: /spec/size, value: {min: 1}}\n- {op: remove, path: /spec/mixed/0}"


def test_a_change_of_shape_is_no_wrong_node_kind(ws):
    ws.write("base/w.yaml", widget(size=1, mixed=["a", {"b": 1}]))
    theirs, ours = built_in_and_ours(ws, [{"target": {"kind": "Widget"}, "patch": RESHAPE}], resources=["w.yaml"])
    assert ours == theirs and ours[0]["spec"] == {"size": {"min": 1}, "mixed": [{"b": 1}]}


def test_an_overlay_does_not_apply_a_fragment_again(ws):
    ws.write("base/w.yaml", widget(metadata={"annotations": {"patchset.dev/use": "big"}}, size=1))
    ws.write("base/set.yaml", patch_set("base", fragments=[{"patch": widget("big", size=9)}], patches=[{"patch": widget(size=5)}]))
    ws.write("set.yaml", patch_set("overlay", fragments=[{"patch": widget("big", size=9)}]))
    kustomization(ws, "base", resources=["w.yaml"], transformers=["set.yaml"])
    kustomization(ws, resources=["base"], transformers=["set.yaml"])
    assert ws.kustomize_build().docs == documents(widget(size=5))


def test_an_error_in_an_inline_patch_is_placed_by_entry_and_line(ws):
    ws.write("web.yaml", WEB)
    ws.write("set.yaml", patch_set(patches=[{"patch": SCALE}, {"patch": SCALE + "  template: 1\n"}]))
    kustomization(ws, resources=["web.yaml"], transformers=["set.yaml"])
    result = ws.kustomize_build()
    assert result.status == 1 and "patches[1]:7:13: error: Deployment/web: spec.template is a map" in result.err


def fn_run(ws, *arguments):
    (ws.dir / "elsewhere").mkdir(exist_ok=True)
    return ws.run("kustomize", "fn", "run", "--enable-exec", "../app", *arguments, cwd="elsewhere")


def files(ws):
    return {str(path.relative_to(ws.dir / "app")): path.read_text() for path in (ws.dir / "app").rglob("*.yaml")}


def test_fn_run_on_a_directory_that_holds_its_own_patches(ws):
    ws.write("app/web.yaml", WEB)
    ws.write("app/w.yaml", widget(size=1, mixed=["a", {"b": 1}]))
    ws.write("app/patches/scale.yaml", SCALE)
    ws.write("app/builtin.yaml", SCALE.replace("3", "7"))
    kustomization(ws, "app", resources=["web.yaml"], patches=[{"path": "builtin.yaml"}])
    everything = {"patch": resource("*", "*", "*", {"labels": {"seen": "once"}})}
    ws.write("app/set.yaml", patch_set(patches=[{"path": "patches/"}, {"target": {"kind": "Widget"}, "patch": RESHAPE}, everything]))
    before = files(ws)
    fn_run(ws).ok()
    after = files(ws)
    assert after.keys() == before.keys()
    assert {name for name in after if documents(after[name]) != documents(before[name])} == {"web.yaml", "w.yaml"}
    assert after["web.yaml"] == WEB.replace("replicas: 1", "replicas: 3").replace("name: web\n", "name: web\n  labels:\n    seen: once\n")


def test_fn_run_keeps_comments_on_their_elements_and_anchors_apart(ws):
    ws.write("app/web.yaml", WEB.replace("name: web\n", "name: web\n  labels: &l {app: web}\n")
             + "        env:\n        - name: A # about A\n          value: a\n  selector:\n    matchLabels: *l\n")
    patch = resource("Deployment", "web", "apps/v1", {"labels": {"more": "x"}},
                     spec={"template": {"spec": {"containers": [{"name": "app", "env": [{"name": "B"}]}]}}})
    ws.write("app/set.yaml", patch_set(patches=[{"patch": patch}]))
    fn_run(ws).ok()
    assert "        - name: B\n        - name: A # about A\n" in ws.read("app/web.yaml")
    assert documents(ws.read("app/web.yaml"))[0]["spec"]["selector"] == {"matchLabels": {"app": "web"}}


def test_fn_run_with_a_config_map_as_config(ws):
    ws.write("app/web.yaml", WEB)
    ws.write("app/p.yaml", SCALE.replace("name: web", "name: any"))
    fn_run(ws, "--exec-path", "patchset", "--", "path=p.yaml", "name=web", "strict=true").ok()
    assert "replicas: 3 # raised in production" in ws.read("app/web.yaml")


def test_a_failing_fn_run_cites_file_and_field_and_writes_nothing(ws):
    ws.write("app/web.yaml", WEB)
    ws.write("app/p.yaml", SCALE + "---\n" + SCALE + "  template: 1\n")
    ws.write("app/set.yaml", patch_set(patches=[{"path": "p.yaml"}]))
    before = files(ws)
    result = fn_run(ws)
    assert result.status == 1 and "p.yaml[1]: spec.template: error" in result.err
    assert files(ws) == before


@pytest.mark.parametrize("caller", [pytest.param("kpt", marks=pytest.mark.needs("kpt")), "kustomize"])
def test_modes_and_opt_ins_survive_a_caller_that_edits_files(ws, caller):
    def run():
        if caller == "kustomize":
            return fn_run(ws).ok()
        return ws.run("kpt", "fn", "eval", "app", "--exec", "patchset", "--fn-config", "app/set.yaml").ok()

    ws.write("app/w.yaml", widget(metadata={"annotations": {"patchset.dev/use": "shared"}}, own=1))
    ws.write("app/lib.yaml", widget("shared", a=1, b=1))
    append = {"name": "once", "mode": "ApplyOnce", "target": {}, "patch": "- {op: add, path: /spec/log, value: []}\n- {op: add, path: /spec/log/-, value: x}"}
    ws.write("app/set.yaml", patch_set(fragments=[{"path": "lib.yaml", "mode": "ApplyAlways"}], patches=[append]))
    run()
    first = files(ws)
    run()
    assert files(ws) == first
    ws.write("app/lib.yaml", widget("shared", a=2))
    run()
    assert documents(ws.read("app/w.yaml"))[0]["spec"] == {"own": 1, "a": 2, "log": ["x"]}


def test_a_fault_in_a_legacy_plugins_config_is_placed_by_field(ws):
    ws.write("web.yaml", WEB)
    ws.write("set.yaml", resource("PatchSet", "prod", "patchset.dev/v1", patches=[{"paht": "p.yaml"}]))
    kustomization(ws, resources=["web.yaml"], transformers=["set.yaml"])
    result = ws.run("kustomize", "build", "--enable-alpha-plugins", env={"KUSTOMIZE_PLUGIN_HOME": str(PROJECT / "fn/kustomize/plugin")})
    assert "PatchSet/prod: patches[0].paht: error: unknown field" in result.err


@pytest.mark.parametrize("ref", ["2.0", "1.10", "010", "2024-01-01"])
def test_a_ref_that_kustomize_has_rewritten_is_refused(ws, ref):
    ws.write("web.yaml", WEB)
    ws.write("set.yaml", patch_set(patches=[]) + f"repositories:\n- {{name: r, url: repo, ref: {ref}}}\n")
    kustomization(ws, resources=["web.yaml"], transformers=["set.yaml"])
    assert "was not quoted" in ws.kustomize_build().err


@pytest.mark.needs("kpt")
def test_kpt_eval_takes_the_patch_beside_its_own_config_without_its_marks(ws):
    marks = "name: web\n  annotations: {config.kubernetes.io/local-config: 'true', internal.kpt.dev/upstream-identifier: x}"
    ws.write("app/web.yaml", WEB)
    for directory, replicas in (("app", "3"), ("app/sub", "9")):
        ws.write(f"{directory}/set.yaml", patch_set(patches=[{"path": "p.yaml"}]))
        ws.write(f"{directory}/p.yaml", SCALE.replace("3", replicas).replace("name: web", marks))
    ws.run("kpt", "fn", "eval", "app", "--exec", "patchset", "--fn-config", "app/set.yaml").ok()
    assert ws.read("app/web.yaml") == WEB.replace("replicas: 1", "replicas: 3")
