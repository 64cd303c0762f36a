"""Makes random bases, PatchSets and later edits, from few enough words that they often meet."""
import copy

NAMES = ["web", "api", "job"]
CONTAINERS = ["app", "side", "istio-proxy"]
VARIABLES = ["A", "B", "DEBUG_X"]
IMAGES = ["docker.io/library/web", "docker.io/api", "quay.io/org/tool", "redis", "localhost:5000/app"]
TAGS = [":1", ":2", ":latest", "", ":3@sha256:abc", "@sha256:def"]
WORKLOADS = {"Deployment": "apps/v1", "StatefulSet": "apps/v1", "CronJob": "batch/v1", "Pod": "v1",
             "Rollout": "argoproj.io/v1alpha1", "Runner": "example.com/v1"}
OPT_INS = ["restricted", "default-requests", "own", "disruption-budget"]


def some(rng, choices, chance=0.4):
    return [each for each in choices if rng.random() < chance]


def some_fields(rng, fields, chance=0.3):
    return {key: fields[key] for key in some(rng, fields, chance)}


def variables(rng, value):
    return [{"name": name, "value": value} for name in some(rng, VARIABLES, 0.5) or ["A"]]


def container_fields(rng, word):
    return {"imagePullPolicy": rng.choice(["Always", "Never"]),
            "env": variables(rng, word),
            "args": some(rng, ["--log", "--fast", f"--{word}"], 0.6) or ["--log"],
            "ports": [{"containerPort": port, **some_fields(rng, {"protocol": "TCP"})}
                      for port in some(rng, [80, 53]) or [80]],
            "resources": {rng.choice(["requests", "limits"]): {rng.choice(["cpu", "memory"]): rng.choice(["1", "2"])}},
            "securityContext": some_fields(rng,
                                           {"runAsUser": 7, "privileged": False, "capabilities": {"drop": ["NET_RAW"]},
                                                 "seccompProfile": {"type": rng.choice(["Unconfined",
                                                                                        "RuntimeDefault"])}})}


def pod_fields(rng, word):
    return {"nodeSelector": {rng.choice(["zone", "disk"]): word},
            "tolerations": [{"key": key} for key in some(rng, ["spot", word]) or ["spot"]],
            "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
            "volumes": [{"name": rng.choice(["tmp", "data"]), "emptyDir": {}}],
            "topologySpreadConstraints": [{"topologyKey": rng.choice(["topology.kubernetes.io/zone", "host"]),
                                           "maxSkew": 2,
                                           "whenUnsatisfiable": "DoNotSchedule"}]}


def container(rng, name):
    return {"name": name, "image": rng.choice(IMAGES) + rng.choice(TAGS),
            **some_fields(rng, container_fields(rng, "base"))}


def metadata(rng, name):
    return {"name": name,
            **some_fields(rng, {"labels": {"tier": rng.choice(["web", "db"])}, "annotations": {"note": "a"}}, 0.5)}


def workload(rng, name):
    kind = rng.choice(["Deployment", "Deployment", *WORKLOADS])
    pod = {"containers": [container(rng, each) for each in some(rng, CONTAINERS) or ["app"]],
           **some_fields(rng, {**pod_fields(rng, "base"), "initContainers": [container(rng, "init")]}, 0.2)}
    template = {"template": {"metadata": {"labels": {"app": name}}, "spec": pod}}
    spec = {"selector": {"matchLabels": {"app": name}}, **some_fields(rng, {"replicas": 2}, 0.6), **template}
    if kind in ("Pod", "CronJob"):
        spec = pod if kind == "Pod" else {"schedule": "@daily", "jobTemplate": {"spec": template}}
    return {"apiVersion": WORKLOADS[kind], "kind": kind, "metadata": metadata(rng, name), "spec": spec}


def service(rng, name):
    return {"apiVersion": "v1", "kind": "Service", "metadata": metadata(rng, name),
            "spec": {"ports": [{"port": 80, "name": rng.choice(["http", "metrics"])}]}}


def config_map(rng, name):
    return {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata(rng, name),
            "data": {"level": "info", "app.yaml": "port: 80\nhosts: [a]\n"}}


def project(rng, name):
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": metadata(rng, name),
            "spec": some_fields(rng, {"syncWindows": [{"kind": "allow"}], "sourceRepos": ["a"]}, 0.6)}


def opt_in(rng, resource):
    resource["metadata"].setdefault("annotations", {})["patchset.dev/use"] = rng.choice(OPT_INS)


def base(rng):
    resources = [workload(rng, name) for name in some(rng, NAMES, 0.6) or ["web"]]
    if rng.random() < 0.2:
        opt_in(rng, resources[0])
    return resources + [make(rng, "web") for make in (service, config_map, project) if rng.random() < 0.7]


def kustomization(rng):
    return {"resources": ["../base"], "transformers": ["patchset.yaml"],
            **some_fields(rng, {"namePrefix": "p-", "namespace": "prod", "labels": [{"pairs": {"env": "prod"}}]})}


def merge_options(rng):
    return some_fields(rng, {"overwrite": False, "listOrder": "resource"}, 0.25)


def container_entry(rng):
    fields = container_fields(rng, "patch")
    patch = {key: rng.choice([fields[key]] * 5 + [None]) for key in rng.sample(list(fields), 2)}
    options = {**merge_options(rng), **some_fields(rng, {
        "lists": {"/args": "append"},
        "unlessSet": [rng.choice(["/imagePullPolicy", "/env/name=B", "/resources/requests/cpu", "$root/spec/replicas",
                                  "$pod/spec/nodeSelector", "$root/metadata/annotations/skip"])]})}
    return {"at": "$containers/" + rng.choice(["*", "*", "name=app", "name!=istio-*"]), "options": options,
            "patch": patch}


def pod_entry(rng):
    fields = {**pod_fields(rng, "patch"), "containers": [{"name": rng.choice(CONTAINERS), "image": "side:1"}],
              "hostname": {"$join": ["h-", {"$from": "$root/metadata/labels/tier", "default": "none"}]}}
    options = {**merge_options(rng), **some_fields(rng, {"lists": {"/tolerations": "append"}})}
    return {"at": "$pod/spec", "options": options, "patch": {key: fields[key] for key in rng.sample(list(fields), 2)}}


def json_entry(rng):
    operations = [{"op": "add", "path": "$containers/*/args/-", "value": "--new"},
                  {"op": "add", "path": "$containers/*/args/0", "value": "--first"},
                  {"op": "remove", "path": "$containers/*/env/name=DEBUG_*"},
                  {"op": "remove", "path": "$containers/*/imagePullPolicy"},
                  {"op": "remove", "path": "$containers/name=side"},
                  {"op": "add", "path": "$pod/spec/containers/-",
                   "value": {"name": "last", "image": "docker.io/last:1"}},
                  {"op": "add", "path": "$pod/metadata/annotations/seen", "value": "yes"},
                  {"op": "copy", "from": "/metadata/name", "path": "$pod/spec/subdomain"},
                  {"op": "add", "path": "$containers/name=app/env/-", "value": {"name": "Z", "value": "z"}}]
    return {"target": {"kind": "|".join(WORKLOADS)}, "options": {"createParents": True, "allowMissing": True},
            "patch": rng.sample(operations, rng.randint(1, 3))}


def image_entry(rng):
    replace = rng.choice([{"pattern": "^docker.io/", "with": "mirror.example.com/hub/"},
                          {"pattern": r"^(docker\.io/library|quay\.io/org)/", "with": "m/"},
                          {"pattern": r"^quay\.io/(.*)$", "expand": "m/q/$1"}, {"pattern": "^redis", "with": "valkey"},
                          {"pattern": "^", "with": "m/"}, {"pattern": ":latest$", "with": ":stable"}])
    return {"at": "$containers/*", "patch": {"image": {"$replace": replace}}}


def other_entry(rng):
    budget = {"apiVersion": "policy/v1", "kind": "PodDisruptionBudget",
              "metadata": {"name": {"$from": "/metadata/name"}},
              "spec": {"maxUnavailable": 1, "selector": {"$from": "/spec/selector"}}}
    shared = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "extra"}, "data": {"a": "b"}}
    job = {"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "setup"},
           "spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [container(rng, "app")]}}}}
    return rng.choice([
        {"target": {"kind": "Deployment"}, "patch": [{"op": "add", "path": "/spec/replicas", "value": 3}]},
        {"target": {"kind": "Deployment"}, "options": {"unlessSet": ["/spec/replicas"]},
         "patch": {"spec": {"replicas": 5}}},
        {"target": {"name": "web"}, "patch": [{"op": "add", "path": "/metadata/annotations/skip", "value": "1"}]},
        {"target": {"kind": "Deployment|Service"}, "options": {"overwrite": False},
         "patch": {"metadata": {"labels": {"tier": "db"}}}},
        {"target": {"kind": "Service"}, "options": {"unlessSet": ["/metadata/labels/tier"]},
         "patch": {"$patch": "delete"}},
        {"target": {"kind": "ConfigMap", "name": "web"}, "at": "/data/app.yaml", "patch": {"port": 81}},
        {"target": {"kind": "Service"}, "at": "/spec/ports/*", "options": {"overwrite": False},
         "patch": {"protocol": "TCP"}},
        {"target": {"kind": "Deployment"}, "create": budget},
        {"create": shared, "options": {"ifExists": "keep"}},
        {"create": job},
        {"use": rng.choice(["no-night-syncs", "default-deny"])},
        {"use": rng.choice(["service-monitor", "disruption-budget"])},
        {"use": "autoscaler", "with": {"maxReplicas": 5}},
        {"use": "configured-sidecar", "with": {"image": "docker.io/side:1", "files": {"a.conf": "one\ntwo\n"}}}])


def entry(rng):
    if rng.random() < 0.4:
        return other_entry(rng)
    made = rng.choice([container_entry, container_entry, pod_entry, json_entry, image_entry,
                       lambda rng: {"use": rng.choice(["restricted", "default-requests", "zone-spread", "own"])}])(rng)
    narrowing = rng.choice([{}, {}, {}, {"target": {"kind": "Deployment"}}, {"target": {"labelSelector": "tier=web"}},
                            {"target": {"name": "web|job"}}, {"deny": [{"name": "api"}]}])
    return {**narrowing, **made}


def own_fragment(rng):
    """Its later patches read what its earlier ones wrote."""
    makers = [container_entry, container_entry, pod_entry, json_entry, image_entry]
    return {"apiVersion": "patchset.dev/v1", "kind": "Fragment", "metadata": {"name": "own"},
            "patches": [rng.choice(makers)(rng) for _ in range(3)]}


def patch_set(rng):
    return {"apiVersion": "patchset.dev/v1", "kind": "PatchSet", "metadata": {"name": "test"}, "strict": False,
            "repositories": [{"name": "starter", "directory": "library", "allowCreate": [{"kind": "*"}]}],
            "fragments": [{"repository": "starter"}, {"path": "own.yaml"}],
            "patches": [entry(rng) for _ in range(rng.randint(1, 3))]}


def pods_of(node):
    if isinstance(node, dict) and isinstance(node.get("containers"), list):
        return [node]
    return [pod for child in (node.values() if isinstance(node, dict) else []) for pod in pods_of(child)]


def slots_of(node):
    """Every place below a node, as its parent and its key there."""
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else []
    return [slot for key, child in children if key not in ("name", "image") for slot in [(node, key), *slots_of(child)]]


def edit(rng, resources, overlay):
    """Changes the base or the overlay in place, and says how."""
    workloads = [each for each in resources if pods_of(each)]
    resource = rng.choice(workloads)
    pod = pods_of(resource)[0]
    one = rng.choice(pod["containers"])
    parent, key = rng.choice([slot for each in resources for slot in slots_of(each.get("spec"))])
    lists = [each[name] for each, name in slots_of(resource["spec"]) if isinstance(each[name], list)]
    data = next((each["data"] for each in resources if "data" in each), {})
    name = next(each for each in IMAGES if one["image"].startswith(each))
    edits = {
        "tag": lambda: one.update(image=name + rng.choice(TAGS)),
        "tag at deploy time": lambda: overlay.update(images=[{"name": name, "newTag": "9"}]),
        "replicas": lambda: resource["kind"] in ("Pod", "CronJob") or resource["spec"].update(replicas=9),
        "variable": lambda: one.setdefault("env", []).insert(rng.randint(0, 3), {"name": "NEW", "value": "1"}),
        "value": lambda: data.update(level="debug"),
        "service": lambda: resources.append(service(rng, "new")),
        "image": lambda: one.update(image=rng.choice(IMAGES) + rng.choice(TAGS)),
        "container's field": lambda: one.update([rng.choice(list(container_fields(rng, "edit").items()))]),
        "pod's field": lambda: pod.update([rng.choice(list(pod_fields(rng, "edit").items()))]),
        "container": lambda: pod.setdefault(rng.choice(["containers", "initContainers"]), []).insert(
            rng.randint(0, 3), container(rng, rng.choice(["new", "istio-new"]))),
        "container's name": lambda: one.update(name=rng.choice(["renamed", "istio-renamed"])),
        "removal": lambda: parent.pop(key),
        "null": lambda: parent.__setitem__(key, None),
        "order": lambda: rng.choice(lists).reverse(),
        "twin": lambda: (lambda each: each and each.append(copy.deepcopy(each[0])))(rng.choice(lists)),
        "metadata": lambda: resource["metadata"].update(rng.choice(
            [{"labels": {"tier": rng.choice(["web", "db"])}}, {"annotations": {"skip": "1"}}, {"namespace": "other"},
             {"name": "renamed"}, {"labels": {}}])),
        "opt-in": lambda: opt_in(rng, resource),
        "workload": lambda: resources.append(workload(rng, "new")),
        "other resource": lambda: resources.append(rng.choice([config_map(rng, "extra"), project(rng, "new")])),
        "resource gone": lambda: resources.remove(rng.choice(resources)),
        "text": lambda: data.update({"app.yaml": "port: 80\nhosts: [b]\n"}),
        "overlay": lambda: overlay.update(rng.choice(
            [{"namePrefix": "q-"}, {"namespace": "stage"}, {"nameSuffix": "-x"},
             {"labels": [{"pairs": {"tier": "web"}}]},
             {"images": [{"name": name, "newName": "docker.io/other"}]}, {"commonAnnotations": {"skip": "1"}}])),
    }
    kind = rng.choice(list(edits))
    edits[kind]()
    return kind
