#include "server/compiler.h"

#include "base/text.h"
#include "contract/further_stage.h"
#include "storage/disk.h"
#include "storage/encoding.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    SPARE_THREADS = 16, /* beside the pool, for what a library may start */
    MOST_VERSION_BYTES = 4096,
};

bool compiler_open(Arena *arena, const Config *config, const char *scratch, Compiler *out,
                   Error *err)
{
    *out = (Compiler){.folder = arena_printf(arena, "%s/sandbox", scratch)};
    SandboxSetup setup = {config->kiln, out->folder, .user = config->sandbox_user};
    for (size_t i = 0; i < config->libraries.count; i++)
        LIST_PUSH(arena, &setup.libraries, config->libraries.items[i]);
    Buffer stages = {.arena = arena};
    for (size_t i = 0; i < config->stages.count; i++) {
        FurtherStage stage;
        further_stage_parse(arena, config->stages.items[i], &stage);
        LIST_PUSH(arena, &setup.libraries, stage.words.items[0]); /* that one file alone */
        buffer_printf(&stages, "%s\n", config->stages.items[i]);
    }
    out->stages = buffer_string(&stages);
    disk_remove(scratch);
    return disk_make_folder(scratch, 0700, err) && sandbox_open(&setup, &out->sandbox, err);
}

bool compiler_prepare(Arena *arena, const Config *config, const Compiler *compiler,
                      SandboxOrder *order, const char **path, Error *err)
{
    order->limits = (SandboxLimits){.memory_bytes = config->task_memory_bytes,
                                    .disk_bytes = config->task_disk_bytes,
                                    .wall_ms = config->task_time_ms,
                                    .cpu_ms = config->task_cpu_ms,
                                    .threads = config->threads + SPARE_THREADS};
    if (order->limits.cpu_ms > sandbox_most_cpu_ms())
        order->limits.cpu_ms = sandbox_most_cpu_ms();
    snprintf(order->folder, sizeof order->folder, "task-%s", random_id(arena));
    *path = arena_printf(arena, "%s/%s", compiler->folder, order->folder);
    return disk_make_folder(*path, 0755, err)
           && disk_make_folder(arena_printf(arena, "%s/out", *path), 0700, err);
}

static bool gather(void *context, const uint8_t *data, size_t size)
{
    Buffer *output = context;
    buffer_append(output, data, size);
    return output->size <= MOST_VERSION_BYTES;
}

static bool find_identity(Arena *arena, const Config *config, const Compiler *compiler,
                          const char **out, Error *err)
{
    *out = arena_printf(arena, "%s", compiler->hash.hex);
    for (size_t i = 0; i < config->stages.count; i++) {
        FurtherStage stage;
        further_stage_parse(arena, config->stages.items[i], &stage);
        int program = open(stage.words.items[0], O_RDONLY | O_CLOEXEC);
        if (program < 0)
            return error_from_errno(err, "cannot open %s, the program of the stage %s",
                                    stage.words.items[0], stage.name);
        Hash hash;
        bool ok = disk_hash(program, &hash, &(uint64_t){0}, err);
        close(program);
        if (!ok)
            return false;
        *out = arena_printf(arena, "%s,%s=%s", *out, stage.name, hash.hex);
    }
    return true;
}

bool compiler_check_stages(Arena *arena, const Config *config, const Compiler *compiler, Error *err)
{
    const char *now;
    return find_identity(arena, config, compiler, &now, err)
           && (text_equal(now, compiler->identity)
               || error_set(err, ERROR_SERVER, "no_compiler",
                            "the program of a further stage has changed; restart the service"));
}

bool compiler_identify(Arena *arena, const Config *config, Compiler *compiler, Error *err)
{
    SandboxOrder order = {.words = {"kiln", "version", "--json"}};
    Buffer output = {.arena = arena};
    SandboxExit exit;
    const char *folder;
    bool ok = compiler_prepare(arena, config, compiler, &order, &folder, err)
              && sandbox_run(compiler->sandbox, &order,
                             &(SandboxObserver){gather, &output, {-1, -1}}, &exit, err);
    disk_remove(folder);
    if (!ok)
        return false;
    json_t *answer = json_loads(buffer_string(&output), 0, NULL);
    const char *version = member_text(answer, "version"), *rays = member_text(answer, "rays");
    if (version && rays) {
        compiler->version = arena_printf(arena, "%s", version);
        compiler->rays = arena_printf(arena, "%s", rays);
        const char *libraries = member_text(answer, "libraries");
        compiler->libraries = arena_printf(arena, "%s", libraries ? libraries : "");
        compiler->limits = encode_json(arena, json_object_get(answer, "limits"));
    }
    json_decref(answer);
    if (!compiler->version)
        return error_set(
            err, ERROR_SERVER, "no_compiler",
            "%s does not tell its version in the sandbox (exit code %d, signal %d): %s",
            config->kiln, exit.exit_code, exit.signal, exit.errors);
    uint64_t size;
    return disk_hash(sandbox_program(compiler->sandbox), &compiler->hash, &size, err)
           && find_identity(arena, config, compiler, &compiler->identity, err);
}
