#include "base/key_scan.h"

#include "base/text.h"

#include <stdio.h>

enum { MOST_TOKEN_BYTES = 16384, OPENING_TOKENS = 1000 };

/* The next word, quoted string or bracket, without comments. False at the end of the file. */
static bool next_token(FILE *file, char *token)
{
    int letter;
    do {
        letter = getc(file);
        if (letter == '/')
            while (letter != EOF && letter != '\n' && letter != '\r')
                letter = getc(file);
    } while (letter != EOF && letter <= ' ');

    size_t length = 0;
    bool quoted = letter == '"', found = letter != EOF;
    if (quoted)
        letter = getc(file);
    while (letter != EOF && letter != '"' && letter != '\n' && (quoted || letter > ' ')) {
        if (length < MOST_TOKEN_BYTES - 1)
            token[length++] = (char)letter;
        letter = getc(file);
    }
    if (!quoted && letter == '"')
        ungetc(letter, file);
    token[length] = '\0';
    return found;
}

static bool holds(TextList values, const char *value)
{
    for (size_t i = values.count; i-- > 0;)
        if (text_equal(values.items[i], value))
            return true;
    return false;
}

static void scan(Arena *arena, const char *path, KeySearch *searches, size_t count,
                 size_t most_tokens)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    char token[MOST_TOKEN_BYTES];
    KeySearch *awaited = NULL;
    while (most_tokens-- && next_token(file, token)) {
        if (awaited) {
            if (*token && !holds(awaited->values, token))
                LIST_PUSH(arena, &awaited->values, arena_text(arena, token, strlen(token)));
            awaited = NULL;
            continue;
        }
        for (size_t i = 0; i < count; i++)
            if (text_equal_any_case(token, searches[i].key))
                awaited = &searches[i];
    }
    fclose(file);
}

void key_scan(Arena *arena, const char *path, KeySearch *searches, size_t count)
{
    scan(arena, path, searches, count, SIZE_MAX);
}

const char *key_scan_opening(Arena *arena, const char *path, const char *key)
{
    KeySearch search = {.key = key};
    scan(arena, path, &search, 1, OPENING_TOKENS);
    return search.values.count ? search.values.items[0] : NULL;
}
