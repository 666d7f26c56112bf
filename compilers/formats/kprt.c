#include "compilers/formats/kprt.h"

#include "compilers/formats/prt_write.h"

Bytes kprt_write(Arena *arena, const Portals *portals)
{
    Buffer out = {.arena = arena};
    buffer_printf(&out, "VPRT1\n%u\n%zu\n", portals->cluster_count, portals->portals.count);
    for (size_t i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        buffer_printf(&out, "%u %u %u", portal->winding.count, portal->clusters[0],
                      portal->clusters[1]);
        prt_write_corners(&out, portal->winding);
    }
    return buffer_bytes(&out);
}
