"""`patchset update`: writes pins, and nothing else."""
import pytest
import yaml

from git_servers import HttpServer, Repository
from source_support import PASSWORD, apply, declare, pinned, repo, setting, version
from support import patch_set

pytestmark = pytest.mark.needs("git")


def update(ws, *arguments):
    return ws.patchset("update", "-c", "set.yaml", *arguments)


def pins(ws):
    return [repository.get("pin") for repository in yaml.safe_load(ws.read("set.yaml"))["repositories"]]


def said(result):
    return result.out + result.err


@pytest.fixture
def other(ws, repo):
    """A second repository; set.yaml uses both."""
    second = Repository(repo.path.with_name("other.git"))
    second.first = second.commit({"p.yaml": setting("x", "other")})
    ws.write("set.yaml", patch_set(
        repositories=[{"name": "platform", "url": repo.url, "ref": "main"},
                      {"name": "security", "url": second.url, "ref": "main"}],
        patches=[{"repository": "platform", "path": "patches"}, {"repository": "security", "path": "p.yaml"}]))
    return second


def test_a_new_version_arrives_only_by_update(ws, repo):
    repo.tag("stable", annotated=True)
    declare(ws, repo.url, ref="stable")
    update(ws).ok()
    assert pins(ws) == [{"ref": "stable", "commit": repo.first}]
    second = repo.commit({"patches/app.yaml": setting("two")})
    repo.tag("stable", annotated=True)
    assert version(apply(ws, "--frozen")) == "one"
    report = said(update(ws).ok())
    assert all(word in report for word in ("platform", repo.first[:7], second[:7]))
    assert version(apply(ws, "--frozen", "--offline")) == "two"


def test_the_default_branch(ws, repo):
    declare(ws, repo.url)
    update(ws).ok()
    assert pins(ws)[0]["commit"] == repo.first
    assert version(apply(ws, "--frozen")) == "one"


def test_it_names_the_used_files_that_changed(ws, repo):
    old = repo.commit({"patches/same.yaml": setting("x", "a"), "patches/gone.yaml": setting("x", "b")})
    declare(ws, repo.url, "patches", **pinned("main", old))
    repo.commit({"patches/app.yaml": setting("two"), "patches/new.yaml": setting("x", "c"), "patches/gone.yaml": None,
                 "README.md": "more notes"})
    report = said(update(ws).ok())
    assert all(f"patches/{name}.yaml" in report for name in ("app", "new", "gone"))
    assert "same.yaml" not in report and "README" not in report


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_every_other_byte_stays(ws, repo, line_end):
    before = line_end.join([
        "\ufeff# Größe", "apiVersion: 'patchset.dev/v1'", "kind:   PatchSet", "metadata: {name: prod}", "",
        "repositories:", "    -   name: platform   # shared", f'        url: "{repo.url}"',
        "        ref: main  # moves", "", "# What we take.", "patches:", "    - {repository: platform, path: patches}",
        ""])
    ws.write("set.yaml", before.encode()).chmod(0o640)
    update(ws).ok()
    first = ws.read("set.yaml")
    head, _, tail = before.partition("# moves" + line_end)
    assert first.startswith(head) and first.endswith(tail) and first.count("\n") == first.count(line_end)
    assert pins(ws) == [{"ref": "main", "commit": repo.first}]
    second = repo.commit({})
    update(ws).ok()
    assert ws.read("set.yaml") == first.replace(repo.first, second)
    assert (ws.dir / "set.yaml").stat().st_mode & 0o777 == 0o640


def test_a_current_file_is_not_written(ws, repo):
    declare(ws, repo.url, **pinned("main", repo.first))
    before = (ws.dir / "set.yaml").stat()
    update(ws).ok()
    after = (ws.dir / "set.yaml").stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_check_reports_and_writes_nothing(ws, repo):
    declare(ws, repo.url, ref="main")
    assert update(ws, "--check").status == 1
    update(ws).ok()
    update(ws, "--check").ok()
    before = ws.read("set.yaml")
    second = repo.commit({"patches/app.yaml": setting("two")})
    result = update(ws, "--check")
    assert result.status == 1 and second[:7] in said(result)
    assert ws.read("set.yaml") == before


def test_it_cures_a_pin_for_another_ref(ws, repo):
    second = repo.commit({"patches/app.yaml": setting("two")})
    repo.tag("1.10")
    declare(ws, repo.url, ref="1.10", pin={"ref": "1.9", "commit": repo.first})
    apply(ws).refused("patchset update")
    update(ws).ok()
    assert pins(ws) == [{"ref": "1.10", "commit": second}]
    assert version(apply(ws)) == "two"


def test_it_cures_a_pin_whose_commit_is_gone(ws, repo):
    declare(ws, repo.url, **pinned("main", "a1" * 20))
    update(ws).ok()
    assert pins(ws) == [{"ref": "main", "commit": repo.first}]


def test_only_the_repositories_named(ws, repo, other):
    update(ws, "security").ok()
    assert pins(ws) == [None, {"ref": "main", "commit": other.first}]
    update(ws, "platfrom").refused("platfrom", "platform")


def test_one_failure_writes_no_pin(ws, repo, other):
    other.git("branch", "--move", "trunk")
    before = ws.read("set.yaml")
    update(ws).refused("security", "no branch or tag main")
    assert update(ws, "--check").status == 2
    assert ws.read("set.yaml") == before


def test_frozen_in_the_environment_does_not_stop_it(ws, repo):
    declare(ws, repo.url, ref="main")
    ws.env["PATCHSET_FROZEN"] = "1"
    update(ws).ok()
    assert version(apply(ws)) == "one"


def test_a_password_stays_in_the_file_and_out_of_the_report(ws, repo):
    with HttpServer(repo.path.parent, PASSWORD) as server:
        declare(ws, server.url(repo, PASSWORD), ref="main")
        assert "horse" not in said(update(ws).ok())
        assert server.url(repo, PASSWORD) in ws.read("set.yaml")
