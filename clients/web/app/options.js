/* The form of build options, made from what /v1/info lists. Only what the user sets is sent, so a
 * map's own kiln.json decides the rest. */
import { field, h, select } from "./dom.js";
import { choiceName } from "./format.js";

/** @typedef {import("../kilnd.js").BuildOption} BuildOption */

/** @type {Record<string, string>} */
const FOREMOST = { target: "Target", quality: "Quality" };

/** Where the page differs from the server. @type {Record<string, boolean>} */
export const PAGE_DEFAULTS = { previews: true };

/** @param {BuildOption} option */
function controlOf({ name, schema }) {
  const usual = String(PAGE_DEFAULTS[name] ?? schema.default ?? "");
  const word = name in FOREMOST ? choiceName : String;
  const choices = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  if (choices)
    return select([
      ["", usual ? `Default (${word(usual)})` : "Default"],
      ...choices.map((each) => /** @type {[string, string]} */ ([each, word(each)])),
    ]);
  if (schema.type === "string") return h("input", { type: "text", spellcheck: "false" });
  const step = schema.type === "integer" ? 1 : "any";
  const { minimum: min, maximum: max } = schema;
  return h("input", { type: "number", min, max, step, placeholder: usual });
}

/** @param {BuildOption[]} options @param {Record<string, string>} chosen Kept up to date. */
export function optionsForm(options, chosen) {
  const tally = h("span", { class: "count" });
  const recount = () => {
    const set = Object.keys(chosen).filter((name) => !(name in FOREMOST)).length;
    tally.textContent = set ? `${set} set` : "";
  };
  /** @param {BuildOption} option */
  const fieldOf = (option) => {
    const control = controlOf(option);
    control.value = chosen[option.name] ?? "";
    control.addEventListener("input", () => {
      chosen[option.name] = control.value.trim();
      if (!chosen[option.name]) delete chosen[option.name];
      recount();
    });
    return field(FOREMOST[option.name] ?? option.name, control, option.description);
  };
  /** @param {boolean} foremost */
  const fields = (foremost) =>
    h(
      "div",
      { class: "fields" },
      options.filter(({ name }) => name in FOREMOST === foremost).map(fieldOf),
    );
  recount();
  return [
    fields(true),
    h("details", { class: "more" }, h("summary", {}, "More options", tally), fields(false)),
  ];
}
