"""The API server takes every built-in kind that the starter library creates, and a second run changes nothing."""
import json

import yaml

from starter_resources import USES, consumer, workload
from support import PROJECT, documents

NAMESPACE = "created"
OTHER_ARGUMENTS = {"use": "disruption-budget", "target": {"name": "db"}, "with": {"maxUnavailable": "25%"}}


def kinds_that_the_library_creates(api):
    files = (PROJECT / "examples/library").glob("*/*.yaml")
    fragments = [each for path in files for each in documents(path.read_text())]
    created = [entry["create"] for each in fragments for entry in each.get("patches", []) if "create" in entry]
    return {each["kind"] for each in created if api.collection(each | {"metadata": {}})}


def test_what_it_creates_is_accepted_and_a_second_run_changes_nothing(api, ws):
    assert api.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}).ok
    own = [workload("Deployment", "web", NAMESPACE, replicas=3), workload("StatefulSet", "db", NAMESPACE)]
    ws.write("app.yaml", yaml.safe_dump_all(own))
    ws.write("set.yaml", consumer(USES[0] | {"target": {"name": "web"}}, OTHER_ARGUMENTS, *USES[1:]))

    def patch_and_apply():
        ws.patchset("-c", "set.yaml", "-f", "app.yaml", "-i").ok()
        reply = api.kubectl("apply", "--server-side", "--validate=strict", "--warnings-as-errors", "-o", "json",
                            "-f", "-", stdin=ws.read("app.yaml"))
        stored = json.loads(reply.stdout)["items"]
        versions = {(each["kind"], each["metadata"]["name"]): each["metadata"]["resourceVersion"] for each in stored}
        return ws.read("app.yaml"), versions

    text, versions = patch_and_apply()
    assert {kind for kind, _ in versions} == kinds_that_the_library_creates(api) | {"Deployment", "StatefulSet"}
    assert len(versions) == 8
    assert patch_and_apply() == (text, versions)
