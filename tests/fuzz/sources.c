/* Maps and recipes. */
#include "base/assets.h"
#include "base/key_scan.h"
#include "compilers/cleave/cleave.h"
#include "compilers/inspect/compiled.h"
#include "compilers/source/convert.h"
#include "tests/fuzz/fuzz.h"

static SourceInput source_of(const Trial *trial)
{
    return (SourceInput){"input", trial->input, trial->content, ""};
}

static void scan_keys(Trial *trial, const char *path)
{
    KeySearch searches[] = {{"wad"}, {"model", &ASSET_MODELS}};
    key_scan(trial->arena, path, searches, COUNT_OF(searches));
    key_scan_opening(trial->arena, path, "wad");
}

void fuzz_map(Trial *trial)
{
    SourceInput input = source_of(trial);
    Bytes kmap;
    trial_passed(trial, convert_run(&trial->job, &input, &kmap, &trial->err));
    trial_with_file(trial, scan_keys);
}

/* Whatever Cleave writes, our own strict reader must take. */
void fuzz_cleave(Trial *trial)
{
    SourceInput input = source_of(trial);
    CleaveOutput output;
    Compiled compiled;
    trial->options->target = (int)(trial->input.size % (TARGET_QFUSION + 1));
    trial->options->ignore_leaks = true;
    if (trial_passed(trial, cleave_run(&trial->job, &input, &output, &trial->err))
        && !compiled_read(trial->arena, output.geometry, &compiled, &trial->err)) {
        trial->err.kind = ERROR_SERVER;
        trial_passed(trial, false);
    }
}
