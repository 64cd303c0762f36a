"""Which edits a compiled file survives, how it fails on the others, and what cannot be compiled at all."""
import shutil

import pytest
import yaml
from compiling import COMPONENT, PULL, compile_all, plain_build, reason_for_leaving, source
from support import PROJECT, documents

pytestmark = pytest.mark.needs("kustomize")

BASE = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: web
        image: docker.io/library/web:1
        env: [{name: A, value: a}]
        ports: [{containerPort: 53}]
        resources: {requests: {cpu: 1}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {level: info}
"""
SERVICE = "---\n{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}\n"
RUNNER = "---\n{apiVersion: a.example/v1, kind: Runner, metadata: {name: new}, spec: %s}\n"
VARIABLE = "- {at: $containers/*, patch: {env: [{name: ZONE, value: z}]}}\n"
REQUEST = ("- {at: $containers/*, options: {unlessSet: [/resources/requests/cpu]}, "
           "patch: {resources: {requests: {cpu: 2}}}}\n")
BUDGET = ("- target: {kind: Deployment}\n  create: {apiVersion: policy/v1, kind: PodDisruptionBudget, "
          "metadata: {name: {$from: /metadata/name}}, spec: {maxUnavailable: 1, selector: {$from: /spec/selector}}}\n")
JOB = ("- create: {apiVersion: batch/v1, kind: Job, metadata: {name: setup}, spec: {template: "
       "{spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}\n")
SETTINGS = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {level: %s}}"
PAUSE = "- {target: %s, options: {onNoMatch: error}, patch: {spec: {paused: true}}}\n"


def rewrite(pattern, text="m.example/hub/", key="with"):
    return f"- {{at: $containers/*, patch: {{image: {{$replace: {{pattern: '{pattern}', {key}: '{text}'}}}}}}}}\n"


def write(ws, entries, base=BASE):
    ws.write("base/kustomization.yaml", "resources: [all.yaml]\n")
    ws.write("base/all.yaml", base)
    ws.write("prod/patchset.yaml", source(entries))
    ws.write("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: p-\ntransformers: [patchset.yaml]\n")


def edited(ws, entries, old, new):
    """Compiles, and then edits the base. Without `old`, the text is added to it."""
    write(ws, entries)
    compile_all(ws, "prod")
    assert old in BASE
    ws.write("base/all.yaml", BASE.replace(old, new) if old else BASE + new)
    return ws.run("kustomize", "build", "prod")


@pytest.mark.parametrize("entries, old, new", [
    (PULL + VARIABLE + REQUEST + BUDGET, "replicas: 1", "replicas: 4"),
    (PULL + VARIABLE, "value: a}", "value: a}, {name: B, value: b}"),
    (PULL + VARIABLE + BUDGET, "level: info", "level: debug"),
    (PULL + BUDGET, "", SERVICE),
    (PULL, "", RUNNER % "{size: 1}"),
    (REQUEST, "cpu: 1", "cpu: 3"),
    (VARIABLE, "{containerPort: 53}", "{containerPort: 53, protocol: UDP}, {containerPort: 53}"),
    ("- {at: /spec, target: {kind: Deployment}, patch: {replicas: 1}}\n", "replicas: 1", "replicas: 4"),
    (rewrite("^docker.io/"), "web:1", "web:2@sha256:abc"),
    (rewrite("^docker.io/library/"), "web:1", "web"),
    (rewrite(r"^(docker\.io|quay\.io)/"), "web:1", "web:2"),
    (rewrite(r"^docker\.io/(.*)$", "m.example/$1", "expand"), "web:1", "web:2"),
    (rewrite("^docker.io/library/web", "m.example/shop"), "web:1", "web:2"),
    (rewrite("^quay.io/"), "web:1", "web:2"),
    (rewrite("^"), "web:1", "web:2"),
    (PAUSE % "{labelSelector: '!skip', kind: Deployment}", "",
     "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: new}}"),
])
def test_an_everyday_edit_still_builds(ws, entries, old, new):
    assert edited(ws, entries, old, new).ok().out == ws.patchset("-k", "prod").ok().out


@pytest.mark.parametrize("entries, old, new, named", [
    (PULL, "      - name: web\n", "      - {name: side, image: side}\n      - name: web\n", "web"),
    (PULL, "      containers:", "      initContainers: [{name: init, image: init}]\n      containers:", "web"),
    (PULL, "        env:", "        imagePullPolicy: Never\n        env:", "web"),
    (PULL, "", RUNNER % "{template: {spec: {containers: [{image: a}]}}}", "new"),
    (PULL, "", "---\n{apiVersion: v1, kind: Pod, metadata: {name: new}, spec: {containers: [{name: a}]}}", "new"),
    (VARIABLE, "value: a}", "value: a}, {name: ZONE, value: own}", "web"),
    (REQUEST, "{cpu: 1}", "{memory: 1}", "web"),
    (REQUEST, "{cpu: 1}", "{cpu: null}", "web"),
    (rewrite("^docker.io/"), "docker.io/library", "quay.io/library", "web"),
    (rewrite("^quay.io/"), "docker.io/library", "quay.io/library", "web"),
    (rewrite(":latest$", ":stable"), "web:1", "web:latest", "web"),
    (rewrite("latest|^quay.io/"), "web:1", "web:latest", "web"),
    (BUDGET, "{matchLabels: {app: web}}", "{matchLabels: {app: web, tier: a}}", "web"),
    (BUDGET, "kind: Deployment", "kind: StatefulSet", "web"),
    (BUDGET, "", "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: new}}", "new"),
    ("- {target: {name: settings}, options: {onNoMatch: error}, patch: {data: {a: b}}}\n", "settings", "other",
     "settings"),
    ("- {target: {labelSelector: '!skip', kind: Deployment}, at: /spec, patch: {paused: true}}\n",
     "{name: web}", "{name: web, labels: {skip: a}}", "web"),
    (PAUSE % "{labelSelector: '!skip', kind: Deployment}", "{name: web}", "{name: web, labels: {skip: a}}", "web"),
    (PAUSE % "{namespace: default, kind: Deployment}", "{name: web}", "{name: web, namespace: other}", "web"),
    ("- {options: {unlessSet: [/spec/paused]}, "
     "patch: {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}}\n",
     "apps/v1", "apps/v1beta2", "web"),
    (f"- create: {SETTINGS % 'info'}\n", "level: info", "level: debug", "settings"),
])
def test_a_stale_file_names_the_resource_and_the_cure(ws, entries, old, new, named):
    done = edited(ws, entries, old, new)
    assert done.status == 1 and "patchset compile" in done.err and named in done.err, done.err


def test_a_null_in_a_list_that_was_read_fails_without_a_crash(ws):
    write(ws, "- {at: $containers/*, patch: [{op: test, path: /env, value: [{name: A, value: a}]}]}\n")
    compile_all(ws, "prod")
    ws.write("base/all.yaml", BASE.replace("[{name: A, value: a}]", "[null]"))
    done = ws.run("kustomize", "build", "prod")
    assert done.status == 1 and "patchset compile" in done.err and "panic" not in done.err


@pytest.mark.parametrize("command", [("nameprefix", "q-"), ("namespace", "stage"), ("image", "docker.io/library/web:9"),
                                     ("replicas", "web=7")])
def test_an_override_at_deploy_time_still_builds(ws, command):
    write(ws, PULL + rewrite("^docker.io/"))
    compile_all(ws, "prod")
    before = plain_build(ws)
    ws.run("kustomize", "edit", "set", *command, cwd="prod").ok()
    assert plain_build(ws) == ws.patchset("-k", "prod").ok().out != before


def test_a_created_resource_follows_no_new_namespace_silently(ws):
    write(ws, "- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}}\n")
    ws.run("kustomize", "edit", "set", "namespace", "prod", cwd="prod").ok()
    compile_all(ws, "prod")
    ws.run("kustomize", "edit", "set", "namespace", "stage", cwd="prod").ok()
    assert "because ConfigMap extra changed in its namespace" in ws.run("kustomize", "build", "prod").err


def test_a_later_entry_finds_a_created_resource_in_the_overlays_namespace(ws):
    write(ws, "- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: extra}, data: {a: b}}\n"
              "- {target: {name: extra}, patch: {data: {c: {$from: /data/a}}}}\n")
    ws.run("kustomize", "edit", "set", "namespace", "prod", cwd="prod").ok()
    compile_all(ws, "prod")
    assert "c: b" in plain_build(ws)


def test_a_workload_that_a_later_entry_creates_is_not_taken_for_a_new_one(ws):
    write(ws, PULL + JOB)
    compile_all(ws, "prod")
    assert plain_build(ws).count("imagePullPolicy") == 1


@pytest.mark.parametrize("lists", ["transformers: [pull.yaml, patchset.yaml]",
                                   "components: [../component]\ntransformers: [patchset.yaml]"])
def test_nor_is_one_that_a_later_patch_set_creates(ws, lists):
    write(ws, JOB)
    if "components" in lists:
        ws.write("component/kustomization.yaml", COMPONENT)
    ws.write("component/patchset.yaml" if "components" in lists else "prod/pull.yaml", source(PULL, "pull"))
    ws.write("prod/kustomization.yaml", f"resources: [../base]\n{lists}\n")
    assert list(compile_all(ws, "prod").values()) == ["compiled", "compiled"]
    assert plain_build(ws).count("imagePullPolicy") == 1


def test_a_resource_that_was_kept_must_stay_where_it_is(ws):
    write(ws, f"- {{target: {{kind: Deployment}}, options: {{ifExists: keep}}, create: {SETTINGS % 'own'}}}\n")
    compile_all(ws, "prod")
    ws.write("base/all.yaml", BASE.replace("level: info", "level: debug"))
    assert "level: debug" in plain_build(ws)
    ws.write("base/kustomization.yaml", "resources: [all.yaml]\npatches:\n- target: {kind: ConfigMap}\n"
                                        "  patch: '- {op: add, path: /metadata/namespace, value: other}'\n")
    assert "because ConfigMap p-settings changed" in ws.run("kustomize", "build", "prod").err


def test_a_resource_that_opts_in_later_is_refused(ws):
    write(ws, "- use: pull\n  target: {kind: ConfigMap}\n")
    ws.write("prod/pull.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: pull}, data: {a: b}}")
    ws.write("prod/patchset.yaml", ws.read("prod/patchset.yaml") + "fragments: [{path: pull.yaml}]\n")
    compile_all(ws, "prod")
    ws.write("base/all.yaml",
             BASE.replace("{name: settings}", "{name: settings, annotations: {patchset.dev/use: pull}}"))
    done = ws.run("kustomize", "build", "prod")
    assert done.status == 1 and "patchset compile" in done.err and "settings" in done.err
    compile_all(ws, "prod")


def test_a_plain_patch_has_no_guard_and_keeps_its_last_line_break(ws):
    write(ws, "- target: {kind: ConfigMap}\n  patch:\n    data:\n      text: |\n        one\n        two\n")
    compile_all(ws, "prod")
    [config] = documents(ws.read("prod/patchset.compiled.yaml"))
    assert config["target"] == {"kind": "ConfigMap"}
    assert yaml.safe_load(config["patch"].strip())["data"] == {"text": "one\ntwo\n"}


@pytest.mark.parametrize("old, new", [
    ("value: a}", "value: a}, {name: A, value: b}"),
    ("  replicas: 1", "  replicas: 1\n  paused:"),
    ("{containerPort: 53}", "{containerPort: 53, protocol: UDP}, {containerPort: 53}"),
], ids=["twin", "blank", "port"])
@pytest.mark.parametrize("flags", [(), ("--eject",)])
def test_what_kustomizes_merge_would_lose_is_kept(ws, old, new, flags):
    write(ws, "- {target: {kind: Deployment}, patch: {spec: {replicas: 2}}}\n", BASE.replace(old, new))
    assert list(compile_all(ws, "prod", flags=flags).values()) == ["compiled"]


def test_images_that_an_earlier_entry_renamed_are_told_apart(ws):
    both = BASE.replace("      - name: web\n", "      - {name: cache, image: 'redis:7'}\n      - name: web\n")
    write(ws, rewrite("^", "m/") + rewrite("^m/", "n/"), both)
    compile_all(ws, "prod")
    ws.write("base/all.yaml", both.replace("redis:7", "redis:8").replace("web:1", "web:2"))
    assert "n/redis:8" in plain_build(ws) and "n/docker.io/library/web:2" in plain_build(ws)


def test_ejected_patches_go_by_name_and_keep_a_new_tag(ws):
    write(ws, PULL + rewrite("^docker.io/"))
    compile_all(ws, "prod", flags=("--eject",))
    ws.write("base/all.yaml",
             BASE.replace("web:1", "web:2").replace("      - name: web\n",
                                                    "      - {name: a, image: a}\n      - name: web\n"))
    [_, deployment] = documents(plain_build(ws))
    web, other = deployment["spec"]["template"]["spec"]["containers"]
    assert (web["image"], web["imagePullPolicy"], other) == ("m.example/hub/library/web:2", "Always",
                                                             {"name": "a", "image": "a"})


def test_an_ejected_patch_does_not_bring_back_a_container_that_it_left_alone(ws):
    write(ws, PULL)
    web = "      - name: web\n"
    ws.write("base/all.yaml", BASE.replace(web, "      - {name: a, image: a, imagePullPolicy: Never}\n" + web))
    compile_all(ws, "prod", flags=("--eject",))
    ws.write("base/all.yaml", BASE)
    assert "/spec/template/spec/containers/1/name" in ws.run("kustomize", "build", "prod").err


SECRET = "---\n{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {word: Tr0ub4dor}}\n"


@pytest.mark.parametrize("entries, more, words", [
    ("- {target: {name: db}, patch: {stringData: {copy: {$from: /stringData/word}}}}\n", SECRET, "secret value"),
    ("- {target: {name: db}, patch: {metadata: {labels: {a: {$from: /stringData/word}}}}}\n", SECRET, "secret value"),
    ("- {target: {name: db}, patch: {stringData: {word: Tr0ub4dor}}}\n", SECRET, "Secret's data"),
    ("- create: {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {word: Tr0ub4dor}}\n", "",
     "secret value"),
    ("- {name: a, mode: ApplyAlways, target: {name: settings}, patch: {data: {a: b}}}\n", "", "mode"),
    ("- {target: {kind: Runner}, at: /spec, patch: {a: b}}\n", RUNNER % "{most: 9007199254740993}", "2^53"),
    ("- {target: {name: settings}, options: {unlessSet: [/metadata/annotations]}, patch: {data: {a: b}}}\n", "",
     "annotations"),
    (PULL, "---\n{apiVersion: v1, kind: Pod, metadata: {name: a, annotations: {patchset.dev/created: 'true'}}, "
           "spec: {containers: [{name: a, image: a}]}}", "patchset.dev/created"),
])
def test_what_cannot_be_compiled_is_left(ws, entries, more, words):
    write(ws, entries, BASE + more)
    reason = reason_for_leaving(ws)
    assert words in reason and "Tr0ub4dor" not in ws.patchset("compile").err


def test_a_secret_is_guarded_without_its_values(ws):
    write(ws, "- {target: {name: db}, options: {unlessSet: [/stringData/other]}, patch: {immutable: true}}\n"
              "- {target: {name: db}, options: {unlessSet: [/stringData/word]}, patch: {type: a}}\n", BASE + SECRET)
    compile_all(ws, "prod")
    ws.write("base/all.yaml", BASE + SECRET.replace("Tr0ub4dor", "horse"))
    assert "immutable: true" in plain_build(ws) and "Tr0ub4dor" not in ws.read("prod/patchset.compiled.yaml")


def starter_tests():
    return sorted(path.parent for path in (PROJECT / "examples/library/tests").glob("*/expected.yaml"))


@pytest.mark.parametrize("case", starter_tests(), ids=lambda path: path.name)
@pytest.mark.parametrize("flags", [(), ("--eject",)], ids=["compile", "eject"])
def test_the_starter_library_compiles(ws, case, flags):
    write(ws, "", (case / "input.yaml").read_text())
    shutil.copytree(PROJECT / "examples/library", ws.dir / "prod/library")
    ws.write("prod/patchset.yaml", yaml.safe_dump({
        "apiVersion": "patchset.dev/v1", "kind": "PatchSet", "metadata": {"name": "test"},
        "repositories": [{"name": "starter", "directory": "library", "allowCreate": [{"kind": "*"}]}],
        "fragments": [{"repository": "starter"}]}))
    unpatched = plain_build(ws, "base")
    assert list(compile_all(ws, "prod", flags=flags).values()) == ["compiled"]
    assert plain_build(ws).replace("p-", "") != unpatched.replace("p-", "")
