/* A live kilnd, and a relay that behaves like a bad link. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Kilnd } from "../../clients/web/kilnd.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = resolve(process.env.KILN_BIN ?? join(ROOT, "build/bin"));

export async function startDaemon(data, flags = [], bin = BIN) {
  const words = ["--listen=127.0.0.1:0", `--data=${data}`, ...flags];
  const child = spawn(join(bin, "kilnd"), words, { stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const exit = once(child, "close");
  const died = exit.then(() => Promise.reject(new Error(`kilnd ended: ${log}`)));
  const [greeting] = await Promise.race([once(child.stdout, "data"), died]);
  const [server] = /http:\S+/.exec(greeting);
  const admin = new Kilnd({
    server,
    token: readFileSync(join(data, "admin.token"), "utf8").trim(),
  });
  return {
    server,
    data,
    /** A client of a new owner, unless `wanted` names one. */
    async client(wanted) {
      const json = { owner: randomUUID(), ...wanted };
      const { token, id, owner } = await admin.json("v1/tokens", { method: "POST", json });
      const headers = { Authorization: `Bearer ${admin.token}` };
      const revoke = () => fetch(`${server}/v1/tokens/${id}`, { method: "DELETE", headers });
      return Object.assign(new Kilnd({ server, token }), { owner, revoke });
    },
    stop: () => child.kill("SIGKILL") && exit,
  };
}

/** Serves the daemon under /kiln/. `meddle(request, answer, reply)` returns true if it replies. */
export async function startRelay(daemon) {
  const relay = { down: false, requests: [], meddle: () => false };
  const server = createServer((asked, reply) => {
    if (relay.down) return reply.destroy();
    relay.requests.push(asked);
    const { method, headers } = asked;
    const url = daemon + asked.url.replace(/^\/kiln/, "");
    const onward = request(url, { method, headers: { ...headers, "accept-encoding": "" } });
    onward.on("response", (answer) => {
      if (!relay.meddle(asked, answer, reply))
        answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
    });
    onward.on("error", () => reply.destroy());
    reply.on("close", () => onward.destroy());
    asked.pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(relay, {
    server: `http://127.0.0.1:${server.address().port}/kiln/`,
    cut: () => server.closeAllConnections(),
    stop() {
      server.close();
      server.closeAllConnections();
    },
  });
}
