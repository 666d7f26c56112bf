/* Maps and recipes. */
#include "compilers/cleave/cleave.h"
#include "compilers/formats/archive/vault.h"
#include "compilers/input/source/convert.h"
#include "compilers/input/source/recipes.h"
#include "compilers/tools/inspect/compiled.h"
#include "contract/assets.h"
#include "contract/key_scan.h"
#include "tests/fuzz/fuzz.h"

static SourceInput source_of(const Trial *trial)
{
    return (SourceInput){"input", trial->input, trial->content, ""};
}

static void scan_keys(Trial *trial, const char *path)
{
    KeySearch searches[] = {{"wad"}, {"model", &ASSET_MODELS}, {.textures = true}};
    key_scan(trial->arena, path, searches, COUNT_OF(searches));
    key_scan_finds_map(trial->arena, path);
}

void fuzz_map(Trial *trial)
{
    SourceInput input = source_of(trial);
    Bytes kmap;
    trial_passed(trial, convert_run(&trial->job, &input, &kmap, &trial->err));
    trial_with_file(trial, scan_keys);
}

/* Form feeds part a recipe, its material library and its damage log. */
void fuzz_recipe(Trial *trial)
{
    char *rest = arena_printf(trial->arena, "%s", trial->text);
    const char *recipe = strsep(&rest, "\f"), *library = strsep(&rest, "\f");
    Vault beside = {0};
    if (library)
        LIST_PUSH(trial->arena, &beside, (VaultEntry){"a.materials.ron", bytes_of_text(library)});
    if (rest)
        LIST_PUSH(trial->arena, &beside, (VaultEntry){"a.damage.ron", bytes_of_text(rest)});
    content_put_first(trial->content, vault_write(trial->arena, &beside));
    SourceInput input = {*recipe == '{' ? "a.json" : "a.ron", bytes_of_text(recipe), trial->content,
                         ""};
    Bytes file;
    trial_passed(trial, (trial->input.size % 2 ? convert_run : recipes_export)(&trial->job, &input,
                                                                               &file, &trial->err));
}

/* Whatever Cleave writes, our own strict reader must take. */
void fuzz_cleave(Trial *trial)
{
    SourceInput input = source_of(trial);
    CleaveOutput output;
    Compiled compiled;
    trial->options->target = (int)(trial->input.size % TARGET_COUNT);
    trial->options->ignore_leaks = true;
    if (trial_passed(trial, cleave_run(&trial->job, &input, &output, &trial->err))
        && !compiled_read(trial->arena, output.geometry, &compiled, &trial->err)) {
        trial->err.kind = ERROR_SERVER;
        trial_passed(trial, false);
    }
}
