/* The frame around every page, and which page an address means. */
import { LogOut, Moon, Sun, WifiOff } from "lucide";
import { buildPage } from "./build-page.js";
import { clientPage } from "./client-page.js";
import { compilePage, welcome } from "./compile-page.js";
import { button, fill, h, heading, icon, iconButton } from "./dom.js";
import { failureNotice } from "./errors.js";
import { droppedUpload } from "./files.js";
import { listPage } from "./list-page.js";
import { referencePage } from "./reference-page.js";
import { ifStorageWorks, Session } from "./session.js";

/**
 * @typedef {object} View What a page gets.
 * @property {HTMLElement} root Its own, to fill.
 * @property {import("../kilnd.js").Kilnd} kilnd
 * @property {AbortSignal} signal Aborts when the user leaves the page.
 * @property {URLSearchParams} query What follows a ? in the address's fragment.
 * @property {Record<string, string>} options The build options that the user has set.
 */

const STORED_THEME = "kilnd.v1.theme";

/** Follows the system until it is pressed. */
function themeButton() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = ifStorageWorks(() => localStorage.getItem(STORED_THEME));
  const apply = () => {
    dataset.theme = chosen ?? (system.matches ? "dark" : "light");
    fill(toggle, icon(dataset.theme === "dark" ? Sun : Moon));
  };
  const toggle = iconButton(Moon, "Switch between light and dark", () => {
    const theme = (chosen = dataset.theme === "dark" ? "light" : "dark");
    ifStorageWorks(() => localStorage.setItem(STORED_THEME, theme));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
  return toggle;
}

/** A drop anywhere starts a build. @param {(transfer: DataTransfer) => void} take */
function acceptDrops(take) {
  let depth = 0; // each element that the pointer crosses sends its own enter and leave
  /** @param {"dragenter" | "dragleave" | "dragover" | "drop"} type @param {number} step */
  const listen = (type, step) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      depth = Math.max(0, depth + step);
      document.body.classList.toggle("dragging", depth > 0);
      if (type === "drop") take(event.dataTransfer);
    });
  listen("dragenter", 1);
  listen("dragover", 0);
  listen("dragleave", -1);
  listen("drop", -Infinity);
}

class App {
  main = h("main", { tabindex: -1 });
  offline = h("div", { class: "offline", role: "status" });
  links = Object.entries({
    Compile: "#/",
    Builds: "#/builds",
    Client: "#/client",
    API: "#/api",
  }).map(([name, href]) => h("a", { href, class: name === "Client" && "wide-only" }, name));
  signOut = iconButton(LogOut, "Sign out", () => this.session.signOut());
  leaving = new AbortController();
  /** @type {Record<string, string>} */
  options = {};
  session = new Session({
    onSignOut: () => this.startOver(),
    onConnection: (connected) => this.showConnection(connected),
  });

  start() {
    const brand = h(
      "span",
      { class: "brand" },
      h("img", { src: "web/icon.svg", alt: "" }),
      "kilnd",
    );
    const skip = button("Skip to the content", () => this.main.focus(), "skip");
    const nav = h("nav", { "aria-label": "Pages" }, this.links);
    const header = h("header", {}, skip, brand, nav, themeButton(), this.signOut, this.offline);
    fill(document.body, header, this.main);
    addEventListener("hashchange", () => this.show().then(() => this.settleFocus()));
    acceptDrops((transfer) => {
      if (location.hash !== "#/") history.pushState(null, "", "#/");
      this.show(droppedUpload(transfer));
    });
    this.show();
  }

  /** The next user gets nothing of the last one's: no option, and no build in the address. */
  startOver() {
    this.options = {};
    if (location.hash.startsWith("#/builds/")) history.replaceState(null, "", "#/");
    this.show();
  }

  /** @param {boolean} connected */
  showConnection(connected) {
    if (connected) fill(this.offline);
    else if (!this.offline.hasChildNodes())
      fill(this.offline, icon(WifiOff), "The connection is lost. Reconnecting…");
  }

  /** Tells a screen reader of the new page, unless the user is already at work in it. */
  settleFocus() {
    if (!this.main.contains(document.activeElement))
      this.main.querySelector("h1")?.focus({ preventScroll: true });
  }

  /** @param {import("./compile-page.js").Offer} [dropped] */
  async show(dropped) {
    this.leaving.abort();
    const { signal } = (this.leaving = new AbortController());
    const [path, search] = location.hash.slice(1).split("?");
    const [, section = "", item] = path.split("/");
    for (const link of this.links)
      link.setAttribute("aria-current", link.hash === `#/${section}` ? "page" : "false");
    const { session, options } = this;
    const root = h("div");
    const view = {
      root,
      kilnd: session.kilnd,
      signal,
      options,
      query: new URLSearchParams(search),
    };
    this.signOut.hidden = !session.signedIn && !dropped;
    this.showConnection(true);
    fill(this.main, root);
    scrollTo(0, 0);
    try {
      if (section === "api") await referencePage(view, item);
      else if (section === "client")
        await clientPage(view, session.signedIn ? undefined : this.tokenForm());
      else if (!session.signedIn && !dropped) this.signInPage(root, section === "builds");
      else if (section === "builds") await (item ? buildPage(view, item) : listPage(view));
      else await compilePage(view, dropped);
    } catch (error) {
      const again = button("Try again", () => this.show());
      const fault = failureNotice("This page could not be shown", error);
      fill(root, h("div", { class: "column stack" }, heading("Not available"), fault, again));
    }
  }

  tokenForm() {
    return this.session.tokenForm(() => this.show().then(() => this.settleFocus()));
  }

  /** @param {HTMLElement} root @param {boolean} forBuilds */
  signInPage(root, forBuilds) {
    const form = this.tokenForm();
    const title = forBuilds
      ? h("div", { class: "welcome" }, heading("Builds need a token"))
      : welcome();
    fill(root, h("div", { class: "column sign-in" }, title, h("div", { class: "card" }, form)));
    form.querySelector("input")?.focus();
  }
}

new App().start();
