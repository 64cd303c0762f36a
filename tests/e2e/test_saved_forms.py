"""Files as people really save them work like clean ones, and what is not YAML is named for what it is."""
import json

import pytest

from manifests import SCALE, SCALED, WEB
from support import documents, patch_set

FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16-le": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16-without-bom": lambda text: text.encode("utf-16-le"),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
    "stray-separators": lambda text: f"---\n---  \n# nothing\n--- # here\n{text}...\n---\n".encode(),
    "joined-files-with-boms": lambda text: f"\ufeff# one\n---\n\ufeff{text}".encode(),
    "non-ascii": lambda text: f"# né 日本 😀\n{text}".encode(),
    "trailing-blanks": lambda text: text.replace("\n", "  \n").encode(),
}
ROLES = ["resources", "patch", "config"]


def run(ws, role, save):
    texts = {"resources": WEB, "patch": SCALE, "config": patch_set(patches=[{"path": "patch.yaml"}]).replace("exec: {path: patchset}", "x")}
    for name, text in texts.items():
        ws.write(f"{name}.yaml", save(text) if name == role else text.encode())
    return ws.patchset("-c", "config.yaml", stdin=(ws.dir / "resources.yaml").read_bytes())


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_result(ws, role, form):
    assert run(ws, role, FORMS[form]).ok().raw == (FORMS[form](SCALED) if role == "resources" else SCALED.encode())


@pytest.mark.parametrize("role", ROLES)
def test_json_with_tabs(ws, role):
    assert json.dumps(documents(run(ws, role, lambda text: json.dumps(documents(text)[0], indent="\t").encode()).ok().out.expandtabs())) == json.dumps(documents(SCALED))


NOT_YAML = [
    ("{{- if .Values.enabled }}\nkind: Service\n{{- end }}\n", "template"),
    ("kind: Service\nmetadata:\n  name: {{ .Release.Name }}\n", "template"),
    ('kind: Service\nmetadata:\n  name: {{ include "name" . }}-web\n', "template"),
    ("kind: Service\nmetadata:\n  labels:\n    {{- toYaml .Values.labels | nindent 4 }}\n  name: a\n", "template"),
    ("kind: Service\nmetadata:\n\tname: web\n", "tab"),
    ("kind: Service\nmetadata:\n  name: web\n\tnamespace: a\n", "tab"),
    ("version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 12345\n", "Git LFS"),
    ("\n<!DOCTYPE html>\n<html><body>Sign in</body></html>\n", "HTML"),
    ("kind: Service\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> main\n", "merge conflict"),
    ("kind: Service # caf\xe9\n", "UTF-8"),
    ("```yaml\nkind: Service\n```\n", "Markdown"),
    ("apiVersion:\xc2\xa0v1\nkind: Service\n", "no-break space"),
    ('// a note\n{\n  "kind": "Service"\n}\n', "does not start a comment"),
    ('kind: Service\nmetadata:\n  name: "cut sh', "cut short"),
]


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("text, cause", NOT_YAML)
def test_what_is_not_yaml_is_named(ws, role, text, cause):
    run(ws, role, lambda _: text.encode("latin-1")).refused("<stdin>" if role == "resources" else f"{role}.yaml", cause)
