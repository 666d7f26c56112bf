/* kilnd.js by itself, in Node, and the check of signatures. */
import { execFileSync } from "node:child_process";
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { verify } from "../../clients/web/app/signature.js";
import { Kilnd } from "../../clients/web/kilnd.js";
import { expect, script, test } from "./fixtures.js";
import { ROOT } from "./servers.js";

const through = (relay, { token }, more) => new Kilnd({ server: relay.server, token, ...more });

/** Lets only so many bytes of each answer pass. */
const cutAfter = (size) => (asked, answer, reply) => {
  reply.writeHead(answer.statusCode, answer.headers);
  answer.once("data", (part) => {
    if (Number(answer.headers["content-length"]) === part.length && part.length <= size)
      reply.end(part);
    else reply.write(part.subarray(0, size), () => setTimeout(() => reply.destroy(), 50));
  });
  return true;
};

test("the daemon serves the module as it is written, and it imports nothing", async ({
  scripted,
}) => {
  const served = await (await fetch(`${scripted.server}/web/kilnd.js`)).text();
  expect(served).toBe(readFileSync(join(ROOT, "clients/web/kilnd.js"), "utf8"));
  const copy = await import(`data:text/javascript,${encodeURIComponent(served)}`);
  expect((await new copy.Kilnd(scripted).info()).name).toBe("kilnd");
});

test("events come once each, though the stream breaks in mid-line", async ({ actor, relay }) => {
  const { id } = await script(actor, "log één\nlog two", { wait: 100 });
  const all = async (kilnd) => {
    const events = [];
    for await (const event of kilnd.events(id)) events.push(event);
    return events;
  };
  relay.meddle = cutAfter(700);
  expect(await all(through(relay, actor))).toEqual(await all(actor));
  expect(relay.requests.length).toBeGreaterThan(2);
});

test("a broken download goes on from its last byte", async ({ actor, relay }) => {
  const { id } = await script(actor, "count 1000", { wait: 100 });
  relay.meddle = cutAfter(1500);
  const got = await through(relay, actor).artifact(id, "result.txt");
  expect(await got.text()).toBe(await (await actor.artifact(id, "result.txt")).text());
  expect(relay.requests.at(-1).headers.range).toMatch(/^bytes=[1-9]/);
});

test("an upload whose answer is lost makes one build", async ({ actor, relay }) => {
  relay.meddle = (asked, answer, reply) =>
    relay.requests.length === 1 && reply.writeHead(502).end();
  const { id } = await script(through(relay, actor), "log once");
  expect(relay.requests).toHaveLength(2);
  expect((await actor.listBuilds()).builds.map((build) => build.id)).toEqual([id]);
});

test("an upload goes in gzip, and on from its last byte after a cut", async ({ actor }) => {
  const text = randomBytes(300_000).toString("hex");
  const { port } = new URL(actor.server);
  let carried = 0;
  const cutter = createServer((near) => {
    const far = connect(Number(port), "127.0.0.1");
    let left = 150_000;
    near.on("data", (part) => {
      if (left <= 0) return;
      far.write(part.subarray(0, left));
      carried += Math.min(part.length, left);
      if ((left -= part.length) <= 0) setTimeout(() => (near.destroy(), far.destroy()), 50);
    });
    far.pipe(near);
    for (const side of [near, far]) side.on("error", () => {});
  });
  await new Promise((done) => cutter.listen(0, "127.0.0.1", done));
  const sha256 = createHash("sha256").update(text).digest("hex");
  const server = `http://127.0.0.1:${cutter.address().port}`;
  await through({ server }, actor).putBlob(sha256, new Blob([text]));
  cutter.close();
  expect(await actor.missingBlobs([sha256])).toEqual([]);
  expect(carried).toBeLessThan(text.length * 0.7);
});

test("a blob that the server turns out to lack is sent again, or named", async ({ actor }) => {
  const text = `log ${randomUUID()}`;
  const file = { path: "a.map", sha256: createHash("sha256").update(text).digest("hex") };
  const refusal = { code: "missing_blobs", missing: [file.sha256] };
  await expect(actor.createBuild({ files: [file] })).rejects.toMatchObject(refusal);
  const files = [{ ...file, blob: new Blob([text]) }];
  expect((await actor.createBuild({ files }, { wait: 100 })).state).toBe("succeeded");
});

test("a refusal has its code, and silence ends with the patience", async ({ actor, relay }) => {
  const refusal = {
    status: 400,
    code: "unknown_option",
    message: expect.stringContaining("qualty"),
  };
  await expect(script(actor, "log", { qualty: "fast" })).rejects.toMatchObject(refusal);
  relay.down = true;
  const impatient = through(relay, actor, { patienceMs: 100 });
  await expect(impatient.info()).rejects.toMatchObject({ code: "unreachable" });
});

test("what stock minisign signs is verified, and any change is refused", async ({ scratch }) => {
  const minisign = (...words) => execFileSync("minisign", words, { cwd: scratch });
  const read = (name) => readFileSync(join(scratch, name), "utf8");
  const [ours, theirs] = ["ours", "theirs"].map((name) => {
    minisign("-G", "-W", "-p", `${name}.pub`, "-s", `${name}.key`);
    return { public_key: read(`${name}.pub`).split("\n")[1] };
  });
  const text = "level ".repeat(500_000);
  writeFileSync(join(scratch, "é.bsp"), text);
  minisign("-S", "-s", "ours.key", "-m", "é.bsp", "-t", "file:é.bsp\tbuild:7");
  const minisig = read("é.bsp.minisig");
  const check = ({ bytes = text, signature = minisig, ...expected }) =>
    verify(new Blob([bytes]), signature, {
      name: "é.bsp",
      build: "7",
      keys: [theirs, ours],
      ...expected,
    });

  expect(read("ours.pub")).toContain((await check({})).replace(/^0+/, ""));
  await expect(check({ bytes: `${text.slice(0, -1)}!` })).rejects.toThrow("its bytes");
  await expect(check({ name: "other.bsp" })).rejects.toThrow("another file");
  await expect(check({ build: "8" })).rejects.toThrow("another file or build");
  const forged = minisig.replace("build:7", "build:8");
  await expect(check({ build: "8", signature: forged })).rejects.toThrow("comment was changed");
  await expect(check({ keys: [theirs] })).rejects.toThrow("not this server's");
  await expect(check({ signature: minisig.slice(0, 120) })).rejects.toThrow("format");
});
