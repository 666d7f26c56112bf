/* The words, numbers and strings of a Quake-family .map. Its text is bytes, and what a byte means
 * depends on what is due, so the reader asks for each token by kind. */
#pragma once
#include "compilers/core/model/source_text.h"

typedef struct {
    Arena *arena;
    const SourceText *source;
    const char *start, *at, *end;
    Error *err;
} MapScanner;

typedef struct {
    const char *text; /* not ended by a NUL */
    size_t length;
} Word;

MapScanner scanner_open(Arena *arena, const SourceText *source, Error *err);

/* Skips blanks and comments, and gives the next byte without taking it; 0 at the end. */
char scanner_peek(MapScanner *scanner);

/* The same, within the line and without skipping a comment. */
char scanner_peek_in_line(MapScanner *scanner);

uint32_t scanner_offset(const MapScanner *scanner);

/* Fails with "expected `wanted`, but found ..." at the next token. */
bool scanner_refuse(MapScanner *scanner, const char *wanted);

bool scanner_expect(MapScanner *scanner, char letter);
bool scanner_numbers(MapScanner *scanner, double *values, int count);

/* Numbers between two brackets, such as "()". */
bool scanner_bracketed(MapScanner *scanner, const char *brackets, double *values, int count);

/* A key or value. Backslashes are kept, except before a quote inside the line. */
bool scanner_string(MapScanner *scanner, const char **out);

/* A texture's name or a keyword: all up to the next blank, or a quoted string. */
bool scanner_word(MapScanner *scanner, Word *out);
