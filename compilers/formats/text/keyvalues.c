#include "compilers/formats/text/keyvalues.h"

#include "base/text.h"
#include "contract/map_limits.h"

typedef enum { TOKEN_END, TOKEN_OPEN, TOKEN_CLOSE, TOKEN_TEXT, TOKEN_UNCLOSED } TokenKind;

typedef struct {
    TokenKind kind;
    uint32_t offset;
    const char *text;
} Token;

typedef struct {
    Arena *arena;
    const SourceText *source;
    const char *start, *at, *end;
    /* Where the next token's text goes. Each has a delimiter beside it, or the end of the file,
     * so all of them with their NULs fit in one byte more than the source. */
    char *store;
    bool escapes;
    /* A string that swallows a line break and stops where a word starts is legal, but is the
     * likeliest cause of a later error. */
    const char *first_runaway_string;
    const char *open_comment;
    Error *err;
} Parser;

static bool is_space(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static bool starts_with(const Parser *parser, const char *at, char first, char second)
{
    return at + 1 < parser->end && at[0] == first && at[1] == second;
}

/* The comment starts at `at`, with as many bytes as it ends with. */
static const char *past(Parser *parser, const char *at, const char *closer)
{
    size_t length = strlen(closer);
    const char *found = memmem(at + length, (size_t)(parser->end - at) - length, closer, length);
    /* A conditional is a word or two, so one that holds a brace has lost its end. */
    if (!parser->open_comment && (!found || (*at == '[' && memchr(at, '{', (size_t)(found - at)))))
        parser->open_comment = at;
    return found ? found + length : parser->end;
}

static void skip_blanks(Parser *parser)
{
    const char *at = parser->at, *end = parser->end;
    while (at < end) {
        if (is_space(*at)) {
            at++;
        } else if (*at == '[') {
            at = past(parser, at, "]");
        } else if (starts_with(parser, at, '/', '*')) {
            at = past(parser, at, "*/");
        } else if (starts_with(parser, at, '/', '/')) {
            while (at < end && *at != '\n' && *at != '\r')
                at++;
        } else {
            break;
        }
    }
    parser->at = at;
}

/* What the backslash at `at` and the next byte stand for, or 0 if it is just a backslash. A quote
 * that ends its line closes the string: that is a folder's name, typed by hand. */
static char escaped(const Parser *parser, const char *at)
{
    if (!parser->escapes || at + 1 == parser->end)
        return 0;
    if (at[1] == '"')
        return at + 2 == parser->end || at[2] == '\n' || at[2] == '\r' ? 0 : '"';
    return (char)(at[1] == 'n' ? '\n' : at[1] == 't' ? '\t' : at[1] == '\\' ? '\\' : 0);
}

static TokenKind read_quoted(Parser *parser)
{
    const char *at = parser->at + 1, *end = parser->end;
    char *out = parser->store;
    bool broken = false;
    for (; at < end && *at != '"'; at++) {
        char letter = *at;
        if (letter == '\\' && escaped(parser, at)) {
            letter = escaped(parser, at++);
        } else if (letter == '\r' || letter == '\n') {
            at += starts_with(parser, at, '\r', '\n');
            letter = '\n';
            broken = true;
        }
        *out++ = letter;
    }
    if (broken && !parser->first_runaway_string && (at + 1 >= end || !is_space(at[1])))
        parser->first_runaway_string = parser->at;
    parser->store = out;
    parser->at = at + (at < end);
    return at < end ? TOKEN_TEXT : TOKEN_UNCLOSED;
}

static TokenKind read_bare(Parser *parser)
{
    const char *at = parser->at;
    while (at < parser->end && !is_space(*at) && *at != '{' && *at != '}' && *at != '"'
           && *at != '[' && !starts_with(parser, at, '/', '/'))
        *parser->store++ = *at++;
    parser->at = at;
    return TOKEN_TEXT;
}

static Token next_token(Parser *parser)
{
    skip_blanks(parser);
    Token token = {TOKEN_END, (uint32_t)(parser->at - parser->start), parser->store};
    if (parser->at == parser->end)
        return token;
    if (*parser->at == '{' || *parser->at == '}') {
        token.kind = *parser->at++ == '{' ? TOKEN_OPEN : TOKEN_CLOSE;
        return token;
    }
    token.kind = *parser->at == '"' ? read_quoted(parser) : read_bare(parser);
    *parser->store++ = '\0';
    return token;
}

static bool refuse(const Parser *parser, uint32_t offset, const char *format, const char *name)
{
    if (parser->first_runaway_string)
        return source_text_error(
            parser->source, (size_t)(parser->first_runaway_string - parser->start), parser->err,
            "this string runs past the end of its line: is a quote missing?");
    if (parser->open_comment)
        return source_text_error(
            parser->source, (size_t)(parser->open_comment - parser->start), parser->err,
            "this is not closed where it should be, so it makes a comment of the lines after it");
    return source_text_error(parser->source, offset, parser->err, format, name);
}

static bool parse_body(Parser *parser, Block *block, int depth);

static bool parse_child(Parser *parser, Token name, Block **link, int depth)
{
    if (depth == MAP_MOST_BLOCK_DEPTH)
        return refuse(parser, name.offset, "\"%.40s\" nests blocks more than 64 deep", name.text);
    *link = NEW(parser->arena, Block, 1);
    **link = (Block){.name = name.text, .offset = name.offset};
    return parse_body(parser, *link, depth + 1);
}

static bool parse_body(Parser *parser, Block *block, int depth)
{
    for (Block **link = &block->first_child;;) {
        Token key = next_token(parser);
        if (key.kind == (depth ? TOKEN_CLOSE : TOKEN_END))
            return true;
        if (key.kind == TOKEN_END)
            return refuse(parser, block->offset, "the block \"%.40s\" is never closed",
                          block->name);
        if (key.kind == TOKEN_CLOSE)
            return refuse(parser, key.offset, "this %s closes no block", "}");
        if (key.kind == TOKEN_OPEN)
            return refuse(parser, key.offset, "this %s has no name before it", "{");

        Token value = key.kind == TOKEN_TEXT ? next_token(parser) : key;
        if (value.kind == TOKEN_TEXT) {
            LIST_PUSH(parser->arena, &block->pairs, (Pair){key.text, value.text, key.offset});
        } else if (value.kind == TOKEN_OPEN) {
            if (!parse_child(parser, key, link, depth))
                return false;
            link = &(*link)->next;
        } else if (value.kind == TOKEN_UNCLOSED) {
            return refuse(parser, value.offset, "this string has no closing %s", "quote");
        } else {
            return refuse(parser, key.offset, "the key \"%.40s\" has no value", key.text);
        }
    }
}

static bool parse(Arena *arena, const SourceText *source, bool escapes, Block *root, Error *err)
{
    const char *start = source->bytes.size ? (const char *)source->bytes.data : "";
    Parser parser = {.arena = arena,
                     .source = source,
                     .start = start,
                     .at = start,
                     .end = start + source->bytes.size,
                     .store = arena_take(arena, source->bytes.size + 1, 1),
                     .escapes = escapes,
                     .err = err};
    *root = (Block){.name = ""};
    bool ok = parse_body(&parser, root, 0);
    root->open_comment = parser.open_comment ? (uint32_t)(parser.open_comment - start) : 0;
    return ok;
}

bool keyvalues_parse(Arena *arena, const SourceText *source, Block *root, Error *err)
{
    return parse(arena, source, true, root, err);
}

bool keyvalues_parse_verbatim(Arena *arena, const SourceText *source, Block *root, Error *err)
{
    return parse(arena, source, false, root, err);
}

const Block *block_child(const Block *block, const char *name)
{
    const Block *child = block->first_child;
    while (child && !text_equal(child->name, name))
        child = child->next;
    return child;
}

static void indent(Buffer *out, int depth)
{
    memset(buffer_extend(out, (size_t)depth), '\t', (size_t)depth);
}

static void write_quoted(Buffer *out, const char *text)
{
    static const char SPECIAL[] = "\"\\\n\t", ESCAPES[] = "\"\\nt";
    buffer_u8(out, '"');
    for (const char *at = text_as_utf8(out->arena, text); *at; at++) {
        const char *special = strchr(SPECIAL, *at);
        if (special)
            buffer_u8(out, '\\');
        buffer_u8(out, (uint8_t)(special ? ESCAPES[special - SPECIAL] : *at));
    }
    buffer_u8(out, '"');
}

void keyvalues_write_pair(Buffer *out, int depth, const char *key, const char *value)
{
    indent(out, depth);
    write_quoted(out, key);
    buffer_u8(out, ' ');
    write_quoted(out, value);
    buffer_u8(out, '\n');
}

void keyvalues_write_pairs(Buffer *out, int depth, const PairList *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        keyvalues_write_pair(out, depth, pairs->items[i].key, pairs->items[i].value);
}

void keyvalues_open_block(Buffer *out, int depth, const char *name)
{
    indent(out, depth);
    buffer_printf(out, "%s\n", name);
    indent(out, depth);
    buffer_text(out, "{\n");
}

void keyvalues_close_block(Buffer *out, int depth)
{
    indent(out, depth);
    buffer_text(out, "}\n");
}

void entity_write_keys(Buffer *out, const Entity *entity)
{
    keyvalues_write_pairs(out, 1, &entity->pairs);
    if (entity->connections.count) {
        keyvalues_open_block(out, 1, "connections");
        keyvalues_write_pairs(out, 2, &entity->connections);
        keyvalues_close_block(out, 1);
    }
}

Bytes entities_write(Arena *arena, const EntityList *entities)
{
    Buffer out = {.arena = arena};
    for (size_t i = 0; i < entities->count; i++) {
        keyvalues_open_block(&out, 0, "entity");
        entity_write_keys(&out, &entities->items[i]);
        keyvalues_close_block(&out, 0);
    }
    return buffer_bytes(&out);
}

bool entities_read(Arena *arena, Bytes text, EntityList *out, Error *err)
{
    SourceText source;
    Block root;
    *out = (EntityList){0};
    if (!source_text_open("entities", text, &source, err)
        || !keyvalues_parse(arena, &source, &root, err))
        return error_set(err, ERROR_INPUT, "corrupt_level", "line %u of the entities lump: %s",
                         err->line, err->message);
    for (const Block *block = root.first_child; block; block = block->next) {
        const Block *wires = block_child(block, "connections");
        if (text_equal(block->name, "entity"))
            LIST_PUSH(arena, out, (Entity){block->pairs, wires ? wires->pairs : (PairList){0}});
    }
    return true;
}
