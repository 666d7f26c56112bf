/* The files that a map refers to: materials, textures, WADs, models, prefabs. Folders are
 * searched in order, then the .vault and then the .pk3 archives directly inside them, of
 * which a later name in a folder beats an earlier one. Names match in any case and
 * with either slash. Nothing outside the folders is ever opened, so symbolic links inside them
 * are not followed. For one thread. */
#pragma once
#include "base/bytes.h"

typedef struct Content Content;

/* Cannot fail: a folder that is missing holds nothing. Folders are listed on first use, so a map
 * that needs no content costs none. A .pk3 may stand for a folder that holds only it. */
Content *content_open(Arena *arena, const char *const *folders, size_t count);
void content_close(Content *content);

/* Borrows a vault, which is searched before all else. Empty bytes hold nothing. */
void content_put_first(Content *content, Bytes vault);

/* `path` is relative to a folder. The bytes last until content_close. */
bool content_read(Content *content, const char *path, Bytes *out);
bool content_has(Content *content, const char *path);

/* Whether the .pk3 of that path opened. */
bool content_has_package(Content *content, const char *path);

/* For people: the loose file's own path, or that of the .pk3 which holds it. NULL if none does. */
const char *content_place(Content *content, const char *path);

/* The same, but what must be inflated goes into `arena`, and lasts no longer. */
bool content_read_into(Content *content, Arena *arena, const char *path, Bytes *out);

/* The files with that extension directly inside `folder`, as keys, each once, in the order in
 * which their places are searched. */
TextList content_list(Content *content, const char *folder, const char *extension);

/* Finds a file by the last part of `path` alone, at any depth, as a `wad` key needs. Within
 * a folder the shallowest wins. */
bool content_read_by_name(Content *content, const char *path, Bytes *out);

/* The same among the loose files at any depth below `folder`, which lies directly in the content.
 */
bool content_read_below(Content *content, const char *folder, const char *name, Bytes *out);
