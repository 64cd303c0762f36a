"""Scenarios of `check` on many overlays: beside a loop of builds, after one edit, and at ten times the size."""
import pathlib
import subprocess
from collections.abc import Iterator

from adoption import SCALE, STAGES, write_application
from measure import Command, Row, measure, run_once
from shapes import write

LOOP = f'set -e; for app in apps/*; do for stage in {" ".join(STAGES)}; do kustomize build "$app/$stage"; done; done'


def write_repository(directory: pathlib.Path, applications: int) -> pathlib.Path:
    for number in range(applications):
        write_application(directory / f"apps/app-{number}")
    script = "git init -q && git add -A && git -c user.name=bench -c user.email=bench@example.com commit -qm all"
    subprocess.run(["sh", "-c", script], cwd=directory, check=True)
    return directory


def check_of(repository: pathlib.Path, builds: int, *flags: str) -> Command:
    return Command(["patchset", "check", *flags], repository, must_print=f": {builds} ok")


def check(scratch: pathlib.Path, applications: int = 50) -> Iterator[Row]:
    overlays = applications * len(STAGES)
    whole = write_repository(scratch / "whole", applications)
    tenth = write_repository(scratch / "tenth", applications // 10)
    write(whole / "apps/app-0/prod/scale.yaml", SCALE.format(replicas=9))

    on_one, on_tenth = measure(check_of(whole, 1, "--since", "HEAD"), check_of(tenth, overlays // 10), rounds=3)
    # Each of these is more than a hundred builds, so one run will do.
    on_all = run_once(check_of(whole, overlays), check=True)
    by_loop = run_once(Command(["sh", "-c", LOOP], whole, must_print="replicas: 9"), check=True)
    loop = "`kustomize build` of each in a loop"
    yield Row(f"`check` of {overlays} overlays", loop, on_all.seconds, by_loop.seconds, 1.5)
    yield Row("`check --since`, with one of them changed", loop, on_one.seconds, by_loop.seconds, 0.1)
    yield Row(f"`check` of {overlays} overlays", "a tenth of that", on_all.seconds, on_tenth.seconds, 12)
