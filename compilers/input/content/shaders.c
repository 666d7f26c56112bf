#include "compilers/input/content/shaders.h"

#include "base/index_table.h"
#include "base/text.h"

struct Shaders {
    Arena *arena;
    Job *job;
    LIST(SourceText) scripts;
    ShaderStartList starts;
    IndexList script_of_start;
    IndexTable start_of_name;
    ShaderTables tables;
    int depth, bases_read; /* of the look-up in hand */
};

static void warn(const Shaders *shaders, const char *path, const Error *problem, const char *hint)
{
    if (shaders->job)
        job_diagnose(shaders->job, &(Diagnostic){.severity = SEVERITY_WARNING,
                                                 .code = "broken_shader",
                                                 .message = problem->message,
                                                 .hint = hint,
                                                 .file = path,
                                                 .line = problem->line,
                                                 .column = problem->column});
}

static bool find_start(const Shaders *shaders, const char *name, uint32_t *index)
{
    IndexSearch search =
        index_table_search(&shaders->start_of_name, bytes_hash(bytes_of_text(name)));
    while (index_search_next(&search, index))
        if (text_equal(shaders->starts.items[*index].name, name))
            return true;
    return false;
}

static void add_script(Shaders *shaders, const char *path, Bytes file)
{
    SourceText script;
    Error problem = {0};
    if (!source_text_open(path, file, &script, &problem)
        || !shader_script_split(shaders->arena, &script, &shaders->starts, &problem))
        warn(shaders, path, &problem, "Mend the script: from here on its shaders are left out.");
    if (shaders->script_of_start.count == shaders->starts.count)
        return;
    for (uint32_t i = (uint32_t)shaders->script_of_start.count, known; i < shaders->starts.count;
         i++) {
        const char *name = shaders->starts.items[i].name;
        /* Such a shader is for the compiler alone, and the game does not know it by that name. */
        if (shaders->job && text_ends_any_case(name, ":q3map"))
            name = shaders->starts.items[i].name =
                arena_text(shaders->arena, name, strlen(name) - strlen(":q3map"));
        if (!find_start(shaders, name, &known))
            index_table_add(&shaders->start_of_name, bytes_hash(bytes_of_text(name)), i);
        LIST_PUSH(shaders->arena, &shaders->script_of_start, (uint32_t)shaders->scripts.count);
    }
    LIST_PUSH(shaders->arena, &shaders->scripts, script);
}

Shaders *shaders_open(Arena *arena, Content *content, Job *job)
{
    Shaders *shaders = NEW(arena, Shaders, 1);
    *shaders = (Shaders){arena, job, .start_of_name.arena = arena, .tables = shader_tables(arena)};
    TextList paths = content_list(content, "scripts", ".shader");
    for (size_t i = 0; i < paths.count; i++) {
        Bytes file;
        if (!(job && text_starts_any_case(paths.items[i], GENERATED_SCRIPTS))
            && content_read(content, paths.items[i], &file))
            add_script(shaders, paths.items[i], file);
    }
    return shaders;
}

bool shaders_any(const Shaders *shaders)
{
    return shaders->starts.count > 0;
}

const SourceText *shaders_locate(const Shaders *shaders, const char *name, size_t *offset)
{
    uint32_t index;
    if (!find_start(shaders, text_lower(shaders->arena, name), &index))
        return NULL;
    *offset = shaders->starts.items[index].offset;
    return &shaders->scripts.items[shaders->script_of_start.items[index]];
}

/* Shaders may be based on each other in a circle, or each on many. */
static bool find_base(void *context, const char *name, Shader *out)
{
    enum { MOST_BASES = 16 };
    Shaders *shaders = context;
    return ++shaders->bases_read <= MOST_BASES && shaders_find(shaders, name, out);
}

bool shaders_find(Shaders *shaders, const char *name, Shader *out)
{
    size_t offset;
    const SourceText *script = shaders_locate(shaders, name, &offset);
    Error problem = {0};
    shaders->bases_read *= shaders->depth++ > 0;
    if (script
        && !shader_read(shaders->arena, &shaders->tables, (ShaderBases){find_base, shaders}, script,
                        offset, out, &problem))
        warn(shaders, script->name, &problem, "Mend the line, which is left out.");
    shaders->depth--;
    return script != NULL;
}

const char *shaders_script(const Shaders *shaders, const char *name)
{
    size_t offset;
    const SourceText *script = shaders_locate(shaders, name, &offset);
    return script ? script->name : NULL;
}

const char *shaders_image_path(Arena *arena, Content *content, const char *image)
{
    static const char *const EXTENSIONS[] = {".tga", ".jpg", ".jpeg", ".png", ".webp", ".dds"};
    size_t stem = strlen(image);
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (text_ends_any_case(image, EXTENSIONS[i]))
            stem -= strlen(EXTENSIONS[i]);
    if (image[stem] && content_has(content, image))
        return image;
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
        const char *path = arena_printf(arena, "%.*s%s", (int)stem, image, EXTENSIONS[i]);
        if (content_has(content, path))
            return path;
    }
    /* DarkPlaces keeps these in a tree of their own. */
    const char *compressed = arena_printf(arena, "dds/%.*s.dds", (int)stem, image);
    return content_has(content, compressed) ? compressed : NULL;
}
