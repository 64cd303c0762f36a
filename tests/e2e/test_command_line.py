"""All commands read their command line alike, and say so in their help."""
import re
import shlex
import sys

import pytest

from fleet import consumer, pinned_ref, platform_repository  # noqa: F401
from support import BINARY, PROJECT


def helps(ws):
    top = ws.patchset("--help").ok().out
    names = re.findall(r"^  ([a-z][a-z-]*)  ", top, re.M)
    return {"": top, **{name: ws.patchset(name, "--help").ok().out for name in names}}


def test_every_help_fits_80_columns_and_has_an_example_that_parses(ws):
    pages = helps(ws)
    assert len(pages) >= 17
    for name, text in pages.items():
        assert max(map(len, text.splitlines())) <= 80, text
        examples = re.search(r"^Examples?:\n((?:  .*\n)+)", text, re.M)[1].splitlines()
        for example in examples:
            words = shlex.split(re.split(" [<>] ", example)[0].partition("patchset")[2])
            assert not name or words[0] == name
            # An unknown word is reported before a time limit that makes no sense, and that before anything runs.
            ws.patchset(*words, "--timeout", "never").refused("--timeout cannot be never")


def test_the_help_follows_the_steps_of_adoption(ws):
    headings = re.findall(r"^(\w.*):\n  ([a-z]+) ", ws.patchset("--help").ok().out, re.M)
    assert headings[:5] == [("Find what is wrong in your patches", "check"), ("Use a library", "init"),
                            ("Deploy it", "compile"), ("Release it", "test"), ("Leave", "compile")]


def test_the_manuals_reference_and_the_crds_are_current(ws):
    ws.run(sys.executable, PROJECT / "scripts/generate-reference", "--check", BINARY).ok()


@pytest.mark.parametrize("command", ["status", "list", "test", "update"])
def test_the_directory_is_this_one_unless_another_is_named(ws, command):
    ws.patchset("init", "--library").ok()
    ws.patchset("init").ok()
    named, unnamed = ws.patchset(command, ".").ok(), ws.patchset(command).ok()
    assert named == unnamed and named.out + named.err


def test_update_takes_directories_and_files(ws, platform):
    for name in "abc":
        ws.write(f"{name}/set.yaml", consumer(platform))
    ws.patchset("update", "a", "b/set.yaml", "--latest").ok()
    assert [pinned_ref(ws, f"{name}/set.yaml", platform) for name in "abc"] == ["v1.10.0", "v1.10.0", "v1.9.0"]
    ws.patchset("update", "--repository", "platform", "c", "--to", "v2.0.0").ok()
    assert [pinned_ref(ws, f"{name}/set.yaml", platform) for name in "abc"] == ["v1.10.0", "v1.10.0", "v2.0.0"]
    ws.patchset("update", "--to", "v1.9.0").ok()
    assert {pinned_ref(ws, f"{name}/set.yaml", platform) for name in "abc"} == {"v1.9.0"}


def test_beside_a_config_the_arguments_of_update_are_repositories(ws, platform):
    ws.write("a/set.yaml", consumer(platform))
    ws.patchset("update", "platform").refused("no such directory", "--repository")
    ws.patchset("update", "-c", "a", "platform", "--latest").ok()
    assert pinned_ref(ws, "a/set.yaml", platform) == "v1.10.0"


def test_a_flag_that_a_command_cannot_follow_is_refused(ws):
    ws.patchset("status", "--exclude", "a").refused("--exclude does not go with this command")
    ws.patchset("init", "--override", "a=b").refused("--override does not go with this command")
    ws.patchset("init", "a", "b").refused("unknown argument b", "patchset init --help")
    assert ws.patchset("schema", env={"PATCHSET_OVERRIDE": "a=b"}).ok().out
