"""The README's commands in a fresh Debian container, and each way to install what they build.

The container is the Dockerfile's build stage: bare Debian and a clone, on which only scripts/build, the first step of
both commands, has run. That saves compiling a second time.
"""
import re
import subprocess

import pytest

from support import PROJECT

BASE = "patchset-base:bookworm"
EXAMPLE = "patchset -p examples/hello/patch.yaml < examples/hello/settings.yaml"


def docker(*arguments):
    done = subprocess.run(["docker", *map(str, arguments)], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, timeout=1200, text=True)
    assert done.returncode == 0, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def fresh():
    """Runs a command in the container, where the clone is the working directory."""
    container = docker("run", "--detach", "--rm", "--init", "patchset:source-build", "sleep", "3600").split()[-1]

    def run(command):
        return docker("exec", container, "bash", "-ec", command)

    run.container = container
    yield run
    docker("kill", container)  # The engine removes it in its own time.


@pytest.fixture(scope="module")
def built(fresh, out):
    """A directory of the host with the .deb, the tarball, and in root/ what `cmake --install` wrote."""
    fresh("cpack --config build/CPackConfig.cmake -B /out && DESTDIR=/out/root cmake --install build")
    docker("cp", f"{fresh.container}:/out/.", out)
    return out


def test_the_readme_has_these_commands():
    readme = (PROJECT / "README.md").read_text()
    assert [command for command in ("scripts/demo", "scripts/test", EXAMPLE) if command not in readme] == []


def test_demo(fresh):
    assert "RollingSync" in fresh("scripts/demo")


def test_tests_pass_and_say_what_they_skipped(fresh):
    output = fresh("scripts/test -k 'examples or completion or download or ssh'")
    assert "All tests passed" in output and re.search(r"\d+ passed", output)
    assert "TESTS WERE SKIPPED" in output and "kustomize is not installed" in output
    # Only programs that Debian does not have may be missing.
    assert set(re.findall(r"(\S+) is not installed", output)) <= {"kustomize", "kubectl", "helm", "yq", "kpt", "apt-utils"}


def test_setup_keeps_the_ssh_service_off_and_then_has_nothing_to_do(fresh):
    fresh("scripts/setup test; test -x /usr/sbin/sshd")
    fresh("service ssh start")
    assert "sshd" not in fresh("cat /proc/[0-9]*/comm 2>/dev/null; true")
    assert fresh("scripts/setup build") == ""


INSTALL = {
    "deb": ("/usr", "dpkg --install /built/patchset_*.deb"),
    "tarball": ("/usr/local", "tar -xzf /built/patchset-*-linux-*.tar.gz -C /usr/local --strip-components=1"),
    "cmake": ("/usr/local", "cp -a /built/root/usr/local/. /usr/local"),
}


@pytest.mark.parametrize("way", INSTALL)
def test_installed_without_the_checkout_it_runs_the_readmes_example(built, way):
    prefix, install = INSTALL[way]
    zsh = "vendor-completions" if way == "deb" else "site-functions"
    # The base image leaves /usr/share/doc out, as Debian's slim one does.
    output = docker("run", "--rm", "--network", "none", "--volume", f"{built}:/built:ro", BASE, "bash", "-ec", f"""
        rm /etc/dpkg/dpkg.cfg.d/*mmdebstrap
        {install} > /dev/null
        cd {prefix}/share
        ls bash-completion/completions/patchset zsh/{zsh}/_patchset doc/patchset/{{LICENSE,THIRD_PARTY_NOTICES}} \\
          fish/vendor_completions.d/patchset.fish patchset/{{crd,catalog,helm/plugin,argocd/plugin}}.yaml > /dev/null
        test -x patchset/kustomize/plugin/patchset.dev/v1/patchset/PatchSet
        cd doc/patchset
        runuser -u nobody -- sh -c '{EXAMPLE}'
        """)
    assert f"$ {EXAMPLE}\n{output}```" in (PROJECT / "README.md").read_text()


def test_the_installed_program_is_static_and_stripped(built, ws):
    [deb] = built.glob("patchset_*.deb")
    assert ws.run("dpkg-deb", "--field", deb, "Depends").ok().out.strip() == ""
    ws.run("dpkg-deb", "--extract", deb, "deb").ok()
    for program in ("deb/usr/bin/patchset", built / "root/usr/local/bin/patchset"):
        description = ws.run("file", "--brief", program).ok().out
        assert "statically linked" in description and ", stripped" in description
