/* The token, where it is kept, and the client that uses it. */
import { Kilnd, KilndError } from "../kilnd.js";
import { button, dialog, field, fill, h } from "./dom.js";
import { explain } from "./errors.js";

const STORED_TOKEN = "kilnd.v1.token";
const STORED_SIGN_OUT = "kilnd.v1.sign-out";

/** The page's own folder, so that a proxy may put the service under a path. */
const SERVER = new URL(".", location.href);

/** A browser that is set to block site data throws at any touch of storage. The token then lasts
 * as long as the page. @template T @param {() => T} use */
export function ifStorageWorks(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** Fails with words for the user unless the server takes it. @param {string} token */
async function tryToken(token) {
  if (!/^[!-~]+$/.test(token))
    throw new Error("that is not a token: one has no spaces, and only ASCII characters");
  try {
    await new Kilnd({ server: SERVER, token, patienceMs: 0 }).listBuilds({ limit: 1 });
  } catch (error) {
    if (!(error instanceof KilndError && error.status === 401)) throw error;
    throw new Error("this token is wrong, has expired or was revoked");
  }
}

/** Each sign-out leaves a new mark on the device. */
const lastSignOut = () => ifStorageWorks(() => localStorage.getItem(STORED_SIGN_OUT)) ?? "";

/** A tab that was closed or asleep at a sign-out comes back with its token, but with an old mark. */
function storedToken() {
  if ((sessionStorage.getItem(STORED_SIGN_OUT) ?? "") !== lastSignOut())
    sessionStorage.removeItem(STORED_TOKEN);
  return sessionStorage.getItem(STORED_TOKEN) ?? localStorage.getItem(STORED_TOKEN);
}

export class Session {
  /** @type {Promise<string> | undefined} */
  #asking;
  #seenSignOut = lastSignOut();
  #tabs = new BroadcastChannel(STORED_SIGN_OUT);

  /** @param {{onSignOut: () => void, onConnection: (connected: boolean) => void}} listeners */
  constructor({ onSignOut, onConnection }) {
    this.onSignOut = onSignOut;
    this.kilnd = new Kilnd({
      server: SERVER,
      token: ifStorageWorks(storedToken) ?? "",
      renewToken: () => (this.#asking ??= this.#ask().finally(() => (this.#asking = undefined))),
      onConnection,
    });
    this.#tabs.addEventListener("message", () => this.#forget());
    // A page that the Back button brings back has heard no message.
    addEventListener("pageshow", () => this.#seenSignOut !== lastSignOut() && this.#forget());
  }

  get signedIn() {
    return Boolean(this.kilnd.token);
  }

  /** In every tab. */
  signOut() {
    ifStorageWorks(() => {
      localStorage.removeItem(STORED_TOKEN);
      localStorage.setItem(STORED_SIGN_OUT, String(Math.random()));
    });
    this.#tabs.postMessage(null);
    this.#forget();
  }

  #forget() {
    this.kilnd.token = "";
    this.#seenSignOut = lastSignOut();
    ifStorageWorks(() => sessionStorage.removeItem(STORED_TOKEN));
    for (const open of document.querySelectorAll("dialog")) open.close("forgotten");
    this.onSignOut();
  }

  /** @param {string} token @param {boolean} lasting */
  #keep(token, lasting) {
    this.kilnd.token = token;
    this.#seenSignOut = lastSignOut();
    ifStorageWorks(() => {
      for (const storage of [localStorage, sessionStorage]) storage.removeItem(STORED_TOKEN);
      (lasting ? localStorage : sessionStorage).setItem(STORED_TOKEN, token);
      sessionStorage.setItem(STORED_SIGN_OUT, this.#seenSignOut);
    });
  }

  /** @param {() => void} done Called once a good token is kept. @param {HTMLElement} [other] */
  tokenForm(done, other) {
    const input = h("input", { type: "password", required: true, autocomplete: "off" });
    const lasting = h("input", { type: "checkbox" });
    const fault = h("p", { class: "fault", role: "alert" });
    /** @param {SubmitEvent} event */
    const onsubmit = async (event) => {
      event.preventDefault();
      const token = input.value.trim().replace(/^Bearer\s+/i, "");
      fill(fault);
      try {
        await tryToken(token);
      } catch (error) {
        fill(fault, explain(error));
        return input.select();
      }
      this.#keep(token, lasting.checked);
      done();
    };
    const help = [
      "This server's operator gives you one. On your own machine it is in ",
      h("code", {}, "kilnd-data/admin.token"),
      ".",
    ];
    return h(
      "form",
      { class: "token-form", onsubmit },
      field("Token", input, help),
      fault,
      h("label", { class: "check" }, lasting, "Remember it on this device"),
      h("div", { class: "actions" }, other, h("button", { class: "button primary" }, "Continue")),
    );
  }

  /** Whatever was under way waits for the answer, so nothing is lost. @returns {Promise<string>} */
  #ask() {
    return new Promise((resolve, reject) => {
      const accept = () => box.close("accepted");
      const leave = button(this.signedIn ? "Sign out" : "Cancel", () => box.close());
      const box = dialog(
        this.signedIn ? "Your token has expired" : "This needs a token",
        this.signedIn &&
          h("p", {}, "Or it was revoked. Paste a new one, and the page goes on where it was."),
        this.tokenForm(accept, leave),
      );
      box.addEventListener("close", () => {
        if (box.returnValue === "accepted") return resolve(this.kilnd.token);
        // Declining to sign in here must not sign out the tabs that are.
        if (box.returnValue !== "forgotten") this.signedIn ? this.signOut() : this.#forget();
        reject(new Error("no token was given"));
      });
    });
  }
}
