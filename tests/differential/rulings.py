"""Attributes each difference from kustomize to a numbered ruling of docs/reference/differences.md.

The resource, the patch and both results are walked together. A ruling excuses only the value or the list elements
that it is about, and only if the inputs hold its situation there; all the rest must still agree.
"""
import collections
import re
from collections.abc import Iterator
from typing import Any

from ..e2e.kubernetes_yaml import Plain, dump, fingerprint, load
from .generate import TEXT_MAPS, Case, values_in
from .lists import DIRECTIVES, Place, directive, is_marker
from .run import Outcome

ABSENT: Any = Plain("<absent>")


class Unexplained(Exception):
    pass


def same(a: Any, b: Any) -> bool:
    return fingerprint(a) == fingerprint(b)


def child(value: Any, key: str) -> Any:
    return value.get(key, ABSENT) if isinstance(value, dict) else ABSENT


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def is_blank(value: Any) -> bool:
    return isinstance(value, Plain) and not value


def is_date(value: Any) -> bool:
    return isinstance(value, Plain) and bool(re.fullmatch(r"\d{4}-\d\d-\d\d", value))


def key_of(element: Any, keys: list[str]) -> tuple[str | None, ...]:
    if not keys:
        return (str(element),)
    return tuple(None if child(element, key) is ABSENT else str(element[key]) for key in keys)


def repeated(elements: list[Any], keys: list[str]) -> set[str | None]:
    """The first keys of the elements that agree with another on all keys."""
    return {key[0] for key, count in collections.Counter(key_of(each, keys) for each in elements).items() if count > 1}


def disputed_keys(old: list[Any], patch: list[Any], keys: list[str]) -> dict[str | None, int]:
    """The first keys of the elements that a ruling is about."""
    disputed: dict[str | None, int] = {}
    written = {key_of(each, keys) for each in old + patch}
    for element in patch:
        first, *second = key_of(element, keys)
        if directive(element) == "replace":
            disputed[first] = 33
        one_sided = any(key[0] == first and (key[1] is None) != (second == [None]) for key in written if second)
        loose_delete = directive(element) == "delete" and second == [None] and any(key[1] for key in written)
        if one_sided or loose_delete:
            disputed[first] = 25
    return disputed | dict.fromkeys(repeated(patch, keys), 24) | dict.fromkeys(repeated(old, keys), 23)


def pairs(old: Any, patch: Any, place: Place, unmerged: int = 0) -> Iterator[tuple[Any, Any, Place, int]]:
    """Each value of a merge patch with the resource's value that it meets; an atomic list is one value.

    The number is the ruling, if any, by which kustomize does not merge the list element around them.
    """
    yield old, patch, place, unmerged
    if isinstance(patch, dict):
        for key, value in patch.items():
            if not key.startswith(DIRECTIVES):
                yield from pairs(child(old, key), value, place.within(old).field(key), unmerged)
    elif keys := place.keys():
        disputed = disputed_keys(items(old), items(patch), keys)
        for element in items(patch):
            first = key_of(element, keys)[0]
            ruling = unmerged or (26 if place.newer_than_kustomize() else disputed.get(first, 0))
            for partner in [each for each in items(old) if key_of(each, keys)[0] == first] or [ABSENT]:
                yield from pairs(partner, element, place, ruling)


class MergeComparison:
    def __init__(self, case: Case) -> None:
        self.has_target = "target" in case.entry
        self.rulings: set[int] = set()

    def compare(self, old: Any, patch: Any, ours: Any, theirs: Any, place: Place, path: tuple[str, ...]) -> None:
        if same(ours, theirs):
            return
        if ruling := self.value_ruling(old, patch, ours, theirs, path):
            self.rulings.add(ruling)
        elif path in TEXT_MAPS and ABSENT in (ours, theirs) and {} not in (ours, theirs):
            self.compare_maps(old, patch, ours, theirs, place, path)
        elif isinstance(ours, dict) and isinstance(theirs, dict):
            self.compare_maps(old, patch, ours, theirs, place.within(old), path)
        elif isinstance(ours, list) or isinstance(theirs, list):
            self.compare_lists(old, patch, ours, theirs, place, path)
        else:
            self.fail(ours, theirs, path)

    def fail(self, ours: Any, theirs: Any, path: tuple[str, ...]) -> None:
        raise Unexplained(f"at {'.'.join(path)} patchset has {fingerprint(ours)}, kustomize {fingerprint(theirs)}")

    def value_ruling(self, old: Any, patch: Any, ours: Any, theirs: Any, path: tuple[str, ...]) -> int | None:
        if isinstance(old, str) and old is not ABSENT and isinstance(ours, (int, float)) and patch is not ABSENT:
            needs_no_quotes = same(load(dump([Plain(old)])), [[old]])
            if needs_no_quotes and theirs == dump(patch).split("\n")[0] and same([ours], load(dump(patch))):
                return 16
        if is_blank(old) and patch is ABSENT and ours is None and theirs is ABSENT:
            return 17
        if is_date(patch) and ours == patch and theirs == f"{patch}T00:00:00Z":
            return 18
        if is_blank(patch) and ours is None and theirs == "":
            return 19
        if self.has_target and patch is None and ours is ABSENT and path[:2] in TEXT_MAPS:
            if same(theirs, "null" if len(path) == 3 else old):
                return 20
        return None

    def compare_maps(self, old: Any, patch: Any, ours: Any, theirs: Any, place: Place, path: tuple[str, ...]) -> None:
        if directive(patch) == "replace":
            old = ABSENT
        for key in {*(ours if ours is not ABSENT else ()), *(theirs if theirs is not ABSENT else ())}:
            mine, other, wanted = child(ours, key), child(theirs, key), child(patch, key)
            unretained = child(patch, "$retainKeys") is not ABSENT and key not in patch["$retainKeys"]
            if mine is ABSENT and (wanted is not ABSENT if key.startswith(DIRECTIVES) else unretained):
                self.rulings.add(29)
                continue
            was = child(old, key)
            if isinstance(other, list) and (unwanted := items(child(patch, f"$deleteFromPrimitiveList/{key}"))):
                was = [each for each in items(was) if each not in unwanted]
                other = [each for each in other if each not in unwanted or each in items(wanted)]
            order = child(patch, f"$setElementOrder/{key}")
            if order is not ABSENT and isinstance(mine, list) and isinstance(other, list):
                mine, other = self.without_order(mine, other, order, place.field(key).keys() or [], (*path, key))
            self.compare(was, wanted, mine, other, place.field(key), (*path, key))

    def without_order(self, ours: list[Any], theirs: list[Any], order: list[Any], keys: list[str],
                      path: tuple[str, ...]) -> tuple[list[Any], list[Any]]:
        """Both lists sorted, once it is clear that ours follows a `$setElementOrder` that kustomize ignores."""
        names, found = ([key_of(each, keys) for each in elements] for elements in (order, ours))
        ranks = [names.index(key) for key in found if key in names]
        if ranks != sorted(ranks):
            self.fail(ours, theirs, path)
        return (sorted(ours, key=lambda each: str(key_of(each, keys))),
                sorted(theirs, key=lambda each: str(key_of(each, keys))))

    def compare_lists(self, old: Any, patch: Any, ours: Any, theirs: Any, place: Place, path: tuple[str, ...]) -> None:
        keys = place.keys()
        elements = [each for each in items(patch) if not is_marker(each)]
        markers = [index for index, each in enumerate(items(patch)) if is_marker(each)]
        replaces = bool(markers) and directive(patch[markers[0]]) == "replace"
        if keys is not None and isinstance(ours, list):
            self.check_members([] if replaces else items(old), elements, ours, keys, path)
        if markers:
            deletes = directive(patch[markers[0]]) == "delete"
            unmerged = keys is None or place.newer_than_kustomize()
            if unmerged and any(map(is_marker, items(theirs))) and (ours is ABSENT) == deletes:
                self.rulings.add(35 if keys is None else 26)
                if keys is None and not deletes:
                    self.compare(ABSENT, elements, ours, [each for each in theirs if not is_marker(each)], place, path)
                return
            if deletes and not isinstance(old, list) and ours is ABSENT:
                self.rulings.add(34)
                return
            misread = not isinstance(old, list) or any(directive(each) for each in patch[:markers[0]])
            if misread and (ours is ABSENT) == deletes:
                self.rulings.add(28)
                return
        if keys is not None and place.newer_than_kustomize() and isinstance(patch, list) and isinstance(ours, list):
            if len(items(theirs)) == len(patch):
                self.rulings.add(26)
                return
        if not isinstance(ours, list) or not isinstance(theirs, list):
            self.fail(ours, theirs, path)
        if keys is None:
            if len(ours) != len(theirs):
                self.fail(ours, theirs, path)
            for index, (mine, other) in enumerate(zip(ours, theirs)):
                was, wanted = (each[index] if len(each) == len(ours) else ABSENT for each in (items(old), elements))
                self.compare(was if patch is ABSENT else ABSENT, wanted, mine, other, Place(), (*path, str(index)))
            return
        self.compare_merged([] if replaces else items(old), elements, ours, theirs, place, path)

    def check_members(self, old: list[Any], patch: list[Any], ours: list[Any], keys: list[str],
                      path: tuple[str, ...]) -> None:
        """Where kustomize is no guide, our list must still neither lose nor invent an element."""
        def firsts(elements: list[Any]) -> collections.Counter[str | None]:
            return collections.Counter(key_of(each, keys)[0] for each in elements)

        deleted = firsts([each for each in patch if directive(each) == "delete"])
        written, had, has = firsts(patch) - deleted, firsts(old), firsts(ours)
        for first in had | written | has:
            kept = 0 if first in deleted else had[first]
            least = most = max(kept, min(written[first], 1))
            if not keys and patch:
                least = most = min(most, 1)
            elif len(keys) > 1 or first is None:
                most = had[first] + written[first]
            if not least <= has[first] <= most:
                raise Unexplained(f"at {'.'.join(path)} patchset has {first} {has[first]} times")

    def compare_merged(self, old: list[Any], patch: list[Any], ours: list[Any], theirs: list[Any], place: Place,
                       path: tuple[str, ...]) -> None:
        keys = place.keys() or []

        def having(first: str | None, elements: list[Any]) -> list[Any]:
            return [each for each in elements if key_of(each, keys)[0] == first]

        if having(None, old) and not patch and same(ours, load(dump(old))[0]):
            self.rulings.add(22)
            return
        if having(None, patch) and not old and having(None, ours):
            self.rulings.add(21)
            return
        disputed = disputed_keys(old, patch, keys)
        self.rulings |= {ruling for first, ruling in disputed.items()
                         if not same(having(first, ours), having(first, theirs))}
        mine, other = ([each for each in side if key_of(each, keys)[0] not in disputed] for side in (ours, theirs))
        if [key_of(each, keys) for each in mine] != [key_of(each, keys) for each in other]:
            self.fail(ours, theirs, path)
        if same(mine, other) and not self.rulings & set(disputed.values()):
            self.rulings |= set(disputed.values())  # Only their places differ.
        for left, right in zip(mine, other):
            was, wanted = (next((each for each in side if key_of(each, keys) == key_of(left, keys)), ABSENT)
                           for side in (old, patch))
            self.compare(was, wanted, left, right, place, (*path, str(key_of(left, keys)[0])))


def compare_json(case: Case, ours: Any, theirs: Any, path: str = "") -> set[int]:
    if same(ours, theirs):
        return set()
    if isinstance(ours, int) and isinstance(theirs, int) and abs(ours) > 2**53 and float(ours) == float(theirs):
        return {31}
    if path.startswith("/metadata/annotations/") and ours == str(2**53 + 1) and float(ours) == float(theirs):
        return {31}
    if isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs):
        return set().union(*(compare_json(case, a, b, f"{path}/{i}") for i, (a, b) in enumerate(zip(ours, theirs))))
    if isinstance(ours, dict) and isinstance(theirs, dict):
        bare_y = any(isinstance(step, Plain) and step == "y" for steps, _ in values_in(case.patch) for step in steps)
        if bare_y and "y" in ours and "true" in theirs:
            renamed = {"y" if key == "true" else key: value for key, value in theirs.items()}
            return {40} | compare_json(case, ours, renamed, path)
        return set().union(*(compare_json(case, child(ours, key), child(theirs, key), f"{path}/{key}")
                             for key in {*ours, *theirs}))
    raise Unexplained(f"at {path} patchset has {fingerprint(ours)}, kustomize {fingerprint(theirs)}")


def refusal_ruling(case: Case, message: str) -> int | None:
    """The ruling by which patchset alone refuses a case: the inputs hold its situation, and the message names it."""
    if isinstance(case.patch, list):
        for operation in case.patch:
            if (("cannot copy " + operation.get("from", "") + ":" in message and " has no key " in message)
                    or ("value" not in operation and f"on {operation['path']} has no value" in message)
                    or f"{operation.get('from')} cannot be moved into itself" in message
                    or f"{operation['path']} is not a JSON pointer" in message):
                return 30
        return None
    for old, patch, place, unmerged in pairs(case.resource, case.patch, Place()):
        if unmerged and type(old) is not type(patch) and re.search(
                rf"\.{re.escape(place.fields[-1])} is .*, and the patch makes it", message):
            return unmerged
        keys = place.keys() if isinstance(patch, list) else []
        elements = [each for each in items(patch) if not is_marker(each)]
        if keys and any(keys[0] not in each for each in elements) and f"has no {keys[0]}, the key" in message:
            return 21
        if keys and elements and any(keys[0] not in each for each in items(old)) and "element without one" in message:
            return 22
        if isinstance(patch, dict) and any(key.startswith("$setElementOrder/") for key in patch):
            if re.search(r"error: .*\$setElementOrder (does not name|lacks)", message):
                return 29
        if isinstance(patch, dict) and "$retainKeys" in patch:
            if any(f"{key} is set but not listed" in message for key in patch if key not in patch["$retainKeys"]):
                return 29
        if keys is None and any(directive(each) for each in patch) and "cannot work inside" in message:
            return 35
        if directive(patch) == "remove" and "$patch cannot be remove" in message:
            return 36
    return None


def kustomize_may_fail(case: Case) -> bool:
    """Whether a patch writes a numeric key without quotes, or one that kustomize takes the quotes off."""
    if isinstance(case.patch, list):
        return any(re.fullmatch(r"/metadata/annotations/\d+", operation["path"]) for operation in case.patch)
    unquoted = TEXT_MAPS if "target" in case.entry else {("metadata", "annotations")}
    return any(
        path[-1].isdigit() and (isinstance(path[-1], Plain) or path[:-1] in unquoted)
        for path, _ in values_in(case.patch) if path and isinstance(path[-1], str))


def explain(case: Case, ours: Outcome, theirs: Outcome) -> set[int]:
    """The rulings behind the differences between two outcomes; empty when they agree. Raises Unexplained."""
    if ours.error and theirs.error:
        return set()
    if ours.error:
        if ruling := refusal_ruling(case, ours.error):
            return {ruling}
        raise Unexplained(f"only patchset refuses: {ours.error.splitlines()[0]}")
    if theirs.error:
        if kustomize_may_fail(case) and "unsupported type: map[interface" in theirs.error:
            return {19}
        sees_books = any(each["op"] == "test" and each["path"] == "/metadata/annotations" for each in items(case.patch))
        if sees_books and "testing value /metadata/annotations failed" in theirs.error:
            return {42}
        raise Unexplained(f"only kustomize refuses: {theirs.error[:200]}")
    if same(ours.resource, theirs.resource):
        return set()
    if isinstance(case.patch, list):
        return compare_json(case, ours.resource, theirs.resource)
    comparison = MergeComparison(case)
    if directive(case.patch) == "replace" and ours.resource and theirs.resource:
        if set(ours.resource) <= set(case.patch) and set(theirs.resource) == set(case.resource):
            return {27}
    comparison.compare(case.resource, case.patch, ours.resource, theirs.resource, Place(), ())
    if not comparison.rulings:
        comparison.fail(ours.resource, theirs.resource, ())
    return comparison.rulings
