"""Puts one slip into a patch of a real repository, without regard to whether anything could notice it."""
import dataclasses
import pathlib
import random
import re
from collections.abc import Iterator

import yaml

PATCH_FIELDS = ("patchesStrategicMerge", "patches", "patchesJson6902")
# Below these, keys are the user's own words, which no spelling makes wrong.
FREE_MAPS = {"labels", "annotations", "data", "stringData", "matchLabels", "nodeSelector"}
ENUMS = {"imagePullPolicy", "restartPolicy", "protocol", "effect", "operator", "concurrencyPolicy",
         "installPlanApproval"}
QUANTITIES = {"memory", "cpu", "storage"}


@dataclasses.dataclass(frozen=True)
class Word:
    """A word on one line of a file. Lines count from 0."""
    file: pathlib.Path
    line: int
    text: str
    wrong: str = ""  # Without this, a typing slip is made in it.


@dataclasses.dataclass(frozen=True)
class Slip:
    kind: str
    owner: pathlib.Path  # This is the directory of the kustomization that lists the patch.
    word: Word

    def make(self) -> None:
        lines = self.word.file.read_text().split("\n")
        pattern = rf"(?<![\w-]){re.escape(self.word.text)}(?![\w-])"
        old = lines[self.word.line]
        # A value comes after its key, which may hold the same word.
        place = list(re.finditer(pattern, old.split(" #")[0]))[0 if self.kind == "field" else -1]
        lines[self.word.line] = old[:place.start()] + self.word.wrong + old[place.end():]
        self.word.file.write_text("\n".join(lines))


def mistyped(word: str, chance: random.Random) -> str:
    """Swaps, drops or doubles a letter."""
    letters = [at for at in range(len(word) - 1) if word[at:at + 2].isalpha() and word[at] != word[at + 1]]
    at = chance.choice(letters)
    first, second = word[at], word[at + 1]
    return word[:at] + chance.choice([second + first, second, first + first + second]) + word[at + 2:]


def fields_of(node: yaml.Node | None) -> dict[str, yaml.Node]:
    return {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def items_of(node: yaml.Node | None) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else []


class PatchText:
    """Finds the words of a patch that starts at this line of its file."""

    def __init__(self, file: pathlib.Path, first_line: int) -> None:
        self.file, self.first_line = file, first_line
        self.words: dict[str, list[Word]] = {"field": [], "target": [], "value": []}

    def add(self, kind: str, node: yaml.Node, text: str, wrong: str = "") -> None:
        if wrong or re.search("[a-z]{3}", text):
            self.words[kind].append(Word(self.file, self.first_line + node.start_mark.line, text, wrong))

    def read_value(self, key: str, node: yaml.Node) -> None:
        if key in FREE_MAPS:
            return
        if isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if name.value.isalpha():
                    self.add("field", name, name.value)
                self.read_value(name.value, value)
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                self.read_value(key, item)
        elif key in QUANTITIES:
            self.add("value", node, node.value, node.value + "B")
        elif node.tag.endswith(":int"):
            self.add("value", node, node.value, node.value + "o")
        elif node.tag.endswith(":bool") or key in ENUMS:
            self.add("value", node, node.value)

    def read(self, document: yaml.Node, has_target: bool) -> None:
        for operation in map(fields_of, items_of(document)):
            tokens = operation["path"].value.split("/")[1:]
            fields = tokens[:next((at + 1 for at, token in enumerate(tokens) if token in FREE_MAPS), len(tokens))]
            for token in filter(str.isalpha, fields):
                self.add("field", operation["path"], token)
            if "value" in operation and fields == tokens:
                self.read_value(tokens[-1], operation["value"])
        top = fields_of(document)
        if not has_target and "metadata" in top:
            name = fields_of(top["metadata"])["name"]
            self.add("target", name, name.value)
        if isinstance(document, yaml.MappingNode):
            body = [pair for pair in document.value if pair[0].value not in ("apiVersion", "kind", "metadata")]
            self.read_value("", yaml.MappingNode("", body))


def words_of(entry: yaml.Node, kustomization: pathlib.Path) -> dict[str, list[Word]]:
    fields = fields_of(entry) or {"patch" if "\n" in entry.value else "path": entry}
    if "path" in fields:
        file = (kustomization.parent / fields["path"].value).resolve()
        patch, text = PatchText(file, 0), file.read_text()
    else:
        inline = fields["patch"]
        patch = PatchText(kustomization, inline.start_mark.line + 1)
        text = inline.value if isinstance(inline, yaml.ScalarNode) and inline.style == "|" else ""
    for document in yaml.compose_all(text, yaml.CSafeLoader):
        patch.read(document, "target" in fields)
    target = fields_of(fields.get("target"))
    if node := target.get("name") or target.get("kind"):
        named = PatchText(kustomization, 0)
        named.add("target", node, node.value)
        patch.words["target"] = named.words["target"]
    return patch.words


def one_slip_for_each_patch(kustomization: pathlib.Path, chance: random.Random) -> Iterator[Slip]:
    fields = fields_of(next(yaml.compose_all(kustomization.read_text(), yaml.CSafeLoader), None))
    for entry in (each for field in PATCH_FIELDS for each in items_of(fields.get(field))):
        words = words_of(entry, kustomization)
        if kinds := [kind for kind, found in words.items() if found]:
            kind = chance.choice(kinds)
            word = chance.choice(words[kind])
            wrong = word.wrong or mistyped(word.text, chance)
            yield Slip(kind, kustomization.parent, dataclasses.replace(word, wrong=wrong))
