#include "compilers/formats/text/quake_map.h"

#include "base/text.h"
#include "compilers/core/geometry/transform.h"
#include "compilers/formats/quake3/patch.h"
#include "compilers/formats/text/map_scanner.h"

typedef struct {
    MapScanner scanner;
    Map *map;
    uint32_t file;
    LIST(MapSide) sides; /* of the brush in hand */
    MapForms forms;
} MapReader;

static bool word_is(Word word, const char *text)
{
    return word.length == strlen(text) && memcmp(word.text, text, word.length) == 0;
}

static bool read_texture(MapReader *reader, Paint *paint)
{
    Word name;
    if (!scanner_word(&reader->scanner, &name))
        return false;
    paint->texture = map_texture(reader->map, name.text, name.length);
    paint->luxel_size = DEFAULT_LUXEL_SIZE;
    return true;
}

static Vec3 normal_of(const MapSide *side)
{
    Plane plane;
    return map_side_plane(side, &plane) ? plane.normal : vec3(0, 0, 1);
}

/* Editors print what a failed texture lock leaves: nan, -nan(ind), 1.#QNAN or inf. */
static bool read_texture_numbers(MapReader *reader, double *values, int count)
{
    MapScanner *scanner = &reader->scanner;
    for (int i = 0; i < count; i++) {
        if (scanner_numbers(scanner, &values[i], 1))
            continue;
        MapScanner ahead = *scanner;
        Word word;
        if (!scanner_word(&ahead, &word))
            return scanner_refuse(scanner, "a number");
        const char *text = arena_text(scanner->arena, word.text, word.length);
        text += *text == '-' || *text == '+';
        if (!text_starts_any_case(text, "nan") && !text_starts_any_case(text, "inf")
            && !text_starts_any_case(text, "1.#"))
            return false;
        if (!reader->forms.nan_offset)
            reader->forms.nan_offset = scanner_offset(scanner);
        values[i] = 0;
        *scanner = ahead;
    }
    return true;
}

static bool has_number_in_line(MapScanner *scanner)
{
    char next = scanner_peek_in_line(scanner);
    return next == '-' || (next >= '0' && next <= '9');
}

/* Quake's compilers and TrenchBroom compare in doubles, so the least difference decides between two
 * axes. Quake 3's tools, whose sides end in more numbers, take that for a tie. */
static Vec3 nearest_axis(Vec3 normal)
{
    double x = fabs(normal.x), y = fabs(normal.y), z = fabs(normal.z);
    return z >= x && z >= y ? vec3(0, 0, 1) : x >= y ? vec3(1, 0, 0) : vec3(0, 1, 0);
}

static bool read_standard_axes(MapReader *reader, MapSide *side)
{
    double numbers[5], sine = 0, cosine = 1;
    if (!read_texture_numbers(reader, numbers, 5))
        return false;
    if (numbers[2] != 0)
        sine_and_cosine(numbers[2], &sine, &cosine);
    TextureAxis plain[2], *axes = side->paint.axes;
    Vec3 normal = normal_of(side);
    paint_default_axes(plain, has_number_in_line(&reader->scanner) ? normal : nearest_axis(normal),
                       1);
    Vec3 u = plain[0].axis, v = plain[1].axis;
    axes[0] = (TextureAxis){vec3_along(vec3_scale(u, cosine), v, -sine), numbers[0], numbers[3]};
    axes[1] = (TextureAxis){vec3_along(vec3_scale(u, sine), v, cosine), numbers[1], numbers[4]};
    return true;
}

static bool read_valve_axes(MapReader *reader, MapSide *side)
{
    double rows[2][4], rest[3];
    for (int i = 0; i < 2; i++)
        if (!scanner_expect(&reader->scanner, '[') || !read_texture_numbers(reader, rows[i], 4)
            || !scanner_expect(&reader->scanner, ']'))
            return false;
    if (!read_texture_numbers(reader, rest, 3))
        return false;
    for (int i = 0; i < 2; i++)
        side->paint.axes[i] =
            (TextureAxis){vec3(rows[i][0], rows[i][1], rows[i][2]), rows[i][3], rest[1 + i]};
    return true;
}

static bool read_primitive_axes(MapScanner *scanner, MapSide *side)
{
    double rows[2][3];
    if (!scanner_expect(scanner, '(') || !scanner_bracketed(scanner, "()", rows[0], 3)
        || !scanner_bracketed(scanner, "()", rows[1], 3) || !scanner_expect(scanner, ')'))
        return false;
    Vec3 normal = normal_of(side);
    for (int axis = 0; axis < 3; axis++)
        normal.at[axis] = fabs(normal.at[axis]) < 1e-6 ? 0 : normal.at[axis];
    double level = sqrt(normal.x * normal.x + normal.y * normal.y);
    Vec3 heading = level > 0 ? vec3(normal.x / level, normal.y / level, 0) : vec3(1, 0, 0);
    Vec3 across = vec3(-heading.y, heading.x, 0);
    Vec3 down = vec3(normal.z * heading.x, normal.z * heading.y, -level);
    for (int i = 0; i < 2; i++)
        side->paint.axes[i] = (TextureAxis){
            vec3_along(vec3_scale(across, rows[i][0]), down, rows[i][1]), rows[i][2], 1};
    side->paint.in_repeats = true;
    return true;
}

static bool read_tail(MapReader *reader, Paint *paint)
{
    double tail[3] = {0};
    int count = 0;
    for (; count < 3 && has_number_in_line(&reader->scanner); count++) {
        if (!scanner_numbers(&reader->scanner, &tail[count], 1))
            return false;
    }
    reader->forms.lone_numbers |= count == 1;
    reader->forms.tails |= count > 1;
    if (count < 2)
        return true;
    paint->contents = (uint32_t)(int64_t)clamp(tail[0], INT32_MIN, UINT32_MAX);
    paint->flags = (uint32_t)(int64_t)clamp(tail[1], INT32_MIN, UINT32_MAX);
    return true;
}

/* QuArK's //TX1 and //TX2 say that the side's three points place its texture. */
static void apply_quark_comment(MapScanner *scanner, MapSide *side)
{
    static const double ORDERS[2][3][2] = {{{0, 0}, {0, -128}, {128, 0}},
                                           {{0, 0}, {128, 0}, {0, -128}}};
    if (scanner_peek_in_line(scanner) != '/')
        return;
    Bytes rest = {(const uint8_t *)scanner->at, (size_t)(scanner->end - scanner->at)};
    if (bytes_start_with(rest, "//TX1") || bytes_start_with(rest, "//TX2"))
        paint_axes_through(side->paint.axes, side->points, ORDERS[scanner->at[4] - '1']);
}

static bool read_side(MapReader *reader, bool primitive)
{
    MapScanner *scanner = &reader->scanner;
    MapSide side = {.offset = scanner_offset(scanner)};
    for (int i = 0; i < 3; i++)
        if (!scanner_bracketed(scanner, "()", side.points[i].at, 3))
            return false;
    bool ok = primitive ? read_primitive_axes(scanner, &side) && read_texture(reader, &side.paint)
                        : read_texture(reader, &side.paint)
                              && (scanner_peek(scanner) == '[' ? read_valve_axes(reader, &side)
                                                               : read_standard_axes(reader, &side));
    if (!ok || !read_tail(reader, &side.paint))
        return false;
    apply_quark_comment(scanner, &side);
    LIST_PUSH(scanner->arena, &reader->sides, side);
    return true;
}

/* Editors leave notes of their own inside brush primitives and patches. */
static bool skip_pairs(MapScanner *scanner)
{
    for (const char *unused; scanner_peek(scanner) == '"';)
        if (!scanner_string(scanner, &unused))
            return false;
    return true;
}

/* Up to and with the closing brace. */
static bool read_sides(MapReader *reader, bool primitive, Place place, MapEntity *entity)
{
    MapScanner *scanner = &reader->scanner;
    reader->sides.count = 0;
    while (scanner_peek(scanner) != '}') {
        bool ok = scanner_peek(scanner) == '(' ? read_side(reader, primitive)
                  : primitive && scanner_peek(scanner) == '"'
                      ? skip_pairs(scanner)
                      : scanner_refuse(scanner, "a side or \"}\"");
        if (!ok)
            return false;
    }
    size_t count = reader->sides.count;
    MapSide *sides = arena_copy(scanner->arena, reader->sides.items, count, sizeof *sides);
    LIST_PUSH(scanner->arena, &entity->brushes, (MapBrush){place, {sides, count, count}});
    return scanner_expect(scanner, '}');
}

static bool read_patch_points(MapScanner *scanner, PatchPoint *points, uint32_t width,
                              uint32_t height)
{
    if (!scanner_expect(scanner, '('))
        return false;
    for (uint32_t column = 0; column < width; column++) {
        if (!scanner_expect(scanner, '('))
            return false;
        for (uint32_t row = 0; row < height; row++) {
            double values[5];
            if (!scanner_bracketed(scanner, "()", values, 5))
                return false;
            points[row * width + column] =
                (PatchPoint){vec3(values[0], values[1], values[2]), {values[3], values[4]}};
        }
        if (!scanner_expect(scanner, ')'))
            return false;
    }
    return scanner_expect(scanner, ')');
}

static bool is_patch_size(double size)
{
    return size >= 3 && size <= PATCH_MOST_SIDE && fmod(size, 2) == 1;
}

static bool read_patch(MapReader *reader, Place place, MapEntity *entity)
{
    MapScanner *scanner = &reader->scanner;
    Paint paint = {0};
    double header[5];
    if (!read_texture(reader, &paint) || !scanner_bracketed(scanner, "()", header, 5))
        return false;
    if (!is_patch_size(header[0]) || !is_patch_size(header[1]))
        return source_text_error(scanner->source, scanner_offset(scanner) - 1, scanner->err,
                                 "a patch's sizes must be odd, from 3 to %d, not %g by %g",
                                 PATCH_MOST_SIDE, header[0], header[1]);
    uint32_t width = (uint32_t)header[0], height = (uint32_t)header[1];
    PatchPoint *points = NEW(scanner->arena, PatchPoint, (size_t)width * height);
    if (!read_patch_points(scanner, points, width, height) || !skip_pairs(scanner))
        return false;
    MapMesh mesh = {.place = place, .patch = {points, width, height}};
    if (reader->map->mesh_face_count <= MAP_MOST_MESH_FACES)
        patch_to_mesh(scanner->arena, paint, &mesh);
    map_add_mesh(reader->map, entity, mesh);
    return scanner_expect(scanner, '}');
}

static bool read_primitive(MapReader *reader, Place place, MapEntity *entity)
{
    MapScanner *scanner = &reader->scanner;
    char next = scanner_peek(scanner);
    if (next < 'a' || next > 'z')
        return read_sides(reader, false, place, entity);
    MapScanner before = *scanner;
    Word keyword;
    scanner_word(scanner, &keyword);
    if (word_is(keyword, "brushDef3") || word_is(keyword, "patchDef3")
        || word_is(keyword, "terrainDef"))
        return source_text_error(scanner->source, scanner_offset(&before), scanner->err,
                                 "%.*s belongs to another game's maps, which kiln does not read",
                                 (int)keyword.length, keyword.text);
    bool is_patch = word_is(keyword, "patchDef2");
    if (!is_patch && !word_is(keyword, "brushDef"))
        return scanner_refuse(&before, "a side, brushDef or patchDef2");
    reader->forms.quake3_primitives = true;
    return scanner_expect(scanner, '{')
           && (is_patch ? read_patch(reader, place, entity)
                        : read_sides(reader, true, place, entity))
           && scanner_expect(scanner, '}');
}

static bool read_pair(MapScanner *scanner, PairList *pairs)
{
    Pair pair = {.offset = scanner_offset(scanner)};
    if (!scanner_string(scanner, &pair.key))
        return false;
    /* An editor hides spaces after a key, and both compilers and engines drop them. */
    size_t length = strlen(pair.key);
    while (length && pair.key[length - 1] == ' ')
        length--;
    pair.key = pair.key[length] ? arena_text(scanner->arena, pair.key, length) : pair.key;
    if (scanner_peek_in_line(scanner) != '"')
        return source_text_error(scanner->source, scanner_offset(scanner), scanner->err,
                                 "expected the value of \"%.40s\" here, in quotes", pair.key);
    if (!scanner_string(scanner, &pair.value))
        return false;
    if (pairs->count > MAP_MOST_KEYS) /* map_check_limits will refuse it */
        return true;
    /* The last value counts, in the first one's place. */
    if (pairs_get(pairs, pair.key))
        pairs_set(scanner->arena, pairs, pair.key, pair.value);
    else
        LIST_PUSH(scanner->arena, pairs, pair);
    return true;
}

static bool read_entity(MapReader *reader, MapEntityList *out)
{
    MapScanner *scanner = &reader->scanner;
    MapEntity entity = {
        .place = {reader->file, scanner_offset(scanner), (int64_t)out->count, NO_ID}};
    if (!scanner_expect(scanner, '{'))
        return false;
    Place place = entity.place;
    for (char next; (next = scanner_peek(scanner)) != '}';) {
        place.offset = scanner_offset(scanner);
        place.brush += next == '{';
        bool ok = next == '"' ? read_pair(scanner, &entity.keys.pairs)
                  : next == '{'
                      ? scanner_expect(scanner, '{') && read_primitive(reader, place, &entity)
                      : scanner_refuse(scanner, "a key, a brush or \"}\"");
        if (!ok)
            return false;
    }
    LIST_PUSH(scanner->arena, out, entity);
    return scanner_expect(scanner, '}');
}

bool quake_map_read(Map *map, uint32_t file, MapEntityList *out, MapForms *forms, Error *err)
{
    MapReader reader = {scanner_open(map->arena, &map->files.items[file], err), map, file};
    *out = (MapEntityList){0};
    while (scanner_peek(&reader.scanner))
        if (!read_entity(&reader, out))
            return false;
    *forms = reader.forms;
    return true;
}
