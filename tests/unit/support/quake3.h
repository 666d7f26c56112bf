/* Sketches in Quake 3's dialect, for its own targets. */
#pragma once
#include "tests/unit/support/studio.h"

/* `script` is the content's one shader script. */
static inline Studio *quake3_start(void **state, const char *target, const char *script)
{
    Studio *studio = studio_start(state, DIALECT_QUAKE3);
    studio_option(studio, "target", target);
    studio_file(studio, "scripts/test.shader", bytes_of_text(script));
    return studio;
}

/* One piece that looks up: flat, but for its middle column, which is `bulge` above the rest. */
static inline void quake3_patch(Studio *studio, Box box, double bulge, const char *shader)
{
    Buffer text = {.arena = studio->arena};
    buffer_printf(&text, "{\npatchDef2\n{\n%s\n( 3 3 0 0 0 )\n(\n", shader);
    for (int column = 0; column < 3; column++) {
        buffer_text(&text, "(");
        for (int row = 0; row < 3; row++)
            buffer_printf(&text, " ( %g %g %g %d %d )", box.mins.x + box_size(box).x * column / 2,
                          box.mins.y + box_size(box).y * row / 2,
                          box.mins.z + (column == 1 ? bulge : 0), column, row);
        buffer_text(&text, " )\n");
    }
    buffer_text(&text, ")\n}\n}\n");
    sketch_text(studio->sketch, buffer_string(&text));
}

/* The only surface of that kind and shader, or the first; fails if there is none. */
static inline const Drawing *quake3_surface(const Level *level, DrawingKind kind,
                                            const char *shader)
{
    for (size_t i = 0; i < level->faces.count; i++)
        if (level->drawings.of_face[i].kind == kind
            && strcmp(level->materials.items[level->faces.items[i].mapping].name, shader) == 0)
            return &level->drawings.of_face[i];
    fail_msg("no surface has the shader %s", shader);
    return level->drawings.of_face;
}
