/* Writing glTF 2.0 in its binary container. The caller describes things in the format's own JSON,
 * and this keeps the arrays that number them and the one buffer that holds their data. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

#include <jansson.h>

typedef enum { GLB_BYTE = 5121, GLB_SHORT = 5123, GLB_INTEGER = 5125, GLB_FLOAT = 5126 } GlbNumber;
enum { GLB_LINES = 1, GLB_TRIANGLES = 4 };

typedef struct {
    Arena *arena;
    json_t *document;
    LIST(Bytes) pieces; /* of the buffer; borrowed until glb_finish */
    size_t size;
} Glb;

/* Vertices that lie one after another, each `stride` bytes long, which is a multiple of 4. */
typedef struct {
    int view;
    const uint8_t *data;
    size_t count, stride;
} GlbVertices;

Glb glb_start(Arena *arena);

/* Releases the document. */
Bytes glb_finish(Glb *glb);

/* Appends to a top-level array, such as "meshes", and returns the index. Takes over `item`. */
int glb_add(Glb *glb, const char *array, json_t *item);

/* A scene whose one root takes map units with Z up to metres with Y up. Takes over both values;
 * `extras` may be NULL. */
void glb_add_scene(Glb *glb, const char *name, json_t *children, json_t *extras);

/* From a PNG or JPEG file. One that `repeats` has mipmaps; any other is clamped and has none. */
int glb_add_texture(Glb *glb, Bytes file, bool repeats);

/* None of what follows may be empty. */
GlbVertices glb_add_vertices(Glb *glb, const void *data, size_t count, size_t stride);

/* These return accessors. `offset` is that of the member in a vertex, and `width` is 1 to 4. */
int glb_add_attribute(Glb *glb, GlbVertices vertices, size_t offset, GlbNumber number, int width,
                      bool normalised);
int glb_add_positions(Glb *glb, GlbVertices vertices, size_t offset);
int glb_add_indices(Glb *glb, const uint32_t *indices, size_t count);
int glb_add_table(Glb *glb, const void *data, size_t count, GlbNumber number, int width);
