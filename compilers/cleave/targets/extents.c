#include "compilers/cleave/targets/extents.h"

#include "base/index_table.h"
#include "compilers/formats/quake/quake_bsp.h"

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
static uint8_t safe_shift(const Level *level, const Face *face, Projection projection)
{
    for (size_t i = 0; i < COUNT_OF(SHIFTS); i++)
        if (engines_agree(level, face,
                          (Projection){projection.axis, projection.offset + SHIFTS[i]}))
            return (uint8_t)i;
    return 0;
}

typedef struct {
    Level *level;
    uint8_t (*shifts)[2]; /* for each face */
} ExtentFixer;

static void measure_face(void *context, size_t index, Worker *worker)
{
    const ExtentFixer *fixer = context;
    const Level *level = fixer->level;
    Face *face = &level->faces.items[index];
    (void)worker;
    if (level->mappings.items[face->mapping].flags & SURFACE_NOLIGHT)
        return;
    for (int row = 0; row < 2; row++)
        fixer->shifts[index][row] =
            safe_shift(level, face, level->mappings.items[face->mapping].texture[row]);
    quake_face_extents(level, face);
}

static uint32_t shifted_mapping(Level *level, IndexTable *known, uint32_t index,
                                const uint8_t shifts[2])
{
    uint64_t key = (uint64_t)index << 16 | (uint64_t)shifts[0] << 8 | shifts[1];
    if (index_table_get(known, key, &index))
        return index;
    Mapping mapping = level->mappings.items[index];
    for (int row = 0; row < 2; row++) {
        mapping.texture[row].offset = (float)(mapping.texture[row].offset + SHIFTS[shifts[row]]);
        mapping.lightmap[row].offset = mapping.texture[row].offset / QUAKE_LUXEL_TEXELS;
    }
    index_table_add(known, key, (uint32_t)level->mappings.count);
    LIST_PUSH(known->arena, &level->mappings, mapping);
    return (uint32_t)level->mappings.count - 1;
}

void extents_settle(Job *job, Level *level)
{
    ExtentFixer fixer = {level, arena_zeroed(job->arena, level->faces.count, sizeof *fixer.shifts)};
    parallel_for(job->pool, level->faces.count, measure_face, &fixer);
    IndexTable known = {.arena = job->arena};
    for (size_t i = 0; i < level->faces.count; i++) {
        Face *face = &level->faces.items[i];
        if (fixer.shifts[i][0] || fixer.shifts[i][1]) {
            face->mapping = shifted_mapping(level, &known, face->mapping, fixer.shifts[i]);
            quake_face_extents(level, face);
        }
    }
}
