"""Reads and writes YAML with the scalar types that Kubernetes sees, where PyYAML's own differ."""
import json
import re
from typing import Any

import yaml

_TAG = "tag:yaml.org,2002:"
_NUMBER = re.compile(r"[-+]?(0x[0-9a-fA-F_]+|0o[0-7_]+|0b[01_]+|(\d[\d_]*\.?[\d_]*|\.\d+)([eE][-+]?\d+)?)$")
_BOOLEAN = re.compile(r"[yYnN]$")


class Plain(str):
    """Text that is written without quotes, whatever it then means."""


class Quoted(str):
    """Text that is written in quotes, needed or not."""


class _Loader(yaml.CSafeLoader):
    def number(self, node: yaml.ScalarNode) -> int | float | str:
        digits = node.value.replace("_", "")
        if not _NUMBER.match(node.value):
            return str(node.value)
        try:
            return int(digits, 8 if re.fullmatch(r"[-+]?0[0-7]+", digits) else 0)
        except ValueError:
            return int(float(digits)) if float(digits).is_integer() else float(digits)

    def boolean(self, node: yaml.ScalarNode) -> bool:
        return node.value.lower() in ("y", "yes", "on", "true")


class _Dumper(yaml.CSafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def plain(self, text: Plain) -> yaml.ScalarNode:
        tag = self.resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]
        return self.represent_scalar(tag, str(text))

    def quoted(self, text: Quoted) -> yaml.ScalarNode:
        return self.represent_scalar(_TAG + "str", str(text), style='"')


for _side in (_Loader, _Dumper):
    _side.add_implicit_resolver(_TAG + "float", _NUMBER, list("-+.0123456789"))
    _side.add_implicit_resolver(_TAG + "bool", _BOOLEAN, list("yYnN"))
_Loader.add_constructor(_TAG + "int", _Loader.number)
_Loader.add_constructor(_TAG + "float", _Loader.number)
_Loader.add_constructor(_TAG + "bool", _Loader.boolean)
_Loader.add_constructor(_TAG + "timestamp", lambda _, node: node.value)
_Dumper.add_representer(Plain, _Dumper.plain)
_Dumper.add_representer(Quoted, _Dumper.quoted)


def load(text: str | bytes) -> list[Any]:
    """The documents that are not blank."""
    return [document for document in yaml.load_all(text, _Loader) if document is not None]


def dump(*documents: Any) -> str:
    return str(yaml.dump_all(documents, Dumper=_Dumper, sort_keys=False, allow_unicode=True))


def fingerprint(value: Any) -> str:
    """Equal for equal data. Key order is free; unlike with `==`, 1 is not true."""
    return json.dumps(value, sort_keys=True)


def as_data(text: str | bytes) -> list[str]:
    """A stream in a form that compares equal whatever the order of its documents."""
    return sorted(fingerprint(document) for document in load(text))
