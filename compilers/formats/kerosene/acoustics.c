#include "compilers/formats/kerosene/acoustics.h"

#include "compilers/formats/records.h"

enum { ROOM_BYTES = 80 };

static const uint32_t BAND_HERTZ[BAND_COUNT] = {125, 500, 2000, 8000};

static void write_room(Buffer *out, const Room *room)
{
    const Reverb *reverb = &room->reverb;
    for (int band = 0; band < BAND_COUNT; band++)
        buffer_f32(out, reverb->rt60[band]);
    for (int band = 0; band < BAND_COUNT; band++)
        buffer_f32(out, reverb->absorption[band]);
    buffer_f32(out, reverb->mean_free_path);
    buffer_f32(out, reverb->predelay);
    buffer_f32(out, reverb->openness);
    buffer_f32(out, reverb->wet);
    buffer_f32(out, reverb->diffusion);
    buffer_vec3(out, box_centre(room->bounds));
    buffer_f32(out, vec3_length(box_size(room->bounds)) / 2);
    buffer_f32(out, room->volume);
    buffer_u32(out, room->flags);
    buffer_u32(out, room->leaf_count);
}

void acoustics_write(Arena *arena, const Acoustics *acoustics, Bytes *rooms, Bytes *leaves)
{
    Buffer out = {.arena = arena}, map = {.arena = arena};
    if (acoustics->rooms.count) {
        buffer_text(&out, "ACST");
        for (int band = 0; band < BAND_COUNT; band++)
            buffer_u32(&out, BAND_HERTZ[band]);
        buffer_u32(&out, (uint32_t)acoustics->rooms.count);
        buffer_zeros(&out, 2 * sizeof(uint32_t)); /* no paths, and a spare word */
        for (size_t i = 0; i < acoustics->rooms.count; i++)
            write_room(&out, &acoustics->rooms.items[i]);
        for (size_t i = 0; i < acoustics->room_of_leaf.count; i++)
            buffer_u16(&map, (uint16_t)acoustics->room_of_leaf.items[i]);
    }
    *rooms = buffer_bytes(&out);
    *leaves = buffer_bytes(&map);
}

static Room read_room(Reader *reader)
{
    Room room;
    Reverb *reverb = &room.reverb;
    for (int band = 0; band < BAND_COUNT; band++)
        reverb->rt60[band] = reader_finite(reader);
    for (int band = 0; band < BAND_COUNT; band++)
        reverb->absorption[band] = reader_finite(reader);
    reverb->mean_free_path = reader_finite(reader);
    reverb->predelay = reader_finite(reader);
    reverb->openness = reader_finite(reader);
    reverb->wet = reader_finite(reader);
    reverb->diffusion = reader_finite(reader);
    Vec3 centre = reader_vec3(reader);
    room.bounds = box_grown((Box){centre, centre}, reader_finite(reader) / sqrt(3));
    room.volume = reader_finite(reader);
    room.flags = reader_u32(reader);
    room.leaf_count = reader_u32(reader);
    return room;
}

bool acoustics_read(Arena *arena, Bytes rooms, Bytes leaves, Acoustics *out, Error *err)
{
    *out = (Acoustics){0};
    if (!rooms.size)
        return true;
    Reader reader = {.bytes = rooms}, map = {.bytes = leaves};
    bool valid = bytes_start_with(reader_bytes(&reader, 4), "ACST");
    for (int band = 0; band < BAND_COUNT; band++)
        valid &= reader_u32(&reader) == BAND_HERTZ[band];
    uint32_t count = reader_count(&reader, ROOM_BYTES);
    reader_u64(&reader);
    while (out->rooms.count < count)
        LIST_PUSH(arena, &out->rooms, read_room(&reader));
    while (reader_left(&map) && !map.overrun) {
        uint32_t room = reader_u16(&map);
        valid &= room < count || room == NO_ROOM;
        LIST_PUSH(arena, &out->room_of_leaf, room);
    }
    return (valid && !reader.overrun && !map.overrun)
           || error_set(err, ERROR_INPUT, "corrupt_level", "the acoustics lumps are malformed");
}
