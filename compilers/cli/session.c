#include "compilers/cli/session.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/build/settings.h"
#include "compilers/build/stopwatch.h"

const Flag CONTENT_FLAG = {"content", 0, "DIR",
                           "A folder of materials, WADs and prefabs. May be repeated."};
const Flag DRY_RUN_FLAG = {"dry-run", 0, NULL, "Do the work, but write nothing."};
const Flag VERBOSE_FLAG = {"verbose", 'v', NULL, "In a pipe, print every step of progress."};

static bool prepare(Session *session, Error *err)
{
    Arena *arena = session->arena;
    Neighbourhood *near = &session->neighbourhood;
    TextList given = flags_values(session->arguments, &CONTENT_FLAG);
    if (!file_read(arena, session->path, &session->bytes, err)
        || !project_neighbourhood(arena, session->path, given, near, err)
        || !settings_inherit(arena, near->home, near->shown_home, path_folder(arena, near->path),
                             &session->options, err))
        return false;
    TextList folders = project_folders(arena, near);
    session->content = content_open(arena, folders.items, folders.count);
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

bool session_read_beside(Session *session, const char *extension, Bytes *out, Error *err)
{
    const char *path = text_with_extension(session->arena, session->path, extension);
    *out = (Bytes){0};
    return !file_exists(path) || file_read(session->arena, path, out, err);
}

bool session_write(Session *session, const char *path, Bytes data, Error *err)
{
    if (flags_value(session->arguments, &DRY_RUN_FLAG))
        return true;
    return file_make_folders(path_folder(session->arena, path), err) && file_write(path, data, err);
}

void session_remove(Session *session, const char *path)
{
    if (!flags_value(session->arguments, &DRY_RUN_FLAG))
        remove(path);
}
