"""A web editor's page, on another origin, in Chromium."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from harness import ROOM, sha256
from playwright.sync_api import Error, sync_playwright

EDITOR = """async ({server, token, map}) => {
    const headers = {Authorization: `Bearer ${token}`};
    const form = new FormData();
    form.append("map", new Blob([map]), "room.kmap");
    form.append("quality", "fast");
    const created = await fetch(`${server}/v1/builds?supersede=room`, {
        method: "POST", body: form, headers: {...headers, "Idempotency-Key": "first"}});
    const build = server + created.headers.get("Location");
    const signed = await fetch(`${build}/links`, {method: "POST", headers});
    const {link, events_url} = await signed.json();

    const events = [], source = new EventSource(server + events_url);
    source.onmessage = (message) => events.push(JSON.parse(message.data));
    // It reconnects after the last event, and the server's 204 then closes it.
    await new Promise((done) =>
        source.onerror = () => source.readyState === source.CLOSED && done());

    const level = events.find((event) => event.name === "room.kbsp");
    const anchor = Object.assign(document.createElement("a"), {
        href: `${server}${level.url}?link=${link}`, textContent: "Download"});
    document.body.append(anchor);
    return {events, level, fetched: (await (await fetch(anchor.href)).arrayBuffer()).byteLength};
}"""
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


@pytest.mark.slow
def test_a_page_on_another_origin_uploads_follows_and_downloads(daemons, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "this test needs Chromium on the PATH"
    (tmp_path / "index.html").write_text("<!doctype html><title>Editor</title><body>")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, sync_playwright() as playwright:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        origin = f"http://localhost:{site.server_port}"
        daemon = daemons.start(cors_origins=origin)
        token = daemon.owner().mint(subject="ann", expires_in=300).token
        given = {"server": daemon.url, "token": token, "map": ROOM.read_text()}
        browser = playwright.chromium.launch(executable_path=chromium, args=[*QUIET, ONLY_LOOPBACK])
        page = browser.new_page()

        page.goto(origin)
        seen = page.evaluate(EDITOR, given)
        assert [event["seq"] for event in seen["events"]] == list(range(1, len(seen["events"]) + 1))
        assert seen["events"][-1]["state"] == "succeeded"
        assert seen["fetched"] == seen["level"]["size"]
        with page.expect_download() as download:
            page.click("text=Download")
        assert download.value.suggested_filename == "room.kbsp"
        assert sha256(download.value.path().read_bytes()) == seen["level"]["sha256"]

        page.goto(f"http://127.0.0.1:{site.server_port}")
        with pytest.raises(Error, match="Failed to fetch"):
            page.evaluate(EDITOR, given)
        site.shutdown()
