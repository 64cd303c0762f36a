"""The fragments of examples/library that create resources make what they describe, and nothing on a second run."""
import pytest
import yaml

from starter_resources import USES, consumer, workload
from support import documents


def service(name, port):
    return {"apiVersion": "v1", "kind": "Service", "metadata": {"name": name, "namespace": "shop"},
            "spec": {"ports": [{"name": port, "port": 9090}]}}


WORKLOADS = [workload("Deployment", "web", replicas=3), workload("StatefulSet", "db"),
             workload("DaemonSet", "node", "tools")]


def apply(ws, resources, *uses):
    ws.write("set.yaml", consumer(*uses))
    once = ws.patchset("-c", "set.yaml", stdin=yaml.safe_dump_all(resources)).ok().out
    assert ws.patchset("-c", "set.yaml", stdin=once).ok().out == once
    return documents(once)


def by_name(resources, kind):
    found = [each for each in resources if each["kind"] == kind]
    named = {f"{each['metadata']['namespace']}/{each['metadata']['name']}": each for each in found}
    assert len(named) == len(found)
    return named


def test_each_workload_that_a_drain_evicts_gets_a_budget_with_its_selector(ws):
    budgets = by_name(apply(ws, WORKLOADS, USES[0]), "PodDisruptionBudget")
    assert {name: each["spec"]["selector"]["matchLabels"] for name, each in budgets.items()} == {
        "shop/web": {"app": "web"}, "shop/db": {"app": "db"}}


@pytest.mark.parametrize("none", [0, "0%"])
def test_a_budget_that_would_block_every_drain_is_refused(ws, none):
    ws.write("set.yaml", consumer({"use": "disruption-budget", "with": {"maxUnavailable": none}}))
    ws.patchset("-c", "set.yaml", stdin=yaml.safe_dump_all(WORKLOADS)).refused("maxUnavailable")


def test_an_autoscaler_takes_over_the_replicas(ws):
    result = apply(ws, WORKLOADS, USES[1])
    scalers = by_name(result, "HorizontalPodAutoscaler")
    assert [each["spec"]["scaleTargetRef"] for each in scalers.values()] == [
        {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        {"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db"}]
    assert "replicas" not in result[0]["spec"]


def test_each_namespace_gets_one_policy(ws):
    namespaces = [{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}} for name in ("shop", "empty")]
    policies = by_name(apply(ws, namespaces + WORKLOADS, USES[2]), "NetworkPolicy")
    assert list(policies) == ["shop/default-deny", "empty/default-deny", "tools/default-deny"]


def test_a_monitor_selects_its_service_alone_and_a_service_without_the_port_gets_none(ws):
    services = [service("a", "metrics"), service("b", "metrics"), service("c", "http"), service("d", "stats")]
    result = apply(ws, services, {"use": "service-monitor"}, {"use": "service-monitor", "with": {"port": "stats"}})

    def scraped(monitor):
        wanted = monitor["spec"]["selector"]["matchLabels"].items()
        return [(name, monitor["spec"]["endpoints"][0]["port"]) for name, each in by_name(result, "Service").items()
                if wanted <= each["metadata"].get("labels", {}).items()]

    assert [scraped(each) for each in by_name(result, "ServiceMonitor").values()] == [
        [("shop/a", "metrics")], [("shop/b", "metrics")], [("shop/d", "stats")]]
    assert by_name(result, "Service")["shop/c"] == services[2]


def test_a_service_that_asks_for_a_monitor_is_told_which_port_it_lacks(ws):
    ws.write("set.yaml", consumer())
    asking = service("a", "http")
    asking["metadata"]["annotations"] = {"patchset.dev/use": "service-monitor"}
    ws.patchset("-c", "set.yaml", stdin=yaml.safe_dump(asking)).refused("that has /spec/ports/name=<port>")


def test_the_sidecars_of_a_namespace_share_their_files(ws):
    result = apply(ws, WORKLOADS, USES[3])
    assert {name: each["data"] for name, each in by_name(result, "ConfigMap").items()} == {
        "shop/agent-config": {"a.conf": "a\n"}, "tools/agent-config": {"a.conf": "a\n"}}
    pod = result[0]["spec"]["template"]["spec"]
    assert pod["volumes"] == [{"name": "agent-config", "configMap": {"name": "agent-config"}}]
    assert [(each["image"], each["volumeMounts"]) for each in pod["initContainers"]] == [
        ("agent:1", [{"name": "agent-config", "mountPath": "/etc/agent", "readOnly": True}])]


@pytest.mark.needs("kustomize")
def test_what_a_base_created_still_fits_after_an_overlays_prefix_and_labels(ws):
    ws.write("base/web.yaml", yaml.safe_dump(WORKLOADS[0]))
    ws.write("base/set.yaml", consumer(*USES))
    ws.write("base/kustomization.yaml", "{resources: [web.yaml], transformers: [set.yaml]}")
    ws.write("kustomization.yaml", yaml.safe_dump({"resources": ["base"], "namePrefix": "p-", "namespace": "prod",
                                                   "labels": [{"pairs": {"env": "prod"}, "includeSelectors": True}]}))
    built = {each["kind"]: each for each in ws.kustomize_build().docs}
    web = built["Deployment"]["spec"]
    assert {each["metadata"]["namespace"] for each in built.values()} == {"prod"}
    assert built["PodDisruptionBudget"]["spec"]["selector"] == web["selector"]
    assert built["HorizontalPodAutoscaler"]["spec"]["scaleTargetRef"]["name"] == "p-web"
    assert web["template"]["spec"]["volumes"][0]["configMap"]["name"] == "p-agent-config"
    assert built["ConfigMap"]["metadata"]["name"] == "p-agent-config"
    policy = built["NetworkPolicy"]["spec"]
    assert policy["podSelector"] == {} and "prod" not in str(policy["egress"])
