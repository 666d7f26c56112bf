#include "base/recipe_files.h"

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
