"""Writes small repositories with kustomize's own patches, and reads the reports of `check`."""
import json

WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {tier: front}}
spec:
  selector: {matchLabels: {app: web}}
  strategy: {rollingUpdate: {maxSurge: "25%"}}
  template:
    metadata: {labels: {app: web}}
    spec:
      initContainers: [{name: one, image: a}, {name: two, image: b}]
      containers:
      - name: web
        image: web
        env: [{name: LEVEL, value: "info"}]
        ports: [{containerPort: 80, protocol: TCP}]
---
apiVersion: example.com/v1
kind: Feed
metadata: {name: news}
spec: {channel: stable, host: a, routes: [{name: a, weight: 1}]}
"""
DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n"
FEED = "apiVersion: example.com/v1\nkind: Feed\nmetadata: {name: news}\n"
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"


def in_pod(text):
    return f"{DEPLOYMENT}spec: {{template: {{spec: {{{text}}}}}}}\n"


def write_base(ws, more="", resources=WEB):
    ws.write("base/all.yaml", resources)
    ws.write("base/kustomization.yaml", f"resources: [all.yaml]\n{more}")


def write_overlay(ws, patch, more="", name="prod"):
    """The lines of `more` start at line 4 of the kustomization, just below the entry's path."""
    if not (ws.dir / "base").exists():
        write_base(ws)
    ws.write(f"{name}/patch.yaml", patch)
    ws.write(f"{name}/kustomization.yaml", f"resources: [../base]\npatches:\n- path: patch.yaml\n{more}")


def commit(ws):
    ws.run("sh", "-c", "git init -q . && git add -A && git -c user.name=a -c user.email=a@a commit -qm a").ok()


class Report:
    def __init__(self, ws, *arguments, **options):
        done = ws.patchset("check", "-o", "json", *arguments, **options)
        assert done.raw, done.err
        self.status, self.text = done.status, done.out + done.err
        report = json.loads(done.out)
        self.findings = report["findings"]
        self.statuses = {each["path"]: each["status"] for each in report["kustomizations"]}
        self.places = [f"{each['file']}:{each.get('line', 0)}" for each in self.findings]

    def is_clean(self):
        assert (self.status, self.findings) == (0, []) and set(self.statuses.values()) == {"ok"}, self.text
        return self

    def has_only(self, place, *words, status=1):
        assert (self.status, self.places) == (status, [place]), self.text
        for word in words:
            assert word in json.dumps(self.findings[0], ensure_ascii=False), self.text
        return self
