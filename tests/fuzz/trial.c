#include "base/file.h"
#include "base/text.h"
#include "storage/disk.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Some share their code, and differ in the inputs that they start from. */
static const struct {
    const char *name;
    void (*run)(Trial *trial);
} TARGETS[] = {
    {"map", fuzz_map},         {"recipe", fuzz_recipe},   {"cleave", fuzz_cleave},
    {"kbsp", fuzz_level},      {"quake", fuzz_level},     {"quake3", fuzz_level},
    {"stages", fuzz_stages},   {"text", fuzz_text},       {"container", fuzz_container},
    {"model", fuzz_model},     {"service", fuzz_service}, {"project", fuzz_project},
    {"request", fuzz_request},
};

static _Noreturn void fail(const char *what, const char *detail)
{
    fprintf(stderr, "%s: %s\n", what, detail);
    abort();
}

bool trial_passed(Trial *trial, bool ok)
{
    const Error *err = &trial->err;
    if (!ok && (!err->kind || err->kind == ERROR_SERVER || !*err->code || !*err->message))
        fail("a refusal that does not say what is wrong with the input", err->message);
    trial->err = (Error){0};
    return ok;
}

static void check_event(void *context, const json_t *event)
{
    (void)context;
    if (!json_dumpb(event, NULL, 0, JSON_ENCODE_ANY))
        fail("no JSON", "a document is missing, or holds text that is not UTF-8");
}

void trial_check_json(json_t *document)
{
    check_event(NULL, document);
    json_decref(document);
}

void trial_with_file(Trial *trial, void (*parse)(Trial *trial, const char *path))
{
    int file = memfd_create("input", MFD_CLOEXEC);
    if (file < 0 || !file_write_all(file, trial->input))
        fail("cannot make a file", "memfd_create");
    parse(trial, arena_printf(trial->arena, "/proc/self/fd/%d", file));
    close(file);
}

void trial_with_folder(Trial *trial, void (*use)(Trial *trial, const char *folder))
{
    char folder[] = "/dev/shm/kiln-fuzz-XXXXXX";
    if (!mkdtemp(folder))
        fail("cannot make a folder", folder);
    use(trial, folder);
    disk_remove(folder);
}

bool fuzz_run(const char *target, Bytes input)
{
    size_t index = 0;
    while (index < COUNT_OF(TARGETS) && !text_equal(TARGETS[index].name, target))
        index++;
    if (index == COUNT_OF(TARGETS))
        return false;
    Arena arena = {0};
    Options options = options_defaults();
    Trial trial = {{target, &options, &arena, pool_create(&arena, 1), check_event},
                   &arena,
                   &options,
                   content_open(&arena, NULL, 0),
                   input,
                   arena_text(&arena, (const char *)input.data, input.size)};
    TARGETS[index].run(&trial);
    content_close(trial.content);
    pool_destroy(trial.job.pool);
    arena_destroy(&arena);
    return true;
}
