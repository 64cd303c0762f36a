"""Each fragment of examples/library does what its description says, and nothing on a second run."""
import pytest
from manifests import resource
from support import PROJECT, documents, patch_set

SELECTOR = {"matchLabels": {"app": "web"}}
HARDENED = {"allowPrivilegeEscalation": False, "runAsNonRoot": True, "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"}}


def deployment(*containers, **pod):
    named = [{"name": f"c{i}", "image": "docker.io/team/app:1", **each} for i, each in enumerate(containers or [{}])]
    template = {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": named, **pod}}
    return resource("Deployment", "web", "apps/v1", spec={"selector": SELECTOR, "template": template})


@pytest.fixture(params=[{}, {"name": "entry", "mode": "ApplyAlways"}], ids=["no mode", "ApplyAlways"])
def use(ws, request):
    def apply(name, text, **arguments):
        ws.write("set.yaml", patch_set(repositories=[{"name": "lib", "directory": str(PROJECT / "examples/library")}],
                                       fragments=[{"repository": "lib"}], strict=True,
                                       patches=[{"use": name, "with": arguments, **request.param}]))
        once = ws.patchset("-c", "set.yaml", stdin=text).ok().out
        assert ws.patchset("-c", "set.yaml", stdin=once).ok().out == once
        spec = documents(once)[0]["spec"]
        return spec["template"]["spec"] if "template" in spec else spec
    return apply


def test_restricted_overrides_what_the_profile_forbids(use):
    loose = {"privileged": True, "allowPrivilegeEscalation": True, "seccompProfile": {"type": "Unconfined"}}
    pod = use("restricted", deployment({}, {"securityContext": loose}, initContainers=[{"name": "i", "image": "i"}]))
    assert [each["securityContext"] for each in pod["initContainers"] + pod["containers"]] == [HARDENED] * 3


def test_restricted_hides_no_choice_of_the_pods_own(use):
    own = {"runAsUser": 7, "seccompProfile": {"type": "Localhost", "localhostProfile": "p.json"}}
    pod = use("restricted", deployment(securityContext=own), runAsUser=1000)
    assert pod["securityContext"] == own and not own.keys() & pod["containers"][0]["securityContext"].keys()
    assert use("restricted", deployment(), runAsUser=1000)["containers"][0]["securityContext"]["runAsUser"] == 1000


@pytest.mark.parametrize("name", ["restricted", "production"])
def test_restricted_leaves_out_the_containers_that_it_is_told_to(use, name):
    own = {"privileged": True, "seccompProfile": {"type": "Unconfined"}}
    pod = use(name, deployment({}, {"name": "istio-proxy", "securityContext": own},
                               initContainers=[{"name": "istio-init", "image": "i"}]), **{"except": "istio-*"})
    assert [each.get("securityContext") for each in pod["initContainers"] + pod["containers"]] == [None, HARDENED, own]


def test_default_requests_yield_to_a_request_or_a_limit(use):
    own = {"requests": {"cpu": "2"}, "limits": {"memory": "16Mi"}}
    bare, other = use("default-requests", deployment({}, {"resources": own}), memory="1Gi")["containers"]
    assert (bare["resources"], other["resources"]) == ({"requests": {"cpu": "50m", "memory": "1Gi"}}, own)


def test_zone_spread_takes_the_workloads_selector(use):
    by_host = {"topologyKey": "kubernetes.io/hostname", "maxSkew": 2, "whenUnsatisfiable": "DoNotSchedule"}
    by_zone = {**by_host, "topologyKey": "topology.kubernetes.io/zone"}
    ours = {**by_zone, "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway", "labelSelector": SELECTOR}
    for own, wanted in (([by_host], [by_host, ours]), ([by_zone], [by_zone])):
        assert use("zone-spread", deployment(topologySpreadConstraints=own))["topologySpreadConstraints"] == wanted


def test_registry_mirror_changes_only_that_registry(use):
    others = ["dockerXio/app", "quay.io/docker.io/app", "redis"]
    pod = use("registry-mirror", deployment({}, *({"image": each} for each in others)), mirror="m.example.com/hub")
    assert [each["image"] for each in pod["containers"]] == ["m.example.com/hub/team/app:1", *others]


def test_a_sidecar_starts_after_the_other_init_containers(use):
    setup = {"name": "setup", "image": "s"}
    assert use("sidecar", deployment(initContainers=[setup]), image="log:1")["initContainers"] == [
        setup, {"name": "sidecar", "image": "log:1", "restartPolicy": "Always", "securityContext": HARDENED}]


def test_production_joins_three_fragments(use):
    pod = use("production", deployment())
    assert pod["containers"][0]["securityContext"] == HARDENED and len(pod["topologySpreadConstraints"]) == 1
    assert pod["containers"][0]["resources"]["requests"]["memory"] == "128Mi"


def test_a_rollout_takes_a_teams_percentage(use):
    spec = use("progressive-rollout", resource("ApplicationSet", "a", "argoproj.io/v1alpha1", spec={}), maxUpdate="50%")
    assert [step.get("maxUpdate") for step in spec["strategy"]["rollingSync"]["steps"]] == [None, "50%"]


def test_a_sync_window_joins_the_teams_own(use):
    own = {"kind": "allow", "schedule": "0 9 * * *", "duration": "1h"}
    project = resource("AppProject", "p", "argoproj.io/v1alpha1", spec={"syncWindows": [own]})
    ours = {"kind": "deny", "schedule": "0 22 * * *", "duration": "8h", "timeZone": "CET", "applications": ["*"]}
    assert use("no-night-syncs", project, timeZone="CET")["syncWindows"] == [own, ours]


def test_its_own_tests_pass_and_use_every_fragment(ws):
    report = ws.patchset("test", PROJECT / "examples/library", "--strict").ok().out
    assert "no test uses" not in report


def test_its_readme_is_current(ws):
    listed = ws.patchset("list", PROJECT / "examples/library", "-o", "markdown").ok().raw
    assert (PROJECT / "examples/library/README.md").read_bytes() == listed
