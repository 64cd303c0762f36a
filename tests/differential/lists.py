"""Which lists merge, and by what: a table that is kept apart from the program's generated one."""
import dataclasses
from typing import Any

DIRECTIVES = ("$retainKeys", "$setElementOrder/", "$deleteFromPrimitiveList/")

_POD_SPEC = {"containers": "name", "initContainers": "name", "ephemeralContainers": "name", "volumes": "name",
             "imagePullSecrets": "name", "schedulingGates": "name", "resourceClaims": "name", "hostAliases": "ip",
             "topologySpreadConstraints": "topologyKey whenUnsatisfiable"}
_CONTAINER = {"env": "name", "volumeMounts": "mountPath", "volumeDevices": "devicePath",
              "ports": "containerPort protocol"}
_METADATA = {"ownerReferences": "uid", "finalizers": ""}
_TEMPLATES = {"Pod": (), "CronJob": ("spec", "jobTemplate", "spec", "template"),
              **dict.fromkeys(("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job"), ("spec", "template"))}
_BY_KIND: dict[str, dict[tuple[str, ...], str]] = {
    "Service": {("spec", "ports"): "port protocol"},
    "ServiceAccount": {("secrets",): "name"},
    "Node": {("spec", "podCIDRs"): ""},
    "Pod": {("status", "conditions"): "type"},
    "CronJob": {("spec", "jobTemplate", "metadata", "finalizers"): ""},
    **dict.fromkeys(("ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"),
                    {("webhooks",): "name", ("webhooks", "matchConditions"): "name"}),
}
_NEWER_FIELDS = (("schedulingGates",), ("resourceClaims",), ("matchConditions",), ("ephemeralContainers", "ports"))
_NEWER_VERSIONS = ("autoscaling/v2",)


@dataclasses.dataclass(frozen=True)
class Place:
    """The fields that lead to a value from the nearest built-in resource around it. Lists add no step."""
    api_version: str = ""
    kind: str = ""
    fields: tuple[str, ...] = ()

    def within(self, value: Any) -> "Place":
        """Starts afresh at a built-in resource, unless one is already around it."""
        if self.kind or not isinstance(value, dict) or "kind" not in value:
            return self
        group = str(value.get("apiVersion", "?.?/")).rpartition("/")[0]
        built_in = "." not in group or group.endswith(".k8s.io")
        return Place(value["apiVersion"], value["kind"]) if built_in else self

    def field(self, name: str) -> "Place":
        return dataclasses.replace(self, fields=(*self.fields, name))

    def table(self) -> dict[tuple[str, ...], str]:
        if not self.kind:
            return {}
        table = dict(_BY_KIND.get(self.kind, {}))
        table |= {("metadata", name): keys for name, keys in _METADATA.items()}
        if (template := _TEMPLATES.get(self.kind)) is not None:
            table |= {(*template, "metadata", name): keys for name, keys in _METADATA.items()}
            table |= {(*template, "spec", name): keys for name, keys in _POD_SPEC.items()}
            table |= {(*template, "spec", sort, name): keys for name, keys in _CONTAINER.items()
                      for sort in ("containers", "initContainers", "ephemeralContainers")}
        return table

    def keys(self) -> list[str] | None:
        """The merge keys of the list here: none for a primitive list, and None for an atomic one."""
        keys = self.table().get(self.fields)
        return None if keys is None else keys.split()

    def merging_fields(self) -> list[str]:
        """The lists that merge in the map here."""
        return [fields[-1] for fields in self.table() if fields[:-1] == self.fields]

    def newer_than_kustomize(self) -> bool:
        return self.api_version in _NEWER_VERSIONS or any(self.fields[-len(end):] == end for end in _NEWER_FIELDS)


def is_marker(element: Any) -> bool:
    return isinstance(element, dict) and list(element) == ["$patch"]


def directive(value: Any) -> Any:
    return value.get("$patch") if isinstance(value, dict) else None
