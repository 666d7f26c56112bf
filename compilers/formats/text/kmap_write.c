#include "compilers/formats/text/keyvalues.h"
#include "compilers/formats/text/kmap.h"

#include <stdlib.h>

typedef struct {
    Buffer out;
    const Map *map;
    uint32_t last_id;
} KmapWriter;

/* Most numbers have few decimals, and printing those takes a twentieth of snprintf's time. */
static bool write_if_short(Buffer *out, double number)
{
    enum { DECIMALS = 9 };
    double magnitude = fabs(number), steps = round(magnitude * 1e9);
    if (!(magnitude < 1e6) || steps / 1e9 != magnitude)
        return false;
    char text[32], *end = text + sizeof text, *at = end;
    uint64_t digits = (uint64_t)steps;
    for (int place = -DECIMALS; place <= 0 || digits; place++, digits /= 10) {
        if (place == 0 && at < end)
            *--at = '.';
        if (place >= 0 || at < end || digits % 10)
            *--at = (char)('0' + digits % 10);
    }
    if (number < 0)
        *--at = '-';
    buffer_append(out, at, (size_t)(end - at));
    return true;
}

/* With the fewest digits that read back as the same number. */
static void write_exactly(Buffer *out, double number)
{
    char text[32];
    if (write_if_short(out, number))
        return;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    buffer_text(out, text);
}

/* Writes a value in which each `n` of the pattern is the next number. */
static void write_numbers(Buffer *out, int depth, const char *key, const char *pattern,
                          const double *numbers)
{
    buffer_printf(out, "%.*s\"%s\" \"", depth, "\t\t\t\t", key);
    for (; *pattern; pattern++) {
        if (*pattern == 'n')
            write_exactly(out, *numbers++);
        else
            buffer_u8(out, (uint8_t)*pattern);
    }
    buffer_text(out, "\"\n");
}

static void write_number(Buffer *out, int depth, const char *key, double number)
{
    write_numbers(out, depth, key, "n", &number);
}

static void open_with_id(KmapWriter *writer, int depth, const char *name)
{
    keyvalues_open_block(&writer->out, depth, name);
    write_number(&writer->out, depth + 1, "id", ++writer->last_id);
}

static void write_paint(KmapWriter *writer, const Paint *paint)
{
    Buffer *out = &writer->out;
    keyvalues_write_pair(out, 3, "material", writer->map->textures.items[paint->texture]);
    for (int row = 0; row < 2; row++) {
        const TextureAxis *axis = &paint->axes[row];
        write_numbers(
            out, 3, row ? "vaxis" : "uaxis", "[n n n n] n",
            (double[]){axis->axis.x, axis->axis.y, axis->axis.z, axis->offset, axis->scale});
    }
    write_number(out, 3, "lightmapscale", paint->luxel_size);
    if (paint->smoothing_groups)
        write_number(out, 3, "smoothing_groups", paint->smoothing_groups);
    if (paint->walk != WALK_ALLOW)
        keyvalues_write_pair(out, 3, "walkmap", walk_rule_name(paint->walk));
    if (paint->flags)
        write_number(out, 3, "_flags", paint->flags);
    if (paint->contents)
        write_number(out, 3, "_contents", paint->contents);
}

static void write_section(KmapWriter *writer, uint32_t section)
{
    if (section)
        keyvalues_write_pair(&writer->out, 2, "section", writer->map->sections.items[section]);
}

static void write_brush(KmapWriter *writer, const MapBrush *brush)
{
    open_with_id(writer, 1, "solid");
    write_section(writer, brush->section);
    if (brush->detail)
        keyvalues_write_pair(&writer->out, 2, "detail", "1");
    for (size_t i = 0; i < brush->sides.count; i++) {
        const MapSide *side = &brush->sides.items[i];
        double numbers[9];
        memcpy(numbers, side->points, sizeof numbers);
        open_with_id(writer, 2, "side");
        write_numbers(&writer->out, 3, "plane", "(n n n) (n n n) (n n n)", numbers);
        write_paint(writer, &side->paint);
        keyvalues_close_block(&writer->out, 2);
    }
    keyvalues_close_block(&writer->out, 1);
}

static void write_mesh(KmapWriter *writer, const MapMesh *mesh)
{
    Buffer *out = &writer->out;
    open_with_id(writer, 1, "mesh");
    write_section(writer, mesh->section);
    keyvalues_open_block(out, 2, "vertices");
    for (size_t i = 0; i < mesh->vertices.count; i++)
        write_numbers(out, 3, "v", "n n n", mesh->vertices.items[i].at);
    keyvalues_close_block(out, 2);
    for (size_t i = 0; i < mesh->faces.count; i++) {
        const MapFace *face = &mesh->faces.items[i];
        open_with_id(writer, 2, "face");
        for (size_t k = 0; k < face->corners.count; k++)
            buffer_printf(out, k ? " %u" : "\t\t\t\"v\" \"%u", face->corners.items[k]);
        buffer_text(out, "\"\n");
        write_paint(writer, &face->paint);
        keyvalues_close_block(out, 2);
    }
    keyvalues_close_block(out, 1);
}

Bytes kmap_write(Arena *arena, const Map *map)
{
    KmapWriter writer = {{.arena = arena}, map};
    keyvalues_open_block(&writer.out, 0, "versioninfo");
    write_number(&writer.out, 1, "editorversion", 100);
    write_number(&writer.out, 1, "formatversion", 1);
    keyvalues_close_block(&writer.out, 0);
    for (size_t i = 0; i < map->entities.count; i++) {
        const MapEntity *entity = &map->entities.items[i];
        open_with_id(&writer, 0, i ? "entity" : "world");
        entity_write_keys(&writer.out, &entity->keys);
        for (size_t k = 0; k < entity->brushes.count; k++)
            write_brush(&writer, &entity->brushes.items[k]);
        for (size_t k = 0; k < entity->meshes.count; k++)
            write_mesh(&writer, &entity->meshes.items[k]);
        keyvalues_close_block(&writer.out, 0);
    }
    if (!box_is_empty(map->cordon)) {
        keyvalues_open_block(&writer.out, 0, "cordon");
        write_numbers(&writer.out, 1, "mins", "n n n", map->cordon.mins.at);
        write_numbers(&writer.out, 1, "maxs", "n n n", map->cordon.maxs.at);
        write_number(&writer.out, 1, "active", map->cordon_active);
        keyvalues_close_block(&writer.out, 0);
    }
    return buffer_bytes(&writer.out);
}
