"""Adds to recorded/ what today's versions lack there; docs/contributing.md says when."""

import base64
import json
import signal
import subprocess
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

from tests.cluster.servers import BUCKET, postgres_program, s3
from tests.service.harness import BIN, ROOM, Client, Daemons, compile_program

RECORDED = Path(__file__).parent / "recorded"
HOP_HEADERS = {"host", "connection", "content-length", "transfer-encoding", "expect", "date"}


def catalog_version(daemons, stage):
    return daemons.start(kiln=stage, database=None).sql("PRAGMA user_version")


def leave_unfinished(daemon):
    lasting = daemon.command("token", "create", "--owner=hub", "--scopes=read,build,manage")
    owner = Client(daemon, lasting["token"])
    owner.ok("PUT", "/v1/content-sets/jam", json=owner.put_files({"a.wad": b"in a set"}))
    ended = owner.build("log a line\nput kept", label="jam:7")
    ended = owner.ok("PUT", f"/v1/builds/{ended['id']}/pin")
    unfinished = [owner.submit(f"log up\nsleep 500\nput {number}") for number in range(3)]
    owner.await_log(unfinished[0])
    events = list(owner.follow(ended))
    daemon.stop(signal.SIGKILL)
    ids = [build["id"] for build in unfinished]
    return {"token": owner.token, "ended": ended, "events": events, "unfinished": ids}


def dump_servers(daemon, folder):
    dump = [postgres_program("pg_dump"), "--no-owner", daemon.settings["database"]]
    (folder / "database.sql").write_bytes(subprocess.check_output(dump))
    prefix = daemon.settings["blobs"].removeprefix(f"s3://{BUCKET}")
    objects = daemon.sql("SELECT 'sha256/' || sha256 || '.' || generation FROM objects").split()
    (folder / "bucket/sha256").mkdir(parents=True)
    for key in ["kilnd.mark", *objects]:
        if data := s3(daemon.settings["s3_endpoint"], "GET", f"{prefix}/{key}"):
            (folder / "bucket" / key).write_bytes(data)


def record_stored(daemon, archive):
    folder = daemon.data.parent
    (folder / "expected.json").write_text(json.dumps(leave_unfinished(daemon)))
    if daemon.settings.get("database"):
        dump_servers(daemon, folder)
    with tarfile.open(archive, "w:gz") as packed:
        for path in sorted(set(folder.iterdir()) - {daemon.log_file}):
            packed.add(path, path.name, filter=lambda e: None if "scratch" in e.name else e)


def documents_of(response):
    """But for the events that come or not as time has it."""
    kind = response.headers.get("Content-Type", "")
    if "Content-Encoding" in response.headers:
        return []
    if kind not in ("application/x-ndjson", "text/event-stream"):
        return [response.json()] if kind.endswith("json") else []
    lines = (line.removeprefix("data: ") for line in response.text.split("\n"))
    events = (json.loads(line) for line in lines if line.startswith("{"))
    return [event for event in events if event["type"] != "progress"]


def recording_proxy(daemon, turns):
    class Proxy(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            while "Transfer-Encoding" in self.headers and (size := int(self.rfile.readline(), 16)):
                body += self.rfile.read(size + 2)[:size]
            headers = {k: v for k, v in self.headers.items() if k.lower() not in HOP_HEADERS}
            headers["Accept-Encoding"] = "identity"
            response = daemon.stranger.call(self.command, self.path, headers=headers, data=body)
            kept = [name for name in response.headers if name.lower() not in HOP_HEADERS]
            # How far a build has come by its 202 is a matter of time.
            documents = documents_of(response)
            if response.status_code == 202:
                documents = [{"id": documents[0]["id"]}]
            turns.append(
                {"method": self.command, "path": self.path, "headers": headers}
                | {"body": base64.b64encode(body).decode(), "status": response.status_code}
                | {"type": response.headers.get("Content-Type"), "answer_headers": kept}
                | {"documents": documents}
            )
            self.send_response(response.status_code)
            for name in kept:
                self.send_header(name, response.headers[name])
            self.send_header("Content-Length", str(len(response.content)))
            self.end_headers()
            self.wfile.write(response.content)

        do_GET = do_POST = do_PUT = do_DELETE = relay

    server = ThreadingHTTPServer(("127.0.0.1", 0), Proxy)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}")


def act_as_a_hub(hub):
    hub.ok("GET", "/v1/info")
    hub.ok("PUT", "/v1/content-sets/jam", json=hub.put_files({"readme.txt": b"A jam"}))
    hub.ok("GET", "/v1/content-sets")
    hub.ok("GET", "/v1/content-sets/jam")
    ann = hub.mint(subject="ann", expires_in=600, note="an editor")
    build = ann.build(ROOM.read_bytes(), name=ROOM.name, label="jam:7", content_set="jam")
    path = f"/v1/builds/{build['id']}"
    link = ann.ok("POST", f"{path}/links")["events_url"]
    Client(hub.daemon, None).call("GET", link, headers={"Accept": "text/event-stream"})
    ann.call("GET", f"{path}/artifacts/room.kbsp", headers={"Range": "bytes=0-3"})
    ann.build("no map")
    ann.send("x", qualty="fast")
    ann.call("PUT", f"{path}/pin")
    for method, suffix in [("PUT", "/pin"), ("DELETE", "/pin"), ("POST", "/cancel")]:
        hub.ok(method, path + suffix)
    hub.ok("GET", "/v1/builds?label=jam:7&limit=1")
    hub.ok("DELETE", path)
    hub.call("GET", path)
    hook = hub.ok("POST", "/v1/webhooks", json={"url": f"{hub.daemon.url}/hook"})
    hub.ok("GET", "/v1/webhooks")
    hub.ok("DELETE", f"/v1/webhooks/{hook['id']}")
    hub.ok("DELETE", f"/v1/tokens/{hub.ok('POST', '/v1/tokens', json={})['id']}")
    hub.ok("GET", "/v1/tokens")
    hub.ok("DELETE", "/v1/content-sets/jam")


def record_exchange(daemon, file):
    """Gives the login that kilnctl saved. The first line of the file is the token."""
    token, turns, home = daemon.owner("hub").token, [], daemon.data.parent
    proxy = recording_proxy(daemon, turns)
    for words in (["login", "--server", proxy.url], ["build", ROOM, "-o", home / "out"], ["list"]):
        environment = {"XDG_CONFIG_HOME": home, "KILN_TOKEN": token}
        subprocess.run([BIN / "kilnctl", *words], env=environment, check=True)
    act_as_a_hub(Client(proxy, token))
    file.write_text("".join(f"{json.dumps(line)}\n" for line in [token, *turns]))
    return (home / "kiln/client.json").read_text()


def main():
    with Daemons() as daemons:
        assert daemons.storage, "run it through `python -m tests.cluster`"
        stage = compile_program("stage", daemons.folder)
        version = catalog_version(daemons, stage)
        for kind, settings in (("folder", {"database": None}), ("cluster", {})):
            if not (archive := RECORDED / f"{kind}-{version}.tar.gz").exists():
                record_stored(daemons.start(kiln=stage, jobs=1, **settings), archive)
        daemon = daemons.start(database=None, webhook_allow="127.0.0.1")
        release = daemon.stranger.ok("GET", "/v1/info")["version"]
        if not (exchange := RECORDED / f"exchange-{release}.jsonl").exists():
            login = record_exchange(daemon, exchange)
            (RECORDED / f"client-{json.loads(login)['version']}.json").write_text(login)


if __name__ == "__main__":
    main()
