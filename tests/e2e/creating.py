"""Workloads, entries that create resources, and a library that holds them."""
from typing import Any

import yaml

from fleet import LIBRARY
from support import Workspace, patch_set

Document = dict[str, Any]

BUDGET = {"target": {"kind": "Deployment"},
          "create": {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
                     "metadata": {"name": {"$from": "/metadata/name"}},
                     "spec": {"maxUnavailable": 1, "selector": {"$from": "/spec/selector"}}}}
SETTINGS = {"create": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"},
                       "data": {"level": "info"}}}
MOUNT = {"target": {"kind": "Deployment"}, "at": "$containers/*",
         "patch": {"envFrom": [{"configMapRef": {"name": "settings"}}]}}
RAISE_LEVEL = {"target": {"kind": "ConfigMap"}, "patch": {"data": {"level": "debug"}}}
BOTH_KINDS = [{"kind": "PodDisruptionBudget"}, {"kind": "ConfigMap"}]


def workload(name: str = "web", **metadata: Any) -> str:
    pod = {"metadata": {"labels": {"app": name}}, "spec": {"containers": [{"name": "app", "image": "app:1"}]}}
    spec = {"selector": {"matchLabels": {"app": name}}, "template": pod}
    head = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name, **metadata}}
    return yaml.safe_dump({**head, "spec": spec}, sort_keys=False)


def fragment_of(name: str, *entries: Document) -> str:
    head = {"apiVersion": "patchset.dev/v1", "kind": "Fragment", "metadata": {"name": name}}
    return yaml.safe_dump({**head, "patches": list(entries)}, sort_keys=False)


def write_library(ws: Workspace, *entries: Document) -> None:
    """The directory `lib` gets one fragment, `extras`."""
    ws.write("lib/library.yaml", LIBRARY)
    ws.write("lib/fragments/extras.yaml", fragment_of("extras", *entries))


def consumer_of_library(*entries: Document, **repository: Any) -> str:
    return patch_set(repositories=[{"name": "lib", "directory": "lib", **repository}],
                     fragments=[{"repository": "lib"}], patches=list(entries))


def names(resources: list[Document]) -> list[str]:
    """Each is `KIND NAME` or `KIND NAMESPACE/NAME`."""
    def name(metadata: Document) -> str:
        return "/".join(metadata[key] for key in ("namespace", "name") if key in metadata)

    return [f"{each['kind']} {name(each['metadata'])}" for each in resources]
