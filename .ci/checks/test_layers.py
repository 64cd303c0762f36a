"""scripts/check-layers, on small projects made for it."""
import pathlib
import subprocess

import pytest

SCRIPT = pathlib.Path(__file__).resolve().parents[2] / "scripts/check-layers"
PROJECT = {
    "docs/internals/architecture.md": "**`base/low`** is low.\n\n**`high`** is high, and uses `re2`.\n",
    "include/patchset/base/low/a.hpp": "#include <fmt/core.h>\n",
    "src/high/b.cpp": '#include "b.hpp"\n#include "patchset/base/low/a.hpp"\n',
}


def check(directory, files):
    for name, text in (PROJECT | files).items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    done = subprocess.run([SCRIPT, directory], capture_output=True, text=True, check=False)
    return done.returncode, done.stderr


def test_a_folder_may_include_itself_and_those_above(tmp_path):
    assert check(tmp_path, {}) == (0, "")


@pytest.mark.parametrize(("name", "text", "fault"), [
    ("src/base/low/a.cpp", '\n#include "patchset/high/b.hpp"\n', "src/base/low/a.cpp:2: base/low includes high"),
    ("src/base/low/a.cpp", '#include "../../high/b.hpp"\n', "src/base/low/a.cpp:1: ../../high/b.hpp is private"),
    ("include/patchset/base/low/a.hpp", "#include <patchset/high/b.hpp>\n", "low/a.hpp:1: base/low includes high"),
    ("src/re2/c.cpp", "", "src/re2/c.cpp: its folder has no paragraph"),
    ("docs/internals/architecture.md", "# Architecture\n", "has no paragraph"),
    ("include/patchset/high/c.hpp", "", "belongs in src/high"),
])
def test_a_fault_is_named(tmp_path, name, text, fault):
    status, errors = check(tmp_path, {name: text})
    assert status == 1 and fault in errors
