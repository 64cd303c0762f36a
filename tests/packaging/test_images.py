"""The two images, started by Docker, kustomize and kpt. Git servers listen on the host's loopback."""
import os
import shutil
import socket
import ssl

import pytest
import yaml

from callers import ARGOCD_VARIABLES, argocd_command, assert_patched, block, copy_examples, edit, follow, token_recipe
from creating import BUDGET, MOUNT, SETTINGS, names, workload
from git_servers import HttpServer, Repository, SshServer, WebServer
from support import BINARY, PROJECT

FULL, MINIMAL = "patchset:dev", "patchset:dev-minimal"
WEB = (PROJECT / "examples/kustomize-container/web.yaml").read_text()
PROD = (PROJECT / "examples/kustomize-container/prod.yaml").read_text()
INLINE = {"patches": [{"patch": PROD}]}

both_images = pytest.mark.parametrize("image", [FULL, MINIMAL])


@pytest.fixture(autouse=True)
def examples(ws):
    copy_examples(ws)
    ws.write("manifests/web.yaml", WEB)


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "served/platform.git")
    repository.commit({"prod.yaml": PROD})
    return repository


@pytest.fixture
def server(repository):
    with HttpServer(repository.path.parent) as server:
        yield server


def from_git(url):
    return {"repositories": [{"name": "platform", "url": url}], "patches": [{"repository": "platform", "path": "prod.yaml"}]}


def declare(ws, fields, **container):
    annotations = {"config.kubernetes.io/function": yaml.safe_dump({"container": container})}
    ws.write("patchset.yaml", yaml.safe_dump({"apiVersion": "patchset.dev/v1", "kind": "PatchSet",
                                              "metadata": {"name": "prod", "annotations": annotations}, **fields}))


def build(ws, *flags):
    ws.write("kustomization.yaml", "{resources: [manifests/web.yaml], transformers: [patchset.yaml]}")
    result = ws.run("kustomize", "build", "--enable-alpha-plugins", *flags)
    return result, result.out


def fn_run(ws, *flags):
    ws.write("functions/patchset.yaml", ws.read("patchset.yaml").encode())
    return ws.run("kustomize", "fn", "run", "manifests", "--fn-path", "functions", *flags), ws.read("manifests/web.yaml")


both_callers = pytest.mark.parametrize("caller", [build, fn_run])


def succeeds(outcome):
    result, text = outcome
    result.ok()
    assert_patched(text)


def test_a_created_resource_is_part_of_the_build(ws):
    """The container cannot read the kustomization, and must tell its namespace from the resources."""
    declare(ws, {"patches": [BUDGET, SETTINGS, MOUNT]}, image=MINIMAL)
    ws.write("base/patchset.yaml", ws.read("patchset.yaml").encode())
    ws.write("base/web.yaml", workload())
    ws.write("base/kustomization.yaml", "{namespace: shop, resources: [web.yaml], transformers: [patchset.yaml]}")
    ws.write("kustomization.yaml", "{namePrefix: p-, resources: [base]}")
    built = ws.run("kustomize", "build", "--enable-alpha-plugins")
    assert names(built.docs) == ["ConfigMap shop/p-settings", "Deployment shop/p-web", "PodDisruptionBudget shop/p-web"]
    assert built.out.count("name: p-settings") == 2


def docker_run(ws, *arguments, stdin=WEB):
    return ws.run("docker", "run", "--rm", "-i", "--read-only", "--cap-drop", "ALL", *arguments, stdin=stdin)


@pytest.mark.parametrize("image, megabytes", [(FULL, 80), (MINIMAL, 10)])
def test_size_and_settings(ws, image, megabytes):
    [[details]] = ws.run("docker", "image", "inspect", image).docs
    assert details["Size"] <= megabytes * 1_000_000
    assert (details["Config"]["User"], details["Config"]["WorkingDir"]) == ("65534:65534", "/source")


def test_scanners_see_the_packages(ws):
    container = ws.run("docker", "create", FULL).ok().out.strip()
    try:
        ws.run("sh", "-c", f"mkdir root && docker export {container} | tar -x -C root").ok()
    finally:
        ws.run("docker", "rm", container)
    assert "ID=debian" in ws.read("root/usr/lib/os-release") and (ws.dir / "root/etc/os-release").is_symlink()
    query = ("dpkg-query", "--admindir=root/var/lib/dpkg")
    packages = set(ws.run(*query, "--show", "--showformat=${Package}\n").ok().out.split())
    assert {"ca-certificates", "curl", "git", "libc6", "libssl3", "openssh-client"} <= packages
    assert [name for name in packages if not (ws.dir / f"root/usr/share/doc/{name}/copyright").exists()] == []
    owned = {path.removeprefix("/usr") for path in ws.run(*query, "--listfiles", *packages).ok().out.split()}
    shipped = ws.run("find", "root/usr/bin", "root/usr/lib", "-type", "f").ok().out.split()
    assert shipped and [path for path in shipped if path.removeprefix("root/usr") not in owned] == []


@both_images
@pytest.mark.parametrize("user", ["nobody", "4321:4321"])
def test_needs_no_arguments_and_no_writable_root(ws, image, user):
    config = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "c"}, "data": {"patch": PROD}}
    request = {"apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList", "items": list(yaml.safe_load_all(WEB)),
               "functionConfig": config}
    [reply] = docker_run(ws, "--network", "none", "--user", user, image, stdin=yaml.safe_dump(request)).docs
    assert_patched(yaml.safe_dump_all(reply["items"]))


def test_the_manuals_docker_run(ws):
    assert follow(ws, "how-to/container.md", "docker run").ok().out == ws.read("examples/basic/expected.yaml")


def test_the_program_can_be_copied_into_an_empty_image(ws):
    ws.write("own/Dockerfile", "FROM scratch\n" + block("how-to/container.md", "COPY", "dockerfile"))
    image = ws.run("docker", "build", "--quiet", "own").ok().out.strip()
    try:
        mount = f"{ws.dir}/examples/kustomize-container:/p:ro"
        assert_patched(docker_run(ws, "-v", mount, image, "patchset", "-p", "/p/prod.yaml").ok().out)
    finally:
        ws.run("docker", "rmi", image)


@both_callers
@both_images
def test_inline_patches(ws, caller, image):
    declare(ws, INLINE, image=image)
    succeeds(caller(ws))


def test_build_with_a_mount(ws):
    assert_patched(follow(ws, "how-to/kustomize.md", "examples/kustomize-container").ok().out)


def test_build_without_the_mount_says_what_is_missing(ws):
    declare(ws, {"patches": [{"path": "prod.yaml"}]}, image=FULL)
    result, output = build(ws)
    assert result.status != 0 and output == "" and "prod.yaml in /source" in result.err


@both_callers
def test_a_bundle_needs_no_network(ws, caller, repository):
    with HttpServer(repository.path.parent) as server:
        declare(ws, from_git(server.url(repository)), image=MINIMAL)
        ws.write("patchset.yaml", ws.patchset("bundle", "-c", "patchset.yaml").ok().raw)
    succeeds(caller(ws))


@both_callers
def test_git_with_the_network(ws, caller, repository, server):
    declare(ws, from_git(server.url(repository)), image=FULL, network=True)
    succeeds(caller(ws, "--network"))
    assert server.requests


@both_callers
@both_images
def test_git_without_the_network_names_the_three_cures(ws, caller, image, repository, server):
    declare(ws, from_git(server.url(repository)), image=image)
    result, text = caller(ws)
    assert result.status != 0 and text in ("", WEB) and not server.requests
    assert [cure for cure in ("patchset bundle", "--network", "PATCHSET_CACHE") if cure not in result.err] == []
    assert "timed out" not in result.err


@both_images
def test_a_mounted_cache_needs_no_network(ws, image, repository):
    with HttpServer(repository.path.parent) as server:
        declare(ws, from_git(server.url(repository)), image=image, envs=["PATCHSET_CACHE=/cache"],
                mounts=[{"type": "bind", "src": "cache", "dst": "/cache"}])
        ws.patchset("update", "-c", "patchset.yaml").ok()
        ws.patchset("-c", "patchset.yaml", stdin=WEB, env={"PATCHSET_CACHE": str(ws.dir / "cache")}).ok()
    succeeds(build(ws, "--as-current-user"))


def fn_run_image(ws, image, *arguments):
    return ws.run("kustomize", "fn", "run", "manifests", "--image", image, *arguments), ws.read("manifests/web.yaml")


def test_fn_run_image_finds_the_patch_among_the_items(ws):
    (ws.dir / "examples/fn-run/manifests/patchset.yaml").unlink()
    follow(ws, "how-to/kustomize.md", "--image").ok()
    assert_patched(ws.read("examples/fn-run/manifests/web.yaml"))


def test_fn_run_image_with_an_inline_patch(ws):
    succeeds(fn_run_image(ws, FULL, "--", f"patch={PROD}"))


def test_fn_run_image_with_a_mount(ws):
    mount = f"type=bind,src={ws.dir}/examples/kustomize-container,dst=/source"
    succeeds(fn_run_image(ws, FULL, "--mount", mount, "--", "path=prod.yaml"))


def test_fn_run_image_without_the_network_names_the_three_cures(ws, repository, server):
    result, text = fn_run_image(ws, FULL, "--", f"path={server.url(repository)}//prod.yaml")
    assert result.status != 0 and text == WEB and not server.requests
    assert [cure for cure in ("patchset bundle", "--network", "PATCHSET_CACHE") if cure not in result.err] == []


def test_kubectl_starts_the_image(ws):
    assert_patched(ws.run("kubectl", "kustomize", "--enable-alpha-plugins", "examples/kustomize-container").ok().out)


def test_fn_run_image_with_a_token(ws, repository):
    with HttpServer(repository.path.parent, password="secret") as server:
        env = {"URL": f"{server.url(repository)}//prod.yaml", "GIT_USER": server.user, "GIT_TOKEN": "secret"}
        commands = token_recipe(server.address("")) + block("how-to/container.md", "GIT_TOKEN")
        ws.run("bash", "-ec", commands, env=env).ok()
    assert_patched(ws.read("manifests/web.yaml"))


@pytest.fixture
def ssh_url(ws, repository, tmp_path):
    """The patch's URL on a server that lets in the key in keys/."""
    with SshServer(tmp_path / "sshd") as server:
        ws.write("keys/id", (server.directory / "client").read_bytes()).chmod(0o600)
        ws.write("keys/known_hosts", (server.directory / "known_hosts").read_bytes())
        yield f"{server.url(repository)}//prod.yaml"


def test_fn_run_image_with_ssh(ws, ssh_url):
    follow(ws, "how-to/container.md", "GIT_SSH_COMMAND", env={"URL": ssh_url, "KEYS": str(ws.dir / "keys")}).ok()
    assert_patched(ws.read("manifests/web.yaml"))


@pytest.mark.parametrize("user", ["nobody", "4321:4321"])
def test_ssh_as_any_user_with_a_read_only_root(ws, ssh_url, user):
    (ws.dir / "keys/id").chmod(0o644)
    result = docker_run(ws, "--network", "host", "--user", user, "-v", f"{ws.dir}/keys:/keys:ro", "-e",
                        "GIT_SSH_COMMAND=ssh -i /keys/id -o UserKnownHostsFile=/keys/known_hosts", FULL, "-p", ssh_url)
    assert_patched(result.ok().out)


def test_a_mounted_repository_of_another_owner(ws, repository):
    result = docker_run(ws, "--network", "none", "-v", f"{repository.path}:/r.git:ro", FULL, "-p", "file:///r.git//prod.yaml")
    assert_patched(result.ok().out)


@pytest.mark.parametrize("program", ["git", "curl"])
def test_https_trusts_the_images_certificate_bundle(ws, repository, program):
    ws.run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=test",
           "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "ca.pem").ok()
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(ws.dir / "ca.pem", ws.dir / "key.pem")
    with HttpServer(repository.path.parent) if program == "git" else WebServer({"/prod.yaml": PROD.encode()}) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        source = f"https://127.0.0.1:{server.port}{'/platform.git/' if program == 'git' else ''}/prod.yaml"
        docker_run(ws, "--network", "host", FULL, "-p", source).refused("certificate")
        trust = f"{ws.dir}/ca.pem:/etc/ssl/certs/ca-certificates.crt:ro"
        assert_patched(docker_run(ws, "--network", "host", "-v", trust, FULL, "-p", source).ok().out)


@pytest.mark.needs("kpt")
def test_kpt_eval_and_render(ws):
    package = "examples/kpt/package"
    follow(ws, "how-to/kpt.md", "--image").ok()
    assert_patched(ws.read(f"{package}/web.yaml"))

    ws.write(f"{package}/web.yaml", WEB)
    edit(ws, f"{package}/Kptfile", "exec: patchset", f"image: localhost/{MINIMAL}")
    ws.run("kpt", "fn", "render", package, "--image-pull-policy", "never").ok()
    assert_patched(ws.read(f"{package}/web.yaml"))
    ws.run("docker", "rmi", f"localhost/{MINIMAL}").ok()


@pytest.mark.parametrize("renderer", ["none", "kustomize"])
def test_argocd_plugin_under_the_sidecars_conditions(ws, renderer, repository):
    """As uid 999, with only /tmp writable, no stdin, no execute bits, and credentials from the environment."""
    sidecar = yaml.safe_load(ws.read("fn/argocd/program/repo-server.yaml"))["spec"]["template"]["spec"]
    (ws.dir / "tools").mkdir()
    (ws.dir / "tools").chmod(0o777)
    program, *arguments = sidecar["initContainers"][0]["command"]
    docker_run(ws, "--user", "999", "-v", f"{ws.dir}/tools:/tools", "--entrypoint", program, FULL, *arguments).ok()

    app = "examples/argocd/app"
    if renderer == "kustomize":
        ws.write(f"{app}/kustomization.yaml", "resources: [web.yaml]")
    ws.write("tools/askpass", '#!/bin/sh\ncase $1 in Username*) echo deploy ;; *) echo secret ;; esac\n').chmod(0o755)
    variables = {**ARGOCD_VARIABLES, "HOME": "/home/argocd", "GIT_ASKPASS": "/tools/askpass"}
    mounts = {ws.dir / app: "/app", ws.dir / "tools": "/tools", ws.dir / "tools/patchset": "/usr/local/bin/patchset",
              os.path.realpath(shutil.which("kustomize")): "/usr/local/bin/kustomize"}
    with HttpServer(repository.path.parent, password="secret") as server:
        (ws.dir / app / "prod.yaml").unlink()
        edit(ws, f"{app}/patchset.yaml", "prod.yaml", f"{server.url(repository)}//prod.yaml")
        program, *arguments = argocd_command()
        result = ws.run("docker", "run", "--rm", "--read-only", "--tmpfs", "/tmp", "--user", "999", "--network", "host",
                        *(f"--env={name}={value}" for name, value in variables.items()),
                        *(f"--volume={source}:{place}:ro" for source, place in mounts.items()),
                        "--workdir", "/app", "--entrypoint", program, FULL, *arguments)
    assert_patched(result.ok().out)


def test_a_base_that_cannot_be_pulled_is_bootstrapped_and_a_binary_is_taken_as_it_is(ws):
    tag = "patchset:test"
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        base = f"127.0.0.1:{refusing.getsockname()[1]}/debian"
        result = ws.run(PROJECT / "scripts/image", "--base", base, "--binary", BINARY, "--tag", tag).ok()
    try:
        assert f"cannot pull {base}" in result.err and "patchset-base:" in result.err
        assert docker_run(ws, "--entrypoint", "cat", tag, "/usr/local/bin/patchset").ok().raw == BINARY.read_bytes()
    finally:
        ws.run("docker", "rmi", tag, f"{tag}-minimal", f"{tag}-build")
