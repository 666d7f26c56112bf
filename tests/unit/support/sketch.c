#include "tests/unit/support/sketch.h"

#include "base/file.h"
#include "base/text.h"
#include "compilers/formats/ksurf.h"
#include "compilers/umbra/umbra.h"

#include <ftw.h>
#include <stdlib.h>

enum { WALL = 16, MOST_SIDES = 64 };

static void keep_event(void *context, const json_t *event)
{
    json_array_append_new(((Sketch *)context)->events, json_deep_copy(event));
}

int sketch_setup(void **state)
{
    Sketch *sketch = calloc(1, sizeof *sketch);
    if (!sketch)
        return -1;
    *sketch = (Sketch){.options = options_defaults(),
                       .transform = transform_of(vec3(1, 1, 1), vec3(0, 0, 0), vec3(0, 0, 0)),
                       .decimals = 9,
                       .side_keys = "",
                       .solid_keys = "",
                       .events = json_array(),
                       .folder = "/tmp/kiln-sketch-XXXXXX"};
    sketch->job = (Job){"cleave",       &sketch->options,
                        &sketch->arena, pool_create(&sketch->arena, 2),
                        keep_event,     sketch};
    sketch_restart(sketch);
    *state = sketch;
    return mkdtemp(sketch->folder) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

int sketch_teardown(void **state)
{
    Sketch *sketch = *state;
    int result = nftw(sketch->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (sketch->content)
        content_close(sketch->content);
    json_decref(sketch->events);
    pool_destroy(sketch->job.pool);
    arena_destroy(&sketch->arena);
    free(sketch);
    return result;
}

void sketch_restart(Sketch *sketch)
{
    sketch->world = sketch->entities = sketch->top = (Buffer){.arena = &sketch->arena};
    sketch->last_id = 1;
}

static Buffer *current(Sketch *sketch)
{
    return sketch->in_entity ? &sketch->entities : &sketch->world;
}

static const char *text_of(Sketch *sketch, Vec3 point)
{
    point = transform_point(&sketch->transform, point);
    int decimals = sketch->decimals;
    return arena_printf(&sketch->arena, "%.*f %.*f %.*f", decimals, point.x, decimals, point.y,
                        decimals, point.z);
}

void sketch_brush(Sketch *sketch, const Vec3 (*sides)[3], int count, const char *const *materials)
{
    Buffer *out = current(sketch);
    if (sketch->as_quake_map)
        buffer_text(out, "{\n");
    else
        buffer_printf(out, "solid\n{\n\"id\" \"%u\" %s\n", ++sketch->last_id, sketch->solid_keys);
    for (int i = 0; i < count; i++) {
        const char *a = text_of(sketch, sides[i][0]), *b = text_of(sketch, sides[i][1]),
                   *c = text_of(sketch, sides[i][2]);
        if (sketch->as_quake_map)
            buffer_printf(out, "( %s ) ( %s ) ( %s ) %s 0 0 0 1 1\n", a, b, c, materials[i]);
        else
            buffer_printf(out, "side { \"plane\" \"(%s) (%s) (%s)\" \"material\" \"%s\" %s }\n", a,
                          b, c, materials[i], sketch->side_keys);
    }
    buffer_text(out, "}\n");
}

void sketch_painted_box(Sketch *sketch, Box box, const char *const materials[6])
{
    Vec3 sides[6][3];
    for (int i = 0; i < 6; i++)
        memcpy(sides[i], winding_of_plane(&sketch->arena, box_side(box, i), box).points,
               sizeof sides[i]);
    sketch_brush(sketch, (const Vec3(*)[3])sides, 6, materials);
}

void sketch_box(Sketch *sketch, Box box, const char *material)
{
    sketch_painted_box(
        sketch, box, (const char *[]){material, material, material, material, material, material});
}

void sketch_prism(Sketch *sketch, const Vec3 *outline, int count, double bottom, double top,
                  const char *material)
{
    assert_in_range(count, 3, MOST_SIDES - 2);
    Vec3 sides[MOST_SIDES][3] = {
        {vec3(0, 0, top), vec3(0, 256, top), vec3(256, 256, top)},
        {vec3(256, 256, bottom), vec3(0, 256, bottom), vec3(0, 0, bottom)}};
    const char *materials[MOST_SIDES] = {material, material};
    for (int i = 0; i < count; i++) {
        Vec3 from = outline[i], to = outline[(i + 1) % count];
        sides[2 + i][0] = vec3(to.x, to.y, top);
        sides[2 + i][1] = vec3(from.x, from.y, top);
        sides[2 + i][2] = vec3(from.x, from.y, bottom);
        materials[2 + i] = material;
    }
    sketch_brush(sketch, (const Vec3(*)[3])sides, count + 2, materials);
}

/* The walls only butt against each other, which is the harder case to seal. */
void sketch_room(Sketch *sketch, Box inside, const char *material, unsigned open_sides)
{
    for (int side = 0; side < 6; side++) {
        int axis = side / 2;
        Box wall = inside;
        for (int earlier = 0; earlier < axis; earlier++) {
            wall.mins.at[earlier] -= WALL;
            wall.maxs.at[earlier] += WALL;
        }
        wall.mins.at[axis] = side % 2 ? inside.maxs.at[axis] : inside.mins.at[axis] - WALL;
        wall.maxs.at[axis] = wall.mins.at[axis] + WALL;
        if (!(open_sides >> side & 1))
            sketch_box(sketch, wall, material);
    }
}

void sketch_begin_entity(Sketch *sketch, const char *class_name, const char *keys)
{
    if (sketch->as_quake_map)
        buffer_text(&sketch->entities, "{\n");
    else
        buffer_printf(&sketch->entities, "entity\n{\n\"id\" \"%u\"\n", ++sketch->last_id);
    buffer_printf(&sketch->entities, "\"classname\" \"%s\"\n%s\n", class_name, keys);
    sketch->in_entity = true;
}

void sketch_end_entity(Sketch *sketch)
{
    buffer_text(&sketch->entities, "}\n");
    sketch->in_entity = false;
}

void sketch_point(Sketch *sketch, const char *class_name, Vec3 origin, const char *keys)
{
    sketch_begin_entity(sketch, class_name, keys);
    buffer_printf(&sketch->entities, "\"origin\" \"%s\"\n", text_of(sketch, origin));
    sketch_end_entity(sketch);
}

void sketch_text(Sketch *sketch, const char *text)
{
    buffer_printf(current(sketch), "%s\n", text);
}

void sketch_file(Sketch *sketch, const char *path, Bytes bytes)
{
    const char *whole = arena_printf(&sketch->arena, "%s/%s", sketch->folder, path);
    const char *folder = arena_text(&sketch->arena, whole, (size_t)(text_file_name(whole) - whole));
    assert_true(file_make_folders(folder, &sketch->err) && file_write(whole, bytes, &sketch->err));
}

Bytes sketch_source(Sketch *sketch)
{
    return bytes_of_text(
        arena_printf(&sketch->arena, "%s{\n\"classname\" \"worldspawn\"\n%s}\n%s%s",
                     sketch->as_quake_map ? "" : "world\n", buffer_string(&sketch->world),
                     buffer_string(&sketch->entities), buffer_string(&sketch->top)));
}

bool sketch_try_source(Sketch *sketch, const char *name, Bytes source)
{
    if (sketch->content)
        content_close(sketch->content);
    const char **folders = NEW(&sketch->arena, const char *, 1);
    folders[0] = sketch->folder;
    sketch->content = content_open(&sketch->arena, folders, 1);
    json_array_clear(sketch->events);
    sketch->err = (Error){0};
    sketch->job.stage = "cleave";
    if (!cleave_run(&sketch->job, &(CleaveInput){name, source, sketch->content, ""}, &sketch->out,
                    &sketch->err))
        return false;
    if (sketch->options.quality != QUALITY_CHECK
        && !(level_file_open(sketch->out.geometry, &sketch->file, &sketch->err)
             && level_file_read_level(&sketch->arena, &sketch->file, &sketch->level, &sketch->err)
             && ksurf_apply(&sketch->arena, sketch->out.surfaces, &sketch->level, &sketch->err)))
        fail_msg("Cleave's output does not read back: %s", sketch->err.message);
    return true;
}

bool sketch_try_cleave(Sketch *sketch)
{
    return sketch_try_source(sketch, sketch->as_quake_map ? "sketch.map" : "sketch.kmap",
                             sketch_source(sketch));
}

void sketch_cleave(Sketch *sketch)
{
    if (!sketch_try_cleave(sketch))
        fail_msg("Cleave failed at line %u: %s", sketch->err.line, sketch->err.message);
}

void sketch_umbra(Sketch *sketch)
{
    UmbraInput input = {sketch->out.geometry, sketch->out.portals, "sketch.kprt"};
    Arena *arena = &sketch->arena;
    LevelFile *file = &sketch->file;
    Error *err = &sketch->err;
    sketch->job.stage = "umbra";
    /* In Quake's formats, the clusters are known only now. */
    if (!(umbra_run(&sketch->job, &input, &sketch->visibility_file, err)
          && level_file_overlay_bytes(file, sketch->visibility_file, PART_VISIBILITY, err)
          && level_file_read_level(arena, file, &sketch->level, err)
          && ksurf_apply(arena, sketch->out.surfaces, &sketch->level, err)
          && level_file_read_visibility(arena, file, &sketch->level, &sketch->visibility, err)))
        fail_msg("Umbra failed: %s", sketch->err.message);
}

bool sketch_sees(const Sketch *sketch, Vec3 from, Vec3 to)
{
    const Level *level = &sketch->level;
    int32_t viewer = level->leaves.items[level_leaf_at(level, from)].cluster;
    int32_t viewed = level->leaves.items[level_leaf_at(level, to)].cluster;
    assert_true(viewer != NO_CLUSTER && viewed != NO_CLUSTER && sketch->visibility.cluster_count);
    return visibility_sees(&sketch->visibility, viewer, viewed);
}

static bool has_code(const json_t *event, const char *code)
{
    const char *own = json_string_value(json_object_get(event, "code"));
    return own && text_equal(own, code);
}

const json_t *sketch_diagnostic(const Sketch *sketch, const char *code)
{
    for (size_t i = 0; i < json_array_size(sketch->events); i++)
        if (has_code(json_array_get(sketch->events, i), code))
            return json_array_get(sketch->events, i);
    return NULL;
}

size_t sketch_diagnostic_count(const Sketch *sketch, const char *code)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(sketch->events); i++)
        count += has_code(json_array_get(sketch->events, i), code);
    return count;
}
