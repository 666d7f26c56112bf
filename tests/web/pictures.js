/* Reading what the viewer has drawn. */
import { PNG } from "pngjs";

export const canvasOf = (page) => page.getByRole("application", { name: "Fly-through" });

export const readPng = (bytes) => PNG.sync.read(Buffer.from(bytes));

/** The canvas alone, without the readings that lie over it. */
export async function viewOf(page) {
  await canvasOf(page).waitFor();
  await page.evaluate(async () => {
    document.querySelector(".readings").style.opacity = 0;
    for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
  });
  return readPng(await canvasOf(page).screenshot());
}

export async function resizeCanvas(page, width, height) {
  await canvasOf(page).evaluate(
    (canvas, size) =>
      Object.assign(canvas.style, { position: "fixed", zIndex: 9, top: 0, left: 0 }, size),
    { width: `${width}px`, height: `${height}px` },
  );
}

/** The part of the pixels for which `holds(r, g, b)`. */
export function share({ data }, holds) {
  let count = 0;
  for (let at = 0; at < data.length; at += 4) count += holds(data[at], data[at + 1], data[at + 2]);
  return count / (data.length / 4);
}

/** In levels of 255: the mean difference of a channel, and the part that differ by more than 24. */
export function difference(a, b) {
  if (a.width !== b.width || a.height !== b.height) throw new Error("the sizes differ");
  let [sum, far] = [0, 0];
  for (let at = 0; at < a.data.length; at++) {
    const apart = at % 4 === 3 ? 0 : Math.abs(a.data[at] - b.data[at]);
    sum += apart;
    far += apart > 24;
  }
  const channels = 3 * a.width * a.height;
  return { mean: sum / channels, far: far / channels };
}
