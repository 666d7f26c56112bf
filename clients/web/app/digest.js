/* Hashing in plain JavaScript, since a page on plain HTTP gets no WebCrypto. */

const SLICE_BYTES = 2 << 20;

/**
 * A slice at a time, so that the page keeps drawing and a large file is never whole in memory.
 * @param {{update(bytes: Uint8Array): unknown, digest(): Uint8Array}} hash A new one.
 * @param {Blob} blob @param {AbortSignal} [signal]
 */
export async function digest(hash, blob, signal) {
  for (let at = 0; at < blob.size; at += SLICE_BYTES) {
    hash.update(new Uint8Array(await blob.slice(at, at + SLICE_BYTES).arrayBuffer()));
    signal?.throwIfAborted();
  }
  return hash.digest();
}
