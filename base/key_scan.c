#include "base/key_scan.h"

#include "base/text.h"

#include <stdio.h>

enum { MOST_TOKEN_BYTES = 16384, OPENING_TOKENS = 1000 };

typedef struct {
    FILE *file;
    size_t at, end;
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

static void skip_line(Stream *stream, int also_until)
{
    for (int letter; (letter = peek(stream)) != EOF; stream->at++)
        if (letter == '\n' || letter == '\r' || letter == also_until)
            return;
}

/* Past white space, comments and a .map's lines of points, which are most of its bytes. */
static int peek_token(Stream *stream)
{
    for (;;) {
        int letter = peek(stream);
        if (letter == '/' || letter == '(')
            skip_line(stream, letter == '(' ? '"' : '\n');
        else if (letter == EOF || letter > ' ')
            return letter;
        else
            stream->at++;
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
        if (letter == '"' || letter == '\n' || letter == '\r' || (!quoted && letter <= ' '))
            break;
        if (length < MOST_TOKEN_BYTES - 1)
            token[length++] = (char)letter;
    }
    stream->at += quoted && letter == '"';
    token[length] = '\0';
    return true;
}

static bool holds(TextList values, const char *value)
{
    for (size_t i = values.count; i-- > 0;)
        if (text_equal(values.items[i], value))
            return true;
    return false;
}

static void keep(Arena *arena, KeySearch *search, const char *token)
{
    if (*token && !holds(search->values, token))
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
    while (most_tokens-- && next_token(&stream, token)) {
        KeySearch *owner = awaited;
        awaited = NULL;
        for (KeySearch *search = searches; search < searches + count; search++) {
            if (search == owner || (search->kind && asset_has_extension(search->kind, token)))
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

const char *key_scan_opening(Arena *arena, const char *path, const char *key)
{
    KeySearch search = {.key = key};
    scan(arena, path, &search, 1, OPENING_TOKENS);
    return search.values.count ? search.values.items[0] : NULL;
}
