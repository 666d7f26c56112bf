/* libFuzzer's way in. The target is named by the environment. */
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *target = getenv("FUZZ_TARGET");
    if (!target || !fuzz_run(target, (Bytes){data, size})) {
        fputs("FUZZ_TARGET must name a target\n", stderr);
        _Exit(ERROR_USAGE);
    }
    return 0;
}
