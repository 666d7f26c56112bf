#include "compilers/formats/text/ron.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_NUMBER_BYTES = 400, MOST_SHOWN_BYTES = 24 };

typedef struct {
    RonDocument *document;
    const char *start, *at, *end;
    const char *open_comment; /* which ran to the end of the text */
    size_t values;
} Parser;

static Parser parser_of(RonDocument *document)
{
    const char *start = (const char *)document->source.bytes.data;
    return (Parser){document, start, start, start + document->source.bytes.size};
}

static uint32_t offset_of(const Parser *parser, const char *at)
{
    return (uint32_t)(at - parser->start);
}

static bool refuse_at(const Parser *parser, const char *at, const char *message)
{
    return source_text_error(&parser->document->source, offset_of(parser, at),
                             parser->document->err, "%s", message);
}

static char letter_at(const Parser *parser, size_t ahead)
{
    return ahead < (size_t)(parser->end - parser->at) ? parser->at[ahead] : '\0';
}

static bool take(Parser *parser, const char *text)
{
    size_t length = 0;
    while (text[length] && letter_at(parser, length) == text[length])
        length++;
    parser->at += text[length] ? 0 : length;
    return !text[length];
}

static void skip_block_comment(Parser *parser)
{
    const char *opening = parser->at - 2;
    size_t depth = 1;
    while (depth && parser->at < parser->end) {
        if (take(parser, "/*"))
            depth++;
        else if (take(parser, "*/"))
            depth--;
        else
            parser->at++;
    }
    parser->open_comment = depth ? opening : NULL;
}

/* The first byte of the next token; 0 at the end. */
static char peek(Parser *parser)
{
    for (;;) {
        char letter = letter_at(parser, 0);
        if (letter == ' ' || (letter >= '\t' && letter <= '\r'))
            parser->at++;
        else if (letter == '/' && take(parser, "//"))
            while (parser->at < parser->end && *parser->at != '\n' && *parser->at != '\r')
                parser->at++;
        else if (letter == '/' && take(parser, "/*"))
            skip_block_comment(parser);
        else
            return letter;
    }
}

static bool take_token(Parser *parser, char letter)
{
    bool found = peek(parser) == letter;
    parser->at += found;
    return found;
}

static const char *describe_next(Parser *parser)
{
    if (!peek(parser))
        return "the end of the file";
    if (take(parser, "\xC2\xA0")) {
        parser->at -= 2;
        return "a no-break space";
    }
    size_t length = 1;
    while (length < MOST_SHOWN_BYTES && !strchr(" \t\r\n,:()[]{}", letter_at(parser, length)))
        length++;
    return arena_printf(parser->document->arena, "`%.*s`", (int)length, parser->at);
}

static bool refuse(Parser *parser, const char *wanted)
{
    const char *found = describe_next(parser);
    if (parser->open_comment)
        return refuse_at(parser, parser->open_comment, "this comment is never closed");
    return refuse_at(
        parser, parser->at,
        arena_printf(parser->document->arena, "expected %s, but found %s", wanted, found));
}

static bool expect(Parser *parser, char letter)
{
    return take_token(parser, letter) || refuse(parser, (char[]){'`', letter, '`', '\0'});
}

static size_t word_length(const Parser *parser)
{
    size_t length = 0;
    for (unsigned char letter; (letter = letter_at(parser, length)); length++)
        if (letter != '_' && !(length ? isalnum(letter) : isalpha(letter)))
            break;
    return length;
}

/* NULL if no word is next. */
static const char *take_word(Parser *parser)
{
    size_t length = peek(parser) ? word_length(parser) : 0;
    parser->at += length;
    return length ? arena_text(parser->document->arena, parser->at - length, length) : NULL;
}

static bool take_hex(Parser *parser, int least, int most, uint32_t *out)
{
    int count = 0;
    for (*out = 0; count < most && isxdigit((unsigned char)letter_at(parser, 0)); count++) {
        char digit = *parser->at++;
        *out = *out * 16 + (uint32_t)(digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    return count >= least;
}

/* After `\u`: RON's {H...}, or JSON's four digits, which may be half of a pair. */
static bool take_code_point(Parser *parser, uint32_t *code)
{
    uint32_t low;
    if (take(parser, "{"))
        return take_hex(parser, 1, 6, code) && take(parser, "}");
    if (!take_hex(parser, 4, 4, code))
        return false;
    if (*code >> 10 != 0xD800 >> 10)
        return true;
    if (!take(parser, "\\u") || !take_hex(parser, 4, 4, &low) || low >> 10 != 0xDC00 >> 10)
        return false;
    *code = 0x10000 + ((*code & 0x3FF) << 10 | (low & 0x3FF));
    return true;
}

static void append_utf8(Buffer *out, uint32_t code)
{
    static const uint8_t LEADS[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_u8(out, (uint8_t)(LEADS[more] | code >> 6 * more));
    while (more--)
        buffer_u8(out, 0x80 | (code >> 6 * more & 0x3F));
}

static bool parse_escape(Parser *parser, Buffer *out)
{
    static const char LETTERS[] = "\"\\'/nrtbf0", MEANINGS[] = "\"\\'/\n\r\t\b\f";
    const char *backslash = parser->at - 1;
    char letter = letter_at(parser, 0);
    const char *known = letter ? strchr(LETTERS, letter) : NULL;
    uint32_t code = known ? (uint8_t)MEANINGS[known - LETTERS] : 0;
    parser->at += letter != '\0';
    if (!known && !(letter == 'x' && take_hex(parser, 2, 2, &code))
        && !(letter == 'u' && take_code_point(parser, &code) && code <= 0x10FFFF
             && code >> 11 != 0xD800 >> 11))
        return refuse_at(parser, backslash, "this is no escape; write a backslash as \\\\");
    /* Strings end at a NUL here, so that one takes the two bytes that C programs give it. */
    if (!code)
        buffer_text(out, "\xC0\x80");
    else if (letter == 'x')
        buffer_u8(out, (uint8_t)code);
    else
        append_utf8(out, code);
    return true;
}

static bool parse_raw_string(Parser *parser, const char **out)
{
    const char *opening = parser->at++;
    Buffer closing = {.arena = parser->document->arena};
    buffer_text(&closing, "\"");
    while (take(parser, "#"))
        buffer_text(&closing, "#");
    if (!take(parser, "\""))
        return refuse(parser, "the quote of a raw string");
    const char *end =
        memmem(parser->at, (size_t)(parser->end - parser->at), closing.data, closing.size);
    if (!end)
        return refuse_at(parser, opening, "this string is never closed");
    *out = arena_text(closing.arena, parser->at, (size_t)(end - parser->at));
    parser->at = end + closing.size;
    return true;
}

static bool opens_string(Parser *parser)
{
    char first = peek(parser), second = letter_at(parser, 1);
    return first == '"' || (first == 'r' && (second == '"' || second == '#'));
}

static bool parse_string(Parser *parser, const char **out)
{
    if (*parser->at == 'r')
        return parse_raw_string(parser, out);
    const char *opening = parser->at++;
    for (Buffer text = {.arena = parser->document->arena};;) {
        const char *run = parser->at;
        while (parser->at < parser->end && *parser->at != '"' && *parser->at != '\\')
            parser->at++;
        size_t length = (size_t)(parser->at - run);
        if (parser->at == parser->end)
            return refuse_at(parser, opening, "this string is never closed");
        bool ends = *parser->at++ == '"';
        if (text.size || !ends)
            buffer_append(&text, run, length);
        if (ends) {
            *out = text.size ? buffer_string(&text) : arena_text(text.arena, run, length);
            return true;
        }
        if (!parse_escape(parser, &text))
            return false;
    }
}

/* `digits` has no sign and no underscores. */
static bool convert_number(const char *digits, Ron *out)
{
    int base = digits[0] != '0' ? 0 : digits[1] == 'x' ? 16 : digits[1] == 'o' ? 8 : 0;
    base = digits[0] == '0' && digits[1] == 'b' ? 2 : base;
    if (base) {
        char *end;
        out->number = (double)strtoull(digits + 2, &end, base);
        out->is_integer = true;
        return !*end && isxdigit((unsigned char)digits[2]);
    }
    if (text_equal(digits, "inf") || text_equal(digits, "NaN")) {
        out->number = digits[0] == 'i' ? INFINITY : NAN;
        return true;
    }
    const char *end = text_scan_number(digits, digits + strlen(digits), &out->number);
    out->is_integer = digits + strspn(digits, "0123456789") == end;
    return end && (!*end || text_equal(end, "f32") || text_equal(end, "f64"));
}

static bool parse_number(Parser *parser, Ron *out)
{
    const char *start = parser->at;
    bool is_negative = take(parser, "-");
    if (!is_negative)
        take(parser, "+");
    char digits[MOST_NUMBER_BYTES];
    size_t length = 0;
    for (char letter; length + 1 < sizeof digits && (letter = letter_at(parser, 0)); parser->at++) {
        bool in_exponent = length && (digits[length - 1] | 0x20) == 'e' && strchr("+-", letter);
        if (isalnum((unsigned char)letter) || letter == '.' || in_exponent)
            digits[length++] = letter;
        else if (letter != '_' || !length)
            break;
    }
    digits[length] = '\0';
    out->kind = RON_NUMBER;
    if (!convert_number(digits, out)) {
        parser->at = start;
        return refuse(parser, "a number");
    }
    out->number = is_negative ? -out->number : out->number;
    return true;
}

static bool parse_value(Parser *parser, Ron *out, int depth);

static bool parse_key(Parser *parser, Ron *child)
{
    bool is_quoted = opens_string(parser);
    child->key_offset = offset_of(parser, parser->at);
    if (child->parent->kind == RON_MAP) {
        if (!(is_quoted ? parse_string(parser, &child->key) : refuse(parser, "a key in quotes")))
            return false;
    } else if (!(child->key = take_word(parser))) {
        return refuse(parser, "a field's name");
    }
    return expect(parser, ':');
}

static bool refuse_size(const Parser *parser)
{
    const RonDocument *document = parser->document;
    SourceLine line = source_text_line(&document->source, offset_of(parser, parser->at));
    error_set(document->err, ERROR_LIMIT, "map_limit",
              "a recipe's file may hold %d values, in brackets at most %d deep", RON_MOST_VALUES,
              RON_MOST_DEPTH);
    return error_locate(document->err, document->source.name, line.line, line.column);
}

static bool refuse_unclosed(Parser *parser, const Ron *value, char closing)
{
    const RonDocument *document = parser->document;
    return refuse(parser, arena_printf(document->arena, "a comma, or the `%c` for line %u", closing,
                                       source_text_line(&document->source, value->offset).line));
}

static bool parse_children(Parser *parser, Ron *out, RonKind kind, char closing, int depth)
{
    out->kind = (uint8_t)kind;
    for (Ron **link = &out->first; !take_token(parser, closing); link = &(*link)->next) {
        if (depth == RON_MOST_DEPTH || ++parser->values > RON_MOST_VALUES)
            return refuse_size(parser);
        Ron *child = *link = NEW(parser->document->arena, Ron, 1);
        child->parent = out;
        out->count++;
        if (((kind == RON_MAP || kind == RON_RECORD) && !parse_key(parser, child))
            || !parse_value(parser, child, depth + 1))
            return false;
        if (!take_token(parser, ',') && peek(parser) != closing)
            return refuse_unclosed(parser, out, closing);
    }
    return true;
}

static bool opens_field(Parser ahead)
{
    size_t length = peek(&ahead) ? word_length(&ahead) : 0;
    ahead.at += length;
    return length && peek(&ahead) == ':';
}

static bool parse_value(Parser *parser, Ron *out, int depth)
{
    char first = peek(parser);
    out->offset = offset_of(parser, parser->at);
    if (opens_string(parser)) {
        out->kind = RON_STRING;
        return parse_string(parser, &out->text);
    }
    if (take_token(parser, '['))
        return parse_children(parser, out, RON_LIST, ']', depth);
    if (take_token(parser, '{'))
        return parse_children(parser, out, RON_MAP, '}', depth);
    bool is_number_word = word_length(parser) == 3
                          && (!memcmp(parser->at, "inf", 3) || !memcmp(parser->at, "NaN", 3));
    if (is_number_word || (first && strchr("+-.0123456789", first)))
        return parse_number(parser, out);
    out->kind = RON_WORD;
    out->text = take_word(parser);
    if (take_token(parser, '('))
        return parse_children(parser, out, opens_field(*parser) ? RON_RECORD : RON_TUPLE, ')',
                              depth);
    return out->text || refuse(parser, "a value");
}

static bool parse_extension(Parser *parser)
{
    RonDocument *document = parser->document;
    Parser before = *parser;
    const char *name = take_word(parser);
    if (name && text_equal(name, "implicit_some"))
        document->implicit_some = true;
    else if (name && text_equal(name, "unwrap_variant_newtypes"))
        document->unwraps_variants = true;
    else if (!name
             || !(text_equal(name, "unwrap_newtypes") || text_equal(name, "explicit_struct_names")))
        return refuse(&before, "an extension such as implicit_some");
    return true;
}

static bool parse_extensions(Parser *parser)
{
    while (take_token(parser, '#')) {
        if (!expect(parser, '!') || !expect(parser, '['))
            return false;
        if (!peek(parser) || !take(parser, "enable"))
            return refuse(parser, "`enable`");
        if (!expect(parser, '('))
            return false;
        do {
            if (!parse_extension(parser))
                return false;
        } while (take_token(parser, ',') && peek(parser) != ')');
        if (!expect(parser, ')') || !expect(parser, ']'))
            return false;
    }
    return true;
}

bool ron_opens_record(const SourceText *source)
{
    Parser parser = parser_of(&(RonDocument){.source = *source});
    if (take_token(&parser, '{')) {
        if (!take_token(&parser, '"'))
            return false;
        parser.at += word_length(&parser);
        return take(&parser, "\"") && peek(&parser) == ':';
    }
    if (take(&parser, "#!["))
        return true;
    parser.at += word_length(&parser);
    return take_token(&parser, '(') && opens_field(parser);
}

bool ron_parse(Arena *arena, const SourceText *source, RonDocument *out, Error *err)
{
    *out = (RonDocument){arena, *source, NEW(arena, Ron, 1), .root_path = "", .err = err};
    Parser parser = parser_of(out);
    if (!parse_extensions(&parser) || !parse_value(&parser, out->root, 0))
        return false;
    const Ron *record = out->root->kind == RON_LIST ? out->root->first : out->root;
    out->is_json = record && record->kind == RON_MAP;
    return (!peek(&parser) && !parser.open_comment) || refuse(&parser, "the end of the file");
}

const Ron *ron_field(const Ron *value, const char *key)
{
    const Ron *child = ron_first(value);
    while (child && !(child->key && text_equal(child->key, key)))
        child = child->next;
    return child;
}

const char *ron_text(const Ron *value, const char *key)
{
    const Ron *field = ron_field(value, key);
    return field ? field->text : NULL;
}

double ron_number(const Ron *value, const char *key, double otherwise)
{
    const Ron *field = ron_field(value, key);
    return field ? field->number : otherwise;
}

bool ron_is(const Ron *value, const char *key, const char *word)
{
    const char *text = ron_text(value, key);
    return text && text_equal(text, word);
}
