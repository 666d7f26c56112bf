#include "compilers/pipeline/vault/names.h"

#include "base/folder.h"
#include "base/index_table.h"
#include "base/text.h"
#include "compilers/formats/archive/vault.h"

#include <ctype.h>
#include <stdlib.h>
#include <wctype.h>

#define SLUG_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789"

const char *vault_slug(Arena *arena, const char *name)
{
    Buffer slug = {.arena = arena};
    for (const char *at = text_lower(arena, name); *at;) {
        size_t length = strspn(at, SLUG_LETTERS);
        if (length && slug.size)
            buffer_text(&slug, "_");
        buffer_append(&slug, at, length);
        at += length ? length : 1;
    }
    return slug.size ? buffer_string(&slug) : "content";
}

/* The engine refuses a whole vault over one capital, in any script. NULL if `path` is not UTF-8. */
static const char *lower_in_any_script(Arena *arena, const char *path)
{
    size_t room = strlen(path) + 1;
    wchar_t *letters = NEW(arena, wchar_t, room);
    if (mbstowcs(letters, path, room) == (size_t)-1)
        return NULL;
    for (wchar_t *at = letters; *at; at++)
        *at = (wchar_t)towlower((wint_t)*at);
    char *lower = NEW(arena, char, 2 * room);
    return wcstombs(lower, letters, 2 * room) < 2 * room ? lower : NULL;
}

/* A name that is mostly not ASCII would lose what tells it from others, so a hash stands for it. */
static const char *slug_of_name(Arena *arena, const char *name)
{
    size_t kept = 0, lost = 0;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        kept += *at < 0x80 && isalpha(*at);
        lost += *at >= 0xC0;
    }
    bool is_telling = lost ? kept > lost : name[strcspn(text_lower(arena, name), SLUG_LETTERS)];
    const char *lower = is_telling ? NULL : lower_in_any_script(arena, name);
    return is_telling ? vault_slug(arena, name)
                      : arena_printf(
                          arena, "map_%08x",
                          (unsigned)index_key(0, bytes_hash(bytes_of_text(lower ? lower : name))));
}

const char *vault_level_slug(Arena *arena, const char *path)
{
    const char *folder = path_folder(arena, path),
               *slug = slug_of_name(arena, text_file_name(path));
    return *folder ? path_join(arena, vault_level_slug(arena, folder), slug) : slug;
}

bool vault_is_packable(const char *path)
{
    static const char *const EXTENSIONS[] = {".ktex", ".kmat_c", ".kmdl", ".kbsp", ".kwalk",
                                             ".kscr", ".ksnd",   ".kaud", ".kdef", ".kui",
                                             ".kcss", ".ttf",    ".otf"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (text_ends_any_case(path, EXTENSIONS[i]))
            return true;
    return false;
}

const char *vault_key_in_any_script(Arena *arena, const char *path)
{
    const char *lower = lower_in_any_script(arena, path);
    return lower ? vault_key(arena, lower) : NULL;
}
