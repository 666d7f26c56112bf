/* A whole project, from its archive to its vault. */
#include "base/file.h"
#include "base/folder.h"
#include "compilers/formats/archive/pk3.h"
#include "compilers/pipeline/build/build.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

#define SEPARATOR "\n=== "

/* The input is no archive itself, whose checksums would stop every mutation. Each file is a line
 * with its path, and then its bytes up to the next separator. */
static Vault split_files(Arena *arena, Bytes input)
{
    Vault files = {0};
    const uint8_t *end = input.data + input.size, *line_end;
    for (const uint8_t *at = input.data;
         at < end && (line_end = memchr(at, '\n', (size_t)(end - at)));) {
        const uint8_t *start = line_end + 1,
                      *next = memmem(start, (size_t)(end - start), SEPARATOR, strlen(SEPARATOR));
        LIST_PUSH(arena, &files,
                  (VaultEntry){arena_text(arena, (const char *)at, (size_t)(line_end - at)),
                               {start, (size_t)((next ? next : end) - start)}});
        at = next ? next + strlen(SEPARATOR) : end;
    }
    return files;
}

static void build_in(Trial *trial, const char *folder)
{
    Arena *arena = trial->arena;
    Vault files = split_files(arena, trial->input);
    Build build = {trial->job, "project.zip",
                   .places = {path_join(arena, folder, "upload"),
                              path_join(arena, folder, "source"), .shown_source = ""},
                   .cache = path_join(arena, folder, "cache")};
    if (!options_set(trial->options, option_named("quality"), "fast", &trial->err)
        || !file_make_folders(build.places.source, &trial->err))
        abort();
    if (files.count && pk3_write_file(&files, build.places.upload, &(Error){0}))
        trial_passed(trial, build_run(&build, &trial->err));
}

void fuzz_project(Trial *trial)
{
    trial_with_folder(trial, build_in);
}
