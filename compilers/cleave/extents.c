#include "compilers/cleave/extents.h"

#include "base/index_table.h"
#include "compilers/formats/quake_bsp.h"

/* In texels: too little to see, and more than floats lose at the edge of the world. */
static const double SHIFTS[] = {0, 1.0 / 256, -1.0 / 256, 1.0 / 32, -1.0 / 32};

/* DarkPlaces; QuakeSpasm; the first engines, with their x87 registers; a compiler that fuses. */
enum { IN_FLOATS, ROUNDED_ONCE, NEVER_ROUNDED, FUSED, WAY_COUNT };

static void find_texels(Projection projection, Vec3 corner, double texels[WAY_COUNT])
{
    float sum = 0, fused = 0, offset = (float)projection.offset;
    double exact = 0;
    for (int axis = 0; axis < 3; axis++) {
        float along = (float)corner.at[axis], scale = (float)projection.axis.at[axis];
        sum += along * scale;
        fused = (float)((double)along * scale + fused);
        exact += (double)along * scale;
    }
    texels[IN_FLOATS] = sum + offset;
    texels[ROUNDED_ONCE] = (float)(exact + offset);
    texels[NEVER_ROUNDED] = exact + offset;
    texels[FUSED] = fused + offset;
}

static bool engines_agree(const Level *level, const Face *face, Projection projection)
{
    double least[WAY_COUNT] = {0}, most[WAY_COUNT] = {0}, texels[WAY_COUNT];
    for (uint32_t i = 0; i < face->corners.count; i++) {
        find_texels(projection,
                    level->vertices.items[level->corners.items[face->corners.first + i]], texels);
        for (int way = 0; way < WAY_COUNT; way++) {
            double luxel = texels[way] / QUAKE_LUXEL_TEXELS;
            least[way] = i ? smaller(least[way], luxel) : luxel;
            most[way] = i ? larger(most[way], luxel) : luxel;
        }
    }
    for (int way = 1; way < WAY_COUNT; way++)
        if (floor(least[way]) != floor(least[0]) || ceil(most[way]) != ceil(most[0]))
            return false;
    return true;
}

/* Into SHIFTS. */
static uint32_t safe_shift(const Level *level, const Face *face, Projection projection)
{
    for (uint32_t i = 0; i < COUNT_OF(SHIFTS); i++)
        if (engines_agree(level, face,
                          (Projection){projection.axis, projection.offset + SHIFTS[i]}))
            return i;
    return 0;
}

static void settle(Arena *arena, Level *level, IndexTable *shifted, Face *face)
{
    Mapping mapping = level->mappings.items[face->mapping];
    uint64_t key = 0;
    for (int row = 0; row < 2; row++) {
        uint32_t shift = safe_shift(level, face, mapping.texture[row]);
        mapping.texture[row].offset = (float)(mapping.texture[row].offset + SHIFTS[shift]);
        mapping.lightmap[row].offset = mapping.texture[row].offset / QUAKE_LUXEL_TEXELS;
        key = key * COUNT_OF(SHIFTS) + shift;
    }
    if (!key)
        return;
    key = key << 32 | face->mapping;
    if (index_table_get(shifted, key, &face->mapping))
        return;
    face->mapping = (uint32_t)level->mappings.count;
    index_table_add(shifted, key, face->mapping);
    LIST_PUSH(arena, &level->mappings, mapping);
}

void extents_settle(Arena *arena, Level *level)
{
    IndexTable shifted = {.arena = arena};
    for (size_t i = 0; i < level->faces.count; i++) {
        Face *face = &level->faces.items[i];
        if (level->mappings.items[face->mapping].flags & SURFACE_NOLIGHT)
            continue;
        settle(arena, level, &shifted, face);
        quake_face_extents(level, face);
    }
}
