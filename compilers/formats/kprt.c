#include "compilers/formats/kprt.h"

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

Bytes kprt_write(Arena *arena, const Portals *portals)
{
    Buffer out = {.arena = arena};
    buffer_printf(&out, "VPRT1\n%u\n%zu\n", portals->cluster_count, portals->portals.count);
    for (size_t i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        buffer_printf(&out, "%u %u %u", portal->winding.count, portal->clusters[0],
                      portal->clusters[1]);
        for (uint32_t k = 0; k < portal->winding.count; k++) {
            for (int axis = 0; axis < 3; axis++) {
                buffer_text(&out, axis ? " " : " (");
                write_coordinate(&out, portal->winding.points[k].at[axis]);
            }
            buffer_u8(&out, ')');
        }
        buffer_u8(&out, '\n');
    }
    return buffer_bytes(&out);
}
