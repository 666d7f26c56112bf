/* Errors as values. A call that can fail returns false and fills an Error. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Whose fault a failure is. The values are the exit codes of every program. */
typedef enum {
    ERROR_NONE = 0,
    ERROR_INPUT = 1,
    ERROR_USAGE = 2,
    ERROR_LIMIT = 3,
    ERROR_SERVER = 4,
} ErrorKind;

/* Owns its text, so it may outlive whatever it speaks of. */
typedef struct {
    ErrorKind kind;
    char code[48]; /* stable, lower_snake_case */
    char message[512];
    char file[512];        /* empty when no file is at fault */
    uint32_t line, column; /* from 1; 0 when unknown */
    bool reported; /* its diagnostics have been sent already, so only the exit code is due */
} Error;

/* These three return false, so that a caller can `return error_set(...)`. */
bool error_set(Error *err, ErrorKind kind, const char *code, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* An ERROR_SERVER with the code "system" or "disk_full", ending in ": " and the text of errno. */
bool error_from_errno(Error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Says where an error that is already set lies. */
bool error_locate(Error *err, const char *file, uint32_t line, uint32_t column);
