#include "compilers/cleave/targets/compact.h"

/* Numbers things in the order of their first use. */
typedef struct {
    Arena *arena;
    uint32_t *new_plus_one;
    IndexList old;
} Numbering;

static Numbering numbering_of(Arena *arena, size_t count)
{
    return (Numbering){arena, NEW(arena, uint32_t, count)};
}

static uint32_t renumber(Numbering *numbering, uint32_t old)
{
    if (!numbering->new_plus_one[old]) {
        LIST_PUSH(numbering->arena, &numbering->old, old);
        numbering->new_plus_one[old] = (uint32_t)numbering->old.count;
    }
    return numbering->new_plus_one[old] - 1;
}

static void renumber_plane(Numbering *pairs, uint32_t *plane)
{
    *plane = renumber(pairs, *plane / 2) * 2 + *plane % 2;
}

static void compact_planes(const Scene *scene, Level *level)
{
    Numbering pairs = numbering_of(scene->arena, scene->planes.list.count / 2);
    for (size_t i = 0; i < level->nodes.count; i++)
        renumber_plane(&pairs, &level->nodes.items[i].plane);
    for (size_t i = 0; i < level->faces.count; i++)
        renumber_plane(&pairs, &level->faces.items[i].plane);
    for (size_t i = 0; i < level->sides.count; i++)
        renumber_plane(&pairs, &level->sides.items[i].plane);
    LIST_RESERVE(scene->arena, &level->planes, 2 * pairs.old.count);
    for (uint32_t i = 0; i < 2 * pairs.old.count; i++)
        LIST_PUSH(scene->arena, &level->planes,
                  scene_plane(scene, pairs.old.items[i / 2] * 2 + i % 2));
}

static void compact_mappings(const Scene *scene, Level *level)
{
    const Source *source = scene->source;
    Numbering mappings = numbering_of(scene->arena, scene->mappings.count);
    Numbering textures = numbering_of(scene->arena, source->textures.count);
    for (size_t i = 0; i < level->faces.count; i++)
        level->faces.items[i].mapping = renumber(&mappings, level->faces.items[i].mapping);
    for (size_t i = 0; i < level->sides.count; i++)
        level->sides.items[i].mapping =
            (int32_t)renumber(&mappings, (uint32_t)level->sides.items[i].mapping);
    LIST_RESERVE(scene->arena, &level->mappings, mappings.old.count);
    for (size_t i = 0; i < mappings.old.count; i++) {
        Mapping mapping = scene->mappings.items[mappings.old.items[i]];
        mapping.material = renumber(&textures, mapping.material);
        LIST_PUSH(scene->arena, &level->mappings, mapping);
    }
    for (size_t i = 0; i < textures.old.count; i++) {
        Material material = source->textures.items[textures.old.items[i]].material;
        material.name = source->map.textures.items[textures.old.items[i]];
        LIST_PUSH(scene->arena, &level->materials, material);
    }
}

static void compact_groups(const Scene *scene, Level *level)
{
    Numbering groups = numbering_of(scene->arena, scene->groups.count);
    renumber(&groups, 0);
    for (size_t i = 0; i < level->faces.count; i++)
        level->faces.items[i].group = renumber(&groups, level->faces.items[i].group);
    for (size_t i = 0; i < groups.old.count; i++)
        LIST_PUSH(scene->arena, &level->groups, scene->groups.items[groups.old.items[i]]);
}

/* Sections keep the order that the map gave them. */
static void compact_sections(const Scene *scene, Level *level)
{
    Numbering sections = numbering_of(scene->arena, level->sections.count);
    for (uint32_t i = 0; i < level->sections.count; i++)
        if (i == 0 || !box_is_empty(level->sections.items[i].bounds))
            level->sections.items[renumber(&sections, i)] = level->sections.items[i];
    level->sections.count = sections.old.count;
    for (size_t i = 0; i < level->faces.count && sections.old.count; i++)
        level->faces.items[i].section = renumber(&sections, level->faces.items[i].section);
    for (size_t i = 0; i < level->brushes.count; i++)
        level->brushes.items[i].section = renumber(&sections, level->brushes.items[i].section);
}

void compact_level(const Scene *scene, Level *level)
{
    compact_planes(scene, level);
    compact_mappings(scene, level);
    compact_groups(scene, level);
    compact_sections(scene, level);
}
