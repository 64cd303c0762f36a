"""`create` under the real kustomize, kpt and Helm, and as Argo CD's sidecar runs it."""
import pytest
import yaml

from callers import ARGOCD_VARIABLES, argocd_command
from creating import BUDGET, MOUNT, RAISE_LEVEL, SETTINGS, consumer_of_library, names, workload, write_library
from hiding_callers import PLUGIN_HOME, undeclared, under_helm
from manifests import resource
from support import documents, patch_set

needs = pytest.mark.needs
SCALER = {"target": {"kind": "Deployment"},
          "create": {"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler",
                     "metadata": {"name": {"$from": "/metadata/name"}},
                     "spec": {"maxReplicas": 3, "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment",
                                                                   "name": {"$from": "/metadata/name"}}}}}
ROUTES = ["exec", "legacy", "-k"]  # The container is tested with the images.
ALL = [BUDGET, SETTINGS, MOUNT]
MADE = ["ConfigMap settings", "Deployment web", "PodDisruptionBudget web"]


class Layers:
    """Kustomizations that one route builds."""

    def __init__(self, ws, route):
        self.ws = ws
        self.route = route

    def write(self, directory, **fields):
        self.ws.write(f"{directory}/kustomization.yaml", yaml.safe_dump(fields))

    def base(self, *entries, **fields):
        self.ws.write("base/web.yaml", workload())
        self.ws.write("base/set.yaml", (undeclared if self.route == "legacy" else patch_set)(patches=list(entries)))
        self.write("base", **{"resources": ["web.yaml"], "transformers": ["set.yaml"], **fields})

    def build(self, directory):
        if self.route == "-k":
            result = self.ws.patchset("-k", directory)
        else:
            flags = ["--enable-alpha-plugins", "--enable-exec"]
            result = self.ws.run("kustomize", "build", *flags, directory, env=PLUGIN_HOME)
        assert "annotations" not in result.ok().out
        return dict(zip(names(result.docs), result.docs, strict=True))


@pytest.fixture(name="layers", params=[pytest.param(each, marks=needs("kustomize")) for each in ROUTES])
def layers_of_each_route(ws, request):
    return Layers(ws, request.param)


def mounted(deployment):
    return deployment["spec"]["template"]["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"]


def test_the_layers_above_treat_it_as_any_resource(layers):
    layers.base(*ALL, SCALER)
    layers.write("prod", resources=["../base"], namePrefix="p-", namespace="prod",
                 labels=[{"pairs": {"env": "prod"}, "includeSelectors": True}],
                 patches=[{"patch": resource("ConfigMap", "settings", data={"level": "warn"})}])
    built = layers.build("prod")
    web = built["Deployment prod/p-web"]
    assert len(built) == 4 and mounted(web) == "p-settings"
    assert built["ConfigMap prod/p-settings"]["data"] == {"level": "warn"}
    assert built["PodDisruptionBudget prod/p-web"]["spec"]["selector"] == web["spec"]["selector"]
    assert built["HorizontalPodAutoscaler prod/p-web"]["spec"]["scaleTargetRef"]["name"] == "p-web"


def test_it_takes_its_own_layers_namespace_and_goes_by_its_targets_earlier_name(layers):
    layers.base(*ALL, SCALER, namePrefix="a-", namespace="shop")
    budget = resource("PodDisruptionBudget", "web", "policy/v1", spec={"maxUnavailable": 2})
    layers.write("prod", resources=["../base"], namePrefix="p-",
                 patches=[{"patch": budget}, {"patch": resource("ConfigMap", "settings", data={"level": "warn"})}])
    built = layers.build("prod")
    assert built["PodDisruptionBudget shop/p-a-web"]["spec"]["maxUnavailable"] == 2
    assert built["HorizontalPodAutoscaler shop/p-a-web"]["spec"]["scaleTargetRef"]["name"] == "p-a-web"
    assert built["ConfigMap shop/p-settings"]["data"] == {"level": "warn"}
    assert mounted(built["Deployment shop/p-a-web"]) == "p-settings"


def test_each_copy_of_a_base_refers_to_its_own(layers):
    layers.base(*ALL, SCALER)
    for copy in "ab":
        layers.write(copy, resources=["../base"], namePrefix=f"{copy}-")
    layers.write("both", resources=["../a", "../b"], namespace="shop")
    built = layers.build("both")
    for copy in "ab":
        assert mounted(built[f"Deployment shop/{copy}-web"]) == f"{copy}-settings"
        assert built[f"HorizontalPodAutoscaler shop/{copy}-web"]["spec"]["scaleTargetRef"]["name"] == f"{copy}-web"


@pytest.mark.parametrize("target", [{}, {"target": {"kind": "Deployment"}}])
def test_its_references_follow_a_prefix_and_a_hash(layers, target):
    container = {"name": "c", "image": "i", "envFrom": [{"configMapRef": {"name": "generated"}}]}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe"}, "spec": {"containers": [container]}}
    layers.base({**target, "create": pod}, namePrefix="a-", namespace="shop",
                configMapGenerator=[{"name": "generated", "literals": ["a=b"]}])
    layers.write("prod", resources=["../base"], namePrefix="p-")
    built = layers.build("prod")
    referred = built["Pod shop/p-probe"]["spec"]["containers"][0]["envFrom"][0]["configMapRef"]["name"]
    assert referred.startswith("p-a-generated-") and f"ConfigMap shop/{referred}" in built


def test_a_teams_own_wins_with_keep_although_a_prefix_has_renamed_it(layers):
    layers.base(SETTINGS | {"options": {"ifExists": "keep"}}, MOUNT, namePrefix="a-",
                configMapGenerator=[{"name": "settings", "literals": ["level=mine"]}])
    built = layers.build("base")
    assert len(built) == 2
    assert built[f"ConfigMap {mounted(built['Deployment a-web'])}"]["data"] == {"level": "mine"}


def test_in_a_component_it_gets_all_that_the_kustomization_sets(layers):
    layers.base(*ALL)
    layers.write("base", apiVersion="kustomize.config.k8s.io/v1alpha1", kind="Component", transformers=["set.yaml"])
    layers.ws.write("prod/web.yaml", workload())
    layers.write("prod", resources=["web.yaml"], components=["../base"], namePrefix="p-", namespace="prod",
                 labels=[{"pairs": {"env": "prod"}}])
    built = layers.build("prod")
    assert sorted(built) == [each.replace(" ", " prod/p-") for each in MADE]
    assert all(each["metadata"]["labels"] == {"env": "prod"} for each in built.values())
    assert mounted(built["Deployment prod/p-web"]) == "p-settings"


def test_a_role_binding_follows_its_account_into_the_overlays_namespace(layers):
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "reader"}}
    binding = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
               "metadata": {"name": "reader"},
               "roleRef": {"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"},
               "subjects": [{"kind": "ServiceAccount", "name": "reader"}]}
    layers.base({"create": account}, {"create": binding}, namespace="shop")
    assert layers.build("base")["ClusterRoleBinding reader"]["subjects"][0]["namespace"] == "shop"
    layers.write("prod", resources=["../base"], namePrefix="p-", namespace="prod")
    assert layers.build("prod")["ClusterRoleBinding p-reader"]["subjects"] == [
        {"kind": "ServiceAccount", "name": "p-reader", "namespace": "prod"}]


@needs("kustomize")
def test_the_finished_build_is_what_validation_and_deny_judge(ws):
    layers = Layers(ws, "-k")
    unfinished = SCALER["create"] | {"spec": {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}}
    layers.base(SCALER | {"create": unfinished, "deny": [{"namespace": "kube-system"}]})
    ws.patchset("-k", "base", "--strict").refused("set.yaml:", "maxReplicas")
    cure = [{"patch": resource("HorizontalPodAutoscaler", "web", "autoscaling/v2", spec={"maxReplicas": 3})}]
    layers.write("prod", resources=["../base"], patches=cure)
    assert len(ws.patchset("-k", "prod", "--strict").docs) == 2
    layers.write("prod", resources=["../base"], patches=cure, namespace="kube-system")
    ws.patchset("-k", "prod").refused("HorizontalPodAutoscaler", "denied")


@pytest.mark.parametrize("command", [
    pytest.param("kustomize fn run app --enable-exec", marks=needs("kustomize")),
    pytest.param("kpt fn eval app --exec patchset --fn-config app/set.yaml", marks=needs("kpt")),
    pytest.param("kpt fn render app --allow-exec", marks=needs("kpt")),
])
def test_a_caller_that_edits_files_writes_each_in_its_place_and_only_once(ws, command):
    ws.write("app/all.yaml", workload("web") + "---\n" + workload("api"))
    ws.write("app/set.yaml", patch_set(patches=[*ALL, RAISE_LEVEL]))
    if "render" in command:
        pipeline = {"mutators": [{"exec": "patchset", "configPath": "set.yaml"}]}
        ws.write("app/Kptfile", resource("Kptfile", "app", "kpt.dev/v1", pipeline=pipeline))

    def run():
        ws.run(*command.split()).ok()
        return {path.name: path.read_text() for path in (ws.dir / "app").glob("*.yaml") if path.name != "set.yaml"}

    once = run()
    assert {name: names(documents(text)) for name, text in once.items()} == {
        "all.yaml": ["Deployment web", "PodDisruptionBudget web", "Deployment api", "PodDisruptionBudget api"],
        "configmap_settings.yaml": ["ConfigMap settings"]}
    assert "annotations" not in "".join(once.values())
    assert run() == once


@needs("helm")
def test_helm_deploys_it_with_the_release(ws):
    result, _ = under_helm(ws, workload(), patch_set(patches=ALL))
    assert sorted(names(result.docs)) == MADE and "annotations" not in result.out


@needs("helm")
def test_under_helm_leave_for_one_namespace_needs_the_releases(ws):
    write_library(ws, BUDGET)
    config = consumer_of_library({"use": "extras"}, allowCreate=[{"namespace": "default"}])
    result, log = under_helm(ws, workload(), config)
    assert result.status != 0 and "--namespace" in log
    config = consumer_of_library({"use": "extras"}, allowCreate=[{"namespace": "kube-system"}])
    assert len(under_helm(ws, workload(), config, "--namespace=kube-system")[0].docs) == 2


@pytest.mark.parametrize("files", [
    {"web.yaml": workload()},
    pytest.param({"web.yaml": workload(), "kustomization.yaml": "resources: [web.yaml]"}, marks=needs("kustomize")),
    pytest.param({"web.yaml": workload(),
                  "kustomization.yaml": "{resources: [web.yaml], transformers: [patchset.yaml]}"},
                 marks=needs("kustomize")),
    pytest.param({"templates/web.yaml": workload(), "Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0}"},
                 marks=needs("helm")),
], ids=["directory", "kustomization", "listed", "chart"])
def test_argocd_renders_it(ws, files):
    for name, text in {**files, "patchset.yaml": patch_set(patches=ALL)}.items():
        ws.write(f"checkout/app/{name}", text)
    env = {**ARGOCD_VARIABLES, "ARGOCD_APP_SOURCE_PATH": "app"}
    result = ws.run(*argocd_command(), cwd="checkout/app", env=env)
    assert sorted(names(result.docs)) == MADE and "annotations" not in result.out
