#include "compilers/formats/text/map_scanner.h"

#include "base/text.h"

MapScanner scanner_open(Arena *arena, const SourceText *source, Error *err)
{
    const char *start = (const char *)source->bytes.data;
    return (MapScanner){arena, source, start, start, start + source->bytes.size, err};
}

static bool is_blank(char letter)
{
    return (unsigned char)letter <= ' ';
}

static const char *line_end(const char *at, const char *end)
{
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

char scanner_peek(MapScanner *scanner)
{
    const char *at = scanner->at, *end = scanner->end;
    for (; at < end; at++) {
        if (is_blank(*at))
            continue;
        if (*at != ';' && (*at != '/' || at + 1 == end || at[1] != '/'))
            break;
        at = line_end(at, end) - 1;
    }
    scanner->at = at;
    return (char)(at < end ? *at : 0);
}

char scanner_peek_in_line(MapScanner *scanner)
{
    while (scanner->at < scanner->end && (*scanner->at == ' ' || *scanner->at == '\t'))
        scanner->at++;
    return (char)(scanner->at < scanner->end ? *scanner->at : 0);
}

uint32_t scanner_offset(const MapScanner *scanner)
{
    return (uint32_t)(scanner->at - scanner->start);
}

static size_t word_length(const MapScanner *scanner)
{
    const char *at = scanner->at;
    while (at < scanner->end && !is_blank(*at))
        at++;
    return (size_t)(at - scanner->at);
}

bool scanner_refuse(MapScanner *scanner, const char *wanted)
{
    if (!scanner_peek(scanner))
        return source_text_error(scanner->source, scanner_offset(scanner), scanner->err,
                                 "expected %s, but the file ends: was it cut short?", wanted);
    size_t length = word_length(scanner);
    return source_text_error(scanner->source, scanner_offset(scanner), scanner->err,
                             "expected %s, but found \"%.*s\"", wanted,
                             (int)(length < 40 ? length : 40), scanner->at);
}

bool scanner_expect(MapScanner *scanner, char letter)
{
    if (scanner_peek(scanner) != letter)
        return scanner_refuse(scanner, (char[]){'"', letter, '"', 0});
    scanner->at++;
    return true;
}

static bool ends_number(char letter)
{
    return is_blank(letter) || letter == ')' || letter == ']' || letter == '(' || letter == '}'
           || letter == '/';
}

bool scanner_numbers(MapScanner *scanner, double *values, int count)
{
    for (int i = 0; i < count; i++) {
        scanner_peek(scanner);
        const char *after = text_scan_number(scanner->at, scanner->end, &values[i]);
        if (!after || (after < scanner->end && !ends_number(*after))) {
            scanner_refuse(scanner, after && *after == ','
                                        ? "a number with a point for its decimals"
                                        : "a number");
            return false;
        }
        scanner->at = after;
    }
    return true;
}

bool scanner_bracketed(MapScanner *scanner, const char *brackets, double *values, int count)
{
    return scanner_expect(scanner, brackets[0]) && scanner_numbers(scanner, values, count)
           && scanner_expect(scanner, brackets[1]);
}

/* The last quote of a line closes its string even after a backslash, which then ends a path. */
static bool is_escaped_quote(const char *at, const char *end)
{
    return at + 2 < end && at[0] == '\\' && at[1] == '"'
           && memchr(at + 2, '"', (size_t)(line_end(at + 2, end) - (at + 2)));
}

static bool read_string(MapScanner *scanner, bool is_name, const char **out)
{
    const char *first = scanner->at + 1, *at = first, *end = scanner->end;
    while (at < end && *at != '"')
        at += is_escaped_quote(at, end) || (is_name && at + 1 < end && *at == '\\' && at[1] == '\\')
                  ? 2
                  : 1;
    /* A value may span lines, but one that stops where a word starts has lost its own quote. */
    if (at >= end || (line_end(first, at) < at && at + 1 < end && !is_blank(at[1])))
        return source_text_error(scanner->source, scanner_offset(scanner), scanner->err,
                                 "this string has no closing quote");
    char *text = arena_take(scanner->arena, (size_t)(at - first) + 1, 1);
    *out = text;
    for (const char *from = first; from < at; from++) {
        from += from + 1 < at
                && ((*from == '\\' && (from[1] == '"' || (is_name && from[1] == '\\')))
                    || (*from == '\r' && from[1] == '\n'));
        *text++ = (char)(*from == '\r' ? '\n' : *from);
    }
    *text = '\0';
    scanner->at = at + 1;
    return true;
}

bool scanner_string(MapScanner *scanner, const char **out)
{
    if (scanner_peek(scanner) == '"')
        return read_string(scanner, false, out);
    scanner_refuse(scanner, "a value in quotes");
    return false;
}

bool scanner_word(MapScanner *scanner, Word *out)
{
    char next = scanner_peek(scanner);
    *out = (Word){scanner->at, word_length(scanner)};
    if (next != '"') {
        scanner->at += out->length;
        return next || scanner_refuse(scanner, "a texture's name");
    }
    if (!read_string(scanner, true, &out->text))
        return false;
    out->length = strlen(out->text);
    return true;
}
