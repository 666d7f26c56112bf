#include "compilers/formats/kerosene/acoustics.h"
#include "compilers/formats/kerosene/kbsp.h"
#include "compilers/formats/kerosene/kwalk.h"
#include "compilers/formats/portal_file.h"
#include "compilers/tools/preview/export.h"

typedef struct {
    float position[3];
    uint8_t colour[4];
} Point;

typedef struct {
    int mode; /* GLB_LINES or GLB_TRIANGLES */
    bool has_colours;
    LIST(Point) points;
    IndexList indices;
} Sketch;

static void add_polygon(Arena *arena, Sketch *sketch, Winding winding, Texel colour)
{
    uint32_t first = (uint32_t)sketch->points.count;
    for (uint32_t i = 0; i < winding.count && winding.count >= 3; i++) {
        Vec3 at = winding.points[i];
        LIST_PUSH(arena, &sketch->points,
                  (Point){{(float)at.x, (float)at.y, (float)at.z},
                          {colour.red, colour.green, colour.blue, UINT8_MAX}});
        uint32_t line[] = {i, (i + 1) % winding.count}, triangle[] = {0, i, i - 1};
        for (size_t k = 0; sketch->mode == GLB_LINES && k < COUNT_OF(line); k++)
            LIST_PUSH(arena, &sketch->indices, first + line[k]);
        for (size_t k = 0; sketch->mode == GLB_TRIANGLES && i >= 2 && k < COUNT_OF(triangle); k++)
            LIST_PUSH(arena, &sketch->indices, first + triangle[k]);
    }
}

/* Takes over `extras`, which may be NULL. An empty sketch gets no node. */
static void add_node(Glb *glb, json_t *siblings, const char *name, const Sketch *sketch,
                     json_t *extras)
{
    if (!sketch->indices.count) {
        json_decref(extras);
        return;
    }
    GlbVertices points =
        glb_add_vertices(glb, sketch->points.items, sketch->points.count, sizeof(Point));
    json_t *attributes = json_pack("{si}", "POSITION", glb_add_positions(glb, points, 0));
    if (sketch->has_colours)
        json_object_set_new(attributes, "COLOR_0",
                            json_integer(glb_add_attribute(glb, points, offsetof(Point, colour),
                                                           GLB_BYTE, 4, true)));
    int indices = glb_add_indices(glb, sketch->indices.items, sketch->indices.count);
    int mesh = glb_add(glb, "meshes",
                       json_pack("{s[{so si si}]}", "primitives", "attributes", attributes,
                                 "indices", indices, "mode", sketch->mode));
    int node = glb_add(glb, "nodes",
                       json_pack("{ss si so*}", "name", name, "mesh", mesh, "extras", extras));
    json_array_append_new(siblings, json_integer(node));
}

static void warn_left_out(Job *job, const char *what, const Error *problem)
{
    job_warn(job, "overlay_left_out", NULL, "Compile the level again.",
             "the preview shows no %s: %s", what, problem->message);
}

static void add_portals(Job *job, Glb *glb, LevelFormat format, Bytes file, json_t *nodes)
{
    Portals portals;
    Error problem;
    if (!portal_file_read(job->arena, format, "portals", file, &portals, &problem)) {
        warn_left_out(job, "portals", &problem);
        return;
    }
    Sketch sketch = {GLB_LINES};
    for (size_t i = 0; i < portals.portals.count; i++)
        add_polygon(job->arena, &sketch, portals.portals.items[i].winding, (Texel){0});
    add_node(glb, nodes, "portals", &sketch, NULL);
}

static void add_walkmap(Job *job, Glb *glb, Bytes file, json_t *nodes)
{
    static const Texel COLOURS[] = {[WALK_ALLOW] = {20, 200, 60},
                                    [WALK_DENY] = {230, 20, 20},
                                    [WALK_AVOID] = {240, 130, 10},
                                    [WALK_ALWAYS] = {20, 110, 240}};
    WalkFaceList faces;
    Error problem;
    if (!kwalk_read(job->arena, file, &faces, &problem)) {
        warn_left_out(job, "walkmap", &problem);
        return;
    }
    Sketch sketch = {GLB_TRIANGLES, true};
    for (size_t i = 0; i < faces.count; i++)
        add_polygon(job->arena, &sketch, faces.items[i].winding, COLOURS[faces.items[i].rule]);
    add_node(glb, nodes, "walkmap", &sketch, NULL);
}

/* A face that several rooms touch goes to the first. */
static Sketch *sketch_rooms(Arena *arena, const Level *level, const Acoustics *acoustics)
{
    Sketch *sketches = NEW(arena, Sketch, acoustics->rooms.count);
    bool *is_taken = NEW(arena, bool, level->faces.count);
    for (size_t i = 0; i < level->leaves.count && i < acoustics->room_of_leaf.count; i++) {
        uint32_t room = acoustics->room_of_leaf.items[i];
        Range faces = level->leaves.items[i].faces;
        for (uint32_t k = 0; room < acoustics->rooms.count && k < faces.count; k++) {
            uint32_t face = level->leaf_faces.items[faces.first + k];
            const Face *record = &level->faces.items[face];
            sketches[room].mode = GLB_TRIANGLES;
            if (!is_taken[face] && !(level->mappings.items[record->mapping].flags & SURFACE_SKY))
                add_polygon(arena, &sketches[room], level_face_winding(arena, level, record),
                            (Texel){0});
            is_taken[face] = true;
        }
    }
    return sketches;
}

static void add_rooms(Job *job, Glb *glb, const Compiled *compiled, json_t *nodes)
{
    const Bytes *lumps = compiled->file.lumps;
    Acoustics acoustics;
    Error problem;
    if (!acoustics_read(job->arena, lumps[LUMP_ACOUSTICS], lumps[LUMP_ACOUSTIC_LEAVES], &acoustics,
                        &problem)) {
        warn_left_out(job, "rooms", &problem);
        return;
    }
    const Sketch *sketches = sketch_rooms(job->arena, &compiled->level, &acoustics);
    json_t *rooms = json_array();
    for (size_t i = 0; i < acoustics.rooms.count; i++) {
        const Reverb *reverb = &acoustics.rooms.items[i].reverb;
        add_node(glb, rooms, "room", &sketches[i],
                 json_pack("{so sf sf sf}", "room", json_of_count(i), "decay_s",
                           (reverb->rt60[1] + reverb->rt60[2]) / 2, "openness", reverb->openness,
                           "wet", reverb->wet));
    }
    if (json_array_size(rooms))
        json_array_append_new(
            nodes, json_integer(glb_add(glb, "nodes",
                                        json_pack("{ss sO}", "name", "rooms", "children", rooms))));
    json_decref(rooms);
}

void export_overlays(Job *job, Glb *glb, const Compiled *compiled, SideFiles beside)
{
    json_t *nodes = json_array();
    if (beside.portals.size)
        add_portals(job, glb, compiled->file.format, beside.portals, nodes);
    if (beside.walkmap.size)
        add_walkmap(job, glb, beside.walkmap, nodes);
    if (compiled->file.format->has_acoustics && compiled->file.lumps[LUMP_ACOUSTICS].size)
        add_rooms(job, glb, compiled, nodes);
    glb_add_scene(glb, "overlays", nodes, NULL);
}
