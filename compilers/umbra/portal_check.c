#include "compilers/umbra/portal_check.h"

/* Another compiler's portals may stray from its planes by its own tolerances. */
static const double REACH = 0.6;

static bool has_cluster_near(const Level *level, int32_t child, Vec3 point, uint32_t cluster)
{
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        double height = plane_height(level->planes.items[node->plane], point);
        if (fabs(height) <= REACH
            && has_cluster_near(level, node->children[height >= 0], point, cluster))
            return true;
        child = node->children[height < 0];
    }
    return level->leaves.items[-1 - child].cluster == (int32_t)cluster;
}

static bool refuse(const char *name, Error *err)
{
    error_set(err, ERROR_INPUT, "stale_portals",
              "the portal file is not this level's: %s; run Cleave again, which writes both",
              err->message);
    return error_locate(err, name, 0, 0);
}

bool portals_fit_level(const Portals *portals, const Level *level, const char *name, Error *err)
{
    if (portals->cluster_count != level->cluster_count) {
        error_set(err, ERROR_INPUT, "", "it has %u clusters, and the level has %u",
                  portals->cluster_count, level->cluster_count);
        return refuse(name, err);
    }
    for (size_t i = 0; i < 2 * portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i / 2];
        Vec3 centre = winding_centre(portal->winding);
        if (!has_cluster_near(level, level->models.items[0].head, centre,
                              portal->clusters[i % 2])) {
            error_set(err, ERROR_INPUT, "",
                      "portal %zu, at (%g %g %g), does not touch its cluster %u", i / 2, centre.x,
                      centre.y, centre.z, portal->clusters[i % 2]);
            return refuse(name, err);
        }
    }
    return true;
}
