"""Derives random cases from resources: a roughened copy of one, and a merge patch or a JSON patch for it."""
import copy
import dataclasses
import random
from collections.abc import Iterator
from typing import Any

from ..e2e.kubernetes_yaml import Plain, Quoted
from .lists import Place, is_marker

IDENTITY = {("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace")}
TEXT_MAPS = {("metadata", "labels"), ("metadata", "annotations")}
SCALARS = ["new", "two words", "a: b", "größe", "line\nline\n", "", "80", "true", "on", "1e3", "2024-01-02", "null",
           0, 7, -1, 1.5, True, False, 2**53 + 1, Quoted("25%"),
           *map(Plain, "yes off n True 1.10 0644 0o17 0x1F 0b11 1_000 089 1e3 1:30 2024-01-02".split())]
NEW_KEYS = ["extra", "other", "a/b~c", "$ref", "on", "8080"]
SECOND_KEYS = {"protocol": ["TCP", "UDP"], "whenUnsatisfiable": ["DoNotSchedule", "ScheduleAnyway"]}


@dataclasses.dataclass
class Case:
    name: str
    resource: dict[str, Any]
    patch: dict[str, Any] | list[Any]
    entry: dict[str, Any]  # Its `target` and `options`.


def values_in(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], Any]]:
    """Every value with the keys and indexes that lead to it."""
    yield path, value
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, child in children:
        yield from values_in(child, (*path, step))


class Generator:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def some(self, choices: Any, most: int) -> list[Any]:
        return self.random.sample(list(choices), min(len(choices), self.random.randint(1, most)))

    def case(self, name: str, original: dict[str, Any]) -> Case:
        resource = copy.deepcopy(original)
        resource["metadata"]["name"] = name
        if self.chance(0.25):
            self.roughen(resource, Place(), ())
        if self.chance(0.3):
            return Case(name, resource, self.json_patch(resource), {"target": {"name": name}})

        patch = self.map_patch(resource, Place(), ())
        metadata = {**patch.pop("metadata", {}), "name": name}
        if "namespace" in resource["metadata"]:
            metadata["namespace"] = resource["metadata"]["namespace"]
        patch = {"apiVersion": resource["apiVersion"], "kind": resource["kind"], "metadata": metadata, **patch}
        if self.chance(0.02):
            patch["$patch"] = self.random.choice(["delete", "replace", "merge"])
        if self.chance(0.6):
            return Case(name, resource, patch, {})
        metadata |= {"name": f"{name}-renamed", "namespace": "elsewhere"}
        target = self.random.choice([{"name": name}, {"kind": resource["kind"], "name": f"{name}|none"}])
        return Case(name, resource, patch, {"target": target, "options": {"allowNameChange": self.chance(0.2)}})

    def roughen(self, value: Any, place: Place, path: tuple[str, ...]) -> None:
        """Adds what real manifests have now and then: blanks, nulls, idle quotes, duplicates, missing keys."""
        if isinstance(value, dict):
            place = place.within(value)
            for key, child in value.items():
                if isinstance(child, str) and (*path, key) not in IDENTITY and self.chance(0.2):
                    value[key] = Quoted(child)
                self.roughen(child, place.field(key), (*path, key))
            if path not in TEXT_MAPS and self.chance(0.05):
                value["unset"] = self.random.choice([None, Plain("")])
        elif isinstance(value, list) and value and (keys := place.keys()) is not None:
            for element in value:
                self.roughen(element, place, path)
            if self.chance(0.12):
                twin = copy.deepcopy(self.random.choice(value))
                value.append({**twin, "twin": True} if keys else twin)
            elif keys and self.chance(0.03):
                self.random.choice(value).pop(keys[0], None)

    def scalar(self) -> Any:
        return self.random.choice(SCALARS)

    def data(self, depth: int = 2) -> Any:
        """A new value with no directives."""
        roll = self.random.random()
        if depth and roll < 0.25:
            return {key: self.data(depth - 1) for key in self.some(NEW_KEYS, 3)[1:]}
        if depth and roll < 0.4:
            return [self.data(depth - 1) for _ in range(self.random.randrange(3))]
        return None if roll > 0.92 else self.scalar()

    def map_patch(self, old: dict[str, Any], place: Place, path: tuple[str, ...], keep: Any = ()) -> dict[str, Any]:
        """`keep` are the merge keys of an element, which are the caller's to write."""
        place = place.within(old)
        own = [key for key in old if key not in keep and (*path, key) not in IDENTITY
               and not (key in ("apiVersion", "kind") and not place.fields)]
        deep = [key for key in own if isinstance(old[key], (dict, list)) and key != "metadata"]
        chosen = self.some(own, 2) + self.some(deep, 2)
        if place.merging_fields() and self.chance(0.2):
            chosen += self.some(place.merging_fields(), 1)
        if path == ("metadata",) and self.chance(0.4):
            chosen.append(self.random.choice(["labels", "annotations"]))
        patch: dict[str, Any] = {}
        for key in dict.fromkeys(chosen):
            patch[key] = self.value_patch(old.get(key), place.field(key), (*path, key))
            if isinstance(old.get(key), list) and isinstance(patch[key], list):
                self.add_list_directive(patch, key, old[key], place.field(key).keys())
        if self.chance(0.15):
            key = self.random.choice(NEW_KEYS)
            patch.setdefault(key, self.value_patch(old.get(key), place.field(key), (*path, key)))
        if self.chance(0.002):
            patch[Plain("9090")] = "numeric key"
        if len(path) > 1 and path not in TEXT_MAPS and self.chance(0.01):
            listed = [key for key in patch if not key.startswith("$")][self.chance(0.1):]
            patch["$retainKeys"] = list(dict.fromkeys([*keep, *map(str, listed), *self.some(old, 1)]))
        return patch

    def value_patch(self, old: Any, place: Place, path: tuple[str, ...]) -> Any:
        if path == ("metadata",):
            return self.map_patch(old, place, path)
        if self.chance(0.06):
            return None
        if path[:2] in TEXT_MAPS and len(path) == 3:
            return self.scalar()
        if path in TEXT_MAPS:
            old = old or {}
        elif self.chance(0.003) and place.keys() is None:
            return self.data()  # Often of another type.
        if isinstance(old, list) or place.keys() is not None:
            return self.list_patch(old or [], place, path)
        if isinstance(old, dict) or (old is None and self.chance(0.2)):
            patch = self.map_patch(old or {}, place, path)
            if self.chance(0.06):
                patch["$patch"] = "remove" if self.chance(0.04) else self.random.choice(["delete", "replace", "merge"])
            return patch
        return self.scalar() if old is not None else self.data()

    def list_patch(self, old: list[Any], place: Place, path: tuple[str, ...]) -> list[Any]:
        keys = place.keys()
        if self.chance(0.03):
            return []
        if keys:
            patch = [self.element_patch(each, keys, place, path) for each in self.some(old, 3) if keys[0] in each]
            patch += [self.element_patch({}, keys, place, path) for _ in range(self.random.choice([0, 0, 1, 2]))]
            if patch and self.chance(0.02):
                twin = {key: patch[0][key] for key in keys if key in patch[0]}
                patch.append(self.element_patch(twin, keys, place, path))
        elif keys is not None:
            patch = self.some(old, 2)[self.chance(0.5):] + self.some(["example.com/x", "example.com/z"], 2)
        else:
            patch = copy.deepcopy(self.some(old, 2)) + [self.data() for _ in range(self.random.randrange(2))]
            if self.chance(0.005):
                patch.append(self.random.choice([Plain(""), {"name": "a", "$patch": "delete"}]))
        self.random.shuffle(patch)
        if self.chance(0.08):
            words = ["replace", "replace", "delete"] + ["merge"] * (keys is not None or self.chance(0.1))
            patch.insert(self.random.randint(0, len(patch)), {"$patch": self.random.choice(words)})
        return patch

    def element_patch(self, old: dict[str, Any], keys: list[str], place: Place, path: tuple[str, ...]) -> Any:
        """A patch for the element `old`, or a new element when that is empty."""
        element = {key: old[key] for key in keys if key in old}
        if keys[0] not in element:
            number = self.random.randrange(100, 140)
            element[keys[0]] = number if keys[0].lower().endswith("port") else f"new{number}"
        if len(keys) > 1 and self.chance(0.15 if old else 0.5):
            element[keys[1]] = self.random.choice(SECOND_KEYS[keys[1]])
        elif len(keys) > 1 and self.chance(0.1):
            element.pop(keys[1], None)
        if isinstance(element[keys[0]], int) and self.chance(0.03):
            element[keys[0]] = str(element[keys[0]])
        if self.chance(0.12):
            return {**element, "$patch": "delete"}
        element |= self.map_patch(old, place, path, keys)
        if self.chance(0.003):
            del element[keys[0]]
        elif self.chance(0.03):
            element["$patch"] = self.random.choice(["replace", "merge"])
        return element

    def add_list_directive(self, patch: dict[str, Any], field: str, old: list[Any], keys: list[str] | None) -> None:
        if old and not keys and all(isinstance(each, str) for each in old) and self.chance(0.08):
            patch[f"$deleteFromPrimitiveList/{field}"] = self.some(old, 2)
            if self.chance(0.5):
                del patch[field]
        elif keys is not None and self.chance(0.04):
            def names(elements: list[Any]) -> list[Any]:
                return [{key: each[key] for key in keys if key in each} if keys else each
                        for each in elements if not is_marker(each)]
            order = names(patch[field])[self.chance(0.05):]
            for name in names(self.some(old, 2)):
                if name not in order:
                    order.insert(self.random.randint(0, len(order)), name)
            patch[f"$setElementOrder/{field}"] = order

    def json_patch(self, resource: dict[str, Any]) -> list[Any]:
        """Each operation is drawn against the resource as it was, so now and then one trips over another."""
        places = [(path, value) for path, value in values_in(resource)
                  if path and path not in IDENTITY and path != ("metadata",)]
        return [self.operation(resource, places) for _ in range(self.random.choice([1, 1, 2, 3]))]

    def pointer(self, resource: Any, path: tuple[Any, ...]) -> str:
        text = ""
        for step in path:
            if isinstance(resource, list):
                text += "/" + self.random.choice([str(step)] * 8 + [f"0{step}", str(step - len(resource))])
            else:
                text += "/" + step.replace("~", "~0").replace("/", "~1")
            resource = resource.get(step) if isinstance(resource, dict) else resource[step]
        return text

    def operation(self, resource: dict[str, Any], places: list[tuple[tuple[Any, ...], Any]]) -> dict[str, Any]:
        if not places or self.chance(0.05):
            return {"op": "add", "path": "/metadata/annotations/a~1b", "value": self.scalar()}
        if self.chance(0.02):
            renamed = resource["metadata"]["name"] + "-renamed"
            field, value = self.random.choice([("name", renamed), ("namespace", "moved")])
            return {"op": "replace", "path": f"/metadata/{field}", "value": value}
        op = self.random.choice(["add", "add", "remove", "replace", "move", "copy", "test"])
        free = [(path, value) for path, value in places if path[:2] not in TEXT_MAPS] or places
        path, value = self.random.choice(free if op in ("move", "copy") else places)
        pointer = self.pointer(resource, path)
        if isinstance(value, dict) and self.chance(0.6 if op in ("add", "move", "copy") else 0.1):
            path, value = (*path, self.random.choice(NEW_KEYS)), None
            pointer = self.pointer(resource, path)
        elif isinstance(value, list) and op in ("add", "copy"):
            pointer += "/" + self.random.choice(["-", "-", "0", "-1", "-2", str(len(value))])
        operation: dict[str, Any] = {"op": op, "path": pointer}
        if op in ("move", "copy"):
            operation["from"] = self.pointer(resource, self.random.choice(free)[0]) + "/absent" * self.chance(0.03)
        elif op == "test":
            operation["value"] = self.scalar() if self.chance(0.05) else value
        elif op != "remove":
            operation["value"] = (self.random.choice([None, {}, {"extra": self.scalar()}]) if path in TEXT_MAPS
                                  else self.scalar() if path[:2] in TEXT_MAPS
                                  else {Plain("y"): 1} if self.chance(0.02) else self.data())
        if self.chance(0.004):
            operation.pop("value", None)
        elif self.chance(0.004):
            operation["path"] = "root" + pointer
        elif self.chance(0.02):
            operation["comment"] = "ignored"
        return operation
