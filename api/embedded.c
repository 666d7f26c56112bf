/* Files that are built into the daemon. The paths are from the root of the repository. */
#include "api/routes.h"

#define EMBED(name, path) \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n" \
            ".incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(EMBEDDED_OPENAPI, "api/openapi.json");
