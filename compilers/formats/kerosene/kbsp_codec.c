/* The functions of the .kbsp format in one row, and its limits. */
#include "base/text.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/text/keyvalues.h"

static size_t greater(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t farthest_coordinate(const Level *level)
{
    double farthest = 0;
    for (size_t i = 0; i < level->vertices.count; i++) {
        Vec3 point = level->vertices.items[i];
        farthest = fmax(fmax(farthest, fabs(point.x)), fmax(fabs(point.y), fabs(point.z)));
    }
    return (size_t)ceil(fmin(farthest, UINT32_MAX));
}

/* Of the fullest section, with the luxel of padding that the engine puts between faces. */
static size_t atlas_luxels(Arena *arena, const Level *level)
{
    size_t *used = NEW(arena, size_t, level->sections.count + 1), fullest = 0;
    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        if (face->lightmap_size[0] && face->lightmap_size[1])
            used[face->section] +=
                ((size_t)face->lightmap_size[0] + 1) * ((size_t)face->lightmap_size[1] + 1);
        fullest = greater(fullest, used[face->section]);
    }
    return fullest;
}

static size_t count_probes(Arena *arena, const LevelFile *file)
{
    EntityList entities = {0};
    size_t count = 0;
    level_file_read_entities(arena, file, &entities, &(Error){0});
    for (size_t i = 0; i < entities.count; i++)
        count += text_starts_any_case(entity_class(&entities.items[i]), "env_cubemap");
    return count;
}

static LimitList kbsp_limits(Arena *arena, const LevelFile *file, const Level *level)
{
    size_t leaf_faces = 0, leaf_brushes = 0;
    for (size_t i = 0; i < level->leaves.count; i++) {
        leaf_faces = greater(leaf_faces, level->leaves.items[i].faces.count);
        leaf_brushes = greater(leaf_brushes, level->leaves.items[i].brushes.count);
    }
    Limit limits[] = {
        {"coordinate", farthest_coordinate(level), KBSP_MOST_COORDINATE},
        {"clusters", level->cluster_count, KBSP_MOST_CLUSTERS},
        {"faces in a leaf", leaf_faces, KBSP_MOST_IN_LEAF},
        {"brushes in a leaf", leaf_brushes, KBSP_MOST_IN_LEAF},
        {"sections", level->sections.count, KBSP_MOST_SECTIONS},
        {"cubemap probes", count_probes(arena, file), KBSP_MOST_PROBES},
        {"atlas luxels", atlas_luxels(arena, level), (size_t)KBSP_ATLAS_SIDE * KBSP_ATLAS_SIDE},
    };
    return (LimitList){arena_copy(arena, limits, COUNT_OF(limits), sizeof *limits),
                       COUNT_OF(limits)};
}

static const char *lump_tag(unsigned lump)
{
    return lump == LUMP_ACOUSTICS ? "ACST" : lump == LUMP_CUBEMAPS ? "KCUB" : NULL;
}

static bool read_kerosene_visibility(Arena *arena, const LevelFile *file, const Level *level,
                                     Visibility *out, Error *err)
{
    return kbsp_read_visibility(arena, file->lumps[LUMP_VISIBILITY], level->cluster_count, out,
                                err);
}

static void store_kerosene_visibility(Arena *arena, LevelFile *file, const Level *level,
                                      const Visibility *visibility)
{
    file->lumps[LUMP_VISIBILITY] =
        level->cluster_count ? kbsp_write_visibility(arena, visibility) : (Bytes){0};
}

const LevelCodec KBSP_CODEC = {
    {"entities",   "planes",         "vertices",  "edges",           "surfedges",      "faces",
     "nodes",      "leaves",         "leaffaces", "leafbrushes",     "models",         "brushes",
     "brushsides", "texinfo",        "texdata",   "texdata_strings", "visibility",     "lighting",
     "acoustics",  "acoustic_leafs", "sections",  "face_sections",   "brush_sections", "cubemaps"},
    {1, LUMPS_OF_UMBRA, LUMPS_OF_RESONANCE, LUMPS_OF_RADIANCE},
    kbsp_read_level,
    read_kerosene_visibility,
    store_kerosene_visibility,
    entities_read,
    entities_write,
    kbsp_limits,
    kbsp_read_tree,
    lump_tag,
};
