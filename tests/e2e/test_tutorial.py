"""Runs the commands of the tutorial and of the README's example, and compares what they print with the page."""
import re

import pytest

from callers import copy_examples
from support import PROJECT

GIT_USER = {f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER")
            for field, value in (("NAME", "reader"), ("EMAIL", "reader@example.com"))}


def printed(ws, commands):
    """The exit status, and both streams as a terminal would show them."""
    result = ws.run("bash", "-ec", f"exec 2>&1\n{commands}", env={**GIT_USER, "GIT_CONFIG_GLOBAL": "/dev/null"})
    return result.status, result.out


def without_commit_ids(text):
    return re.sub(r"\b[0-9a-f]{12}\b", "COMMIT", text)


@pytest.mark.needs("kustomize", "git")
def test_the_tutorial_prints_what_it_shows(ws):
    page = (PROJECT / "docs/tutorial.md").read_text()
    steps = re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", page, re.M | re.S)
    assert len(steps) == page.count("```sh") and sum(bool(shown) for _, shown in steps) == page.count("```text")
    for commands, shown in steps:
        status, output = printed(ws, commands)
        assert without_commit_ids(output) == without_commit_ids(shown), commands
        finds_something = shown.startswith("FAIL") or "patchset impact" in commands
        assert status == (1 if finds_something else 0), commands
    assert "patchset.compiled.yaml" in ws.read("shop/prod/kustomization.yaml")
    assert "ref: v1.1.0" in ws.read("shop/prod/patchset.yaml")


def test_the_readmes_example_prints_what_it_shows(ws):
    copy_examples(ws)
    [session] = re.findall(r"^```console\n(.*?)^```", (PROJECT / "README.md").read_text(), re.M | re.S)
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", session, re.M)
    assert any(command.startswith("patchset ") for command, _ in steps)
    for command, shown in steps:
        assert printed(ws, command) == (0, shown)
