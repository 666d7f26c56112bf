/* What the page says when something fails. */
import { KilndError } from "../kilnd.js";
import { h, notice } from "./dom.js";
import { sentence } from "./format.js";

/** @type {Record<string, string>} */
const ADVICE = {
  unreachable: "Check your connection, then try again.",
  forbidden: "The page needs a token with the scopes read and build.",
  not_found: "It may have been deleted, or belong to another token.",
  disk_full: "Tell its operator, or try again later.",
  proxy: "It may have a smaller limit on uploads than kilnd has.",
};

/** @param {unknown} error */
export function explain(error) {
  const message = sentence(error instanceof Error ? error.message : String(error));
  const advice = error instanceof KilndError && ADVICE[error.code];
  return advice ? `${message} ${advice}` : message;
}

/** @param {string} title @param {unknown} error */
export const failureNotice = (title, error) =>
  notice(
    "error",
    title,
    explain(error),
    error instanceof KilndError &&
      error.status >= 500 &&
      error.requestId && [" The request's id is ", h("code", {}, error.requestId), "."],
  );
