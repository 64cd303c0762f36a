"""Argo CD's real installation manifests: what no patch touches stays, and what patches do agrees with kustomize."""
import pytest

from kubernetes_yaml import as_data, dump, load
from support import PROJECT, patch_set

INSTALL = (PROJECT.parent / "shared/data/argo-cd/namespace-install.yaml").read_text()
RESOURCES = load(INSTALL)
BOM = "\ufeff"
COMMENTED = "# Größe – 設定 🚀\n" + INSTALL.replace("\nspec:\n", "\n# спецификация\nspec:  # é\n").replace(
    "  replicas: 1\n", "  replicas: 1  # 一つ\n")
SPELLINGS = {
    "as it is": INSTALL,
    "CRLF": INSTALL.replace("\n", "\r\n"),
    "BOM": BOM + INSTALL,
    "non-ASCII comments": COMMENTED,
    "all three": BOM + COMMENTED.replace("\n", "\r\n"),
}
SCALE = {
    "merge patch": {"patch": "{apiVersion: apps/v1, kind: StatefulSet, "
                             "metadata: {name: argocd-application-controller}, spec: {replicas: 3}}"},
    "JSON patch": {"patch": "- {op: replace, path: /spec/replicas, value: 3}", "target": {"kind": "StatefulSet"}},
}


@pytest.mark.parametrize("entry", SCALE.values(), ids=SCALE)
@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_one_replicas_changes_one_line(ws, text, entry):
    assert text.count("  replicas: 1") == 1
    ws.write("set.yaml", patch_set(patches=[entry]))
    result = ws.patchset("-c", "set.yaml", stdin=text.encode()).ok()
    assert result.raw == text.replace("  replicas: 1", "  replicas: 3").encode()


def workload_changes(resource):
    pod = resource["spec"]["template"]["spec"]
    old = pod["containers"][0]
    container = {"name": old["name"], "image": "example.com/argocd:v9", "args": ["--verbose"],
                 "env": [{"name": "ADDED", "value": "1"}], "securityContext": {"$patch": "replace", "runAsUser": 7},
                 "ports": [{"containerPort": 7777}, *({**port, "name": "first"} for port in old.get("ports", [])[:1])]}
    names = [each["name"] for each in old.get("env", [])]
    container["env"] += [{"name": name, "$patch": "delete"} for name in names[-1:]]
    container["env"] += [{"name": name, "value": "set", "valueFrom": None} for name in names[1:-1][:2]]
    return {"spec": {"replicas": 2, "template": {"spec": {
        "affinity": None, "containers": [{"name": "sidecar", "image": "sidecar"}, container],
        "volumes": [{"name": "scratch", "emptyDir": {}}]}}}}


CHANGES = {
    "ConfigMap": lambda _: {"data": {"enabled": "true", "script": "a\nb\n"}},
    "Deployment": workload_changes,
    "NetworkPolicy": lambda _: {"spec": {"policyTypes": ["Ingress", "Egress"], "ingress": None}},
    "Role": lambda _: {"rules": [{"apiGroups": [""], "resources": ["pods"], "verbs": ["get"]}]},
    "RoleBinding": lambda _: {"subjects": [{"kind": "Group", "name": "admins"}]},
    "Secret": lambda _: {"stringData": {"token": "0123"}},
    "Service": lambda old: {"spec": {"ports": [{**old["spec"]["ports"][-1], "nodePort": 30000}, {"port": 1}]}},
    "ServiceAccount": lambda _: {"secrets": [{"name": "token"}], "automountServiceAccountToken": False},
    "StatefulSet": workload_changes,
}


def merge_patch(resource):
    metadata = {"name": resource["metadata"]["name"], "annotations": {"revision": 7},
                "labels": {"patched": "yes", "app.kubernetes.io/part-of": None}}
    return {"apiVersion": resource["apiVersion"], "kind": resource["kind"], "metadata": metadata,
            **CHANGES[resource["kind"]](resource)}


@pytest.mark.needs("kustomize")
def test_patches_on_every_resource_agree_with_kustomize(ws):
    patches = [
        {"path": "every.yaml"},
        {"patch": "- {op: copy, from: /metadata/name, path: /metadata/annotations/a~1b}", "target": {}},
        {"patch": "{kind: Any, metadata: {name: any, labels: {tier: 1}}}",
         "target": {"group": "apps|rbac.*", "labelSelector": "app.kubernetes.io/component notin (redis)"}},
    ]
    ws.write("install.yaml", INSTALL.encode())
    ws.write("every.yaml", dump(*map(merge_patch, RESOURCES)))
    ws.write("set.yaml", patch_set(patches=patches))
    ws.write("kustomization.yaml", dump({"resources": ["install.yaml"], "patches": patches}))
    expected = as_data(ws.run("kustomize", "build").ok().raw)
    assert len(expected) == len(RESOURCES) == 50 and not set(expected) & set(as_data(INSTALL))

    assert as_data(ws.patchset("-c", "set.yaml", stdin=INSTALL.encode()).ok().raw) == expected
    ws.write("kustomization.yaml", dump({"resources": ["install.yaml"], "transformers": ["set.yaml"]}))
    assert as_data(ws.kustomize_build().ok().raw) == expected
