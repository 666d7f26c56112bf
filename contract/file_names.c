#include "contract/file_names.h"

#include "base/text.h"

#include <stdio.h>

bool recipe_name_fits(const char *name)
{
    return (text_ends_any_case(name, ".ron") || text_ends_any_case(name, ".json"))
           && !text_equal_any_case(text_file_name(name), "kiln.json");
}

bool recipe_name_is_log(const char *name)
{
    return text_ends_any_case(name, ".damage.ron") || text_ends_any_case(name, ".damage.json");
}

bool recipe_name_is_library(const char *name)
{
    return text_ends_any_case(name, ".materials.ron")
           || text_ends_any_case(name, ".materials.json");
}

bool recipe_file_looks_right(const char *local)
{
    FILE *file = fopen(local, "rb");
    if (!file)
        return false;
    char word[32];
    size_t length = 0;
    bool has_parts = false, has_slot = false;
    for (int letter; !(has_parts && has_slot) && (letter = getc(file)) != EOF;) {
        if ((letter >= 'a' && letter <= 'z') || letter == '_') {
            word[length] = (char)letter;
            length += length + 1 < sizeof word;
        } else if (length) {
            word[length] = '\0';
            length = 0;
            has_parts |= text_equal(word, "parts") || text_equal(word, "instances");
            has_slot |= text_equal(word, "material_slot");
        }
    }
    fclose(file);
    return has_parts && has_slot;
}

static void add_names(Arena *arena, TextList *names, const char *recipe, const char *kind)
{
    const char *stem = text_with_extension(arena, text_file_name(recipe), "");
    LIST_PUSH(arena, names, arena_printf(arena, "%s.%s.ron", stem, kind));
    LIST_PUSH(arena, names, arena_printf(arena, "%s.%s.json", stem, kind));
}

TextList recipe_library_names(Arena *arena, const char *recipe)
{
    TextList names = {0};
    add_names(arena, &names, recipe, "materials");
    add_names(arena, &names, "shared", "materials");
    return names;
}

TextList recipe_log_names(Arena *arena, const char *recipe)
{
    TextList names = {0};
    add_names(arena, &names, recipe, "damage");
    return names;
}

const char *recipe_material_name(Arena *arena, const char *key)
{
    char *name = text_trimmed(arena, key);
    for (char *at = name; *at; at++)
        *at = *at == ':' || *at == '\\' ? '/' : (unsigned char)*at < ' ' ? '_' : *at;
    return name;
}

bool project_is_map(const char *name)
{
    return text_ends_any_case(name, ".kmap") || text_ends_any_case(name, ".map")
           || text_ends_any_case(name, ".vmf") || recipe_name_fits(name);
}

bool project_is_compiled(const char *name)
{
    return text_ends_any_case(name, ".bsp") || text_ends_any_case(name, ".kbsp");
}

static bool has_control(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < ' ' || *at == 0x7F)
            return true;
    return false;
}

bool name_is_artifact(const char *name)
{
    return *name && *name != '.' && strlen(name) <= NAME_MOST_ARTIFACT_BYTES && !has_control(name)
           && !strpbrk(name, "/\\:*?\"<>|") && !text_equal_any_case(name, "manifest.json")
           && !text_equal_any_case(name, "report.json") && !text_ends_any_case(name, ".minisig");
}

bool name_is_safe_path(const char *path)
{
    if (strlen(path) > NAME_MOST_PATH_BYTES || has_control(path) || strchr(path, '\\'))
        return false;
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") >= length)
            return false;
        part += length;
        if (!*part)
            return true;
    }
}
