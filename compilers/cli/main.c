#include "base/file.h"
#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/input/dialects/stand_ins.h"

#include <locale.h>
#include <unistd.h>

static const Program KILN = {
    .name = "kiln",
    .summary = "Compile maps and their content for Kerosene, Quake, Half-Life and Quake 3.",
    .commands = (const Command *const[]){&BUILD_COMMAND, &CLEAVE_COMMAND, &UMBRA_COMMAND,
                                         &RESONANCE_COMMAND, &RADIANCE_COMMAND, &AS_COMMAND,
                                         &ALCHEMY_COMMAND, &TIMBRE_COMMAND, &FORGE_COMMAND,
                                         &VAULT_COMMAND, &CONVERT_COMMAND, &INSPECT_COMMAND,
                                         &ENTITIES_COMMAND, &AUDIT_COMMAND, &PREVIEW_COMMAND,
                                         &KEYS_COMMAND, &TASK_COMMAND, &VERSION_COMMAND, NULL},
};

/* These two run on any thread and with no memory left, so their text is ready made. */
static void exhausted_as_event(size_t wanted_bytes)
{
    (void)wanted_bytes;
    file_write_all(STDOUT_FILENO,
                   bytes_of_text("{\"type\":\"diagnostic\",\"severity\":\"error\","
                                 "\"code\":\"memory_limit\",\"message\":\"out of memory\"}\n"));
    _exit(ERROR_LIMIT);
}

static void exhausted_as_text(size_t wanted_bytes)
{
    (void)wanted_bytes;
    file_write_all(STDERR_FILENO, bytes_of_text("kiln: error: out of memory [memory_limit]\n"));
    _exit(ERROR_LIMIT);
}

int main(int count, char **words)
{
    /* For the names in archives and vaults. Never the user's locale, which would change bytes. */
    setlocale(LC_CTYPE, "C.UTF-8");

    bool events = flags_want_json(count, words) || (count > 1 && text_equal(words[1], "task"));
    Arena arena = {.exhausted = events ? exhausted_as_event : exhausted_as_text};
    /* Through a link named `qbsp`, say, it runs as `kiln as qbsp`. */
    if (count && stand_in_named(text_file_name(words[0]))) {
        char **longer = NEW(&arena, char *, (size_t)count + 3);
        memcpy(longer + 2, words, (size_t)count * sizeof *words);
        longer[0] = words[0];
        longer[1] = arena_printf(&arena, "%s", AS_COMMAND.name);
        longer[2] = words[0];
        words = longer;
        count += 2;
    }
    int status = flags_main(&arena, &KILN, count, words);
    arena_destroy(&arena);
    return status;
}
