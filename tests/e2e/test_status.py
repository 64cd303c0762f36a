"""`patchset status`: who is on which version, and uses what."""
import json
import textwrap

import pytest

from fleet import LIBRARY, config_map, consumer, fragment, platform_repository  # noqa: F401
from git_servers import HttpServer
from source_support import PASSWORD, Spy
from support import patch_set

pytestmark = pytest.mark.needs("git")


def consumers(ws, *flags, status=0):
    result = ws.patchset("status", ".", "-o", "json", *flags)
    assert result.status == status, result.err
    return {each["path"]: each for each in json.loads(result.out)["consumers"]}


def used(ws):
    return {path: each["fragments"] for path, each in consumers(ws).items()}


def test_the_table_and_its_totals(ws, platform):
    ws.write("shop/set.yaml", consumer(platform, uses=["both"]))
    ws.write("billing/set.yaml", consumer(platform, "v1.10.0", uses=["old", "same"]))
    ws.write("search/set.yaml", consumer(platform, "v2.0.0", uses=["old"], pin=False))
    first, second, third = (commit[:12] for commit in platform.commits.values())
    assert ws.patchset("status", ".").ok().out == textwrap.dedent(f"""\
        PATCHSET          REPOSITORY  REF      COMMIT                 NEWEST  FRAGMENTS
        billing/set.yaml  platform    v1.10.0  {second}           v2.0.0  old (deprecated), same
        search/set.yaml   platform    v2.0.0   {third} (no pin)  v2.0.0  old (missing)
        shop/set.yaml     platform    v1.9.0   {first}           v2.0.0  both

        platform  {platform.url}
          v2.0.0   1 PatchSet
          v1.10.0  1 PatchSet  behind v2.0.0
          v1.9.0   1 PatchSet  behind v2.0.0

        deprecated: old, used by 1 PatchSet
        missing: old, used by 1 PatchSet
        3 PatchSets, 2 behind
        """)
    repository = {"name": "platform", "url": platform.url, "ref": "v1.9.0", "commit": platform.commits["v1.9.0"],
                  "latest": "v2.0.0"}
    assert consumers(ws)["shop/set.yaml"] == {"path": "shop/set.yaml", "repositories": [repository],
                                              "fragments": ["base", "both", "same"]}


def test_one_ref_at_several_commits_stands_out(ws, platform):
    ws.write("a.yaml", consumer(platform, "v2.0.0"))
    platform.commit({})
    platform.tag("v2.0.0")
    ws.write("b.yaml", consumer(platform, "v2.0.0", pin=False))
    assert "v2.0.0  2 PatchSets  at 2 different commits\n" in ws.patchset("status", ".").ok().out


def test_opt_ins_count_in_the_tree_that_the_patchset_is_given(ws, platform):
    ws.write("base/kustomization.yaml", "resources: [map.yaml]\n")
    ws.write("base/map.yaml", config_map("a", use="same, other/base"))
    ws.write("prod/kustomization.yaml", """\
        resources: [../base]
        components: [../component]
        commonAnnotations: {patchset.dev/use: test/old}
        """)
    ws.write("prod/unlisted.yaml", config_map("b", use="both"))
    ws.write("component/kustomization.yaml", "kind: Component\ntransformers: [set.yaml]\n")
    ws.write("component/set.yaml", consumer(platform))
    ws.write("plain/set.yaml", consumer(platform))
    ws.write("plain/deep/map.yaml", config_map("c", use="base"))
    assert used(ws) == {"component/set.yaml": ["old", "same"], "plain/set.yaml": ["base"]}


def test_opt_ins_that_cannot_be_read_give_a_warning(ws, platform):
    ws.write("set.yaml", consumer(platform))
    ws.write("map.yaml", config_map("a", use="base") + "oops: [\n")
    warning = ws.patchset("status", ".").ok().err
    assert warning.startswith("map.yaml:") and "are not counted" in warning


def test_a_directory_and_a_branch(ws, platform):
    for name, text in {"library.yaml": LIBRARY, **fragment("near")}.items():
        ws.write(f"lib/{name}", text)
    ws.write("a/set.yaml", patch_set(repositories=[{"name": "lib", "directory": "../lib"}],
                                     fragments=[{"repository": "lib"}], patches=[{"use": "near"}]))
    ws.write("b/set.yaml", consumer(platform, "main", pin=False))
    near, branch = consumers(ws).values()
    assert near["repositories"] == [{"name": "lib", "url": None, "ref": None, "commit": None, "latest": None}]
    assert near["fragments"] == ["near"]
    assert [branch["repositories"][0][key] for key in ("commit", "latest")] == [platform.commits["v2.0.0"], "v2.0.0"]


def test_one_bad_consumer_hides_no_other(ws, platform):
    ws.write("a/set.yaml", consumer(platform) + "oops: [\n")
    ws.write("b/set.yaml", consumer(platform, url=platform.url + "-gone"))
    ws.write("c/set.yaml", consumer(platform, uses=["same"]))
    ws.write("c/template.yaml", "{{ not: yaml")
    assert consumers(ws, status=2)["c/set.yaml"]["fragments"] == ["same"]
    result = ws.patchset("status", ".", "missing")
    assert result.status == 2 and "2 with errors" in result.out
    assert all(place in result.err for place in ("missing: error", "a/set.yaml:", "b/set.yaml:"))


def test_a_fault_that_many_share_is_counted(ws, platform):
    for number in range(12):
        ws.write(f"{number}/set.yaml", consumer(platform, url=platform.url + "-gone"))
    brief = ws.patchset("status", ".").err
    assert brief.count(": error: ") == 3 and "9 more places" in brief
    assert ws.patchset("status", ".", "-v").err.count(": error: ") == 12


def test_it_asks_once_keeps_the_password_and_then_works_offline(ws, platform):
    with HttpServer(platform.path.parent, PASSWORD) as server:
        for number in range(20):
            ws.write(f"{number}/set.yaml", consumer(platform, pin=number % 2, url=server.url(platform, PASSWORD)))
        git = Spy(ws, "git")
        online = consumers(ws)
        assert (server.fetches, len(git.calls("ls-remote"))) == (1, 1)
    assert consumers(ws, "--offline") == online
    text = ws.patchset("status", ".", "--offline").ok()
    assert "horse" not in json.dumps(online) + text.out + text.err


def test_an_override_stands_in_for_the_pin(ws, platform):
    ws.write("set.yaml", consumer(platform, uses=["old"]))
    result = ws.patchset("status", ".", "--override", "platform=v2.0.0").ok()
    assert "old (missing)" in result.out and platform.commits["v2.0.0"][:12] in result.out
    ws.patchset("status", ".", "--override", "platfrom=v2.0.0").refused("platfrom")


def test_nothing_to_show(ws):
    assert consumers(ws) == {}
    assert "no PatchSets" in ws.patchset("status", ".").ok().err
    assert "no PatchSets" in ws.patchset("status").ok().err
