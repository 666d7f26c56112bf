#include "compilers/formats/kwalk.h"

#include "compilers/formats/records.h"

enum { VERSION = 1 };

Bytes kwalk_write(Arena *arena, const WalkFace *faces, size_t count)
{
    Buffer out = {.arena = arena};
    buffer_text(&out, "KRWL");
    buffer_u32(&out, VERSION);
    buffer_u32(&out, (uint32_t)count);
    for (const WalkFace *face = faces; face < faces + count; face++) {
        buffer_u8(&out, (uint8_t)face->rule);
        buffer_u32(&out, face->winding.count);
        for (uint32_t i = 0; i < face->winding.count; i++)
            buffer_vec3(&out, face->winding.points[i]);
        buffer_vec3(&out, face->normal);
        buffer_box(&out, winding_bounds(face->winding));
    }
    return buffer_bytes(&out);
}
