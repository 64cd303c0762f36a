"""Random edits to YAML that others wrote: the YAML test suite and Argo CD's manifests."""
import json
import os
import subprocess

import yaml

from support import BINARY, PROJECT

DATA = PROJECT.parent / "shared/data"


def libyaml_accepts(text):
    try:
        list(yaml.parse(text, Loader=yaml.CBaseLoader))
    except yaml.YAMLError:
        return False
    return True


def edit_at_random(directory):
    result = subprocess.run([BINARY.with_name("unit_tests"), "[.corpus]", "--abortx", "5"], capture_output=True,
                            errors="replace", env={**os.environ, "PATCHSET_CORPUS": str(directory)})
    assert result.returncode == 0 and "All tests passed" in result.stdout, result.stdout + result.stderr


def test_the_yaml_test_suite(tmp_path):
    cases = json.loads((DATA / "yaml-test-suite/cases.json").read_text())
    accepted = [case for case in cases if libyaml_accepts(case["yaml"])]
    assert len(accepted) > 250
    for case in accepted:
        (tmp_path / f"{case['id'].replace('/', '-')}.yaml").write_bytes(case["yaml"].encode())
    edit_at_random(tmp_path)


def test_argo_cd(tmp_path):
    files = sorted((DATA / "argo-cd").rglob("*.yaml"))
    assert len(files) > 25
    for number, file in enumerate(files):
        (tmp_path / f"{number}-{file.name}").write_bytes(file.read_bytes())
    edit_at_random(tmp_path)
