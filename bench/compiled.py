"""Scenarios of `compile`: the command beside the builds that it proves, and a compiled build beside the plugin's."""
import pathlib
import shutil
import subprocess
from collections.abc import Iterator

from adoption import STAGES, build_of, write_application
from broad_patches import RESTRICTED
from measure import Command, Row, measure
from scenarios import PROJECT
from shapes import write

HARDENED = """\
apiVersion: patchset.dev/v1
kind: PatchSet
metadata: {name: hardened}
fragments: [{path: restricted.yaml}]
patches: [{use: restricted}]
"""
EACH_BUILD = 'for each in "$@"; do kustomize build "$each" || exit; done'


def harden(overlay: pathlib.Path) -> None:
    write(overlay / "patchset.yaml", HARDENED)
    shutil.copy(RESTRICTED, overlay)
    with open(overlay / "kustomization.yaml", "a") as kustomization:
        kustomization.write("transformers: [patchset.yaml]\n")


def compiled_copy(directory: pathlib.Path) -> pathlib.Path:
    copy = shutil.copytree(directory, directory.with_name(f"{directory.name}-compiled"))
    subprocess.run(["patchset", "compile", copy], check=True, stdout=subprocess.DEVNULL)
    return copy


def compile_overlays(scratch: pathlib.Path, applications: int = 6) -> Iterator[Row]:
    overlays = [f"app-{number}/{stage}" for number in range(applications) for stage in STAGES]
    for number in range(applications):
        write_application(scratch / f"apps/app-{number}")
    for overlay in overlays:
        harden(scratch / "apps" / overlay)
    compiled = compiled_copy(scratch / "apps")

    # Each run must have work to do, so it compiles a fresh copy.
    fresh = "rm -rf copy && cp -r apps copy && patchset compile copy"
    whole, check, loop = measure(
        Command(["sh", "-c", fresh], scratch, must_print=f"{len(overlays)} compiled"),
        Command(["patchset", "compile", "--check", "-o", "json"], compiled, must_print="unchanged"),
        Command(["sh", "-c", EACH_BUILD, "sh", *overlays], compiled, must_print="RuntimeDefault"), rounds=3)
    yield Row(f"`compile` of {len(overlays)} overlays with `restricted`", "a loop of `kustomize build` over them",
              whole.seconds, loop.seconds, 2.5)
    yield Row("`compile --check` of the same", "the same", check.seconds, loop.seconds, 1)


def compiled_build(scratch: pathlib.Path, workloads: int = 100) -> Iterator[Row]:
    application = scratch / "application"
    web = (PROJECT / "examples/migration/before/base/web.yaml").read_text()
    write(application / "prod/all.yaml", "---\n".join(web.replace("web", f"web-{each}") for each in range(workloads)))
    write(application / "prod/kustomization.yaml", "resources: [all.yaml]\n")
    harden(application / "prod")
    plain = Command(["kustomize", "build", "prod"], compiled_copy(application), must_print="RuntimeDefault")
    compiled, plugin = measure(plain, build_of(application, "RuntimeDefault"), rounds=3)
    yield Row(f"A build with `restricted` compiled for {workloads} workloads", "the same through the plugin",
              compiled.seconds, plugin.seconds, 3)


ALL = (compile_overlays, compiled_build)
