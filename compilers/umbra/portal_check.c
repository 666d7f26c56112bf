#include "compilers/umbra/portal_check.h"

#include "compilers/formats/level_file.h"
#include "compilers/formats/quake/quake_bsp.h"

/* Another compiler's portals may stray from its planes by its own tolerances. */
static const double REACH = 0.6;
enum { COVERED_ANYWAY = 16 };

static bool has_cluster_near(const Level *level, int32_t child, Vec3 point, int32_t cluster)
{
    while (child >= 0) {
        const Node *node = &level->nodes.items[child];
        double height = plane_height(level->planes.items[node->plane], point);
        if (fabs(height) <= REACH
            && has_cluster_near(level, node->children[height >= 0], point, cluster))
            return true;
        child = node->children[height < 0];
    }
    return level->leaves.items[-1 - child].cluster == cluster;
}

static bool refuse(const char *name, Error *err)
{
    error_set(
        err, ERROR_INPUT, "stale_portals",
        "the portal file is not this level's: %s; compile its geometry again, which writes both",
        err->message);
    return error_locate(err, name, 0, 0);
}

bool portals_name_clusters(const Portals *portals, const LevelFile *file, Level *level,
                           const char *name, Error *err)
{
    if (file->format->leaves_name_clusters)
        return true;
    IndexList clusters = portals->leaf_clusters;
    size_t count = clusters.count ? clusters.count : portals->cluster_count;
    if (count != quake_row_leaves(file)) {
        error_set(err, ERROR_INPUT, "", "it has %zu leaves, and the level has %u", count,
                  quake_row_leaves(file));
        return refuse(name, err);
    }
    for (size_t i = 0; i < count; i++)
        level->leaves.items[i + 1].cluster = (int32_t)(clusters.count ? clusters.items[i] : i);
    level->cluster_count = portals->cluster_count;
    return true;
}

typedef enum { FIT_TOUCHES, FIT_COVERED, FIT_ASTRAY } Fit;

typedef struct {
    const Portals *portals;
    const Level *level;
    uint8_t *fits; /* two for each portal */
} Check;

static void check_portal(void *context, size_t index, Worker *worker)
{
    const Check *check = context;
    const Level *level = check->level;
    (void)worker;
    const Portal *portal = &check->portals->portals.items[index];
    Vec3 centre = winding_centre(portal->winding);
    int32_t head = level->models.items[0].head;
    /* In Quake's formats detail is solid leaves, which may cover any portal, but hardly all. */
    bool has_solid_detail = !level->brushes.count;
    for (size_t side = 0; side < 2; side++)
        check->fits[2 * index + side] =
            has_cluster_near(level, head, centre, (int32_t)portal->clusters[side])  ? FIT_TOUCHES
            : has_solid_detail && has_cluster_near(level, head, centre, NO_CLUSTER) ? FIT_COVERED
                                                                                    : FIT_ASTRAY;
}

bool portals_fit_level(Job *job, const Portals *portals, const Level *level, const char *name,
                       Error *err)
{
    if (portals->cluster_count != level->cluster_count) {
        error_set(err, ERROR_INPUT, "", "it has %u clusters, and the level has %u",
                  portals->cluster_count, level->cluster_count);
        return refuse(name, err);
    }
    size_t sides = 2 * portals->portals.count, covered = 0, side = 0;
    Check check = {portals, level, arena_take(job->arena, sides, 1)};
    parallel_for(job->pool, portals->portals.count, check_portal, &check);
    while (side < sides && check.fits[side] != FIT_ASTRAY
           && (covered += check.fits[side] == FIT_COVERED) <= COVERED_ANYWAY + sides * 3 / 4)
        side++;
    if (side == sides)
        return true;
    const Portal *portal = &portals->portals.items[side / 2];
    Vec3 centre = winding_centre(portal->winding);
    error_set(err, ERROR_INPUT, "", "portal %zu, at (%g %g %g), does not touch its cluster %u",
              side / 2, centre.x, centre.y, centre.z, portal->clusters[side % 2]);
    return refuse(name, err);
}
