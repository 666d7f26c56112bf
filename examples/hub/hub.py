"""A modding hub in small: submits a folder of maps, waits for the webhooks, verifies the results.

    pip install requests standardwebhooks
    KILN_TOKEN=... python hub.py MAPS OUT --pubkey kilnd.pub

The token needs the scopes read, build and webhooks, and `minisign` must be installed. The hub
listens on loopback, so start kilnd with `--webhook-allow 127.0.0.1`.
"""

import argparse
import hashlib
import json
import os
import queue
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import requests
from standardwebhooks.webhooks import Webhook, WebhookVerificationError

Json = dict[str, Any]


class Service:
    def __init__(self, url: str, token: str) -> None:
        self.url = url.rstrip("/")
        self.session = requests.Session()
        self.session.headers["Authorization"] = f"Bearer {token}"

    def call(self, method: str, path: str, **arguments: Any) -> requests.Response:
        while True:
            response = self.session.request(method, self.url + path, timeout=60, **arguments)
            if response.status_code not in (429, 503):
                break
            time.sleep(int(response.headers["Retry-After"]))
        if not response.ok:
            sys.exit(f"{method} {path}: {response.json()['detail']}")
        return response


class Inbox(HTTPServer):
    """Collects the builds of the webhooks whose signatures hold."""

    verifier: Webhook

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Receiver)
        self.builds: queue.Queue[Json] = queue.Queue()


class Receiver(BaseHTTPRequestHandler):
    server: Inbox

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            self.server.builds.put(self.server.verifier.verify(body, dict(self.headers))["data"])
            self.send_response(204)
        except WebhookVerificationError:
            self.send_response(400)
        self.end_headers()


def submit(service: Service, path: Path) -> str:
    # The subject stands for the map's author, who gets a fair share and a quota of their own.
    parameters = {"name": path.name, "subject": path.stem, "quality": "fast", "label": "from:hub"}
    headers = {"Idempotency-Key": uuid.uuid4().hex}
    response = service.call(
        "POST", "/v1/builds", params=parameters, headers=headers, data=path.read_bytes()
    )
    return str(response.json()["id"])


def fetch_verified(service: Service, build: Json, folder: Path, public_key: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    hashes = {}
    for artifact in build["artifacts"]:
        path, data = folder / artifact["name"], service.call("GET", artifact["url"]).content
        path.write_bytes(data)
        signature = service.call("GET", artifact["url"] + ".minisig").content
        Path(f"{path}.minisig").write_bytes(signature)
        subprocess.run(["minisign", "-Vq", "-p", public_key, "-m", path], check=True)
        hashes[path.name] = hashlib.sha256(data).hexdigest()
    # Each signature says that the service made the file; the manifest, that they belong together.
    manifest = json.loads((folder / "manifest.json").read_text())
    del hashes["manifest.json"]
    listed = {each["name"]: each["digest"]["sha256"] for each in manifest["subject"]}
    signed_id = manifest["predicate"]["runDetails"]["metadata"]["invocationId"]
    if listed != hashes or signed_id != build["id"]:
        sys.exit(f"{build['name']}: the files are not those of the manifest")


def run(service: Service, inbox: Inbox, arguments: argparse.Namespace) -> None:
    maps = sorted(p for p in arguments.maps.iterdir() if p.suffix.lower() in (".kmap", ".map"))
    pending = {submit(service, path) for path in maps}
    while pending:
        build = inbox.builds.get()
        if build["id"] not in pending:
            continue  # somebody else's, or a message that came twice
        pending.remove(build["id"])
        if build["state"] != "cancelled":
            fetch_verified(service, build, arguments.out / build["name"], arguments.pubkey)
        reason = f" ({build['failure']['message']})" if build["failure"] else ""
        print(f"{build['name']}: {build['state']}{reason}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds a folder of maps on a kilnd.")
    parser.add_argument("maps", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--pubkey", type=Path, required=True)
    parser.add_argument("--server", default=os.environ.get("KILN_SERVER", "http://127.0.0.1:8640"))
    arguments = parser.parse_args()
    service = Service(arguments.server, os.environ.get("KILN_TOKEN", ""))

    inbox = Inbox()
    url = f"http://127.0.0.1:{inbox.server_port}/"
    hook = service.call("POST", "/v1/webhooks", json={"url": url}).json()
    inbox.verifier = Webhook(hook["secret"])
    threading.Thread(target=inbox.serve_forever, daemon=True).start()
    try:
        run(service, inbox, arguments)
    finally:
        service.call("DELETE", f"/v1/webhooks/{hook['id']}")


if __name__ == "__main__":
    main()
