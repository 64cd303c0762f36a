"""The commands of the workflows that comment, and of docs/reference/git.md, with real git and a stand-in for `gh`."""

import pytest
import yaml

from callers import token_recipe
from checkout import commit, web_checkout  # noqa: F401
from fleet import config_map, consumer, fragment, platform_repository  # noqa: F401
from git_servers import HttpServer, Repository
from github import GitHub
from support import PROJECT

pytestmark = pytest.mark.needs("git", "kustomize", "jq")
JOB = yaml.safe_load((PROJECT / "examples/ci/impact.yaml").read_text())["jobs"]["library"]
BUILDS_JOB = yaml.safe_load((PROJECT / "examples/ci/pull-request.yaml").read_text())["jobs"]["builds"]


def run_job(ws, github, platform, teams, number):
    """In the library's work tree. Gives the name of the step that failed, if one did, and the comment."""
    variables = ws.write(f"temporary-{number}/variables", "")
    env = {
        "LIBRARY": platform.url,
        "CONSUMERS": " ".join(each.url for each in teams),
        "RUNNER_TEMP": str(variables.parent),
        "GITHUB_ENV": str(variables),
        "GITHUB_WORKSPACE": str(platform.tree),
    }
    for step in JOB["steps"][1:]:
        env |= dict(line.split("=") for line in variables.read_text().splitlines())
        if (
            ws.run(
                "bash", "-eo", "pipefail", "-c", step["run"], cwd=platform.tree, env=github.env_for(step) | env
            ).status
            != 0
        ):
            return step["name"], github.own_comment()
    return None, github.own_comment()


def test_it_comments_and_fails_only_for_a_fault_or_a_break(ws, platform):
    github = GitHub(ws)
    teams = [Repository(platform.path.parent / name / "deploy.git") for name in ("shop", "billing")]
    for team, use in zip(teams, ("base", "same"), strict=True):
        team.commit(
            {
                "prod/kustomization.yaml": "resources: [map.yaml]\ntransformers: [set.yaml]\n",
                "prod/map.yaml": config_map("a", use),
                "prod/set.yaml": consumer(platform, "v2.0.0"),
            }
        )

    platform.commit(fragment("base", "draft"))
    failed, comment = run_job(ws, github, platform, teams, 1)
    assert failed is None
    for words in (
        "2 consumers, 1 changes, 1 unchanged",
        "~ data.base: two -> draft",
        "`shop/deploy/prod`",
        "by `../library/fragments/base.yaml:10`",
    ):
        assert words in comment

    charts = Repository(platform.path.parent / "charts/deploy.git")
    charts.commit({"Chart.yaml": "name: web\n", "patchset.yaml": consumer(platform, "v2.0.0")})
    failed, comment = run_job(ws, github, platform, [*teams, charts], 4)
    assert failed == JOB["steps"][-1]["name"] and "### Not compared\n\n`charts/deploy/patchset.yaml`" in comment

    platform.commit({"fragments/same.yaml": None, "fragments/both.yaml": None})
    failed, comment = run_job(ws, github, platform, teams, 2)
    assert failed == JOB["steps"][-1]["name"] and "### Breaks\n\n`billing/deploy/prod`" in comment

    platform.commit(fragment("base", patches=[{"target": {"kind": "ConfigMap"}, "patch": {"dta": {}}}]))
    assert run_job(ws, github, platform, teams, 3) == ("Test", comment)


def test_a_pull_request_is_checked_and_keeps_one_comment_with_its_rendered_diff(web, tmp_path):
    github = GitHub(web)
    summary = tmp_path / "summary"

    def push(name, text):
        """Gives what each step that fails has said."""
        web.run("git", "switch", "-qC", "topic", "main").ok()
        web.write(name, text)
        commit(web)
        web.run("git", "switch", "-q", "--detach", "main").ok()
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        web.run("git", *identity, "merge", "-q", "--no-ff", "--no-edit", "topic").ok()
        clone = tmp_path / f"clone-{name.replace('/', '-')}"
        depth = BUILDS_JOB["steps"][0]["with"]["fetch-depth"]
        web.run("git", "clone", "-q", "--depth", depth, web.dir.as_uri(), clone).ok()
        env = {"RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": str(summary), "GITHUB_WORKSPACE": str(clone)}
        results = {
            step["name"]: web.run(
                "bash", "-eo", "pipefail", "-c", step["run"], cwd=clone, env=github.env_for(step) | env
            )
            for step in BUILDS_JOB["steps"][1:]
        }
        return {name: result.err for name, result in results.items() if result.status != 0}

    assert push("base/map.yaml", config_map("web").replace("kept", "next")) == {}
    assert "~ data.own: kept -> next" in github.own_comment() and summary.read_text() in github.own_comment()

    failed = push("dev/patch.yaml", config_map("web").replace("\ndata", "\ndta"))
    assert failed.keys() == {"Check"} and " file=dev/patch.yaml,line=4," in failed["Check"]
    assert "+ dta: {own: kept}" in github.own_comment() and "next" not in github.own_comment()

    failed = push("prod/patch.yaml", config_map("other"))
    assert failed.keys() == {"Check", "Compare the builds"}
    assert "### Breaks\n\n`prod`" in github.own_comment()


def test_the_manuals_token_recipe(ws, platform):
    with HttpServer(platform.path.parent, password="t0k/en") as server:
        ws.write("set.yaml", consumer(platform, url=server.url(platform), uses=["base"]))
        ws.write("map.yaml", config_map("a"))
        result = ws.run(
            "bash",
            "-ec",
            token_recipe(server.address("")) + "patchset -c set.yaml -f map.yaml",
            env={"GIT_USER": server.user, "GIT_TOKEN": "t0k/en"},
        )
    assert result.docs[0]["data"]["base"] == "one"
