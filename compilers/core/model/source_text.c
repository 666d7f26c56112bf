#include "compilers/core/model/source_text.h"

#include <stdarg.h>
#include <stdio.h>

enum { CONTROL_Z = 0x1A };

bool source_text_open(const char *name, Bytes bytes, SourceText *out, Error *err)
{
    if (bytes.size >= UINT32_MAX) {
        error_set(err, ERROR_LIMIT, "file_too_large", "a text file may have at most 4 GiB");
        return error_locate(err, name, 0, 0);
    }
    bytes = bytes_after_mark(bytes);
    while (bytes.size && (bytes.data[bytes.size - 1] == CONTROL_Z || !bytes.data[bytes.size - 1]))
        bytes.size--;
    *out = (SourceText){name, bytes.size ? bytes : bytes_of_text("")};
    if (memchr(out->bytes.data, 0, out->bytes.size)) {
        error_set(err, ERROR_INPUT, "not_text",
                  "the file holds NUL bytes, so it is binary or UTF-16; save it as UTF-8 text");
        return error_locate(err, name, 0, 0);
    }
    return true;
}

static bool ends_line(Bytes bytes, size_t at)
{
    return bytes.data[at] == '\n'
           || (bytes.data[at] == '\r' && (at + 1 == bytes.size || bytes.data[at + 1] != '\n'));
}

SourceLine source_text_line_after(const SourceText *source, SourceLine known, size_t offset)
{
    Bytes bytes = source->bytes;
    bool usable = known.line && (size_t)(known.text.data - bytes.data) <= offset;
    size_t start = usable ? (size_t)(known.text.data - bytes.data) : 0;
    uint32_t line = usable ? known.line : 1;
    offset = offset < bytes.size ? offset : bytes.size;
    for (size_t at = start; at < offset; at++) {
        if (bytes.data[at] <= '\r' && ends_line(bytes, at)) {
            line++;
            start = at + 1;
        }
    }
    size_t end = start;
    while (end < bytes.size && bytes.data[end] != '\n' && bytes.data[end] != '\r')
        end++;
    return (SourceLine){line, (uint32_t)(offset - start + 1), {bytes.data + start, end - start}};
}

SourceLine source_text_line(const SourceText *source, size_t offset)
{
    return source_text_line_after(source, (SourceLine){0}, offset);
}

size_t source_text_line_start(const SourceText *source, uint32_t line)
{
    size_t at = 0;
    for (; line > 1 && at < source->bytes.size; at++)
        line -= ends_line(source->bytes, at);
    return at;
}

bool source_text_error(const SourceText *source, size_t offset, Error *err, const char *format, ...)
{
    char message[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    SourceLine line = source_text_line(source, offset);
    error_set(err, ERROR_INPUT, "syntax", "%s", message);
    return error_locate(err, source->name, line.line, line.column);
}
