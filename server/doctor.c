#include "contract/event.h"
#include "server/commands.h"
#include "server/compiler.h"
#include "storage/disk.h"

#include <stdlib.h>

static void describe(const Compiler *compiler, const Config *config, bool json)
{
    json_t *layers = json_array();
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        const char *name = sandbox_layer_name(layer);
        const char *fault = sandbox_layer_fault(compiler->sandbox, layer);
        bool used = sandbox_uses(compiler->sandbox, layer);
        json_array_append_new(layers,
                              json_pack("{ss sb sb so?}", "name", name, "available", !fault, "used",
                                        used, "reason", fault ? event_string(fault) : NULL));
        if (!json)
            printf("%-11s %s%s\n", name, fault ? "no: " : "yes",
                   fault  ? fault
                   : used ? ""
                          : " (not needed)");
    }
    json_t *document = json_pack("{so ss? sI}", "layers", layers, "compiler", compiler->version,
                                 "jobs", (json_int_t)config->jobs);
    if (json)
        event_print_json(stdout, document);
    else if (compiler->version)
        printf("%-11s %s %s runs in the sandbox\n", "compiler", config->kiln, compiler->version);
    json_decref(document);
}

/* It works in a folder of its own, so it needs no data folder and disturbs no daemon. */
bool command_doctor(const Arguments *arguments, Error *err)
{
    Arena *arena = arguments->arena;
    Config config;
    const char *temporary = getenv("TMPDIR");
    char *folder = arena_printf(arena, "%s/kilnd-doctor-XXXXXX",
                                temporary && *temporary == '/' ? temporary : "/tmp");
    if (!command_config(arguments, &config, err))
        return false;
    if (!mkdtemp(folder))
        return error_from_errno(err, "cannot make %s", folder);
    Compiler compiler;
    bool ok =
        compiler_open(arena, &config, arena_printf(arena, "%s/scratch", folder), &compiler, err);
    if (ok) {
        ok = compiler_identify(arena, &config, &compiler, err);
        describe(&compiler, &config, arguments->json);
        fflush(stdout);
    }
    sandbox_close(compiler.sandbox);
    disk_remove(folder);
    return ok;
}
