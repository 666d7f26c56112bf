#include "compilers/cli/watch.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "contract/outputs.h"
#include "contract/prefabs.h"
#include "contract/project.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { INTERVAL_MICROSECONDS = 100 * 1000 };

typedef struct {
    Arena *arena;
    const char *output; /* resolved; NULL while there is none */
    json_t *outputs;
    uint64_t sum;
} Stamp;

static bool is_open_as(int descriptor, const struct stat *file)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && status.st_dev == file->st_dev
           && status.st_ino == file->st_ino;
}

/* A build's own files and its log are left out, or each build would start the next. */
static void stamp_file(Stamp *stamp, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || is_open_as(STDOUT_FILENO, &status)
        || is_open_as(STDERR_FILENO, &status))
        return;
    if (json_object_get(stamp->outputs, text_file_name(path))) {
        const char *folder = path_folder(stamp->arena, path);
        folder = path_resolve(stamp->arena, *folder ? folder : ".");
        if (folder && text_equal(folder, stamp->output))
            return;
    }
    uint64_t key = index_key(bytes_hash(bytes_of_text(path)), (uint64_t)status.st_size);
    stamp->sum += index_key(index_key(key, (uint64_t)status.st_mtim.tv_sec),
                            (uint64_t)status.st_mtim.tv_nsec);
}

static void stamp_each(Stamp *stamp, const char *folder, TextList names)
{
    for (size_t i = 0; i < names.count; i++)
        stamp_file(stamp, path_join(stamp->arena, folder, names.items[i]));
}

/* A lone map's folder may be somebody's whole home, so only its own files count, and not those of
 * the folders in it. */
static void stamp_lone_map(Stamp *stamp, Watched watched)
{
    Arena *arena = stamp->arena;
    const char *folder = path_folder(arena, watched.input);
    stamp_each(stamp, folder, folder_names(arena, *folder ? folder : "."));
    Neighbourhood near;
    if (!project_neighbourhood(arena, watched.input, watched.content, &near, &(Error){0}))
        return;
    LocatedList maps = {0};
    LIST_PUSH(arena, &maps, (Located){near.path, watched.input});
    prefabs_follow(arena, search_open(arena, project_search_paths(arena, &near)), &maps);
    for (size_t i = 1; i < maps.count; i++)
        stamp_file(stamp, maps.items[i].local);
}

/* It changes when any watched file is saved, added or removed. */
static uint64_t stamp_of(const Arena *like, Watched watched)
{
    Arena arena = arena_like(like);
    Stamp stamp = {&arena, watched.output ? path_resolve(&arena, watched.output) : NULL};
    stamp.outputs = stamp.output ? outputs_in(&arena, stamp.output) : NULL;
    if (path_is_folder(watched.input))
        stamp_each(&stamp, watched.input, folder_files(&arena, watched.input));
    else if (project_is_lone(watched.input))
        stamp_lone_map(&stamp, watched);
    else
        stamp_file(&stamp, watched.input);
    for (size_t i = 0; i < watched.content.count; i++)
        stamp_each(&stamp, watched.content.items[i],
                   folder_files(&arena, watched.content.items[i]));
    json_decref(stamp.outputs);
    arena_destroy(&arena);
    return stamp.sum;
}

bool watch_and_build(const Arguments *arguments, Watched watched,
                     bool (*build)(const Arguments *, Error *), Error *err)
{
    for (;;) {
        uint64_t built = stamp_of(arguments->arena, watched);
        fflush(NULL);
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGTERM);
            return build(arguments, err);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0)
            return error_set(err, ERROR_LIMIT, "memory_limit",
                             "cannot start a process for the build");
        if (WIFEXITED(status) && WEXITSTATUS(status) == ERROR_USAGE) {
            *err = (Error){.kind = ERROR_USAGE, .reported = true};
            return false;
        }
        /* An editor may save in several steps, so it waits until the files are still. */
        for (uint64_t before = built, now;
             (now = stamp_of(arguments->arena, watched)) == built || now != before; before = now)
            usleep(INTERVAL_MICROSECONDS);
    }
}
