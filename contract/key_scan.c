#include "contract/key_scan.h"

#include "base/text.h"

#include <stdio.h>

enum { MOST_TOKEN_BYTES = 16384, OPENING_TOKENS = 1000, SNIFFED_TOKENS = 100000 };

typedef struct {
    FILE *file;
    size_t at, end;
    bool follows_points; /* the next word is a face's texture */
    unsigned char block[1 << 15];
} Stream;

static int peek(Stream *stream)
{
    if (stream->at == stream->end) {
        stream->end = fread(stream->block, 1, sizeof stream->block, stream->file);
        stream->at = 0;
    }
    return stream->end ? stream->block[stream->at] : EOF;
}

static void skip_until(Stream *stream, const char *letters)
{
    for (int letter; (letter = peek(stream)) != EOF; stream->at++)
        if (letter == '\n' || letter == '\r' || letter == letters[0] || letter == letters[1])
            return;
}

/* Past white space, comments and a .map's points, which are most of its bytes. */
static int peek_token(Stream *stream)
{
    for (stream->follows_points = false;;) {
        int letter = peek(stream);
        if (letter == '/')
            skip_until(stream, "\n\r");
        else if (letter == '(')
            skip_until(stream, ")\"");
        else if (letter == EOF || (letter > ' ' && letter != ')'))
            return letter;
        else
            stream->at++;
        stream->follows_points |= letter == ')';
    }
}

/* The next word, quoted string or bracket. False at the end of the file. */
static bool next_token(Stream *stream, char *token)
{
    int letter = peek_token(stream);
    if (letter == EOF)
        return false;
    bool quoted = letter == '"';
    stream->at += quoted;
    size_t length = 0;
    for (; (letter = peek(stream)) != EOF; stream->at++) {
        /* A backslash escapes a quote, unless that ends the line, as in "c:\wads\". */
        if (letter == '"' && length && token[length - 1] == '\\' && quoted) {
            stream->at++;
            if ((letter = peek(stream)) == EOF || letter <= ' ')
                break;
            token[length - 1] = '"';
        }
        if (letter == '"' || letter == '\n' || letter == '\r' || (!quoted && letter <= ' '))
            break;
        if (length < MOST_TOKEN_BYTES - 1)
            token[length++] = (char)letter;
    }
    stream->at += quoted && letter == '"';
    token[length] = '\0';
    if (stream->follows_points)
        skip_until(stream, "(\""); /* the face's numbers */
    return true;
}

static void keep(Arena *arena, KeySearch *search, const char *token)
{
    uint64_t key = bytes_hash(bytes_of_text(token));
    search->seen.arena = arena;
    if (!*token || index_table_get(&search->seen, key, &(uint32_t){0}))
        return;
    index_table_add(&search->seen, key, 0);
    LIST_PUSH(arena, &search->values, arena_text(arena, token, strlen(token)));
}

static void scan(Arena *arena, const char *path, KeySearch *searches, size_t count,
                 size_t most_tokens)
{
    Stream stream = {.file = fopen(path, "rb")};
    if (!stream.file)
        return;
    char token[MOST_TOKEN_BYTES];
    KeySearch *awaited = NULL;
    int since_patch = 0; /* `patchDef2 {` stands before a patch's texture */
    while (most_tokens-- && next_token(&stream, token)) {
        KeySearch *owner = awaited;
        awaited = NULL;
        bool is_texture = stream.follows_points || since_patch == 2;
        since_patch = text_starts_any_case(token, "patchDef") ? 1 : since_patch == 1 ? 2 : 0;
        for (KeySearch *search = searches; search < searches + count; search++) {
            if (search == owner || (search->textures && is_texture)
                || (search->kind && asset_has_extension(search->kind, token)))
                keep(arena, search, token);
            /* A value may look like a key, so it must not hide the word after it. */
            if (search->key && text_equal_any_case(token, search->key))
                awaited = search;
        }
    }
    fclose(stream.file);
}

void key_scan(Arena *arena, const char *path, KeySearch *searches, size_t count)
{
    scan(arena, path, searches, count, SIZE_MAX);
}

void key_scan_opening(Arena *arena, const char *path, KeySearch *searches, size_t count)
{
    scan(arena, path, searches, count, OPENING_TOKENS);
}

bool key_scan_finds_map(Arena *arena, const char *path)
{
    KeySearch keys[] = {{.key = "classname"}, {.key = "plane"}};
    scan(arena, path, keys, COUNT_OF(keys), SNIFFED_TOKENS);
    bool found = false;
    for (size_t i = 0; i < keys[0].values.count; i++)
        found |= text_equal_any_case(keys[0].values.items[i], "worldspawn");
    for (size_t i = 0; i < keys[1].values.count; i++)
        found |= *keys[1].values.items[i] == '(';
    return found;
}
