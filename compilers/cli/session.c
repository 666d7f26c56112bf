#include "compilers/cli/session.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/pipeline/build/settings.h"
#include "compilers/pipeline/build/stopwatch.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const Flag CONTENT_FLAG = {"content", 0, "DIR",
                           "A folder of materials, WADs and prefabs. May be repeated."};
const Flag DRY_RUN_FLAG = {"dry-run", 0, NULL, "Do the work, but write nothing."};
const Flag VERBOSE_FLAG = {"verbose", 'v', NULL, "In a pipe, print every step of progress."};

/* A level is mapped, since a stage reads only some of its lumps. The mapping lasts as long as the
 * program, and outlives the file's replacement, which is a rename. */
bool session_read_operand(Session *session, Error *err)
{
    int descriptor =
        project_is_compiled(session->path) ? open(session->path, O_RDONLY | O_CLOEXEC) : -1;
    struct stat status;
    void *data = MAP_FAILED;
    if (descriptor >= 0 && fstat(descriptor, &status) == 0)
        data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (descriptor >= 0)
        close(descriptor);
    if (data == MAP_FAILED)
        return file_read(session->arena, session->path, &session->bytes, err);
    session->bytes = (Bytes){data, (size_t)status.st_size};
    return true;
}

static bool prepare(Session *session, Error *err)
{
    Arena *arena = session->arena;
    Neighbourhood *near = &session->neighbourhood;
    TextList given = flags_values(session->arguments, &CONTENT_FLAG);
    bool is_stage = session->arguments->command->is_stage;
    if ((!is_stage && !session_read_operand(session, err))
        || !project_neighbourhood(arena, session->path, given, near, err))
        return false;
    SearchPaths paths = project_search_paths(arena, near);
    if (!settings_inherit(arena, search_open(arena, paths), near->home, near->shown_home,
                          path_folder(arena, near->path), &session->options, err))
        return false;
    session->content = content_open_paths(arena, is_stage ? (SearchPaths){0} : paths);
    return true;
}

static void send_and_release(Session *session, json_t *event)
{
    console_event(&session->console, event);
    json_decref(event);
}

bool session_run(const Arguments *arguments, bool (*work)(Session *, Error *), Error *err)
{
    Stopwatch watch = stopwatch_start();
    const char *stage = arguments->command->name;
    Session session = {
        .arguments = arguments,
        .arena = arguments->arena,
        .path = arguments->operands.items[0],
        .options = arguments->options,
        .console = console_open(arguments->json, flags_value(arguments, &VERBOSE_FLAG) != NULL)};
    if (!prepare(&session, err))
        return false;
    if (arguments->json && !arguments->command->is_stage)
        session.console.kept = json_array();
    Pool *pool = pool_create(session.arena, (unsigned)session.options.threads);
    session.job =
        (Job){stage, &session.options, session.arena, pool, console_event, &session.console};

    bool ok = work(&session, err);
    ok = content_account(session.content, &session.job, err) && ok;
    if (!ok && !err->reported) {
        if (err->kind == ERROR_INPUT && !*err->file)
            error_locate(err, session.path, 0, 0);
        send_and_release(&session, event_of_error(stage, err));
        err->reported = true;
    }
    send_and_release(&session, stopwatch_event(watch, stage, stage, ok));
    if (session.console.kept)
        console_document(true, json_pack("{ss so}", "state", ok ? "succeeded" : "failed",
                                         "diagnostics", session.console.kept));
    pool_destroy(pool);
    content_close(session.content);
    return ok;
}

SourceInput session_source(const Session *session)
{
    return (SourceInput){.name = session->path,
                         .source = session->bytes,
                         .content = session->content,
                         .folder = path_folder(session->arena, session->neighbourhood.path)};
}

bool session_read_beside(Session *session, const char *extension, Bytes *out, Error *err)
{
    const char *path = text_with_extension(session->arena, session->path, extension);
    *out = (Bytes){0};
    return !file_exists(path) || file_read(session->arena, path, out, err);
}

static bool write_pieces(Session *session, const char *path, const Bytes *pieces, size_t count,
                         Error *err)
{
    if (flags_value(session->arguments, &DRY_RUN_FLAG))
        return true;
    return file_make_folders(path_folder(session->arena, path), err)
           && file_write_pieces(path, pieces, count, err);
}

bool session_write(Session *session, const char *path, Bytes data, Error *err)
{
    return write_pieces(session, path, &data, 1, err);
}

bool session_write_level(Session *session, const char *path, const LevelFile *level, Error *err)
{
    BytesList pieces = level_file_pieces(session->arena, level);
    return write_pieces(session, path, pieces.items, pieces.count, err);
}

void session_remove(Session *session, const char *path)
{
    if (!flags_value(session->arguments, &DRY_RUN_FLAG))
        remove(path);
}
