"""What `impact` makes of files that git ignores, that lie in another checkout, or that no comparison covers."""
import pytest

from fleet import config_map, consumer, platform_repository  # noqa: F401
from impact_support import app, impact, statuses

pytestmark = pytest.mark.needs("git", "kustomize")


def test_a_missing_file_that_git_ignores_or_another_checkout_holds(ws, platform):
    ws.write(".gitignore", ".env\ngenerated/\n")
    app(ws, platform, "env", "old", {"secretGenerator": [{"name": "s", "envs": [".env"]}]})
    app(ws, platform, "generated", "old", {"resources": ["map.yaml", "generated"]})
    app(ws, platform, "other", "old", {"resources": ["map.yaml", "../../other-checkout/base"]})
    app(ws, platform, "typo", "old", {"resources": ["map.yaml", "gone.yaml"]})
    assert statuses(ws, "v2.0.0") == {
        "env": "not-compared", "generated": "not-compared", "other": "not-compared", "typo": "broken"}
    result = impact(ws, "v2.0.0")
    assert (result.status, "env/.env, which git ignores" in result.out) == (2, True)
    ws.write("env/.env", "")
    assert statuses(ws, "v2.0.0")["env"] == "breaks"


def test_an_opt_in_that_an_unlisted_patchset_may_be_given(ws, platform):
    ws.write("a/set.yaml", consumer(platform))
    ws.write("a/map.yaml", config_map("a"))
    ws.write("b/old.yaml", config_map("b", "old"))
    ws.write("b/same.yaml", config_map("c", "same"))
    app(ws, platform, "listed", "old")
    assert statuses(ws, "v2.0.0") == {"a/set.yaml": "unchanged", "b/old.yaml": "not-compared", "listed": "breaks"}
    assert "1 unchanged; 2 excluded" in impact(ws, "v2.0.0", "--exclude", "b", "--exclude", "listed").ok().out


def test_the_exclude_file_of_the_checkout_counts_unless_a_gitignore_overrules_it(ws, platform):
    ws.run("git", "init", "-q").ok()
    ws.write(".git/info/exclude", "/env/.env\n")
    app(ws, platform, "env", "old", {"secretGenerator": [{"name": "s", "envs": [".env"]}]})
    assert statuses(ws, "v2.0.0") == {"env": "not-compared"}
    ws.write(".gitignore", "!.env\n")
    assert statuses(ws, "v2.0.0") == {"env": "broken"}


def test_a_link_that_git_ignores_is_passed_over(ws, platform, tmp_path):
    app(ws, platform, "app", "same")
    (tmp_path / "store").mkdir()
    (ws.dir / "result").symlink_to(tmp_path / "store")
    assert statuses(ws, "v2.0.0") == {"app": "unchanged", "result": "not-compared"}
    ws.write(".gitignore", "/result\n")
    assert statuses(ws, "v2.0.0") == {"app": "unchanged"}
