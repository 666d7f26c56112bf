/* Every code that a diagnostic, an error or an HTTP problem can have. A code is stable, so one that
 * is retired keeps its row. The docs explain each, and a test holds the source, this table and the
 * docs together. */
#pragma once
#include "base/error.h"

typedef enum {
    CODE_OF_COMPILER, /* `fail_on` may name it */
    CODE_OF_REPORT,   /* likewise, and a level that came compiled can draw it too */
    CODE_OF_SERVICE,  /* or of the client, or of an output folder */
} CodeOrigin;

typedef struct {
    const char *name;
    CodeOrigin origin;
    unsigned http_status; /* of a request that it refuses; 0 if that would be the service's fault */
} Code;

/* NULL if there is none. */
const Code *code_named(const char *name);
