/* For a mapper who wants to compile from an editor: kilnctl's download, and a line that logs in. */
import { Copy, Download } from "lucide";
import { button, fill, h, heading, icon, notice, setText } from "./dom.js";
import { bytes } from "./format.js";
import { tabs } from "./tabs.js";

/** @typedef {{name: string, size: number}} ClientFile */
/** @typedef {{server: string, token: string, key: string}} Login */
/**
 * @typedef {object} Platform
 * @property {string} title
 * @property {RegExp} file Fits the name of its download.
 * @property {RegExp} [browser] Fits the user agents that want it.
 * @property {string} advice
 * @property {(name: string) => [prepare: string, program: string]} commands
 */

const IN_A_TERMINAL = "Open a terminal in the folder of the download.";

/** @param {string} name @returns {[string, string]} */
const onLinux = (name) => [`chmod +x ${name} && `, `./${name}`];

/** macOS runs no download that Apple has not signed until its mark is removed.
 * @param {string} name @returns {[string, string]} */
const onMac = (name) => [`xattr -c ${name} && chmod +x ${name} && `, `./${name}`];

/** @type {Platform[]} */
const PLATFORMS = [
  {
    title: "Windows",
    file: /-windows-x86_64\.zip$/,
    browser: /Windows/,
    advice:
      "Extract the zip to a folder where it can stay. Open that folder, type cmd into its address " +
      "bar, and press Enter.",
    commands: () => ["", ".\\kilnctl.exe"],
  },
  {
    title: "Linux",
    file: /-linux-x86_64$/,
    browser: /Linux x86_64/,
    advice: IN_A_TERMINAL,
    commands: onLinux,
  },
  {
    title: "Linux on Arm",
    file: /-linux-aarch64$/,
    browser: /Linux aarch64/,
    advice: IN_A_TERMINAL,
    commands: onLinux,
  },
  {
    title: "Debian or Ubuntu",
    file: /\.deb$/,
    advice: IN_A_TERMINAL,
    commands: (name) => [`sudo apt install ./${name} && `, "kilnctl"],
  },
  {
    title: "Mac",
    file: /-macos-aarch64$/,
    browser: /Macintosh/,
    advice: IN_A_TERMINAL,
    commands: onMac,
  },
  { title: "Mac with Intel", file: /-macos-x86_64$/, advice: IN_A_TERMINAL, commands: onMac },
];

/** Leaves nothing that a shell would act on between double quotes. @param {string} url */
const inertAddress = (url) =>
  url
    .replace(/\/$/, "")
    .replace(/[^\w.~:/%[\]-]/g, (letter) => `%${letter.charCodeAt(0).toString(16)}`);

/**
 * It reads the same in cmd, PowerShell and sh. All three have `echo` built in, so no other user sees
 * the token in a list of processes.
 * @param {[prepare: string, program: string]} commands @param {Login} login
 */
function loginLine([prepare, program], { server, token, key }) {
  const line = h(
    "pre",
    { class: "example line", tabindex: 0, role: "group", "aria-label": "The line that logs in" },
    `${prepare}echo `,
    h("span", { class: "secret" }, token),
    ` | ${program} login --server "${inertAddress(server)}" --token-file - --pubkey "${key}"`,
  );
  const outcome = h("span", { class: "help", role: "status" });
  const copy = () => {
    getSelection()?.selectAllChildren(line);
    // A page on plain HTTP has no navigator.clipboard.
    setText(outcome, document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy it.");
  };
  return [
    line,
    h("div", { class: "actions" }, button([icon(Copy), "Copy the line"], copy), outcome),
    h(
      "p",
      { class: "help" },
      "It holds your token, so show it to nobody. The login lasts as long as the token does. ",
      ["If this server's certificate is a private one, add ", h("code", {}, "--ca-file FILE"), "."],
    ),
  ];
}

/** @param {string} name */
const addressOf = (name) => `v1/clients/${name}`;

/** @param {Platform} platform @param {ClientFile} file @param {Login} [login] */
function steps(platform, { name, size }, login) {
  const download = h(
    "a",
    { class: "button primary", href: addressOf(name), download: name },
    icon(Download),
    `Download ${name}`,
  );
  const signature = h("a", { href: addressOf(`${name}.minisig`), download: "" }, "signature");
  return h(
    "ol",
    { class: "steps" },
    h(
      "li",
      {},
      h(
        "div",
        { class: "actions" },
        download,
        h("span", { class: "help" }, `${bytes(size)} · `, signature),
      ),
    ),
    h("li", {}, platform.advice),
    h(
      "li",
      {},
      login
        ? ["Paste this line, which logs in.", loginLine(platform.commands(name), login)]
        : "Enter your token below, and a line that logs in appears here.",
    ),
  );
}

/** @param {import("./main.js").View} view @param {HTMLElement} [tokenForm] If nobody is signed in. */
export async function clientPage({ root, kilnd, signal }, tokenForm) {
  const [listing, keys] = await Promise.all([
    kilnd.json("v1/clients", { signal }),
    kilnd.keys({ signal }),
  ]);
  /** @type {ClientFile[]} */
  const files = listing.clients;
  const key = (keys.find((each) => each.active) ?? keys[0]).public_key;
  const login = /^\w+$/.test(kilnd.token)
    ? { server: kilnd.server, token: kilnd.token, key }
    : undefined;

  /** @param {Platform} platform */
  const isUsers = (platform) => Number(platform.browser?.test(navigator.userAgent) ?? false);
  const offers = PLATFORMS.toSorted((a, b) => isUsers(b) - isUsers(a)).flatMap((platform) => {
    const file = files.findLast(({ name }) => platform.file.test(name));
    return file ? [{ title: platform.title, element: steps(platform, file, login) }] : [];
  });
  const licenses = files.find(({ name }) => name.endsWith("-licenses.txt"));
  fill(
    root,
    h(
      "div",
      { class: "column client" },
      h(
        "div",
        { class: "welcome" },
        heading("Compile from your editor"),
        h("p", {}, "kilnctl sends your map to this server, and puts the level into your game."),
      ),
      offers.length
        ? tabs("Your system", offers)
        : [
            notice("note", "This server has no downloads", "Ask its operator for kilnctl."),
            login && h("div", {}, "This line then logs in.", loginLine(["", "kilnctl"], login)),
          ],
      tokenForm && h("div", { class: "card" }, tokenForm),
      h(
        "p",
        { class: "help" },
        ["Then ", h("code", {}, "kilnctl setup --help"), " shows how to add it to your editor. "],
        licenses && h("a", { href: addressOf(licenses.name) }, "Licenses"),
      ),
    ),
  );
}
