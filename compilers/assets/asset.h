/* What Alchemy, Timbre and Forge have in common. A project's files are first turned into orders,
 * which decodes nothing. Then each order is compiled on its own, from just the files that it names,
 * so it can be cached and run anywhere. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/entity.h"
#include "contract/event.h"
#include "contract/options.h"

/* A copy is of a file that the engine reads as it is. */
typedef enum { ASSET_TEXTURE, ASSET_MATERIAL, ASSET_SOUND, ASSET_MODEL, ASSET_COPY } AssetClass;

/* All paths here are from the content root, and spelled as they are on disk. */
typedef struct {
    AssetClass class;
    const char *output; /* such as "materials/walls/brick.ktex" */
    TextList sources;   /* every file that it reads, the main one first; none if it is generated */
    const char *origin; /* the file that a message should name; NULL for the developer set */
    const char *settings; /* all else that decides its bytes, as KeyValues text */
    uint64_t weight;      /* about how many bytes it holds once decoded */
} AssetOrder;

typedef LIST(AssetOrder) AssetOrders;

/* Errors and warnings, each with its `file`. */
typedef LIST(Diagnostic) AssetProblems;

void asset_refuse(Arena *arena, AssetProblems *problems, const char *code, const char *file,
                  const char *format, ...) PRINTF_LIKE(5, 6);
void asset_warn(Arena *arena, AssetProblems *problems, const char *code, const char *file,
                const char *format, ...) PRINTF_LIKE(5, 6);
void asset_refuse_for(Arena *arena, AssetProblems *problems, const char *file, const Error *cause);

/* Each compiler's find_orders adds its orders to one of these, with the faults that show without
 * decoding. Two orders may name one output. */
typedef struct {
    Arena *arena;
    const Options *options;
    const char *root; /* on disk */
    TextList files;   /* all that lie in it, sorted */
    AssetOrders orders;
    AssetProblems problems;
} AssetScan;

/* maps, art, sound and so on, in any case. */
bool asset_is_content_folder(const char *name);

/* Whether the path lies in the folder and has one of the extensions, a list that ends with NULL. */
bool asset_is_source(const char *path, const char *folder, const char *const *extensions);

uint64_t asset_file_bytes(const AssetScan *scan, const char *path);

/* An order with `source` as its origin and only file, and that file's size as its weight. */
AssetOrder asset_order(const AssetScan *scan, AssetClass class, const char *source,
                       const char *output, const char *settings);

typedef struct {
    Bytes data;
    AssetProblems problems;
    Error fault; /* of the machine, not of the asset; its kind is ERROR_NONE if there was none */
} AssetResult;

bool asset_has_failed(const AssetResult *result);

/* What a compiler is given. */
typedef struct {
    Arena *arena, *scratch; /* for the result, and for all else */
    const char *root;
    const AssetOrder *order;
    Bytes source; /* the main one */
    PairList settings;
    AssetResult result;
} AssetWork;
