/* Checks minisign's prehashed signatures, as docs/api.md describes them.
 *
 *     key:        "Ed"  key id (8)  public key (32)
 *     line 2:     "ED"  key id (8)  signature of the file's BLAKE2b-512 (64)
 *     line 3:     "trusted comment: " and the comment
 *     line 4:     signature of the first signature and the comment (64)
 */
import { ed25519 } from "@noble/curves/ed25519";
import { blake2b } from "@noble/hashes/blake2";
import { bytesToHex, concatBytes, utf8ToBytes } from "@noble/hashes/utils";
import { digest } from "./digest.js";

/** @typedef {import("../kilnd.js").Kilnd} Kilnd */

const FORM = /^untrusted comment: .*\n([\w+/]{99}=)\ntrusted comment: ([^\n]*)\n([\w+/]{86}==)\n?$/;

/** @param {string} base64 */
const decode = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** @param {Uint8Array} record */
const keyIdOf = (record) => bytesToHex(record.slice(2, 10).reverse()).toUpperCase();

/**
 * Fails unless one of the keys signed these bytes, under this name and for this build.
 * @param {Blob} blob @param {string} minisig
 * @param {{name: string, build: string, keys: {public_key: string}[]}} expected
 * @returns {Promise<string>} The key's id.
 */
export async function verify(blob, minisig, { name, build, keys }) {
  const [, first, comment, second] = FORM.exec(minisig) ?? [];
  if (!first?.startsWith("RU")) throw new Error("its signature is not in minisign's format");
  const record = decode(first);
  const [keyId, signature] = [keyIdOf(record), record.subarray(10)];
  const key = keys.map((each) => decode(each.public_key)).find((each) => keyIdOf(each) === keyId);
  if (!key) throw new Error(`it is signed by the key ${keyId}, which is not this server's`);

  /** @param {Uint8Array} seal @param {Uint8Array} message */
  const holds = (seal, message) =>
    ed25519.verify(seal, message, key.subarray(10), { zip215: false });
  if (!holds(signature, await digest(blake2b.create(), blob)))
    throw new Error("its bytes are not those that were signed");
  if (!holds(decode(second), concatBytes(signature, utf8ToBytes(comment))))
    throw new Error("its signature's comment was changed");
  const fields = comment.split("\t");
  if (!fields.includes(`file:${name}`) || !fields.includes(`build:${build}`))
    throw new Error("its signature is that of another file or build");
  return keyId;
}

/**
 * The only way in which the page gets an artifact.
 * @param {Kilnd} kilnd @param {string} build @param {string} name
 * @param {import("../kilnd.js").Control} control
 */
export async function verifiedArtifact(kilnd, build, name, control) {
  const { signal } = control;
  const [blob, minisig, keys] = await Promise.all([
    kilnd.artifact(build, name, control),
    kilnd.artifact(build, `${name}.minisig`, { signal }),
    kilnd.keys({ signal }),
  ]);
  return { blob, minisig, keyId: await verify(blob, await minisig.text(), { name, build, keys }) };
}
