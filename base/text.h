/* Small questions about strings. Case is ASCII's, whatever the locale. */
#pragma once
#include "base/bytes.h"

bool text_equal(const char *a, const char *b);
bool text_equal_any_case(const char *a, const char *b);
bool text_starts_any_case(const char *text, const char *prefix);
bool text_ends_any_case(const char *text, const char *suffix);
uint64_t text_hash_any_case(const char *text);
char *text_lower(Arena *arena, const char *text);

/* Without the white space at either end. */
char *text_trimmed(Arena *arena, const char *text);

/* What follows the last slash or backslash. */
const char *text_file_name(const char *path);

/* `path` with `extension` (such as ".kbsp", or "") in place of its own. */
char *text_with_extension(Arena *arena, const char *path, const char *extension);

/* Valid UTF-8, in which each invalid byte has become the code point of its value. Maps are
 * bytes, while events and compiled Kerosene levels must be UTF-8. */
const char *text_as_utf8(Arena *arena, const char *text);

/* Reads one finite decimal number at `text`, which ends at `end`. Returns where it stopped, or
 * NULL if no number is there. Exact, and much faster than strtod on a map's short numbers. */
const char *text_scan_number(const char *text, const char *end, double *value);

/* Reads a list of numbers, in which `[ ] ( ) ,` count as spaces. Returns how many the text holds,
 * or -1 if it holds anything else or more than `most`. NULL holds none. */
int text_numbers(const char *text, double *values, int most);
