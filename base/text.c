#include "base/text.h"

#include "base/index_table.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

bool text_equal_any_case(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

bool text_starts_any_case(const char *text, const char *prefix)
{
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_any_case(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && text_equal_any_case(text + length - wanted, suffix);
}

uint64_t text_hash_any_case(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = index_key(hash + 1, (uint8_t)(*text >= 'A' && *text <= 'Z' ? *text | 0x20 : *text));
    return hash;
}

char *text_lower(Arena *arena, const char *text)
{
    char *lower = arena_text(arena, text, strlen(text));
    for (char *at = lower; *at; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at = (char)(*at - 'A' + 'a');
    return lower;
}

char *text_trimmed(Arena *arena, const char *text)
{
    static const char SPACE[] = " \t\r\n\f";
    text += strspn(text, SPACE);
    size_t length = strlen(text);
    while (length && strchr(SPACE, text[length - 1]))
        length--;
    return arena_text(arena, text, length);
}

const char *text_file_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++)
        if (*at == '/' || *at == '\\')
            name = at + 1;
    return name;
}

char *text_with_extension(Arena *arena, const char *path, const char *extension)
{
    const char *name = text_file_name(path), *dot = strrchr(name, '.');
    size_t length = dot && dot != name ? (size_t)(dot - path) : strlen(path);
    return arena_printf(arena, "%.*s%s", (int)length, path, extension);
}

/* The length of the well-formed sequence at `at`, or 0 (Unicode, table 3-7). */
static size_t sequence_length(const uint8_t *at)
{
    uint8_t lead = at[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xC2 || lead > 0xF4)
        return 0;
    uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (at[1] < low || at[1] > high)
        return 0;
    size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

const char *text_as_utf8(Arena *arena, const char *text)
{
    Buffer out = {.arena = arena};
    for (const uint8_t *at = (const uint8_t *)text; *at;) {
        size_t length = sequence_length(at);
        if (length) {
            buffer_append(&out, at, length);
        } else {
            buffer_u8(&out, 0xC0 | *at >> 6);
            buffer_u8(&out, 0x80 | (*at & 0x3F));
        }
        at += length ? length : 1;
    }
    return buffer_string(&out);
}

static const char *scan_digits(const char *at, const char *end, uint64_t *digits)
{
    while (at < end && *at >= '0' && *at <= '9')
        *digits = *digits * 10 + (uint64_t)(*at++ - '0');
    return at;
}

static const char *skip_sign(const char *at, const char *end)
{
    return at + (at < end && (*at == '-' || *at == '+'));
}

static const char *skip_exponent(const char *at, const char *end)
{
    if (at == end || (*at != 'e' && *at != 'E'))
        return at;
    uint64_t unused = 0;
    const char *first = skip_sign(at + 1, end), *after = scan_digits(first, end, &unused);
    return after > first ? after : at;
}

static const char *convert_slowly(const char *text, const char *end, double *value)
{
    char copy[400];
    size_t length = (size_t)(end - text);
    if (length >= sizeof copy)
        return NULL;
    memcpy(copy, text, length);
    copy[length] = '\0';
    *value = strtod(copy, NULL);
    return isfinite(*value) ? end : NULL;
}

const char *text_scan_number(const char *text, const char *end, double *value)
{
    static const double POWERS_OF_TEN[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                           1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13,
                                           1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    uint64_t digits = 0;
    const char *first = skip_sign(text, end), *at = scan_digits(first, end, &digits);
    size_t whole = (size_t)(at - first), decimals = 0;
    if (at < end && *at == '.') {
        const char *point = at;
        at = scan_digits(point + 1, end, &digits);
        decimals = (size_t)(at - point - 1);
    }
    if (whole + decimals == 0)
        return NULL;
    /* One division of two exact doubles rounds correctly (Clinger's fast path). */
    const char *after = skip_exponent(at, end);
    if (after != at || whole + decimals >= COUNT_OF(POWERS_OF_TEN) || digits >> 53)
        return convert_slowly(text, after, value);
    double magnitude = decimals ? (double)digits / POWERS_OF_TEN[decimals] : (double)digits;
    *value = *text == '-' ? -magnitude : magnitude;
    return at;
}

static bool is_separator(char letter)
{
    return letter == ' ' || (letter >= '\t' && letter <= '\r') || letter == ',' || letter == '('
           || letter == ')' || letter == '[' || letter == ']';
}

int text_numbers(const char *text, double *values, int most)
{
    if (!text)
        return 0;
    const char *end = text + strlen(text);
    for (int count = 0;; count++) {
        while (is_separator(*text))
            text++;
        if (text == end)
            return count;
        text = count < most ? text_scan_number(text, end, &values[count]) : NULL;
        if (!text || (text < end && !is_separator(*text)))
            return -1;
    }
}
