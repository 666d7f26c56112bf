#include "tests/unit/support/studio.h"

#include "base/text.h"
#include "compilers/formats/image/png.h"
#include "compilers/formats/lightmap.h"
#include "compilers/formats/text/keyvalues.h"
#include "compilers/radiance/radiance.h"
#include "compilers/resonance/resonance.h"
#include "compilers/tools/preview/preview.h"

int studio_open(void **state)
{
    int failed = sketch_setup(state);
    Sketch *sketch = *state;
    Studio *studio = *state = NEW(&sketch->arena, Studio, 1);
    *studio = (Studio){sketch, &sketch->arena};
    return failed;
}

int studio_close(void **state)
{
    *state = ((Studio *)*state)->sketch;
    return sketch_teardown(state);
}

Studio *studio_start(void **state, Dialect dialect)
{
    Studio *studio = *state;
    sketch_restart(studio->sketch);
    studio->sketch->options = options_defaults();
    studio->sketch->options.dialect = (int)dialect;
    studio->sketch->as_quake_map = dialect != DIALECT_KEROSENE;
    return studio;
}

void studio_option(Studio *studio, const char *name, const char *value)
{
    Sketch *sketch = studio->sketch;
    assert_true(options_set(&sketch->options, option_named(name), value, &sketch->err));
    if (text_equal(name, "threads")) {
        pool_destroy(sketch->job.pool);
        sketch->job.pool = pool_create(studio->arena, (unsigned)sketch->options.threads);
    }
}

void studio_file(Studio *studio, const char *path, Bytes data)
{
    sketch_file(studio->sketch, path, data);
}

static const char *quoted(Studio *studio, const char *keys)
{
    char *text = arena_printf(studio->arena, "%s\n", keys);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    return text;
}

void studio_world(Studio *studio, const char *keys)
{
    sketch_text(studio->sketch, quoted(studio, keys));
}

static Box parse_box(const char *text)
{
    double at[6];
    assert_int_equal(text_numbers(text, at, 6), 6);
    return box_of(at[0], at[1], at[2], at[3], at[4], at[5]);
}

void studio_box(Studio *studio, const char *box, const char *material)
{
    sketch_box(studio->sketch, parse_box(box), material);
}

void studio_room(Studio *studio, const char *inside, const char *floor, const char *walls,
                 const char *ceiling)
{
    enum { WALLS = 0x0F, FLOOR = 0x10, CEILING = 0x20 };
    Box room = parse_box(inside);
    sketch_room(studio->sketch, room, walls, FLOOR | CEILING);
    sketch_room(studio->sketch, room, floor, WALLS | CEILING);
    sketch_room(studio->sketch, room, ceiling, WALLS | FLOOR);
    studio_place(studio, "info_player_start", vec3_add(room.mins, vec3(20, 20, 28)), "");
}

void studio_pillar(Studio *studio, double radius, double height, bool smooth)
{
    Vec3 ring[12];
    for (int i = 0; i < 12; i++)
        ring[i] = vec3(radius * cos(-i * M_PI / 6), radius * sin(-i * M_PI / 6), 0);
    studio->sketch->side_keys = smooth ? "\"smoothing_groups\" \"1\"" : "";
    sketch_prism(studio->sketch, ring, 12, 0, height, "dev/grey");
    studio->sketch->side_keys = "";
}

void studio_place(Studio *studio, const char *class, Vec3 origin, const char *keys)
{
    sketch_point(studio->sketch, class, origin, quoted(studio, keys));
}

void studio_model(Studio *studio, const char *class, const char *keys, const char *box,
                  const char *material)
{
    sketch_begin_entity(studio->sketch, class, quoted(studio, keys));
    studio_box(studio, box, material);
    sketch_end_entity(studio->sketch);
}

static void take_lumps(Studio *studio, Bytes output, LevelPart part)
{
    Sketch *sketch = studio->sketch;
    assert_true(kbsp_open(sketch->out.geometry, &studio->kbsp, &sketch->err));
    assert_true(level_file_overlay_bytes(&studio->kbsp, output, part, &sketch->err));
    studio->kbsp.lumps[LUMP_ENTITIES] = entities_write(studio->arena, &sketch->out.entities);
    assert_true(kbsp_read_level(studio->arena, &studio->kbsp, &studio->level, &sketch->err));
}

void studio_bake(Studio *studio)
{
    Sketch *sketch = studio->sketch;
    sketch_cleave(sketch);
    sketch_umbra(sketch);
    RadianceInput input = {
        sketch->out.geometry, sketch->out.surfaces, sketch->visibility_file,
        radiance_select_entities(studio->arena, &sketch->out.entities, sketch->out.dialect)};
    RadianceOutput lit;
    assert_true(radiance_run(&sketch->job, &input, &lit, &sketch->err));
    take_lumps(studio, lit.lighting, PART_LIGHTING);
}

void studio_listen(Studio *studio, bool with_portals)
{
    Sketch *sketch = studio->sketch;
    sketch_cleave(sketch);
    ResonanceInput input = {sketch->out.geometry,
                            with_portals ? sketch->out.portals : (Bytes){0},
                            "portals",
                            sketch->out.surfaces,
                            NULL,
                            resonance_select_entities(studio->arena, &sketch->out.entities)};
    Bytes heard;
    assert_true(resonance_run(&sketch->job, &input, &heard, &sketch->err));
    take_lumps(studio, heard, PART_ACOUSTICS);
    const Bytes *lumps = studio->kbsp.lumps;
    assert_true(acoustics_read(studio->arena, lumps[LUMP_ACOUSTICS], lumps[LUMP_ACOUSTIC_LEAVES],
                               &studio->acoustics, &sketch->err));
    assert_int_equal(studio->acoustics.room_of_leaf.count, studio->level.leaves.count);
}

bool studio_preview(Studio *studio, const char *camera, const char *size, Bytes *png, Error *err)
{
    Sketch *sketch = studio->sketch;
    PreviewInput input = {level_file_write(studio->arena, &studio->kbsp), sketch->content,
                          .surfaces = sketch->out.surfaces};
    PictureRequest shot = {{PREVIEW_WIDTH, PREVIEW_HEIGHT}};
    Preview *preview = preview_open(&sketch->job, &input, err);
    return preview && (!camera || camera_parse(camera, &preview->camera, err))
           && (!size || preview_parse_size(size, &shot.size, err))
           && png_encode(studio->arena, preview_draw(preview, shot), png, err);
}

static const uint8_t *samples_of(const Studio *studio, const Face *face)
{
    return studio->kbsp.lumps[LUMP_LIGHTING].data
           + (size_t)face->lightmap_offset * LIGHT_SAMPLE_BYTES;
}

static bool covers(Winding winding, Vec3 normal, Vec3 point)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        Vec3 edge = vec3_sub(winding.points[(i + 1) % winding.count], winding.points[i]);
        if (vec3_dot(vec3_unit(vec3_cross(normal, edge)), vec3_sub(point, winding.points[i]))
            > 0.001)
            return false;
    }
    return true;
}

/* The light at a point as the engine filters it. `samples` are the face's own. */
static Vec3 lightmap_filtered(const LuxelGrid *grid, const uint8_t *samples, Vec3 point)
{
    double column = clamp(projection_at(grid->to_grid[0], point), 0, grid->width - 1);
    double row = clamp(projection_at(grid->to_grid[1], point), 0, grid->height - 1);
    uint32_t x = (uint32_t)column, y = (uint32_t)row;
    const uint8_t *first = samples + ((size_t)y * grid->width + x) * LIGHT_SAMPLE_BYTES;
    size_t right = x + 1 < grid->width ? LIGHT_SAMPLE_BYTES : 0;
    size_t down = y + 1 < grid->height ? (size_t)grid->width * LIGHT_SAMPLE_BYTES : 0;
    Vec3 upper =
        vec3_mix(light_sample_decode(first), light_sample_decode(first + right), column - x);
    Vec3 lower = vec3_mix(light_sample_decode(first + down),
                          light_sample_decode(first + down + right), column - x);
    return vec3_mix(upper, lower, row - y);
}

Vec3 studio_light(Studio *studio, Vec3 point, Vec3 normal)
{
    const Level *level = &studio->level;

    for (size_t i = 0; i < level->faces.count; i++) {
        const Face *face = &level->faces.items[i];
        Plane plane = level->planes.items[face->plane];
        LuxelGrid grid;
        if (vec3_dot(plane.normal, normal) > 0.999 && fabs(plane_height(plane, point)) < 0.1
            && covers(level_face_winding(studio->arena, level, face), plane.normal, point)
            && luxel_grid_of(level, face, &grid))
            return lightmap_filtered(&grid, samples_of(studio, face), point);
    }
    fail_msg("no lit face at %g %g %g", point.x, point.y, point.z);
    return (Vec3){0};
}

double studio_red(Studio *studio, double x, double y, double z)
{
    return studio_light(studio, vec3(x, y, z), vec3(0, 0, 1)).x;
}

void studio_red_range(Studio *studio, const char *box, double *least, double *most)
{
    Box within = box_grown(parse_box(box), 0.1);
    *least = INFINITY;
    *most = -INFINITY;
    for (size_t i = 0; i < studio->level.faces.count; i++) {
        const Face *face = &studio->level.faces.items[i];
        Box bounds = winding_bounds(level_face_winding(studio->arena, &studio->level, face));
        if (!box_holds(within, bounds.mins) || !box_holds(within, bounds.maxs))
            continue;
        for (size_t k = 0; k < (size_t)face->lightmap_size[0] * face->lightmap_size[1]; k++) {
            double red = light_sample_decode(samples_of(studio, face) + k * LIGHT_SAMPLE_BYTES).x;
            *least = smaller(*least, red);
            *most = larger(*most, red);
        }
    }
    assert_true(*least <= *most);
}

const Room *studio_room_at(const Studio *studio, Vec3 point)
{
    uint32_t room = studio->acoustics.room_of_leaf.items[level_leaf_at(&studio->level, point)];
    assert_int_not_equal(room, NO_ROOM);
    return &studio->acoustics.rooms.items[room];
}
