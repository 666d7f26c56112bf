#include "compilers/formats/kerosene/kwalk.h"

#include "compilers/formats/records.h"

enum { VERSION = 1, POINT_BYTES = 12, LEAST_FACE_BYTES = 41 };

static WalkFace read_face(Arena *arena, Reader *reader)
{
    uint8_t rule = reader_u8(reader);
    uint32_t count = reader_count(reader, POINT_BYTES);
    Vec3 *points = arena_take(arena, count, sizeof *points);
    for (uint32_t i = 0; i < count; i++)
        points[i] = reader_vec3(reader);
    Vec3 normal = reader_vec3(reader);
    reader_box(reader);
    reader->overrun |= rule > WALK_ALWAYS;
    return (WalkFace){{points, count}, normal, (WalkRule)rule};
}

bool kwalk_read(Arena *arena, Bytes file, WalkFaceList *out, Error *err)
{
    *out = (WalkFaceList){0};
    Reader reader = {file, 4};
    if (!bytes_start_with(file, "KRWL") || reader_u32(&reader) != VERSION)
        return error_set(err, ERROR_INPUT, "corrupt_level", "the walkmap is not of version %d",
                         VERSION);
    for (uint32_t left = reader_count(&reader, LEAST_FACE_BYTES); left && !reader.overrun; left--)
        LIST_PUSH(arena, out, read_face(arena, &reader));
    return !reader.overrun
           || error_set(err, ERROR_INPUT, "corrupt_level", "the walkmap is damaged or cut short");
}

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
