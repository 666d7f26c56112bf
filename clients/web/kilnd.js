/* A client of kilnd's HTTP API, for browsers and Node. It imports nothing, so it can be copied as
 * it is; every daemon serves it as /web/kilnd.js. The licence is MIT.
 *
 *     const kilnd = new Kilnd({ server: "https://kiln.example", token });
 *     const { id } = await kilnd.createBuild(file, { name: "hall.kmap", quality: "fast" });
 *     for await (const event of kilnd.events(id)) console.log(event);
 *     const level = await kilnd.artifact(id, "hall.kbsp");
 */

/**
 * @typedef {[number, number, number]} Point In map units, with Z up.
 * @typedef {"queued" | "running" | "succeeded" | "failed" | "cancelled"} State
 * @typedef {"pending" | "running" | "succeeded" | "failed" | "cancelled" | "skipped"} Status
 * @typedef {{kind: "input" | "limit" | "server", code: string, stage: string, message: string,
 *   retryable: boolean}} Failure
 * @typedef {{stage: string, task: string, status: Status, cached?: boolean, wall_ms?: number,
 *   cpu_ms?: number, peak_rss_kb?: number}} Task
 * @typedef {{stage: string, severity: "note" | "warning" | "error", code: string, message: string,
 *   hint?: string, file?: string, line?: number, column?: number, excerpt?: string,
 *   entity?: number, brush?: number, position?: Point, path?: Point[], repeats?: number}} Diagnostic
 * @typedef {{name: string, size: number, sha256: string, url: string, signature?: string}} Artifact
 * @typedef {{id: string, state: State, name: string, owner: string, subject: string | null,
 *   labels: Record<string, string>, pinned: boolean, queue_position: number | null,
 *   created: string, started: string | null, ended: string | null, cpu_ms: number,
 *   options: Record<string, string | number | boolean>, failure: Failure | null}} BuildSummary
 * @typedef {BuildSummary & {stages: Task[], diagnostics: Diagnostic[], artifacts: Artifact[]}} Build
 * @typedef {{seq: number, time: string} & (
 *   | {type: "state", state: State, failure?: Failure, reason?: string}
 *   | ({type: "stage"} & Task)
 *   | {type: "log", stage: string, message: string}
 *   | {type: "progress", stage: string, done: number, total: number}
 *   | ({type: "diagnostic"} & Diagnostic)
 *   | ({type: "artifact"} & Artifact))} BuildEvent
 * @typedef {{name: string, description: string, schema: {type: string, enum?: string[],
 *   default?: string | number, minimum?: number, maximum?: number}}} BuildOption
 * @typedef {{name: string, version: string, options: BuildOption[],
 *   limits: {upload_bytes: number, files: number}}} Info
 * @typedef {{id: string, public_key: string, active: boolean, created: string}} PublicKey
 * @typedef {{path: string, sha256: string, blob?: Blob}} StoredFile With `blob`, it is sent again
 *   if the server turns out to lack it.
 * @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query
 * @typedef {{signal?: AbortSignal, onProgress?: (bytes: number) => void}} Control `onProgress`
 *   hears how much has moved; for uploads, only where there is an XMLHttpRequest.
 * @typedef {Control & {method?: string, query?: Query, headers?: Record<string, string>,
 *   body?: Blob, json?: unknown}} Call
 */

/** A refusal by the server or, with status 0 and the code `unreachable`, its silence. */
export class KilndError extends Error {
  /**
   * @param {number} status
   * @param {{code: string, detail: string, request_id?: string, missing?: string[]}} problem
   */
  constructor(status, problem) {
    super(problem.detail);
    this.name = "KilndError";
    this.status = status;
    this.code = problem.code;
    this.requestId = problem.request_id;
    /** With the code `missing_blobs`, the hashes to send first. */
    this.missing = problem.missing ?? [];
  }
}

/** @param {State} state */
export const hasEnded = (state) => state !== "queued" && state !== "running";

const MOST_UPLOAD_ROUNDS = 3;
const LEAST_PACKED_BYTES = 1024;
const SAMPLE_BYTES = 1 << 20;
const LEAST_RESUMED_BYTES = 64 << 10;
const LONGEST_PAUSE_MS = 5000;
const LONGEST_SILENCE_MS = 45_000; // three of the daemon's usual heartbeats

/** A call is repeated while the server cannot be reached or is busy with the caller's other
 * requests. That never starts a build twice. */
export class Kilnd {
  /**
   * @param {object} settings
   * @param {string | URL} settings.server
   * @param {string} [settings.token]
   * @param {() => Promise<string>} [settings.renewToken] Asked when the token is refused; the call
   *   then goes on with the new one.
   * @param {(connected: boolean) => void} [settings.onConnection] Told of each answer and silence.
   * @param {number} [settings.patienceMs] For how long to try. `events` never gives up.
   */
  constructor({ server, token = "", renewToken, onConnection, patienceMs = 60_000 }) {
    this.server = String(server).replace(/\/*$/, "/");
    this.token = token;
    this.renewToken = renewToken;
    this.onConnection = onConnection;
    this.patienceMs = patienceMs;
  }

  /** @param {Control} [control] @returns {Promise<Info>} */
  info(control) {
    return this.json("v1/info", control);
  }

  /** @param {Control} [control] @returns {Promise<PublicKey[]>} */
  async keys(control) {
    return (await this.json("v1/keys", control)).keys;
  }

  /**
   * @param {Blob | {files: StoredFile[], name?: string}} source A map or an archive, which needs
   *   the parameter `name`; or blobs that were stored.
   * @param {Query} [query] `name`, `label`, `supersede` and any build option.
   * @param {Control} [control]
   * @returns {Promise<Build>}
   */
  async createBuild(source, query, control) {
    const call = { ...control, method: "POST", query, headers: { "Idempotency-Key": newKey() } };
    if (source instanceof Blob || !source.files)
      return source instanceof Blob
        ? this.#upload("v1/builds", source, call)
        : this.json("v1/builds", { ...call, json: source });
    const blobs = new Map(
      source.files.flatMap(({ sha256, blob }) => (blob ? [[sha256, blob]] : [])),
    );
    const json = { ...source, files: source.files.map((file) => ({ ...file, blob: undefined })) };
    // A server that is short of room may evict a blob before the build is asked for.
    for (let round = 1; ; round++) {
      try {
        return await this.json("v1/builds", { ...call, json });
      } catch (error) {
        const missing = error instanceof KilndError ? error.missing : [];
        const canMend = missing.length && missing.every((hash) => blobs.has(hash));
        if (!canMend || round === MOST_UPLOAD_ROUNDS) throw error;
        const put = { signal: control?.signal, method: "PUT", query: { subject: query?.subject } };
        for (const hash of missing)
          await this.#upload(`v1/blobs/${hash}`, /** @type {Blob} */ (blobs.get(hash)), put);
      }
    }
  }

  /** @param {string[]} sha256 @param {Control} [control] @returns {Promise<string[]>} */
  async missingBlobs(sha256, control) {
    const call = { ...control, method: "POST", json: { sha256 } };
    return (await this.json("v1/blobs/missing", call)).missing;
  }

  /** @param {string} sha256 @param {Blob} body @param {Control} [control] */
  async putBlob(sha256, body, control) {
    await this.#upload(`v1/blobs/${sha256}`, body, { ...control, method: "PUT" });
  }

  /**
   * @param {Query} [query] @param {Control} [control]
   * @returns {Promise<{builds: BuildSummary[], next: string | null}>}
   */
  listBuilds(query, control) {
    return this.json("v1/builds", { ...control, query });
  }

  /** @param {string} id @param {Control} [control] @returns {Promise<Build>} */
  getBuild(id, control) {
    return this.json(buildPath(id), control);
  }

  /** @param {string} id @param {Control} [control] @returns {Promise<Build>} */
  cancelBuild(id, control) {
    return this.json(buildPath(id, "cancel"), { ...control, method: "POST" });
  }

  /** @param {string} id @param {Control} [control] */
  async deleteBuild(id, control) {
    await this.#persist(() => this.#send(buildPath(id), { ...control, method: "DELETE" }), control);
  }

  /**
   * Each event once and in order, until the build ends, however often the connection breaks.
   * @param {string} id
   * @param {{after?: number, signal?: AbortSignal}} [from]
   * @returns {AsyncGenerator<BuildEvent>}
   */
  async *events(id, { after = 0, signal } = {}) {
    for (let failures = 0; ; failures++) {
      try {
        const response = await this.#send(buildPath(id, "events"), { query: { after }, signal });
        if (response.status === 204) return;
        for await (const line of linesOf(response)) {
          /** @type {BuildEvent} */
          const event = JSON.parse(line);
          [after, failures] = [event.seq, 0];
          yield event;
          if (event.type === "state" && hasEnded(event.state)) return;
        }
      } catch (error) {
        this.#bear(error, signal);
      }
      await pause(failures, signal);
    }
  }

  /**
   * A broken download goes on from its last byte. A signature's name is `NAME.minisig`.
   * @param {string} id @param {string} name @param {Control} [control]
   * @returns {Promise<Blob>}
   */
  artifact(id, name, { signal, onProgress } = {}) {
    /** @type {Uint8Array<ArrayBuffer>[]} */
    let parts = [];
    let size = 0;
    /** @param {() => void} progressed */
    const fetchRest = async (progressed) => {
      const headers = size ? { Range: `bytes=${size}-` } : undefined;
      const response = await this.#send(buildPath(id, "artifacts", name), { headers, signal });
      if (response.status !== 206) [parts, size] = [[], 0];
      for await (const part of partsOf(response)) {
        parts.push(part);
        size += part.length;
        progressed();
        onProgress?.(size);
      }
      return new Blob(parts);
    };
    return this.#persist(fetchRest, { signal });
  }

  /** Any route that answers JSON. @param {string} path @param {Call} [call] @returns {Promise<any>} */
  json(path, call = {}) {
    return this.#persist(() => this.#read(path, call), call);
  }

  /**
   * In gzip where that helps. A broken upload goes on from the last byte that the server has.
   * @param {string} path @param {Blob} file @param {Call} call @returns {Promise<any>}
   */
  async #upload(path, file, call) {
    const body = await packed(file);
    const key = body.size >= LEAST_RESUMED_BYTES && newKey();
    const coding = body !== file && { "Content-Encoding": "gzip" };
    const asking = { signal: call.signal, query: { subject: call.query?.subject } };
    let [isRepeat, furthest] = [false, 0];
    /** @param {() => void} progressed */
    const sendRest = async (progressed) => {
      /** @type {{offset: number}} */
      const { offset } =
        key && isRepeat ? await this.#read(`v1/uploads/${key}`, asking) : { offset: 0 };
      isRepeat = true;
      if (offset > furthest) progressed();
      furthest = Math.max(furthest, offset);
      const resuming = key && { "Upload-Key": key, "Upload-Offset": String(offset) };
      /** @param {number} sent */
      const onProgress = (sent) =>
        call.onProgress?.(Math.round(((offset + sent) * file.size) / (body.size || 1)));
      return this.#read(path, {
        ...call,
        headers: { ...call.headers, ...coding, ...resuming },
        body: body.slice(offset),
        onProgress: call.onProgress && onProgress,
      });
    };
    return this.#persist(sendRest, call);
  }

  /** @param {string} path @param {Call} call @returns {Promise<any>} */
  async #read(path, call) {
    const response = await this.#send(path, call);
    return JSON.parse(await response.text().catch(unreachable));
  }

  /**
   * @template T
   * @param {(progressed: () => void) => Promise<T>} attempt @param {Control} [control]
   * @returns {Promise<T>}
   */
  async #persist(attempt, { signal } = {}) {
    for (let failures = 0, firstFailure = 0; ; failures++) {
      try {
        return await attempt(() => (failures = firstFailure = 0));
      } catch (error) {
        this.#bear(error, signal);
        firstFailure ||= Date.now();
        if (Date.now() - firstFailure >= this.patienceMs) throw error;
      }
      await pause(failures, signal);
    }
  }

  /** Throws unless the error may pass. @param {unknown} error @param {AbortSignal} [signal] */
  #bear(error, signal) {
    signal?.throwIfAborted();
    if (error instanceof KilndError && ["too_many_requests", "wrong_offset"].includes(error.code))
      return;
    if (!(error instanceof KilndError) || !["unreachable", "draining"].includes(error.code))
      throw error;
    this.onConnection?.(false);
  }

  /** @param {string} path @param {Call} call @returns {Promise<Response>} */
  async #send(path, call) {
    const { method = "GET", query = {}, json, signal, onProgress } = call;
    const url = new URL(path, this.server);
    for (const [name, values] of Object.entries(query))
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    const token = this.token;
    const headers = { ...call.headers, ...(token && { Authorization: `Bearer ${token}` }) };
    const type = json ? "application/json" : "application/octet-stream";
    const content = json ? JSON.stringify(json) : call.body;
    const body = content === undefined ? undefined : new Blob([content], { type });
    const request = { method, headers, body, signal };
    const response = await (
      body && onProgress && globalThis.XMLHttpRequest
        ? fetchWithProgress(url, request, onProgress)
        : fetch(url, request)
    ).catch(unreachable);
    const refusal = response.ok ? null : await refusalOf(response);
    if (refusal?.code !== "unreachable") this.onConnection?.(true);
    if (!refusal) return response;
    if (refusal.status !== 401 || !this.renewToken) throw refusal;
    if (this.token === token) this.token = await this.renewToken();
    return this.#send(path, call);
  }
}

/** @param {string[]} parts */
const buildPath = (...parts) => `v1/builds/${parts.map(encodeURIComponent).join("/")}`;

/** Not randomUUID, which a page on plain HTTP lacks. */
const newKey = () => Array.from({ length: 3 }, () => Math.random().toString(36).slice(2)).join("");

/** The file in gzip, or the file itself if its start shows that this would gain little. One that
 * cannot be read is left for the request to fail on.
 * @param {Blob} file @returns {Promise<Blob>} */
async function packed(file) {
  /** @param {Blob} part */
  const gzip = (part) =>
    new Response(part.stream().pipeThrough(new CompressionStream("gzip"))).blob().catch(() => part);
  if (file.size < LEAST_PACKED_BYTES) return file;
  const start = file.slice(0, SAMPLE_BYTES);
  const sample = await gzip(start);
  if (sample.size > start.size * 0.95) return file;
  return start.size === file.size ? sample : gzip(file);
}

/** @returns {never} */
function unreachable() {
  throw new KilndError(0, { code: "unreachable", detail: "the server cannot be reached" });
}

/** @param {Response} response */
async function refusalOf(response) {
  const { status } = response;
  if (response.headers.get("Content-Type") === "application/problem+json")
    return new KilndError(status, await response.json().catch(unreachable));
  // It is a proxy that speaks, not kilnd.
  const code = [502, 503, 504].includes(status) ? "unreachable" : "proxy";
  return new KilndError(status, { code, detail: `a proxy answered with status ${status}` });
}

/** @param {number} failures @param {AbortSignal} [signal] */
async function pause(failures, signal) {
  await new Promise((done) => setTimeout(done, Math.min(250 * 2 ** failures, LONGEST_PAUSE_MS)));
  signal?.throwIfAborted();
}

/** The body as it comes. A link may die without a word, so a long silence counts as a break.
 * @param {Response} response */
async function* partsOf(response) {
  if (!response.body) return;
  const reader = response.body.getReader();
  const close = () => reader.cancel().catch(() => {}); // it rejects if the body has broken
  try {
    for (;;) {
      let silent = false;
      const watch = setTimeout(() => ((silent = true), close()), LONGEST_SILENCE_MS);
      const reading = reader.read().finally(() => clearTimeout(watch));
      const { done, value } = await reading.catch(unreachable);
      if (silent) unreachable();
      if (done) return;
      yield value;
    }
  } finally {
    close();
  }
}

/** Whole lines that are not blank. @param {Response} response */
async function* linesOf(response) {
  const decoder = new TextDecoder();
  let rest = "";
  for await (const part of partsOf(response)) {
    const lines = (rest + decoder.decode(part, { stream: true })).split("\n");
    rest = lines.pop() ?? "";
    yield* lines.filter(Boolean);
  }
}

/**
 * fetch tells nothing of an upload's progress.
 * @param {URL} url
 * @param {{method: string, headers: Record<string, string>, body?: Blob, signal?: AbortSignal}} request
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<Response>}
 */
function fetchWithProgress(url, { method, headers, body, signal }, onProgress) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const xhr = new XMLHttpRequest();
    xhr.open(method, url);
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    xhr.upload.onprogress = (event) => onProgress(event.loaded);
    xhr.onerror = xhr.onabort = reject;
    xhr.onload = () => {
      const type = { "Content-Type": xhr.getResponseHeader("Content-Type") ?? "" };
      resolve(new Response(xhr.responseText, { status: xhr.status, headers: type }));
    };
    signal?.addEventListener("abort", () => xhr.abort());
    xhr.send(body);
  });
}
