"""A stand-in for `gh api`, which keeps the comments of one pull request. It runs as that program when it is started."""

import argparse
import json
import os
import pathlib
import shlex
import subprocess
import sys
from typing import Any

from support import Workspace

ISSUES = "repos/shop/deploy/issues"
BOT = "github-actions[bot]"
OTHERS = [
    {"id": 1, "user": {"login": "visitor"}, "body": "<!-- patchset impact --base -->"},
    {"id": 2, "user": {"login": "visitor"}, "body": "<!-- patchset impact --override -->"},
    {"id": 3, "user": {"login": BOT}, "body": "Another workflow's report"},
]


class GitHub:
    def __init__(self, ws: Workspace) -> None:
        self.comments = ws.write("../github/comments.json", json.dumps(OTHERS))
        command = shlex.join([sys.executable, __file__, str(self.comments)])
        program = ws.write("../github/gh", f'#!/bin/sh\nexec {command} "$@"\n')
        program.chmod(0o755)
        ws.env["PATH"] = f"{program.parent}{os.pathsep}{ws.env['PATH']}"

    def env_for(self, step: dict[str, Any]) -> dict[str, str]:
        return {**step.get("env", {}), "PULL_REQUEST": "7", "GITHUB_REPOSITORY": "shop/deploy"}

    def own_comment(self) -> str:
        """Gives the one comment that a workflow has made, and asserts that the others are as they were."""
        own, *others = json.loads(self.comments.read_text())
        assert others == OTHERS
        return str(own["body"])


def answer(file: pathlib.Path, words: list[str]) -> None:
    """A new comment is put first, so that the last one is always another workflow's."""
    parser = argparse.ArgumentParser()
    parser.add_argument("command", choices=["api"])
    parser.add_argument("endpoint")
    for flag in ("--paginate", "--silent"):
        parser.add_argument(flag, action="store_true")
    for flag in ("--method", "--jq", "--field"):
        parser.add_argument(flag)
    call = parser.parse_intermixed_args(words)
    comments = json.loads(file.read_text())
    if call.method == "PATCH":
        [comment] = [each for each in comments if call.endpoint == f"{ISSUES}/comments/{each['id']}"]
    else:
        assert call.endpoint == f"{ISSUES}/7/comments"
        if call.method is None:
            subprocess.run(["jq", "-r", call.jq, file], check=True)
            return
        comment = {"id": len(comments) + 1, "user": {"login": BOT}}
        comments.insert(0, comment)
    comment["body"] = pathlib.Path(call.field.removeprefix("body=@")).read_text()
    file.write_text(json.dumps(comments))


if __name__ == "__main__":
    answer(pathlib.Path(sys.argv[1]), sys.argv[2:])
