"""Real git repositories, and servers for them on loopback.

    repo = Repository(tmp_path / "served/platform.git")
    repo.commit({"a.yaml": "..."})
    with HttpServer(repo.path.parent, password="secret") as server:
        url = server.url(repo)

`Repository.url` is the `file://` URL. Every server is a context manager with `url(repository)`.
"""
import base64
import getpass
import http.server
import os
import pathlib
import shlex
import shutil
import socket
import ssl
import subprocess
import textwrap
import threading
import time
import urllib.parse
from collections.abc import Callable

GIT = shutil.which("git") or "git"
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin") or "/usr/sbin/sshd"

# Keeps the developer's git settings and proxies away from a client.
CLIENT_ENV = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "no_proxy": "127.0.0.1",
              "NO_PROXY": "127.0.0.1"}


def clean_env() -> dict[str, str]:
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    identity = {f"GIT_{role}_{field}": value for role in ("AUTHOR", "COMMITTER")
                for field, value in (("NAME", "test"), ("EMAIL", "test@example.com"))}
    return {**inherited, **CLIENT_ENV, **identity}


def git_config(settings: dict[str, str]) -> dict[str, str]:
    """The environment variables that give a git client these settings."""
    env = {"GIT_CONFIG_COUNT": str(len(settings))}
    for index, (key, value) in enumerate(settings.items()):
        env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return env


def wait_until(condition: Callable[[], object], what: str) -> None:
    give_up = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < give_up, f"gave up waiting until {what}"
        time.sleep(0.01)


class Repository:
    """A bare repository at `path`, on the branch `main`, with its work tree beside it."""

    def __init__(self, path: pathlib.Path, *init_options: str) -> None:
        self.path = path
        self.tree = path.with_name(path.name + ".tree")
        self.tree.mkdir(parents=True)
        self.url = f"file://{path}"
        subprocess.run([GIT, "init", "-q", "--bare", "--template=", "-b", "main", *init_options, path],
                       env=clean_env(), check=True)

    def git(self, *arguments: str) -> str:
        done = subprocess.run([GIT, f"--git-dir={self.path}", f"--work-tree={self.tree}", *arguments], cwd=self.tree,
                              env=clean_env(), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, files: dict[str, str | bytes | pathlib.PurePath | None]) -> str:
        """Text loses its common indentation, a path makes a symlink and None deletes. Returns the commit's id."""
        for name, content in files.items():
            path = self.tree / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, pathlib.PurePath):
                path.symlink_to(content)
            elif content is not None:
                path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).encode())
        self.git("add", "--all")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def tag(self, name: str, annotated: bool = False) -> None:
        """Puts the tag on the newest commit, moving it if it exists."""
        self.git("tag", "--force", *(["-m", name] if annotated else []), name)


class Handler(http.server.BaseHTTPRequestHandler):
    def reply(self, status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        data = b""
        while size := int(self.rfile.readline(), 16):
            data += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return data

    def do_GET(self) -> None:
        self.server.handle(self)

    do_POST = do_GET

    def log_message(self, *arguments: object) -> None:
        pass


class WebServer(http.server.ThreadingHTTPServer):
    """Answers each path in `pages` with its bytes, or by calling it with the request's Handler."""

    request_queue_size = 64

    def __init__(self, pages: dict[str, bytes | Callable[[Handler], None]] | None = None, password: str | None = None,
                 user: str = "deploy", tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.pages = pages or {}
        self.user, self.password = user, password
        self.port = self.server_address[1]
        self.requests: list[str] = []
        self.on_request: Callable[[Handler], object] = lambda request: None
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def address(self, path: str, password: str | None = None) -> str:
        credentials = f"{self.user}:{urllib.parse.quote(password, safe='')}@" if password else ""
        return f"{self.scheme}://{credentials}127.0.0.1:{self.port}{path}"

    def handle(self, request: Handler) -> None:
        self.requests.append(request.path)
        self.on_request(request)
        expected = "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        if self.password and request.headers["Authorization"] != expected:
            request.reply(401, headers={"WWW-Authenticate": 'Basic realm="test"'})
        else:
            self.answer(request)

    def answer(self, request: Handler) -> None:
        page = self.pages.get(request.path.partition("?")[0])
        if callable(page):
            page(request)
        else:
            request.reply(404 if page is None else 200, page or b"")

    def handle_error(self, request: object, client_address: object) -> None:
        """Clients are killed in mid-request on purpose."""

    def __exit__(self, *details: object) -> None:
        self.shutdown()
        self.server_close()


class HttpServer(WebServer):
    """Smart HTTP for the repositories in `root`. `fetches` counts the packs that it has sent.

    With `refuse_ids` it speaks protocol version 0, which gives out only commits that a ref points at.
    """

    def __init__(self, root: pathlib.Path, password: str | None = None, refuse_ids: bool = False) -> None:
        self.root, self.refuse_ids = root, refuse_ids
        self.packs: list[str] = []
        super().__init__(password=password)

    @property
    def fetches(self) -> int:
        return len(self.packs)

    def url(self, repository: Repository, password: str | None = None) -> str:
        return self.address(f"/{repository.path.relative_to(self.root)}", password)

    def answer(self, request: Handler) -> None:
        path, _, query = request.path.partition("?")
        if path in self.pages:
            return super().answer(request)
        env = {**clean_env(), "GIT_PROJECT_ROOT": str(self.root), "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": path,
               "QUERY_STRING": query, "REQUEST_METHOD": request.command,
               "CONTENT_TYPE": request.headers["Content-Type"] or "",
               "HTTP_CONTENT_ENCODING": request.headers["Content-Encoding"] or "",
               "GIT_PROTOCOL": "" if self.refuse_ids else request.headers["Git-Protocol"] or ""}
        output = subprocess.run([GIT, "http-backend"], input=request.body(), env=env, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        if b"\x01P" in body:  # "PACK" on the data band, which may be split after any letter.
            self.packs.append(path)
        request.reply(int(headers.pop("Status", "200").split()[0]), body, headers)


class HangingServer:
    """Accepts connections and never answers."""

    def __init__(self) -> None:
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]
        self.connections: list[socket.socket] = []

    def url(self, repository: Repository | None = None) -> str:
        return f"http://127.0.0.1:{self.port}/hanging.git"

    def wait_for_client(self) -> None:
        self.socket.settimeout(30)
        self.connections.append(self.socket.accept()[0])

    def __enter__(self) -> "HangingServer":
        return self

    def __exit__(self, *details: object) -> None:
        for each in [self.socket, *self.connections]:
            each.close()


class SshServer:
    """OpenSSH's sshd, for the current user alone. A client needs `env`, which names its key and the host's."""

    def __init__(self, directory: pathlib.Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        self.directory = directory
        for key in ("host", "client", "stranger"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", directory / key], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        (directory / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {(directory / 'host.pub').read_text()}")
        (directory / "sshd_config").write_text(textwrap.dedent(f"""\
            ListenAddress 127.0.0.1:{self.port}
            HostKey "{directory}/host"
            AuthorizedKeysFile "{directory}/client.pub"
            PidFile none
            StrictModes no
            PasswordAuthentication no
            KbdInteractiveAuthentication no
            KexAlgorithms curve25519-sha256
            AcceptEnv GIT_PROTOCOL
            SetEnv "HOME={directory}"
            """))
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # Run as root, sshd insists on this empty directory.
        log = directory / "log"
        log.touch()
        self.process = subprocess.Popen([SSHD, "-D", "-f", directory / "sshd_config", "-E", log])
        wait_until(lambda: "Server listening" in log.read_text() or self.process.poll() is not None, "sshd listens")
        assert self.process.poll() is None, log.read_text()
        self.env = self.client_env()

    def client_env(self, key: str = "client", known_hosts: str = "known_hosts") -> dict[str, str]:
        """The key `stranger` is not let in, and with another `known_hosts` the host is unknown."""
        command = ["ssh", "-F", os.devnull, "-p", str(self.port), "-i", str(self.directory / key), "-o",
                   "IdentitiesOnly=yes", "-o", f"UserKnownHostsFile={self.directory / known_hosts}"]
        return {"GIT_SSH_COMMAND": shlex.join(command)}

    def url(self, repository: Repository) -> str:
        return f"ssh://{getpass.getuser()}@127.0.0.1:{self.port}{repository.path}"

    def __enter__(self) -> "SshServer":
        return self

    def __exit__(self, *details: object) -> None:
        self.process.terminate()
        self.process.wait()
