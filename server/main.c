#include "base/text.h"
#include "server/commands.h"

#include <curl/curl.h>
#include <signal.h>
#include <sodium.h>
#include <sys/stat.h>

/* `kilnd --listen …` is short for `kilnd serve --listen …`. */
static char **with_command(Arena *arena, int *count, char **words)
{
    if (*count > 1
        && (words[1][0] != '-' || text_equal(words[1], "--help") || text_equal(words[1], "-h")))
        return words;
    char **longer = NEW(arena, char *, *count + 2);
    longer[0] = words[0];
    longer[1] = "serve";
    memcpy(longer + 2, words + 1, sizeof *words * (size_t)(*count - 1));
    ++*count;
    return longer;
}

static int run(Arena *arena, int count, char **words)
{
    const Flag *const *settings = command_setting_flags(arena);
    const Flag *const data = &(Flag){"data", 0, "DIR", "The data folder."};
    const Flag *const database = &(Flag){"database", 0, "URL", "The catalog, if it is PostgreSQL."};
    const Flag *const key = &(Flag){"signing-key", 0, "FILE", "By default DATA/kilnd.key."};
    const Flag *const key_flags[] = {&FLAG_CONFIG, data, database, key, NULL};
    const Flag *const token_flags[] = {&FLAG_CONFIG,  data,          database,
                                       &FLAG_OWNER,   &FLAG_SUBJECT, &FLAG_SCOPES,
                                       &FLAG_EXPIRES, &FLAG_NOTE,    NULL};
    const Command *const commands[] = {
        &(Command){"serve", "",
                   "Run the service: the default. `kilnd serve --help` lists its settings.",
                   command_serve, .flags = settings},
        &(Command){"worker", "", "Run the tasks of a service whose database and blobs are shared.",
                   command_worker, .flags = settings},
        &(Command){"doctor", "", "Say which layers of the sandbox this host gives.", command_doctor,
                   .flags = settings},
        &(Command){"token", "create | list | revoke ID", "Manage bearer tokens.", command_token, 1,
                   2, token_flags},
        &(Command){"key", "list | rotate | create FILE", "Manage the signing key.", command_key, 1,
                   2, key_flags},
        &(Command){"gc", "", "Remove what has expired.", command_gc, .flags = settings},
        &(Command){"backup", "DIR", "Copy the data folder, even of a live service.", command_backup,
                   1, 1, settings},
        &(Command){"migrate", "", "Move a data folder into --database and --blobs.",
                   command_migrate, .flags = settings},
        NULL};
    words = with_command(arena, &count, words);
    return flags_main(arena, &(Program){"kilnd", "Compiles game maps over HTTP.", commands}, count,
                      words);
}

int main(int count, char **words)
{
    if (sodium_init() < 0 || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        fputs("kilnd: cannot start libsodium and libcurl\n", stderr);
        return ERROR_SERVER;
    }
    json_object_seed(0); /* before there are threads */
    signal(SIGPIPE, SIG_IGN);
    /* Tasks may run as another user, who must read their inputs. Whatever is private is made so. */
    umask(022);

    Arena arena = {0};
    int exit_code = run(&arena, count, words);
    arena_destroy(&arena);
    curl_global_cleanup();
    return exit_code;
}
