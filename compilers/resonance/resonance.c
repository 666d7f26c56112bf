#include "compilers/resonance/resonance.h"

#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/portal_file.h"
#include "compilers/input/content/materials.h"
#include "compilers/input/dialects/table.h"
#include "compilers/resonance/overrides.h"
#include "compilers/resonance/reflections.h"
#include "compilers/resonance/rooms.h"
#include "compilers/umbra/portal_check.h"

EntityList resonance_select_entities(Arena *arena, const EntityList *entities)
{
    StageFilter filter = stage_filter_of(arena, READ_BY_RESONANCE, DIALECT_AUTO);
    EntityList selected = {0};
    for (size_t i = 0; i < entities->count; i++) {
        const Entity *entity = &entities->items[i];
        if (stage_reads_class(&filter, entity_class(entity)))
            LIST_PUSH(arena, &selected,
                      (Entity){stage_pairs(&filter, &entity->pairs,
                                           key_holder_of(entity, false, false))});
    }
    return selected;
}

static SoundQuality quality_of(const Options *options)
{
    static const SoundQuality FAST = {64, 16, 96 * 96}, NORMAL = {64, 24, 48 * 48},
                              EXTRA = {256, 32, 16 * 16};
    if (options->resonance_fast || options->resonance_extra)
        return options->resonance_fast ? FAST : EXTRA;
    if (options->quality == QUALITY_FINAL)
        return EXTRA;
    return options->quality == QUALITY_NORMAL ? NORMAL : FAST;
}

/* For a level that comes without a .ksurf. */
static void look_up_absorption(Job *job, Content *content, Level *level)
{
    MaterialLibrary *library = materials_open(job, content, level->dialect, NULL);
    for (size_t i = 0; i < level->materials.count; i++) {
        Material *material = &level->materials.items[i], found;
        if (!materials_find(library, material->name, &found))
            job_warn(job, "missing_material", NULL, "Give the folder that holds it with --content.",
                     "the material %s was not found, so it absorbs as the default does",
                     material->name);
        memcpy(material->absorption, found.absorption, sizeof found.absorption);
    }
}

static bool read_portals(Job *job, const ResonanceInput *input, LevelFormat format,
                         const Level *level, Portals *portals, Error *err)
{
    if (!input->portals.size) {
        job_warn(job, "missing_portals", NULL,
                 "Keep the .kprt beside the level, or give --portals.",
                 "there is no portal file, so rooms are joined wherever their boxes touch");
        return true;
    }
    return portal_file_read(job->arena, format, input->portals_name, input->portals, portals, err)
           && portals_fit_level(job, portals, level, input->portals_name, err);
}

typedef struct {
    TreeParents parents;
    Reflections *reflections;
    Cell *cells;
} LeafWork;

static void measure_leaf(void *context, size_t leaf, Worker *worker)
{
    const LeafWork *work = context;
    Cell *cell = &work->cells[leaf];
    Vec3 listeners[MOST_LISTENERS];
    uint32_t count =
        cell_describe(worker->scratch, &work->parents, (uint32_t)leaf, cell, listeners);
    cell->measured =
        reflections_listen(work->reflections, listeners, count, cell->under_water, &cell->reverb);
}

static void measure_cells(Job *job, const Level *level, Cell *cells)
{
    LeafWork work = {tree_parents_of(job->arena, level), .cells = cells};
    work.reflections = reflections_create(job, level, quality_of(job->options));
    job_parallel_for(job, level->leaves.count, measure_leaf, &work, 0, level->leaves.count);
    reflections_destroy(work.reflections);
    pool_release_results(job->pool);
}

static void log_rooms(Job *job, const Acoustics *acoustics)
{
    job_log(job, "room leaves      volume   path  rt60: 125   500  2000  8000  open   wet  centre");
    for (size_t i = 0; i < acoustics->rooms.count; i++) {
        const Room *room = &acoustics->rooms.items[i];
        const Reverb *reverb = &room->reverb;
        Vec3 centre = box_centre(room->bounds);
        job_log(
            job,
            "%4zu %6u %11.0f %6.0f %10.2f %5.2f %5.2f %5.2f %5.2f %5.2f  %.0f %.0f %.0f%s%s%s%s", i,
            room->leaf_count, room->volume, reverb->mean_free_path, reverb->rt60[0],
            reverb->rt60[1], reverb->rt60[2], reverb->rt60[3], reverb->openness, reverb->wet,
            centre.x, centre.y, centre.z, room->flags & ROOM_WATER ? " water" : "",
            room->flags & ROOM_OUTDOOR ? " outdoor" : "",
            room->flags & ROOM_OVERRIDE ? " override" : "",
            room->flags & ROOM_INHERITED ? " inherited" : "");
    }
}

bool resonance_run(Job *job, const ResonanceInput *input, Bytes *out, Error *err)
{
    Arena *arena = job->arena;
    LevelFile geometry;
    Level level;
    Portals portals = {0};
    if (!kbsp_open(input->geometry, &geometry, err)
        || !kbsp_read_level(arena, &geometry, &level, err)
        || !ksurf_apply(arena, input->surfaces, &level, err)
        || !read_portals(job, input, geometry.format, &level, &portals, err))
        return false;
    if (!input->surfaces.size && input->content)
        look_up_absorption(job, input->content, &level);

    level_index_brushes(arena, &level);
    Cell *cells = NEW(arena, Cell, level.leaves.count);
    measure_cells(job, &level, cells);
    LinkList links = input->portals.size ? links_of_portals(arena, &level, cells, &portals)
                                         : links_of_boxes(arena, &level, cells);
    cells_inherit(arena, cells, level.leaves.count, links);
    Acoustics acoustics = rooms_merge(arena, &level, cells, links);
    if (acoustics.rooms.count > KBSP_MOST_ROOMS)
        return error_set(err, ERROR_LIMIT, "too_many_rooms",
                         "the level has %zu acoustic rooms, and the limit is %d",
                         acoustics.rooms.count, KBSP_MOST_ROOMS);
    overrides_apply(job, &level, &input->entities, &acoustics);

    job_log(job, "%zu acoustic room%s", acoustics.rooms.count,
            acoustics.rooms.count == 1 ? "" : "s");
    if (job->options->rooms)
        log_rooms(job, &acoustics);
    LevelFile heard = {geometry.format, .revision = geometry.revision};
    acoustics_write(arena, &acoustics, &heard.lumps[LUMP_ACOUSTICS],
                    &heard.lumps[LUMP_ACOUSTIC_LEAVES]);
    *out = level_file_write(arena, &heard);
    return true;
}
