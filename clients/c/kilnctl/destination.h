/* Where a build's files go, and which of them: the flags that `build`, `merge` and `get` share. */
#pragma once
#include "clients/c/kilnctl/remote.h"

extern const Flag OUTPUT_FLAG, INSTALL_FLAG, ARTIFACT_FLAG;
#define DESTINATION_FLAGS &OUTPUT_FLAG, &INSTALL_FLAG, &ARTIFACT_FLAG

typedef struct {
    const char *output, *game; /* one of them may be NULL */
} Destination;

/* Refuses what would otherwise show only once the build is done. */
bool destination_read(Remote *remote, Destination *out, Error *err);

/* Gives the client the names of --artifact, and returns how many there are. */
size_t destination_name_artifacts(Remote *remote);

KilnStatus destination_fill(Remote *remote, const Destination *destination, const char *id);
