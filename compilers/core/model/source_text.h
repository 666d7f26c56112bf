/* A text file being parsed, and the way from a byte offset in it to a line and column. Parsers
 * carry only offsets, so that counting lines costs nothing until somebody must be told. */
#pragma once
#include "base/bytes.h"

typedef struct {
    const char *name; /* for messages */
    Bytes bytes;
} SourceText;

typedef struct {
    uint32_t line, column; /* from 1; a column counts bytes */
    Bytes text;            /* of the line, without its ending */
} SourceLine;

/* Drops a UTF-8 byte order mark and a closing Ctrl-Z or NUL. Fails for a file that holds other
 * NUL bytes, which is binary or UTF-16, and for one of 4 GiB or more. */
bool source_text_open(const char *name, Bytes bytes, SourceText *out, Error *err);

/* LF, CRLF and a lone CR each end a line. */
SourceLine source_text_line(const SourceText *source, size_t offset);

/* The same, counting on from a line found earlier, which is quick for rising offsets. */
SourceLine source_text_line_after(const SourceText *source, SourceLine known, size_t offset);

/* The offset at which a line starts, or the file's size if it has fewer. */
size_t source_text_line_start(const SourceText *source, uint32_t line);

/* Sets an ERROR_INPUT with the code "syntax" at the offset, and returns false. */
bool source_text_error(const SourceText *source, size_t offset, Error *err, const char *format, ...)
    PRINTF_LIKE(4, 5);
