#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifndef EDQUOT /* on Windows */
#define EDQUOT ENOSPC
#endif

bool error_set(Error *err, ErrorKind kind, const char *code, const char *format, ...)
{
    /* Built aside, because the arguments may point into the error being replaced. */
    Error fresh = {.kind = kind};
    snprintf(fresh.code, sizeof fresh.code, "%s", code);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *err = fresh;
    return false;
}

bool error_from_errno(Error *err, const char *format, ...)
{
    const char *cause = strerror(errno);
    const char *code = errno == ENOSPC || errno == EDQUOT ? "disk_full" : "system";
    char what[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    return error_set(err, ERROR_SERVER, code, "%s: %s", what, cause);
}

bool error_locate(Error *err, const char *file, uint32_t line, uint32_t column)
{
    snprintf(err->file, sizeof err->file, "%s", file ? file : "");
    err->line = line;
    err->column = column;
    return false;
}
