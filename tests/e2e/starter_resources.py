"""A consumer of the fragments of examples/library that create resources, and workloads for it."""
from typing import Any

from support import PROJECT, patch_set

KINDS = ["PodDisruptionBudget", "HorizontalPodAutoscaler", "NetworkPolicy", "ServiceMonitor", "ConfigMap"]
USES: list[dict[str, Any]] = [
    {"use": "disruption-budget"}, {"use": "autoscaler", "with": {"maxReplicas": 5}}, {"use": "default-deny"},
    {"use": "configured-sidecar", "with": {"image": "agent:1", "name": "agent", "files": {"a.conf": "a\n"}}}]


def consumer(*uses: dict[str, Any]) -> str:
    library = {"name": "lib", "directory": str(PROJECT / "examples/library"),
               "allowCreate": [{"kind": kind} for kind in KINDS]}
    return patch_set(repositories=[library], fragments=[{"repository": "lib"}], patches=list(uses), strict=True)


def workload(kind: str, name: str, namespace: str = "shop", **spec: Any) -> dict[str, Any]:
    labels = {"app": name}
    template = {"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}}
    return {"apiVersion": "apps/v1", "kind": kind, "metadata": {"name": name, "namespace": namespace},
            "spec": {"selector": {"matchLabels": labels}, "template": template, **spec}}
