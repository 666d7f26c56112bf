/* The client module beside its owner's other requests. */
import { join } from "node:path";
import { expect, script, test } from "./fixtures.js";
import { startDaemon } from "./servers.js";

test("a call beyond the owner's share waits for its turn", async ({ scratch, stage }) => {
  const flags = [`--kiln=${stage}`, "--max-connections=8", "--drain-timeout=0"];
  const daemon = await startDaemon(join(scratch, "busy"), flags);
  try {
    const kilnd = await daemon.client();
    const { id } = await script(kilnd, "sleep 100000");
    const headers = { Authorization: `Bearer ${kilnd.token}` };
    const get = (path) => fetch(new URL(path, kilnd.server), { headers });
    const streams = [];
    for (let count = 0; count < 6; count++) streams.push(await get(`v1/builds/${id}/events`));
    expect((await get("v1/builds")).status).toBe(429);
    setTimeout(() => streams[0].body.cancel(), 300);
    expect((await kilnd.listBuilds()).builds).toHaveLength(1);
  } finally {
    await daemon.stop();
  }
});
