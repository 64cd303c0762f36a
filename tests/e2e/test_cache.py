"""The cache: warm pins, --offline and --frozen, where it lives, and what it survives."""
import os
import shutil
import stat
import threading

import pytest

from git_servers import HangingServer, HttpServer, Repository, wait_until
from source_support import (INPUT, PASSWORD, Spy, apply, contents, declare, declare_paths, pinned, processes_naming,
                            repo, setting, start, version)
from support import BINARY

pytestmark = pytest.mark.needs("git")


def snapshots(cache):
    return sorted(cache.rglob("*.commit"))


def make_read_only(directory):
    for path in [directory, *directory.rglob("*")]:
        path.chmod(path.stat().st_mode & ~0o222)


def apply_bound_by_permissions(ws, *flags, env):
    """Root ignores file modes, unless it gives up that power."""
    prefix = [shutil.which("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    return ws.run(*prefix, BINARY, "-c", "set.yaml", *flags, stdin=INPUT, env=env)


@pytest.fixture
def temporary(ws, repo, tmp_path):
    """The cache that is used when the configured one cannot be written."""
    (tmp_path / "tmp").mkdir()
    ws.env["TMPDIR"] = str(tmp_path / "tmp")
    return tmp_path / f"tmp/patchset-{os.geteuid()}"


def test_a_warm_pin_starts_no_process_for_any_path_in_its_commit(ws, repo):
    commit = repo.commit({"other/deep/p.txt": setting("other")})
    declare(ws, repo.url, ref="main")
    apply(ws).ok()
    before = contents(ws.cache)
    shutil.rmtree(repo.path)
    spy = Spy(ws, "git")
    for fields in (pinned("main", commit), {"ref": commit.upper()}):
        declare(ws, repo.url, "other/deep/p.txt", **fields)
        for flags in ([], ["--offline", "--frozen"]):
            result = apply(ws, *flags)
            assert (version(result), result.err) == ("other", "")
    assert spy.calls() == [] and contents(ws.cache) == before


def test_a_commit_is_not_served_for_another_repository(ws, repo, tmp_path):
    declare(ws, repo.url, ref=repo.first)
    apply(ws).ok()
    other = Repository(tmp_path / "other.git")
    other.commit({"a": "a"})
    declare(ws, other.url, ref=repo.first)
    apply(ws).refused("platform", f"no commit {repo.first}")


def test_an_unpinned_ref_is_resolved_on_every_run_and_fetched_only_when_it_moved(ws, repo):
    repo.tag("v1", annotated=True)
    with HttpServer(repo.path.parent) as server:
        declare(ws, server.url(repo), ref="v1")
        assert [version(apply(ws)), version(apply(ws)), server.fetches] == ["one", "one", 1]
        repo.commit({"patches/app.yaml": setting("two")})
        repo.tag("v1")
        assert [version(apply(ws)), server.fetches] == ["two", 2]
        repo.git("tag", "--delete", "v1")
        apply(ws).refused("platform", "no branch or tag v1")
    apply(ws).refused("platform", "cannot reach")


def test_a_tag_wins_over_a_branch_of_its_name_whether_the_cache_is_cold_or_warm(ws, repo):
    repo.git("branch", "stable")
    declare(ws, repo.url, ref="stable")
    assert version(apply(ws)) == "one"
    repo.commit({"patches/app.yaml": setting("two")})
    repo.tag("stable")
    assert [version(apply(ws)), version(apply(ws))] == ["two", "two"]


@pytest.mark.parametrize("flags, env", [(["--offline"], {}), ([], {"PATCHSET_OFFLINE": "1"})])
def test_offline_uses_the_last_commit_seen_and_says_so(ws, repo, flags, env):
    declare(ws, repo.url, ref="main")
    apply(ws).ok()
    last_seen = repo.commit({"patches/app.yaml": setting("two")})
    apply(ws).ok()
    repo.commit({"patches/app.yaml": setting("three")})
    spy = Spy(ws, "git")
    result = apply(ws, *flags, "--strict", env=env)
    assert version(result) == "two" and spy.calls() == []
    assert all(word in result.err for word in ("info", "platform", "offline", last_seen))


def test_offline_with_a_cold_cache(ws, repo):
    spy = Spy(ws, "git")
    for fields in ({"ref": "main"}, pinned("main", repo.first)):
        declare(ws, repo.url, **fields)
        apply(ws, "--offline").refused("platform", "not in the cache", "--offline")
    assert spy.calls() == []


@pytest.mark.parametrize("flags, env", [(["--frozen"], {}), ([], {"PATCHSET_FROZEN": "1"})])
def test_frozen_takes_only_commits(ws, repo, flags, env):
    for fields in (pinned("main", repo.first), {"ref": repo.first}):
        declare(ws, repo.url, **fields)
        assert version(apply(ws, *flags, env=env)) == "one"
    declare(ws, repo.url, ref="main")
    apply(ws).ok()
    apply(ws, *flags, env=env).refused("platform", "not pinned", "--frozen", "patchset update")
    apply(ws, *flags, "--offline", env=env).refused("not pinned")
    declare_paths(ws, f"{repo.url}//patches?ref=main")
    apply(ws, *flags, env=env).refused("shared.git", "not pinned")


def test_credentials_reach_neither_the_cache_nor_its_key(ws, repo):
    with HttpServer(repo.path.parent, PASSWORD) as server:
        declare(ws, server.url(repo, PASSWORD), ref="main")
        seen = {}
        server.on_request = lambda request: seen.update(contents(ws.cache))
        apply(ws).ok()
        declare(ws, server.url(repo), ref=repo.first)
    seen.update(contents(ws.cache))
    assert seen and not [path for path, data in seen.items() if b"horse" in data + bytes(path)]
    assert version(apply(ws, "--offline")) == "one"


@pytest.mark.parametrize("is_pinned", [False, True])
def test_sixteen_processes_on_one_cold_cache(ws, repo, is_pinned):
    declare(ws, repo.url, **(pinned("main", repo.first) if is_pinned else {}))
    processes = [start(ws) for _ in range(16)]
    assert [(*process.communicate(), process.returncode) for process in processes] == \
        [(INPUT + "  version: one\n", "", 0)] * 16
    assert len(snapshots(ws.cache)) == 1 and not list((ws.cache / "tmp").iterdir())


def test_a_kill_in_mid_fetch_does_no_harm_and_is_cleaned_up_later(ws, repo):
    reached, released = threading.Event(), threading.Event()

    def stall(request):
        if request.command == "POST":
            reached.set()
            released.wait(30)

    with HttpServer(repo.path.parent) as server:
        declare(ws, server.url(repo))
        server.on_request = stall
        process = start(ws)
        assert reached.wait(30)
        process.kill()
        process.communicate()
        wait_until(lambda: not processes_naming(server.url(repo)), "git is gone")
        released.set()
        apply(ws, "--offline").refused("not in the cache")
        [leftover] = (ws.cache / "tmp").iterdir()
        os.utime(leftover, (0, 0))
        assert version(apply(ws)) == "one"
    assert not list((ws.cache / "tmp").iterdir())


def test_the_work_of_a_slow_process_is_not_cleaned_up(ws, repo):
    with HangingServer() as server:
        declare(ws, server.url())
        process = start(ws)
        server.wait_for_client()
        [work] = (ws.cache / "tmp").iterdir()
        os.utime(work, (0, 0))
        declare(ws, repo.url)
        apply(ws).ok()
        assert work.exists()
    process.communicate()


def replace_with_directory(path):
    path.unlink()
    (path / "inner").mkdir(parents=True)


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "truncated": lambda path: path.write_bytes(path.read_bytes()[:-1]),
    "extended": lambda path: path.write_bytes(path.read_bytes() + b"\n"),
    "first byte lost": lambda path: path.write_bytes(path.read_bytes()[1:]),
    "content edited": lambda path: path.write_bytes(path.read_bytes().replace(b"version: one", b"version: bad")),
    "name edited": lambda path: path.write_bytes(path.read_bytes().replace(b"app.yaml", b"app.yamx")),
    "deleted": lambda path: path.unlink(),
    "now a directory": replace_with_directory,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("is_pinned", [False, True])
def test_a_damaged_entry_is_fetched_again_and_never_served(ws, repo, damage, is_pinned):
    declare(ws, repo.url, "patches", **(pinned("main", repo.first) if is_pinned else {}))
    apply(ws).ok()
    for path in contents(ws.cache):
        DAMAGE[damage](path)
    apply(ws, "--offline").refused("platform", "cache", "--offline")
    assert version(apply(ws)) == "one"
    assert version(apply(ws, "--offline")) == "one"


def test_one_entry_cannot_pass_for_another(ws, repo):
    second = repo.commit({"patches/app.yaml": setting("two")})
    for commit in (second, repo.first):
        declare(ws, repo.url, ref=commit)
        apply(ws).ok()
    [wanted], [other] = (list(ws.cache.rglob(f"*{commit}*")) for commit in (repo.first, second))
    shutil.copy(other, wanted)
    (wanted.parent / "stray.yaml").write_text(setting("stray"))
    assert version(apply(ws)) == "one"


def test_a_full_disk_is_an_error_that_leaves_no_entry(ws, repo):
    repo.commit({"padding": "x" * 1_000_000})
    declare(ws, repo.url)
    ws.run("sh", "-c", 'ulimit -f 200; exec "$0" -c set.yaml', BINARY, stdin=INPUT).refused("platform", "cannot write")
    assert not contents(ws.cache)


def test_where_the_cache_lives(ws, repo, temporary, tmp_path):
    declare(ws, repo.url)
    env = {"PATCHSET_CACHE": "named", "XDG_CACHE_HOME": str(tmp_path / "xdg"), "HOME": str(tmp_path / "home")}
    places = [ws.dir / "named", tmp_path / "xdg/patchset", tmp_path / "home/.cache/patchset", temporary]
    for used, variable in enumerate([*env, "none is left"], start=1):
        apply(ws, env=env).ok()
        assert [place for place in places if snapshots(place)] == places[:used]
        env[variable] = None
    assert {stat.S_IMODE(place.stat().st_mode) for place in places[1:]} == {0o700}


@pytest.mark.needs("setpriv")
def test_a_read_only_home(ws, repo, temporary, tmp_path):
    (tmp_path / "home").mkdir(0o555)
    env = {"PATCHSET_CACHE": None, "XDG_CACHE_HOME": None, "HOME": str(tmp_path / "home")}
    declare(ws, repo.url)
    assert version(apply_bound_by_permissions(ws, env=env)) == "one"
    assert version(apply_bound_by_permissions(ws, "--offline", env=env)) == "one"
    assert snapshots(temporary) and not list((tmp_path / "home").iterdir())


@pytest.mark.needs("setpriv")
def test_a_read_only_cache_serves_what_it_has_and_the_rest_goes_elsewhere(ws, repo, temporary):
    declare(ws, repo.url, ref="main")
    apply(ws).ok()
    make_read_only(ws.cache)
    before = contents(ws.cache)
    assert version(apply_bound_by_permissions(ws, "--offline", env={})) == "one"
    repo.commit({"patches/app.yaml": setting("two")})
    assert version(apply_bound_by_permissions(ws, env={})) == "two"
    assert version(apply_bound_by_permissions(ws, "--offline", env={})) == "two"
    declare(ws, repo.url, **pinned("main", repo.first))
    assert version(apply_bound_by_permissions(ws, env={"PATH": str(ws.dir)})) == "one"
    assert contents(ws.cache) == before


@pytest.mark.parametrize("flaw", ["open to all", "a symlink"])
def test_a_temporary_cache_that_others_could_fill_is_not_trusted(ws, repo, temporary, flaw):
    declare(ws, repo.url, ref=repo.first)
    apply(ws).ok()
    if flaw == "a symlink":
        ws.cache.chmod(0o700)
        temporary.symlink_to(ws.cache)
    else:
        ws.cache.rename(temporary).chmod(0o777)
    env = {"PATCHSET_CACHE": None, "XDG_CACHE_HOME": None, "HOME": None}
    apply(ws, "--offline", env=env).refused("not in the cache")
    assert version(apply(ws, env=env)) == "one"
    assert list(temporary.parent.iterdir()) == [temporary]
