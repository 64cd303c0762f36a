"""A quick sample of the differential test against kustomize."""
import sys

import pytest

from support import BINARY, PROJECT


@pytest.mark.needs("kustomize")
def test_every_difference_from_kustomize_is_a_ruling(ws):
    result = ws.run(sys.executable, "-m", "tests.differential", "--binary", BINARY, "--seed", 2, "--count", 240,
                    PROJECT.parent / "shared/data/argo-cd", cwd=PROJECT, timeout=600)
    assert result.status == 0, result.out + result.err
    counts = {label: int(count) for label, count in (line.split(": ") for line in result.out.splitlines())}
    assert counts["same result"] > 120 and counts["both refuse"] > 0 and counts["differ by a ruling"] > 0
