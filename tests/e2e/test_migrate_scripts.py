"""What the scripts and other files of a repository keep `patchset migrate` from changing, and what they do not."""
import pytest

from migration import LONG, files, migrate, results, write_base, write_overlay

pytestmark = pytest.mark.needs("kustomize")


@pytest.fixture(autouse=True)
def overlays(ws):
    write_base(ws)
    for name in ("prod", "test"):
        write_overlay(ws, name, patch=LONG.format(3))


@pytest.mark.parametrize(("reader", "text"), [
    ("bump.sh", "cd /tmp; make; cd -; find . -name scale.yaml | xargs sed -i s/a/b/\n"),
    ("bump.sh", "cd test\nf=scale.yaml; sed -i s/a/b/ ../$e/$f\n"),
    ("bump.sh", "cd prod\nsed -i s/a/b/ *.yaml\n"),
    ("task.yaml", "apiVersion: tekton.dev/v1\nkind: Task\nspec:\n  steps:\n  - workingDir: prod\n"
                  "    script: yq -i .spec.replicas=3 scale.yaml\n"),
    ("renovate.json", r'{"kubernetes": {"fileMatch": ["prod/scale\\.yaml$"]}}'),
    ("renovate.json", r'{"kubernetes": {"fileMatch": ["prod/.+\\.ya?ml$"]}}')])
def test_a_patch_file_that_is_named_stays(ws, reader, text):
    ws.write(reader, text)
    assert f"is named by {reader}" in ws.patchset("migrate", ".", "--share", "platform").ok().err
    assert "prod/scale.yaml" in files(ws)


@pytest.mark.parametrize("text", [
    "find . -name kustomization.yaml \\\n  -exec sed -i s/a/b/ {} +\n",
    'f = os.path.join(env, "kustomization.yaml")\nload(f)["patches"].append(x)\n',
    'f="$ENV/kustomization.yaml"\nyq -i .a=1 "$f"\n',
    "sed -i 's/a/b/; s/c/d/' $ENV/kustomization.yaml\n",
    "cd $ENV\nenvsubst < template > kustomization.yaml\n"])
def test_a_kustomization_that_a_script_edits_is_left(ws, text):
    ws.write("bump", text)
    assert results(ws.patchset("migrate", ".", "-o", "json")) == dict.fromkeys(
        ["prod", "test"], "this file is named by bump")


@pytest.mark.parametrize(("reader", "text"), [
    ("ci.yml", 'on:\n  push:\n    paths: ["**/kustomization.yaml"]\nrun: sed -i s/a/b/ VERSION\n'),
    ("release.sh", "(cd $ENV; kustomize edit set image web=web:$TAG); git add $ENV/kustomization.yaml\n"),
    ("release.sh", "cd $ENV; cat kustomization.yaml; yq .images kustomization.yaml\n"),
    ("Makefile", "lint:\n\tyamllint prod/*.yaml test/*.yaml\n"),
    ("check.py", 'print(open(os.path.join(env, "kustomization.yaml")).read())\n'),
    (".github/CODEOWNERS", "/prod/kustomization.yaml @ops\n"),
    (".yamllint", "ignore: |\n  test/kustomization.yaml\n")])
def test_a_kustomization_that_is_only_named_moves(ws, reader, text):
    ws.write(reader, text)
    assert "2 moved" in migrate(ws, "prod").out


FLUX = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
FLUX_FILES = {"plain": FLUX, "large": FLUX + ("#" * 99 + "\n") * 11000,
              "operator": "apiVersion: fluxcd.controlplane.io/v1\nkind: FluxInstance\nspec: {sync: {path: prod}}\n"}


@pytest.mark.parametrize("form", FLUX_FILES)
def test_flux_is_found_beside_the_bases_without_git(ws, form):
    ws.write("clusters/apps.yaml", FLUX_FILES[form])
    assert "has a Flux Kustomization" in results(ws.patchset("migrate", ".", "-o", "json", cwd="prod"))["."]
