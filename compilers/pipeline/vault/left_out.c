#include "compilers/pipeline/vault/left_out.h"

#include "base/folder.h"
#include "base/text.h"
#include "compilers/pipeline/vault/own_packages.h"
#include "compilers/tools/report/gate.h"
#include "contract/project.h"

/* A message is one line of a terminal, and the service bounds what a task may print. */
enum { MOST_MESSAGE_BYTES = 400, MOST_MESSAGES = 2000 };

static bool is_for_compilers(const Task *task, const char *path)
{
    static const char *const ENDINGS[] = {
        ".wad",          ".rad", ".args",  ".map.options", ".fgd",        ".kcfg",
        ".kproj",        ".mtl", ".vault", "kiln.json",    "palette.lmp", "base-assets.txt",
        "shaderlist.txt"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (text_ends_any_case(path, ENDINGS[i]))
            return true;
    /* A vault never holds a readme, which goes beside it when the game is shipped. */
    return text_equal(task->job.stage, "vault") && project_is_notice("", text_file_name(path));
}

static void tell_list(Task *task, TextList paths, bool as_notes)
{
    Arena *arena = task->job.arena;
    for (size_t next = 0, sent = 0; next < paths.count && sent < MOST_MESSAGES; sent++) {
        Buffer names = {.arena = arena};
        while (next < paths.count
               && (!names.size || names.size + strlen(paths.items[next]) < MOST_MESSAGE_BYTES))
            buffer_printf(&names, "%s%s", names.size ? ", " : "", paths.items[next++]);
        const char *message =
            arena_printf(arena, "left out of the package: %s", buffer_string(&names));
        if (!as_notes) {
            job_log(&task->job, "%s", message);
            continue;
        }
        job_diagnose(&task->job,
                     &(Diagnostic){SEVERITY_NOTE, .code = "left_out", .message = message,
                                   .hint = "docs/projects.md lists what a package takes.",
                                   .repeats = sent + 1 == MOST_MESSAGES
                                                  ? (uint32_t)(paths.count - next)
                                                  : 0});
    }
}

bool left_out_tell(Task *task, TextList paths, Error *err)
{
    Arena *arena = task->job.arena;
    PackedLevels levels = packing_levels(task);
    TextList expected = {0}, others = {0};
    Gate gate = gate_open(task);
    bool has_outdated = false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i],
                   *in_root = path_below(task_parameter(task, "root"), path);
        const char *in_package = own_packages_inner_path(arena, in_root ? in_root : path);
        in_root = in_package ? in_package : in_root;
        const PackedLevel *of_lit =
            in_root ? packing_new_level_of(arena, levels, in_root, " lit ") : NULL;
        bool has_new_lit =
            of_lit && task_input(task, arena_printf(arena, "%scolours", of_lit->prefix)).size;
        const PackedLevel *of_aas =
            in_root ? packing_new_level_of(arena, levels, in_root, " aas ") : NULL;
        bool has_new_aas = of_aas && json_object_get(of_aas->further, "aas");
        if (in_root && !has_new_lit && !has_new_aas
            && packing_new_level_of(arena, levels, in_root, " lit aas ")) {
            has_outdated = true;
            job_diagnose(
                &task->job,
                &(Diagnostic){
                    SEVERITY_WARNING, .code = "left_out",
                    .message = arena_printf(
                        arena,
                        "%.200s was made for an earlier level, and is left out of the package",
                        path),
                    .hint = "Delete it, or make it anew from the new level.",
                    .file = task_shown_path(task, path)});
        } else {
            bool is_replaced =
                in_root && packing_new_level_of(arena, levels, in_root, " bsp kbsp kwalk lit aas ");
            LIST_PUSH(arena, is_replaced || is_for_compilers(task, path) ? &expected : &others,
                      path);
        }
    }
    tell_list(task, expected, false);
    tell_list(task, others, true);
    if (has_outdated || others.count)
        gate_check_finding(&gate, task->job.stage, "left_out", has_outdated ? "warning" : "note");
    return gate_passed(&gate, err);
}
