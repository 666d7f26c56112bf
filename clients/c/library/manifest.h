/* A build's manifest.json, which lists every other artifact. */
#pragma once
#include "clients/c/library/client.h"

#define MANIFEST_NAME "manifest.json"
#define SIGNATURE_SUFFIX ".minisig"

typedef struct {
    const char *name; /* one plain file name */
    const char *sha256;
} Subject;

typedef struct {
    const char *build;
    LIST(Subject) subjects;
    const char *upload_sha256; /* of the archive that was built; NULL if it was none */
    TextList sources;
    const char *target, *map_name; /* options; NULL unless they were given */
    bool is_check;
} Manifest;

/* Checks the signature, and only then reads the text. `build` may be NULL for any. */
bool manifest_read(KilnClient *client, Bytes text, const char *signature, const char *build,
                   Manifest *out);

/* Checks a file, by its digest, against the manifest and against its own signature. */
bool manifest_check(KilnClient *client, const Manifest *manifest, const Subject *subject,
                    const Digest *digest, const char *signature);

/* NULL if it lists no such file. */
const Subject *manifest_find(const Manifest *manifest, const char *name);

/* The names of the folder's files that have a signature beside them, there or not. */
TextList signed_names(Arena *arena, const char *folder);
