/* JSON Schemas of the OpenAPI document, in words and tables. */
import { h } from "./dom.js";
import { number } from "./format.js";

/** @typedef {Record<string, any>} Json Some part of the document. */
/** @typedef {import("./dom.js").Child} Child */

/** Text in which `this` is code. @param {string} [text] */
export const prose = (text = "") =>
  text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));

/** @param {Json} part */
const nameOf = (part) => part.$ref?.split("/").pop();

/** @param {Child[]} items @param {string} between */
const joined = (items, between) => items.map((item, index) => [index > 0 && between, item]);

/** @param {Json} schema @returns {Child} */
export function typeOf(schema) {
  if (schema.$ref) return h("a", { href: `#/api/${nameOf(schema)}` }, nameOf(schema));
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.type === "array") return [typeOf(schema.items ?? {}), "[]"];
  if (schema.format === "binary") return "bytes";
  if (schema.type) return [schema.type].flat().join(" or ");
  return schema.oneOf ? joined(schema.oneOf.map(typeOf), " or ") : schema.allOf ? "object" : "any";
}

/** @param {Json} schema @returns {Child} */
export function rulesOf(schema) {
  const { minimum, maximum, pattern, format } = schema;
  /** @param {unknown} value */
  const code = (value) => h("code", {}, String(value));
  const rules = [
    schema.enum && ["One of ", joined(schema.enum.map(code), ", "), "."],
    maximum !== undefined && `From ${number(minimum ?? 0)} to ${number(maximum)}.`,
    schema.default !== undefined && ["The default is ", code(schema.default), "."],
    pattern && ["Matches ", code(pattern), "."],
    format === "date-time" && "RFC 3339, in UTC.",
  ];
  return joined([schema.description && prose(schema.description), ...rules].filter(Boolean), " ");
}

/** @param {{name: string, required?: boolean, where?: string, description?: string, schema: Json}[]} all */
export const memberList = (all) =>
  all.length > 0 &&
  h(
    "dl",
    { class: "members" },
    all.map(({ name, required, where, description, schema }) => {
      const traits = [typeOf(schema), where && ` · ${where}`, required && " · required"];
      const words = h("span", {}, prose(description), " ", rulesOf(schema));
      const detail = h("dd", {}, h("span", { class: "help" }, traits), words, nestedIn(schema));
      return h("div", {}, h("dt", {}, h("code", {}, name)), detail);
    }),
  );

/** @param {Json} schema @returns {Child} */
const nestedIn = (schema) =>
  schema.items ? nestedIn(schema.items) : (schema.properties || schema.allOf) && shapeOf(schema);

/** An object's members, with those of its parts and its alternatives. @param {Json} schema @returns {Child} */
export function shapeOf(schema) {
  if (schema.$ref) return h("p", { class: "help" }, "All the members of ", typeOf(schema), ".");
  const members = Object.entries(schema.properties ?? {}).map(([name, member]) => ({
    name,
    schema: member,
    required: schema.required?.includes(name),
  }));
  /** @type {Json[]} */
  const choices = schema.oneOf ?? [];
  /** @param {Json} choice */
  const choiceOf = (choice) =>
    choice.properties || choice.allOf
      ? h("div", { class: "choice" }, shapeOf(choice))
      : h("p", {}, h("code", {}, choice.required?.join(", ") ?? typeOf(choice)));
  return [
    memberList(members),
    schema.allOf?.map(shapeOf),
    choices.length > 0 && [h("p", { class: "help" }, "With one of:"), choices.map(choiceOf)],
  ];
}
