/* How a build's state, or a task's status, looks. */
import { Ban, Circle, CircleCheck, CircleMinus, CircleX, Clock, LoaderCircle } from "lucide";
import { h, icon } from "./dom.js";
import { capital } from "./format.js";

/** @typedef {import("../kilnd.js").State | import("../kilnd.js").Status} Status */

const ICONS = {
  queued: Clock,
  pending: Circle,
  running: LoaderCircle,
  succeeded: CircleCheck,
  failed: CircleX,
  cancelled: Ban,
  skipped: CircleMinus,
};

/** @param {Status} status */
export const statusIcon = (status) => icon(ICONS[status] ?? Circle, status);

/** @param {Status} status */
export const statusBadge = (status) =>
  h("span", { class: `badge ${status}` }, statusIcon(status), capital(status));
