/* One source file, whatever its format. */
#pragma once
#include "compilers/core/model/findings.h"

/* Gives the map one more file, if it is text and within the limit on bytes. */
bool source_add_file(Map *map, const char *name, Bytes bytes, uint32_t *file, Error *err);

/* Adds the file to the map and reads its entities, the world first, without what its editor would
 * not export. The first file settles the map's dialect, unless that is set already. */
bool source_read(Map *map, const char *name, Bytes bytes, Findings *findings, MapEntityList *out,
                 Error *err);
