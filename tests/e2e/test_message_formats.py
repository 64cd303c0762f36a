"""Messages for programs: JSON lines, workflow commands and a ResourceList's `results`; and a bundle fits the CRD."""
import json
import re

import jsonschema
import pytest
import yaml

from manifests import SCALE, WEB
from support import PROJECT, documents, patch_set

MISSPELT = SCALE.replace("web", "wbe")


def test_the_manual_lists_exactly_the_programs_codes():
    named = re.findall(r'case Code::\w+: return "([a-z-]+)"', (PROJECT / "src/base/diag/diagnostic.cpp").read_text())
    table = (PROJECT / "docs/reference/messages.md").read_text().split("## Codes")[1]
    listed = re.findall(r"^\| `([a-z-]+)` \|", table, re.M)
    assert named and listed == named


@pytest.mark.parametrize("entry, code", [({"patch": MISSPELT}, "no-match"), ({"paht": "a"}, "invalid-config")])
def test_json_has_the_code_and_the_patch_set(ws, entry, code):
    ws.write("set.yaml", patch_set("prod", patches=[entry]))
    first = json.loads(ws.patchset("-c", "set.yaml", "--diagnostics", "json", stdin=WEB).refused().err.splitlines()[0])
    assert (first["code"], first["patchSet"]) == (code, "prod")


@pytest.mark.parametrize("words", [["--patchfile", "p"], ["--timeout", "soon"], ["-i"], ["explain", "-o", "xml"]])
def test_an_error_in_the_flags_has_the_format_too(ws, words):
    assert json.loads(ws.patchset(*words, "--diagnostics", "json").refused().err)["code"] == "usage"
    assert ws.patchset("--diagnostics=github", *words).refused().err.startswith("::error::")


def test_github_gets_paths_from_the_top_of_the_repository(ws):
    (ws.dir / ".git").mkdir()
    ws.write("apps/patches/p.yaml", MISSPELT)
    ws.write("apps/web/web.yaml", WEB)
    for path in ("../patches/p.yaml", ws.dir / "apps/patches/p.yaml"):
        result = ws.patchset("-p", path, "-f", ".", "--diagnostics", "github", cwd="apps/web").refused()
        assert result.err.startswith("::error file=apps/patches/p.yaml,line=4,")


def test_a_result_has_a_field_only_beside_its_resource(ws):
    [config] = documents(patch_set(patches=[{"paht": "a"}]))
    given = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": [], "functionConfig": config}
    results = yaml.safe_load(ws.patchset(stdin=yaml.safe_dump(given)).out)["results"]
    assert "patches[0].paht" in results[0]["message"]
    assert all("resourceRef" in each for each in results if "field" in each)


@pytest.mark.needs("git")
def test_a_bundle_that_keeps_a_repository_for_its_bounds_fits_the_crd(ws):
    ws.write("lib/p.yaml", SCALE)
    commit = "git -c user.name=t -c user.email=t@a.dev commit -qm x"
    ws.run("sh", "-ec", f"git init -qb main; git add .; {commit}", cwd="lib").ok()
    allow = [{"kind": "Deployment"}]
    ws.write("set.yaml", patch_set(repositories=[{"name": "lib", "url": "./lib", "allow": allow}],
                                   patches=[{"repository": "lib", "path": "p.yaml", "allow": allow}]))
    [bundle] = ws.patchset("bundle", "-c", "set.yaml").docs
    assert bundle["repositories"] == [{"name": "lib", "allow": allow}]
    crd = yaml.safe_load((PROJECT / "fn/crd.yaml").read_text())
    jsonschema.validate(bundle, crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"])
