#include "compilers/pipeline/build/libraries.h"

#include "base/library.h"
#include "base/text.h"
#include "compilers/assets/forge/scene_reader.h"
#include "compilers/assets/timbre/sound_reader.h"
#include "compilers/formats/mapped.h"
#include "compilers/pipeline/project/archive_reader.h"

#include <inttypes.h>
#include <link.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const struct {
    const char *stage, *file;
} LOADED_ON_DEMAND[] = {{"unpack", ARCHIVE_READER_LIBRARY},
                        {"timbre", SOUND_READER_LIBRARY},
                        {"forge", SCENE_READER_LIBRARY}};

typedef struct {
    MappedFiles mapped;
    uint64_t sum; /* so that the order of loading does not matter */
} Tally;

static bool hash_piece(void *hash, Bytes piece)
{
    *(uint64_t *)hash = XXH3_64bits_withSeed(piece.data, piece.size, *(uint64_t *)hash);
    return true;
}

/* The program itself and the kernel's vDSO have no path, and count for nothing. */
static int add_library(struct dl_phdr_info *library, size_t size, void *context)
{
    (void)size;
    Tally *tally = context;
    Bytes file;
    uint64_t hash = 0;
    if (strchr(library->dlpi_name, '/')
        && mapped_open(&tally->mapped, library->dlpi_name, &file, &(Error){0}))
        mapped_pour(file, true, hash_piece, &hash);
    mapped_close(&tally->mapped);
    tally->sum += hash;
    return 0;
}

bool libraries_are_loaded_by(const char *stage)
{
    for (size_t i = 0; i < COUNT_OF(LOADED_ON_DEMAND); i++)
        if (text_equal(stage, LOADED_ON_DEMAND[i].stage))
            return true;
    return false;
}

const char *libraries_identity(Arena *arena, const char *stage)
{
    /* One that is absent fails only the task that needs it. */
    for (size_t i = 0; i < COUNT_OF(LOADED_ON_DEMAND); i++)
        if (!stage || text_equal(stage, LOADED_ON_DEMAND[i].stage))
            library_load(LOADED_ON_DEMAND[i].file, &(LibraryFunction){0}, "system", &(Error){0});
    Tally tally = {{arena}};
    dl_iterate_phdr(add_library, &tally);
    return arena_printf(arena, "%016" PRIx64, tally.sum);
}
