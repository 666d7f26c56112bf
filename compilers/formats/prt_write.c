#include "compilers/formats/prt_write.h"

/* Other tools read no more. A portal with more is written as a fan of several. */
enum { MOST_CORNERS = 64 };

/* Six decimals, as "%.6f" gives them, at a small part of its cost. */
static void write_coordinate(Buffer *out, double value)
{
    char digits[32];
    size_t at = sizeof digits;
    int64_t millionths = llround(value * 1e6);
    uint64_t rest = (uint64_t)(millionths < 0 ? -millionths : millionths);
    for (int place = 0; place < 7 || rest; place++, rest /= 10) {
        if (place == 6)
            digits[--at] = '.';
        digits[--at] = (char)('0' + rest % 10);
    }
    if (millionths < 0)
        digits[--at] = '-';
    buffer_append(out, digits + at, sizeof digits - at);
}

void prt_write_corners(Buffer *out, Winding winding)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            buffer_text(out, axis ? " " : " (");
            write_coordinate(out, winding.points[i].at[axis]);
        }
        buffer_u8(out, ')');
    }
    buffer_u8(out, '\n');
}

/* Returns how many lines it took. */
static size_t write_portal(Buffer *out, const Portal *portal)
{
    size_t lines = 0;
    for (uint32_t next = 1; next + 1 < portal->winding.count; lines++) {
        Vec3 corners[MOST_CORNERS] = {portal->winding.points[0]};
        uint32_t count = 1;
        while (count < MOST_CORNERS && next < portal->winding.count)
            corners[count++] = portal->winding.points[next++];
        next--;
        buffer_printf(out, "%u %u %u", count, portal->clusters[0], portal->clusters[1]);
        prt_write_corners(out, (Winding){corners, count});
    }
    return lines;
}

Bytes prt_write(Arena *arena, const Portals *portals, const Level *level)
{
    Arena scratch = arena_like(arena);
    Buffer body = {.arena = &scratch}, out = {.arena = arena};
    IndexList *members = NEW(&scratch, IndexList, level->cluster_count);
    size_t lines = 0;
    uint32_t leaves = 0;
    for (size_t i = 0; i < portals->portals.count; i++)
        lines += write_portal(&body, &portals->portals.items[i]);
    for (size_t i = 0; i < level->leaves.count; i++)
        if (level->leaves.items[i].cluster != NO_CLUSTER)
            LIST_PUSH(&scratch, &members[level->leaves.items[i].cluster], leaves++);
    for (uint32_t cluster = 0; cluster < level->cluster_count; cluster++) {
        for (size_t i = 0; i < members[cluster].count; i++)
            buffer_printf(&body, "%u ", members[cluster].items[i]);
        buffer_text(&body, "-1\n");
    }
    buffer_printf(&out, "PRT2\n%u\n%u\n%zu\n", leaves, level->cluster_count, lines);
    buffer_append(&out, body.data, body.size);
    arena_destroy(&scratch);
    return buffer_bytes(&out);
}
