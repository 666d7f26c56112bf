#include "server/compiler.h"

#include "storage/disk.h"
#include "storage/encoding.h"

enum {
    SPARE_THREADS = 16, /* beside the pool, for what a library may start */
    MOST_VERSION_BYTES = 4096,
};

bool compiler_open(Arena *arena, const Config *config, const char *scratch, Compiler *out,
                   Error *err)
{
    *out = (Compiler){.folder = arena_printf(arena, "%s/sandbox", scratch)};
    SandboxSetup setup = {config->kiln, out->folder, config->libraries, config->sandbox_user};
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
    return disk_hash(sandbox_program(compiler->sandbox), &compiler->hash, &size, err);
}
