#include "compilers/pipeline/stages/program.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "contract/further_stage.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_QUOTED_BYTES = 300 };

static char *const NO_ENVIRONMENT[] = {NULL};

/* Writes the level into the folder, and gives the command line. */
static bool lay_out(Task *task, FurtherStage *stage, const char *folder, char *const **words,
                    Error *err)
{
    Arena *arena = task->job.arena;
    const char *level = arena_printf(arena, "%s/%s%s", folder, task_parameter(task, "stem"),
                                     task_parameter(task, "ending"));
    LIST_PUSH(arena, &stage->words, level);
    LIST_PUSH(arena, &stage->words, NULL);
    *words = (char *const *)stage->words.items;
    return file_write(level, task_input(task, task_parameter(task, "level")), err);
}

/* The service reads standard output as events, which the program's chatter is not. */
static bool become_program(Task *task, FurtherStage stage, Error *err)
{
    char *const *words;
    if (!lay_out(task, &stage, task->out, &words, err))
        return false;
    fflush(stdout);
    int program = open(words[0], O_RDONLY | O_CLOEXEC),
        events = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
    if (program >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        fexecve(program, words, NO_ENVIRONMENT);
    error_from_errno(err, "cannot run the program of the stage %s", stage.name);
    dup2(events, STDOUT_FILENO);
    return false;
}

/* Returns its status as waitpid gives it, or -1 with errno set. */
static int run_in(const char *folder, char *const *words, const char *log)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addchdir_np(&actions, folder);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child;
    int status = -1, fault = posix_spawn(&child, words[0], &actions, NULL, words, NO_ENVIRONMENT);
    posix_spawn_file_actions_destroy(&actions);
    while (!fault && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    errno = fault;
    return status;
}

static const char *last_words_in(Arena *arena, const char *log)
{
    Bytes said;
    if (!file_read(arena, log, &said, &(Error){0}) || !said.size)
        return "nothing";
    size_t size = said.size < MOST_QUOTED_BYTES ? said.size : MOST_QUOTED_BYTES;
    char *text = arena_text(arena, (const char *)said.data + said.size - size, size);
    for (char *at = text; *at; at++)
        *at = (char)((uint8_t)*at < ' ' ? ' ' : *at);
    return text_trimmed(arena, text);
}

static bool start_program(Task *task, FurtherStage stage, const char *folder, Error *err)
{
    Arena *arena = task->job.arena;
    const char *log = path_join(arena, folder, ".log"),
               *name = arena_printf(arena, "%s.%s", task_parameter(task, "stem"), stage.extension);
    char *const *words;
    if (!lay_out(task, &stage, folder, &words, err))
        return false;
    int status = run_in(folder, words, log);
    if (status < 0)
        return error_from_errno(err, "cannot run %s", words[0]);
    Bytes made;
    if (status || !file_read(arena, path_join(arena, folder, name), &made, &(Error){0}))
        return error_set(err, ERROR_INPUT, "stage_failed", "the stage %s %s, and last said: %s",
                         stage.name, status ? "failed" : "wrote no file",
                         last_words_in(arena, log));
    task_output(task, name, made);
    return true;
}

bool program_task(Task *task, Error *err)
{
    Arena *arena = task->job.arena;
    const Places *places = task->places;
    FurtherStage stage;
    if (!further_stage_find(arena, places->stages, task_parameter(task, "stage"), &stage))
        return error_set(err, ERROR_SERVER, "invalid_task", "there is no stage \"%.60s\"",
                         task_parameter(task, "stage"));
    if (!places->scratch)
        return become_program(task, stage, err);
    char *folder = arena_printf(arena, "%s/.stage-XXXXXX", places->scratch);
    return mkdtemp(folder) ? start_program(task, stage, folder, err)
                           : error_from_errno(err, "cannot make a folder in %s", places->scratch);
}
