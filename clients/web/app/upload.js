/* Sends an upload and starts its build. Of several files, only those that the server lacks go. */
import { sha256 } from "@noble/hashes/sha2";
import { bytesToHex } from "@noble/hashes/utils";
import { digest } from "./digest.js";
import { bytes, number } from "./format.js";
import { PAGE_DEFAULTS } from "./options.js";

/**
 * @typedef {import("../kilnd.js").Kilnd} Kilnd
 * @typedef {import("./files.js").Upload} Upload
 * @typedef {import("./files.js").Entry} Entry
 * @typedef {(doing: string, doneBytes: number, totalBytes: number) => void} Report
 */

const PARALLEL_UPLOADS = 4;

/** @param {Entry[]} entries */
const sizeOf = (entries) => entries.reduce((sum, { file }) => sum + file.size, 0);

/** A browser that is refused in mid-upload often hears only that the connection broke.
 * @param {Upload} upload @param {import("../kilnd.js").Info["limits"]} limits */
function checkLimits({ name, entries }, limits) {
  if (!entries.length) throw new Error(`there are no files in “${name}”`);
  if (entries.length > limits.files)
    throw new Error(
      `it has ${number(entries.length)} files, and this server takes ${number(limits.files)}`,
    );
  for (const { path, file } of entries)
    if (file.size > limits.upload_bytes)
      throw new Error(
        `“${path}” is ${bytes(file.size)}, and this server takes up to ${bytes(limits.upload_bytes)}`,
      );
}

/** @param {Entry[]} entries @param {Report} report @param {AbortSignal} signal */
async function hashAll(entries, report, signal) {
  const total = sizeOf(entries);
  const hashed = [];
  let done = 0;
  for (const entry of entries) {
    report("Reading", done, total);
    const hash = await digest(sha256.create(), entry.file, signal).catch(() => {
      throw new Error(`“${entry.path}” cannot be read; it may have changed since it was chosen`);
    });
    hashed.push({ ...entry, sha256: bytesToHex(hash) });
    done += entry.file.size;
  }
  return hashed;
}

/** @param {Kilnd} kilnd @param {Entry[]} entries @param {Report} report @param {AbortSignal} signal */
async function storeAll(kilnd, entries, report, signal) {
  const hashed = await hashAll(entries, report, signal);
  const byHash = new Map(hashed.map((entry) => [entry.sha256, entry]));
  const missing = await kilnd.missingBlobs([...byHash.keys()], { signal });
  const waiting = missing.flatMap((hash) => byHash.get(hash) ?? []);
  const total = sizeOf(waiting);
  let done = 0;
  report("Sending", done, total);
  const drain = async () => {
    for (let entry; (entry = waiting.pop());) {
      let sent = 0;
      /** @param {number} now */
      const onProgress = (now) => {
        [done, sent] = [done + now - sent, now];
        report("Sending", done, total);
      };
      await kilnd.putBlob(entry.sha256, entry.file, { signal, onProgress });
    }
  };
  await Promise.all(Array.from({ length: PARALLEL_UPLOADS }, drain));
  return hashed.map((entry) => ({ path: entry.path, sha256: entry.sha256, blob: entry.file }));
}

/**
 * @param {Kilnd} kilnd @param {Upload} upload @param {import("../kilnd.js").Query} options
 * @param {Report} report @param {AbortSignal} signal
 */
export async function startBuild(kilnd, upload, options, report, signal) {
  // The list is asked for to learn of an expired token before a long upload, not after it.
  const [info] = await Promise.all([
    kilnd.info({ signal }),
    kilnd.listBuilds({ limit: 1 }, { signal }),
  ]);
  checkLimits(upload, info.limits);
  const { name, entries, lone } = upload;
  const query = { ...PAGE_DEFAULTS, ...options };
  if (!lone) {
    const files = await storeAll(kilnd, entries, report, signal);
    return kilnd.createBuild({ files, name }, query, { signal });
  }
  const [{ file }] = entries;
  /** @param {number} sent */
  const onProgress = (sent) => report("Sending", sent, file.size);
  onProgress(0);
  return kilnd.createBuild(file, { ...query, name }, { signal, onProgress });
}
