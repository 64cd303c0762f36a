"""A run changes, and annotates, only the files that it was pointed at."""
import pytest

from manifests import SCALE, SCALED, WEB


@pytest.mark.parametrize("named", ["m", "m/web.yaml"])
def test_in_place_follows_no_symlink_out(ws, named):
    ws.write("shared/web.yaml", WEB)
    ws.write("p.yaml", SCALE)
    (ws.dir / "m").mkdir()
    (ws.dir / "m/web.yaml").symlink_to("../shared/web.yaml")
    ws.patchset("-p", "p.yaml", "-f", named, "-i").refused("m/web.yaml", "leads out", "shared/web.yaml")
    assert ws.read("shared/web.yaml") == WEB
    ws.patchset("-p", "p.yaml", "-f", named, "shared/web.yaml", "-i").ok()
    assert ws.read("shared/web.yaml") == SCALED


@pytest.mark.parametrize("glob, flags", [("old", ["-i"]), ("old", []), ("odl", ["-i"])])
def test_an_exclude_that_misses_stops_the_run(ws, glob, flags):
    ws.write("m/team/old/web.yaml", WEB)
    ws.write("p.yaml", SCALE)
    failed = ws.patchset("-p", "p.yaml", "-f", "m", "--exclude", glob, *flags).refused(f"{glob} matches nothing")
    assert ("did you mean '**/old'?" in failed.err) == (glob == "old")
    assert ws.read("m/team/old/web.yaml") == WEB


@pytest.mark.parametrize("directory", [".", "lib"])
def test_a_file_of_another_checkout_gets_no_annotation(ws, directory):
    for checkout in (".git", "lib/.git"):
        (ws.dir / checkout).mkdir(parents=True)
    patch = ws.write("lib/p.yaml", SCALE.replace("web", "wbe"))
    failed = ws.patchset("-p", patch, "--diagnostics", "github", stdin=WEB, cwd=directory,
                         env={"GITHUB_WORKSPACE": str(ws.dir)})
    assert failed.refused("lib/p.yaml:4").err.startswith("::error::")


def test_a_hint_names_the_commands_that_take_a_flag(ws):
    ws.patchset("diff", "-o", "json").refused("-o goes only with check, explain")
    assert "--latest" not in ws.patchset("diff", "--lastest").refused("unknown argument --lastest").err
    ws.patchset("update", "--lastest").refused("did you mean --latest?")
