#include "compilers/formats/text/entity_text.h"

/* Far above any engine's limit; it keeps the search for repeated keys short. */
enum { MOST_KEYS = 1024 };

typedef struct {
    Arena *arena;
    const uint8_t *at, *end;
    uint32_t line;
    Error *err;
} Scanner;

static bool refuse(const Scanner *scanner, const char *fault)
{
    error_set(scanner->err, ERROR_INPUT, "corrupt_level", "line %u of the entities lump: %s",
              scanner->line, fault);
    scanner->err->line = scanner->line;
    return false;
}

/* The next byte that is neither space nor comment, or 0 at the end. */
static uint8_t peek(Scanner *scanner)
{
    for (bool in_comment = false; scanner->at < scanner->end; scanner->at++) {
        uint8_t byte = *scanner->at;
        scanner->line += byte == '\n';
        if (byte == '\n' || byte == '\r')
            in_comment = false;
        else if (byte == '/' && scanner->at + 1 < scanner->end && scanner->at[1] == '/')
            in_comment = true;
        else if (byte > ' ' && !in_comment)
            return byte;
    }
    return 0;
}

static bool read_word(Scanner *scanner, const char **out, const char *expected)
{
    uint8_t first = peek(scanner);
    if (!first || first == '{' || first == '}')
        return refuse(scanner, expected);
    bool quoted = first == '"';
    const uint8_t *start = scanner->at + quoted, *stop = start;
    uint32_t breaks = 0;
    for (; stop < scanner->end && (quoted ? *stop != '"' : *stop > ' '); stop++)
        breaks += *stop == '\n';
    if (quoted && stop == scanner->end)
        return refuse(scanner, "a quotation mark is never closed");
    *out = arena_text(scanner->arena, (const char *)start, (size_t)(stop - start));
    scanner->at = stop + quoted;
    scanner->line += breaks;
    return true;
}

static bool read_entity(Scanner *scanner, Entity *out)
{
    if (*scanner->at++ != '{')
        return refuse(scanner, "expected the { that opens an entity");
    for (size_t count = 0; peek(scanner) != '}'; count++) {
        const char *key = NULL, *value = NULL;
        if (count == MOST_KEYS)
            return refuse(scanner, "an entity has more than 1024 keys");
        if (!read_word(scanner, &key, "expected a key, or the } that closes the entity")
            || !read_word(scanner, &value, "a key has no value"))
            return false;
        pairs_set(scanner->arena, &out->pairs, key, value);
    }
    scanner->at++;
    return true;
}

bool entity_text_read(Arena *arena, Bytes text, EntityList *out, Error *err)
{
    *out = (EntityList){0};
    if (!text.size)
        return true;
    size_t size = strnlen((const char *)text.data, text.size);
    Scanner scanner = {arena, text.data, text.data + size, 1, err};
    while (peek(&scanner)) {
        Entity entity = {0};
        if (!read_entity(&scanner, &entity))
            return false;
        LIST_PUSH(arena, out, entity);
    }
    return true;
}

static void write_word(Buffer *out, const char *word, char after)
{
    size_t length = strlen(word);
    uint8_t *to = buffer_extend(out, length + 3);
    *to++ = '"';
    for (size_t i = 0; i < length; i++)
        *to++ = word[i] == '"' ? '\'' : (uint8_t)word[i];
    *to++ = '"';
    *to = (uint8_t)after;
}

Bytes entity_text_write(Arena *arena, const EntityList *entities)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < entities->count; i++) {
        const PairList *pairs = &entities->items[i].pairs;
        buffer_text(&out, "{\n");
        for (size_t k = 0; k < pairs->count; k++) {
            write_word(&out, pairs->items[k].key, ' ');
            write_word(&out, pairs->items[k].value, '\n');
        }
        buffer_text(&out, "}\n");
    }
    buffer_u8(&out, 0);
    return buffer_bytes(&out);
}
