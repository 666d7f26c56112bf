/* From what the user dropped or picked to a named list of files. */

/** @typedef {{path: string, file: File}} Entry */
/** @typedef {{name: string, entries: Entry[], lone: boolean}} Upload `lone` is one plain file. */

const MAP = /\.(kmap|map|vmf|ron|k?bsp)$/i;
const JSON_RECIPE = /(?<!^kiln)\.json$/i; // which counts only where there is no other map
const COMPANION = /\.(damage|materials)\.(ron|json)$/i; // of a recipe

/** Such as .git. @param {string} name */
const isHidden = (name) => name.startsWith(".");

/**
 * A folder is a project. Among loose files, an only map gives its name, which tells the server that
 * the others (WADs, say) just help it compile.
 * @param {Entry[]} all @param {string} [folder] @returns {Upload}
 */
function uploadOf(all, folder) {
  if (folder !== undefined) {
    const entries = all.map(({ path, file }) => ({ path: path.slice(folder.length + 1), file }));
    return {
      name: folder.replace(MAP, "").replace(JSON_RECIPE, "") || "project",
      entries,
      lone: false,
    };
  }
  const lone = all.length === 1 && !all[0].path.includes("/");
  const loose = all
    .map(({ path }) => path)
    .filter((path) => !path.includes("/") && (lone || !COMPANION.test(path)));
  const kind = loose.some((path) => MAP.test(path)) ? MAP : JSON_RECIPE;
  const maps = loose.filter((path) => lone || kind.test(path));
  return { name: maps.length === 1 ? maps[0] : "project", entries: all, lone };
}

/** @param {File[]} files Of an input for files, or for a folder. */
export function pickedUpload(files) {
  const all = files.map((file) => ({ path: file.webkitRelativePath || file.name, file }));
  const shown = all.filter(({ path }) => !path.split("/").slice(1).some(isHidden));
  return uploadOf(shown, files[0]?.webkitRelativePath.split("/")[0] || undefined);
}

/** @param {FileSystemEntry} entry @returns {Promise<Entry[]>} */
async function walk(entry) {
  if (entry.isFile) {
    const leaf = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => leaf.file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A hundred at a time. */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return found.flat(2);
    found.push(await Promise.all(batch.filter(({ name }) => !isHidden(name)).map(walk)));
  }
}

/** Must be called while the drop event lasts. @param {DataTransfer} transfer */
export async function droppedUpload(transfer) {
  const roots = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!roots.some((root) => root.isDirectory)) return pickedUpload([...transfer.files]);
  const all = (await Promise.all(roots.map(walk))).flat();
  return uploadOf(all, roots.length === 1 ? roots[0].name : undefined);
}

/** @param {string} name One that the daemon serves beside the page. */
export async function exampleUpload(name) {
  const response = await fetch(`web/${name}`);
  if (!response.ok) throw new Error("the example could not be fetched");
  return pickedUpload([new File([await response.blob()], name)]);
}
