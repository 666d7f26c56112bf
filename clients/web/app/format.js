/* Numbers and times, as the page words them. */

/** @param {number} value */
export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} count */
export function bytes(count) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(count || 1) / 10), units.length - 1);
  const value = count / 1024 ** power;
  return `${number(Number(value.toFixed(value < 10 ? 1 : 0)))} ${units[power]}`;
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor(ms / 1000) % 60} s`;
}

/** @param {string} time RFC 3339 */
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {number[]} numbers */
export const coordinates = (numbers) => numbers.map((each) => Math.round(each)).join(" ");

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A file's name or a field's path at the start keeps its case. @param {string} message */
export function sentence(message) {
  const text = /^[a-z']+,? /.test(message) ? capital(message) : message;
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** @type {Record<string, string>} */
const TARGETS = {
  kerosene: "Kerosene",
  quake: "Quake",
  bsp2: "Quake (BSP2)",
  goldsrc: "Half-Life",
  quake3: "Quake 3",
  qfusion: "Qfusion",
};

/** The name of a target or a quality. @param {string} choice */
export const choiceName = (choice) => TARGETS[choice] ?? capital(choice);
