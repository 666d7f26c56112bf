#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/assets/timbre/timbre.h"
#include "compilers/formats/text/keyvalues.h"

#define CONFIG "sound/timbre.kcfg"

/* A compressed sound is about this much larger once decoded. */
enum { USUAL_COMPRESSION = 4 };

typedef struct {
    AssetScan *scan;
    SourceText text;
    Block root;
    json_t *sounds; /* the set of all, as `file` names them, in lower case */
} Config;

static const char *file_key(Arena *arena, const char *name)
{
    const char *tidy = path_tidy(arena, name);
    return text_lower(arena, tidy ? tidy : name);
}

static void complain(Config *config, const Pair *pair, Error *cause, Severity severity)
{
    AssetProblems *problems = &config->scan->problems;
    SourceLine line = source_text_line(&config->text, pair->offset);
    error_locate(cause, config->text.name, line.line, line.column);
    asset_refuse_for(config->scan->arena, problems, config->text.name, cause);
    problems->items[problems->count - 1].severity = severity;
}

/* Drops what is wrong, so that it is told once and not for each sound. */
static void check_block(Config *config, Block *block)
{
    size_t kept = 0;
    Error cause;
    for (size_t i = 0; i < block->pairs.count; i++) {
        Pair pair = block->pairs.items[i];
        bool is_file = text_equal(pair.key, "file");
        if (is_file
            && !json_object_get(config->sounds, file_key(config->scan->arena, pair.value))) {
            error_set(&cause, ERROR_INPUT, "odd_asset", "sound/ holds no \"%.100s\"", pair.value);
            complain(config, &pair, &cause, SEVERITY_WARNING);
        }
        if (is_file || timbre_check_setting(&pair, &cause))
            block->pairs.items[kept++] = pair;
        else
            complain(config, &pair, &cause, SEVERITY_ERROR);
    }
    block->pairs.count = kept;
}

static void read_config(Config *config, const char *path)
{
    Arena *arena = config->scan->arena;
    Bytes file;
    Error cause;
    if (!file_read(arena, path_join(arena, config->scan->root, path), &file, &cause)
        || !source_text_open(path, file, &config->text, &cause)
        || !keyvalues_parse(arena, &config->text, &config->root, &cause)) {
        asset_refuse_for(arena, &config->scan->problems, path, &cause);
        config->root = (Block){0};
    }
    bool has_strays = config->root.pairs.count;
    for (Block *block = config->root.first_child; block; block = block->next) {
        check_block(config, block);
        has_strays |= block != block_child(&config->root, "defaults")
                      && !(text_equal(block->name, "sound") && pairs_get(&block->pairs, "file"));
    }
    if (has_strays)
        asset_warn(arena, &config->scan->problems, "odd_asset", path,
                   "some of it has no effect: it may hold one `defaults` block, and `sound` blocks "
                   "that each have a `file`");
}

/* Of two values the first counts, so a sound's own block comes before the defaults. */
static const char *settings_of(const Config *config, const char *name)
{
    Arena *arena = config->scan->arena;
    Buffer text = {.arena = arena};
    for (const Block *block = config->root.first_child; block; block = block->next) {
        const char *file = pairs_get(&block->pairs, "file");
        if (file && text_equal(block->name, "sound") && text_equal(file_key(arena, file), name))
            keyvalues_write_pairs(&text, 0, &block->pairs);
    }
    const Block *defaults = block_child(&config->root, "defaults");
    if (defaults)
        keyvalues_write_pairs(&text, 0, &defaults->pairs);
    return buffer_string(&text);
}

void timbre_find_orders(AssetScan *scan)
{
    Arena *arena = scan->arena;
    Config config = {scan, .sounds = json_object()};
    TextList sounds = {0};
    const char *config_path = NULL;
    for (size_t i = 0; i < scan->files.count; i++) {
        const char *path = scan->files.items[i];
        config_path = text_equal_any_case(path, CONFIG) ? path : config_path;
        if (!asset_is_source(path, "sound/", TIMBRE_SOUNDS))
            continue;
        LIST_PUSH(arena, &sounds, path);
        json_object_set_new_nocheck(config.sounds, file_key(arena, path + strlen("sound/")),
                                    json_true());
    }
    if (config_path)
        read_config(&config, config_path);
    for (size_t i = 0; i < sounds.count; i++) {
        const char *path = sounds.items[i],
                   *settings = settings_of(&config, file_key(arena, path + strlen("sound/")));
        AssetOrder order = asset_order(scan, ASSET_SOUND, path,
                                       text_with_extension(arena, path, ".kaud"), settings);
        order.weight *= text_ends_any_case(path, ".wav") ? 1 : USUAL_COMPRESSION;
        LIST_PUSH(arena, &scan->orders, order);
    }
    json_decref(config.sounds);
}
