/* The bytes of the files that a map refers to: materials, textures, WADs, models, prefabs. Loose
 * files are found by contract/search.h, whose rules keep a look-up from private files. After them
 * come the .vault and then the .pk3 and .dpk archives directly inside the folders, of which a later
 * name in a folder beats an earlier one. For one thread. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/job.h"
#include "contract/search.h"

typedef struct Content Content;

/* Cannot fail: a folder that is missing holds nothing. Folders are listed on first use, so a map
 * that needs no content costs none. A .pk3 may stand for a folder that holds only it. */
Content *content_open(Arena *arena, const char *const *folders, size_t count);
Content *content_open_paths(Arena *arena, SearchPaths paths);
void content_close(Content *content);

/* Due once the look-ups are done. It fails if a file that is there could not be read, since the
 * look-up then answered as if it were missing. */
bool content_read_all(const Content *content, Error *err);

/* The same, after a warning for each file that the search refused. */
bool content_account(Content *content, Job *job, Error *err);

/* Borrows a vault, which is searched before all else. Empty bytes hold nothing. */
void content_put_first(Content *content, Bytes vault);

/* `path` is relative to a folder. The bytes last until content_close. */
bool content_read(Content *content, const char *path, Bytes *out);
bool content_has(Content *content, const char *path);

/* Whether the .pk3 of that path opened, and holds the file `key` if that is not NULL. */
bool content_has_package(Content *content, const char *path, const char *key);

/* For people: the loose file's own path, or that of the .pk3 which holds it. NULL if none does. */
const char *content_place(Content *content, const char *path);

/* The file's own path if it lies in no package, packed or not; or NULL. */
const char *content_loose_file(Content *content, const char *path);

/* The same as content_read, but what must be inflated goes into `arena`, and lasts no longer. */
bool content_read_into(Content *content, Arena *arena, const char *path, Bytes *out);

/* The files with that extension directly inside `folder`, as keys, each once, in the order in
 * which their places are searched. */
TextList content_list(Content *content, const char *folder, const char *extension);

/* These find a loose file as their namesakes in contract/search.h do, or else a packed one. The
 * first two look in Quake's .pak archives last of all. */
bool content_read_by_name(Content *content, const char *name, Bytes *out);
bool content_read_wad(Content *content, const char *named, Bytes *out);
bool content_read_picture(Content *content, const char *texture, const char *extension, Bytes *out);
bool content_read_source(Content *content, const char *path, Bytes *out);
