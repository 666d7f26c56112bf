/* Vectors and boxes as binary formats store them: 32-bit floats. */
#pragma once
#include "compilers/core/model/level.h"

static inline void buffer_vec3(Buffer *out, Vec3 vector)
{
    for (int axis = 0; axis < 3; axis++)
        buffer_f32(out, vector.at[axis]);
}

static inline void buffer_box(Buffer *out, Box box)
{
    buffer_vec3(out, box.mins);
    buffer_vec3(out, box.maxs);
}

static inline void buffer_short_box(Buffer *out, Box box)
{
    box = box_is_empty(box) ? (Box){0} : box_rounded_out(box);
    for (int axis = 0; axis < 3; axis++)
        buffer_u16(out, (uint16_t)(int16_t)clamp(box.mins.at[axis], INT16_MIN, INT16_MAX));
    for (int axis = 0; axis < 3; axis++)
        buffer_u16(out, (uint16_t)(int16_t)clamp(box.maxs.at[axis], INT16_MIN, INT16_MAX));
}

/* The type is the axis of an axial plane, and 3 more than the major axis of any other. */
static inline void buffer_typed_plane(Buffer *out, Plane plane)
{
    buffer_vec3(out, plane.normal);
    buffer_f32(out, plane.distance);
    buffer_u32(out, (uint32_t)vec3_major_axis(plane.normal) + (plane_is_axial(plane) ? 0 : 3));
}

static inline void buffer_projections(Buffer *out, const Projection rows[2])
{
    for (int row = 0; row < 2; row++) {
        buffer_vec3(out, rows[row].axis);
        buffer_f32(out, rows[row].offset);
    }
}

/* A number that is not finite counts as an overrun. */
static inline double reader_finite(Reader *reader)
{
    float value = reader_f32(reader);
    reader->overrun |= !isfinite(value);
    return reader->overrun ? 0 : value;
}

static inline Vec3 reader_vec3(Reader *reader)
{
    Vec3 vector;
    for (int axis = 0; axis < 3; axis++)
        vector.at[axis] = reader_finite(reader);
    return vector;
}

static inline Box reader_box(Reader *reader)
{
    Vec3 mins = reader_vec3(reader);
    return (Box){mins, reader_vec3(reader)};
}

static inline Box reader_short_box(Reader *reader)
{
    Box box;
    for (int axis = 0; axis < 3; axis++)
        box.mins.at[axis] = (int16_t)reader_u16(reader);
    for (int axis = 0; axis < 3; axis++)
        box.maxs.at[axis] = (int16_t)reader_u16(reader);
    return box;
}

static inline void reader_projections(Reader *reader, Projection rows[2])
{
    for (int row = 0; row < 2; row++) {
        rows[row].axis = reader_vec3(reader);
        rows[row].offset = reader_finite(reader);
    }
}
