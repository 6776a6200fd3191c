"""Real git servers on loopback: OpenSSH, and git's own HTTP backend behind TLS and a password."""

import base64
import os
import shlex
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PASSWORD = "horse-battery-7"


def run(*command):
    subprocess.run([*map(str, command)], check=True, capture_output=True)


@contextmanager
def _serving(server):
    """Its socket listens from the start, so there is nothing to wait for."""
    with server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


class SshServer:
    """`admit` gives a machine what a person sets up once."""

    def __init__(self, folder, port):
        self.folder, self.port, self.key = folder, port, folder / "client"
        self.url = f"ssh://git@127.0.0.1:{port}{folder}"

    def admit(self, machine, *, key=True, known=True):
        # ssh finds ~/.ssh through the password file, which would be the real one.
        host_key = (self.folder / "host.pub").read_text()
        (machine.home / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {host_key}" * known)
        (machine.home / "ssh_config").write_text(
            f"UserKnownHostsFile {machine.home}/known_hosts\nGlobalKnownHostsFile none\n"
            f"IdentityFile {self.key if key else 'none'}\n"
            f"Host forge\n  HostName 127.0.0.1\n  Port {self.port}\n"
        )
        command = shlex.join(["ssh", "-F", str(machine.home / "ssh_config")])
        machine.git(machine.home, "config", "--global", "core.sshCommand", command)


@contextmanager
def ssh_server(folder):
    for name in ("host", "client"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name)
    (folder / "passwd").write_text(f"git:*:1000:1000::{folder}:/bin/sh\n")
    (folder / "sshd_config").write_text(
        f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/client.pub\nStrictModes no\n"
        "UsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
    )
    # In namespaces of its own it is the ordinary user `git`, whoever runs the tests, and knows no other.
    script = """mount --bind passwd /etc/passwd &&
        exec unshare --map-user=1000 --map-group=1000 /usr/sbin/sshd -i -f "$PWD/sshd_config" -E sshd.log"""

    class Connection(socketserver.BaseRequestHandler):
        def handle(self):
            command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
            subprocess.run(command, cwd=folder, stdin=self.request, stdout=self.request, check=False)

    with _serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection)) as port:
        yield SshServer(folder, port)


class HttpsServer:
    def __init__(self, folder, port):
        self.folder, self.certificate = folder, folder / "certificate.pem"
        self.url = f"https://127.0.0.1:{port}"

    def admit(self, machine, *, key=True, known=True):
        if known:
            machine.git(machine.home, "config", "--global", "http.sslCAInfo", str(self.certificate))
            machine.env["SSL_CERT_FILE"] = str(self.certificate)
        if key:
            machine.git(machine.home, "config", "--global", "credential.helper", "store")
            (machine.home / ".git-credentials").write_text(self.url.replace("//", f"//me:{PASSWORD}@") + "\n")


class _Backend(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self._body()
        if path.endswith(".md"):
            return self._answer(200, {}, (self.server.folder / path.lstrip("/")).read_bytes())
        if self.headers["Authorization"] != "Basic " + base64.b64encode(f"me:{PASSWORD}".encode()).decode():
            return self._answer(401, {"WWW-Authenticate": 'Basic realm="git"'}, b"")
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "me",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._answer(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def _body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def _answer(self, status, headers, content):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


@contextmanager
def https_server(folder):
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    run(
        *("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"),
        *(
            "-subj",
            "/CN=forge",
            "-addext",
            "subjectAltName=IP:127.0.0.1",
            "-keyout",
            key,
            "-out",
            certificate,
        ),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Backend)
    server.folder, server.socket = folder, context.wrap_socket(server.socket, server_side=True)
    with _serving(server) as port:
        yield HttpsServer(folder, port)
