/* The API reference, made from the daemon's OpenAPI document. It needs no token. */
import { fill, h, heading } from "./dom.js";
import { capital } from "./format.js";
import { memberList, prose, rulesOf, shapeOf, typeOf } from "./schema.js";

/** @typedef {import("./schema.js").Json} Json @typedef {import("./dom.js").Child} Child */
/** @typedef {{id: string, title: Child, body: () => Child}} Topic */

/** @param {Json} openapi @param {Json} part Maybe a reference to it. @returns {Json} */
const resolve = (openapi, part) =>
  part.$ref
    ?.split("/")
    .slice(1)
    .reduce((/** @type {Json} */ at, /** @type {string} */ key) => at[key], openapi) ?? part;

/** @param {string} title @param {Child} body */
const part = (title, body) => body && [h("h3", {}, title), body];

/** @param {Json[] | undefined} security */
function accessOf(security = []) {
  const scopes = security.flatMap((way) => way.token ?? []);
  const link = security.some((way) => way.link) ? ", or a signed link" : "";
  return scopes.length ? `Needs the scope \`${scopes.join(" ")}\`${link}.` : "Needs no token.";
}

/** @param {Json} [content] @returns {Child} */
const contentOf = (content = {}) =>
  Object.entries(content).map(([type, { schema }]) => [
    h(
      "p",
      { class: "media" },
      h("code", {}, type),
      schema && [" ", typeOf(schema), " ", rulesOf(schema)],
    ),
    schema && !schema.$ref && shapeOf(schema),
  ]);

/** @param {Json} responses */
function answersOf(responses) {
  const all = Object.entries(responses).sort();
  const own = all.filter(([, answer]) => !answer.$ref);
  const refusals = all.filter(([, answer]) => answer.$ref).map(([status]) => status);
  /** @param {string} status @param {Child} words */
  const row = (status, words) =>
    h("div", {}, h("dt", {}, h("code", {}, status)), h("dd", {}, words));
  const problem = typeOf({ $ref: "Problem" });
  return h(
    "dl",
    { class: "members" },
    own.map(([status, { description, content }]) =>
      row(status, [h("span", {}, prose(description)), contentOf(content)]),
    ),
    refusals.length > 0 && row(refusals.join(" "), h("span", {}, "A ", problem, " that says why.")),
  );
}

/** @param {Json} openapi @param {Json} operation @param {Json[]} shared The path's parameters. */
function operationBody(openapi, operation, shared) {
  const parameters = [...shared, ...(operation.parameters ?? [])].map((each) => {
    const { name, required, description, schema, in: where } = resolve(openapi, each);
    return { name, required, description, schema, where };
  });
  const access = operation.security && accessOf(operation.security);
  return [
    h("p", {}, prose([operation.description, access].filter(Boolean).join(" "))),
    part("Parameters", memberList(parameters)),
    part("Body", operation.requestBody && contentOf(operation.requestBody.content)),
    part("Answers", answersOf(operation.responses)),
  ];
}

/** @param {Json} openapi @returns {Map<string, Topic[]>} By the first word of their paths. */
function topicsOf(openapi) {
  const groups = new Map();
  const paths = Object.entries({ ...openapi.paths, ...openapi.webhooks });
  for (const [path, { parameters = [], ...operations }] of paths) {
    const noun = /^\/v1\/(?!info|keys)([\w-]+)/.exec(path)?.[1].replace("-", " ");
    const group = capital(noun ?? (path.startsWith("/") ? "service" : "webhooks"));
    const topics = Object.entries(operations).map(([method, operation]) => ({
      id: operation.operationId,
      title: [
        h("span", { class: `method ${method}` }, method.toUpperCase()),
        h("code", {}, path.startsWith("/") ? path : "(to your URL)"),
        h("span", { class: "help" }, operation.summary),
      ],
      body: () => operationBody(openapi, operation, parameters),
    }));
    groups.set(group, [...(groups.get(group) ?? []), ...topics]);
  }
  const types = Object.entries(openapi.components.schemas).map(([id, schema]) => ({
    id,
    title: [h("code", {}, id), h("span", { class: "help" }, typeOf(schema))],
    body: () => [
      h("p", {}, rulesOf(schema)),
      schema.items && h("p", {}, typeOf(schema)),
      shapeOf(schema),
    ],
  }));
  return groups.set("Types", types);
}

/** Opening one puts it into the address, so that it can be linked to. @param {Topic} topic */
function topicOf({ id, title, body }) {
  /** @type {() => void} */
  const onclick = () => history.replaceState(null, "", details.open ? "#/api" : `#/api/${id}`);
  const summary = h("summary", { onclick }, title);
  const details = h("details", { id }, summary, h("div", { class: "topic" }, body()));
  return details;
}

/** @param {Json} openapi @param {string} server */
function introduction({ info }, server) {
  const example = `curl -H "Authorization: Bearer $TOKEN" --data-binary @hall.kmap \\
    "${server}v1/builds?name=hall.kmap&quality=fast&wait=60"`;
  const links = Object.entries({
    "OpenAPI document": "openapi.json",
    "JavaScript client": "web/kilnd.js",
    "Signing keys": "v1/keys",
    "This page's licences": "web/licences.txt",
  });
  return [
    h(
      "div",
      { class: "page-title" },
      heading("API reference"),
      h("span", { class: "help" }, `Version ${info.version}`),
    ),
    h(
      "p",
      {},
      "Send a map, follow its events, and download what it makes. The rest of this page is a client of just these routes.",
    ),
    h("pre", { class: "card example" }, example),
    h(
      "p",
      { class: "actions" },
      links.map(([name, href]) => h("a", { href }, name)),
    ),
  ];
}

/** @param {import("./main.js").View} view @param {string} [wanted] An operation or a type. */
export async function referencePage({ root, kilnd, signal }, wanted) {
  const openapi = await kilnd.json("openapi.json", { signal });
  const groups = [...topicsOf(openapi)].map(([group, topics]) => [
    h("div", { class: "section-title" }, h("h2", {}, group)),
    h("div", { class: "card topics" }, topics.map(topicOf)),
  ]);
  fill(root, h("div", { class: "column reference" }, introduction(openapi, kilnd.server), groups));
  const topic = [...root.querySelectorAll("details")].find(({ id }) => id === wanted);
  if (!topic) return;
  topic.open = true;
  topic.querySelector("summary")?.focus();
  topic.scrollIntoView();
}
