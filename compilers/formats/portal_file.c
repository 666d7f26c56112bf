#include "compilers/formats/portal_file.h"

#include "base/text.h"
#include "compilers/core/model/source_text.h"

enum { MOST_CORNERS = 1024, MOST_CLUSTERS = 1 << 17, MOST_LEAVES = 1 << 24 };

typedef struct {
    SourceText source;
    const char *at, *end;
    Arena *arena;
    const PortalForm *form;
    Error *err;
} Scanner;

static bool refuse(const Scanner *scanner, const char *message)
{
    source_text_error(&scanner->source,
                      (size_t)(scanner->at - (const char *)scanner->source.bytes.data),
                      scanner->err, "%s", message);
    return false;
}

static void skip(Scanner *scanner, const char *letters)
{
    while (scanner->at < scanner->end && strchr(letters, *scanner->at))
        scanner->at++;
}

static void skip_spaces(Scanner *scanner)
{
    const char *at = scanner->at;
    while (at < scanner->end && (*at == ' ' || *at == '(' || *at == ')' || *at == '\t'))
        at++;
    scanner->at = at;
}

static bool scan(Scanner *scanner, double least, double most, double *value, const char *message)
{
    skip_spaces(scanner);
    const char *after = text_scan_number(scanner->at, scanner->end, value);
    if (!after || *value < least || *value > most)
        return refuse(scanner, message);
    scanner->at = after;
    return true;
}

static bool scan_count(Scanner *scanner, double least, double most, uint32_t *count,
                       const char *message)
{
    double value;
    if (!scan(scanner, least, most, &value, message))
        return false;
    *count = (uint32_t)value;
    return *count == value || refuse(scanner, message);
}

static bool at_line_end(Scanner *scanner)
{
    skip_spaces(scanner);
    return scanner->at == scanner->end || *scanner->at == '\n' || *scanner->at == '\r';
}

static bool end_line(Scanner *scanner)
{
    if (!at_line_end(scanner))
        return refuse(scanner, "expected the end of the line");
    skip(scanner, " \t\r\n");
    return true;
}

static bool scan_line(Scanner *scanner, double most, uint32_t *count, const char *message)
{
    return scan_count(scanner, 0, most, count, message) && end_line(scanner);
}

static bool take_line(Scanner *scanner, const char *word)
{
    Scanner after = *scanner;
    if (!bytes_start_with((Bytes){(const uint8_t *)after.at, (size_t)(after.end - after.at)}, word))
        return false;
    after.at += strlen(word);
    if (!at_line_end(&after))
        return false;
    *scanner = after;
    return end_line(scanner);
}

static bool next_line_is_one_number(Scanner scanner)
{
    double value;
    scanner.at = text_scan_number(scanner.at, scanner.end, &value);
    return scanner.at && at_line_end(&scanner);
}

static bool read_portal(Scanner *scanner, Portals *out)
{
    Portal portal;
    uint32_t count, hint;
    if (!scan_count(scanner, 3, MOST_CORNERS, &count, "expected a portal of 3 to 1024 corners"))
        return false;
    for (int side = 0; side < 2; side++)
        if (!scan_count(scanner, 0, out->cluster_count - 1.0, &portal.clusters[side],
                        "expected a cluster below the file's cluster count"))
            return false;
    skip(scanner, " \t");
    if (scanner->form->has_flags && scanner->at < scanner->end && *scanner->at != '('
        && !scan_count(scanner, 0, INT32_MAX, &hint, "expected the portal's flags"))
        return false;
    Vec3 *points = arena_take(scanner->arena, count, sizeof *points);
    for (uint32_t i = 0; i < 3 * count; i++)
        if (!scan(scanner, -1e6, 1e6, &points[i / 3].at[i % 3], "expected a corner's coordinate"))
            return false;
    portal.winding = (Winding){points, count};
    const char *fault = NULL;
    if (portal.clusters[0] == portal.clusters[1])
        fault = "this portal joins a cluster to itself";
    else if (winding_area(portal.winding) == 0)
        fault = "this portal has no area, and so no plane";
    /* Classic compilers do write such portals. Nothing is seen through one. */
    if (fault && scanner->form->is_strict)
        return refuse(scanner, fault);
    if (!fault)
        LIST_PUSH(scanner->arena, &out->portals, portal);
    return end_line(scanner);
}

static bool read_portals(Scanner *scanner, uint32_t count, Portals *out)
{
    size_t most = (size_t)(scanner->end - scanner->at) / strlen("3 0 1 (0 0 0) (0 0 0) (0 0 0)");
    LIST_RESERVE(scanner->arena, &out->portals, count < most ? count : most);
    for (uint32_t i = 0; i < count; i++)
        if (!read_portal(scanner, out))
            return false;
    return true;
}

/* PRT2 ends with each cluster's leaves, and a -1 after them. */
static bool read_leaf_lists(Scanner *scanner, uint32_t leaf_count, Portals *out)
{
    static const char EXPECTED[] = "expected a leaf that no other cluster lists, or -1";
    if (leaf_count > (size_t)(scanner->end - scanner->at))
        return refuse(scanner, "the lists of each cluster's leaves are cut short");
    uint32_t *clusters = arena_take(scanner->arena, leaf_count, sizeof *clusters), listed = 0;
    memset(clusters, 0xFF, leaf_count * sizeof *clusters);
    for (uint32_t cluster = 0; cluster < out->cluster_count;) {
        double leaf;
        if (!scan(scanner, -1, leaf_count - 1.0, &leaf, EXPECTED))
            return false;
        if (leaf != floor(leaf) || (leaf >= 0 && clusters[(size_t)leaf] != UINT32_MAX))
            return refuse(scanner, EXPECTED);
        if (leaf >= 0)
            clusters[(size_t)leaf] = cluster;
        listed += leaf >= 0;
        cluster += leaf < 0;
        skip(scanner, " \t\r\n");
    }
    out->leaf_clusters = (IndexList){clusters, leaf_count, leaf_count};
    return listed == leaf_count || refuse(scanner, "some leaves are in no cluster");
}

/* Later Half-Life tools say before the portals how many leaves in a row each cluster has. */
static bool read_leaf_runs(Scanner *scanner, Portals *out)
{
    for (uint32_t cluster = 0, run; cluster < out->cluster_count; cluster++) {
        if (!scan_line(scanner, (double)(MOST_LEAVES - out->leaf_clusters.count), &run,
                       "expected how many leaves a cluster has"))
            return false;
        while (run--)
            LIST_PUSH(scanner->arena, &out->leaf_clusters, cluster);
    }
    return true;
}

static bool read_body(Scanner *scanner, bool has_leaf_lists, Portals *out)
{
    uint32_t leaves = 0, count, faces = 0;
    if ((has_leaf_lists && !scan_line(scanner, MOST_LEAVES, &leaves, "expected the leaf count"))
        || !scan_line(scanner, MOST_CLUSTERS, &out->cluster_count,
                      "expected a cluster count of at most 131072")
        || !scan_line(scanner, INT32_MAX, &count, "expected the portal count"))
        return false;
    if (!has_leaf_lists && next_line_is_one_number(*scanner)) {
        if (scanner->form->has_leaf_lists && !read_leaf_runs(scanner, out))
            return false;
        if (scanner->form->has_flags
            && !scan_line(scanner, INT32_MAX, &faces, "expected the count of solid faces"))
            return false;
    }
    if (!read_portals(scanner, count, out)
        || (has_leaf_lists && !read_leaf_lists(scanner, leaves, out)))
        return false;
    return faces || scanner->at == scanner->end
           || refuse(scanner, "there are more portals than the file's head says");
}

bool portal_file_read(Arena *arena, LevelFormat format, const char *name, Bytes text, Portals *out,
                      Error *err)
{
    Scanner scanner = {.arena = arena, .form = format->portals, .err = err};
    *out = (Portals){0};
    if (!source_text_open(name, text, &scanner.source, err))
        return false;
    scanner.at = (const char *)scanner.source.bytes.data;
    scanner.end = scanner.at + scanner.source.bytes.size;
    const PortalForm *form = scanner.form;
    if (form->has_leaf_lists && take_line(&scanner, "PRT2"))
        return read_body(&scanner, true, out);
    /* Half-Life's tools write no first word. */
    if (take_line(&scanner, form->first_line)
        || (form->has_leaf_lists && next_line_is_one_number(scanner)))
        return read_body(&scanner, false, out);
    return refuse(&scanner, arena_printf(arena, "this is not %s", form->description));
}

/* Other tools read no more. A portal with more is written as a fan of several. */
enum { MOST_WRITTEN_CORNERS = 64 };

/* Six decimals, as "%.6f" gives them, at a small part of its cost. */
static void write_coordinate(Buffer *out, double value)
{
    char digits[32];
    size_t at = sizeof digits;
    int64_t millionths = llround(value * 1e6);
    uint64_t rest = (uint64_t)(millionths < 0 ? -millionths : millionths);
    for (int place = 0; place < 7 || rest; place++, rest /= 10) {
        if (place == 6)
            digits[--at] = '.';
        digits[--at] = (char)('0' + rest % 10);
    }
    if (millionths < 0)
        digits[--at] = '-';
    buffer_append(out, digits + at, sizeof digits - at);
}

static void write_corners(Buffer *out, Winding winding)
{
    for (uint32_t i = 0; i < winding.count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            buffer_text(out, axis ? " " : " (");
            write_coordinate(out, winding.points[i].at[axis]);
        }
        buffer_u8(out, ')');
    }
    buffer_u8(out, '\n');
}

/* Returns how many lines it took. */
static size_t write_portal(Buffer *out, const Portal *portal)
{
    size_t lines = 0;
    for (uint32_t next = 1; next + 1 < portal->winding.count; lines++) {
        Vec3 corners[MOST_WRITTEN_CORNERS] = {portal->winding.points[0]};
        uint32_t count = 1;
        while (count < MOST_WRITTEN_CORNERS && next < portal->winding.count)
            corners[count++] = portal->winding.points[next++];
        next--;
        buffer_printf(out, "%u %u %u", count, portal->clusters[0], portal->clusters[1]);
        write_corners(out, (Winding){corners, count});
    }
    return lines;
}

static Bytes write_with_leaf_lists(Arena *arena, const Portals *portals, const Level *level)
{
    Arena scratch = arena_like(arena);
    Buffer body = {.arena = &scratch}, out = {.arena = arena};
    IndexList *members = NEW(&scratch, IndexList, level->cluster_count);
    size_t lines = 0;
    uint32_t leaves = 0;
    for (size_t i = 0; i < portals->portals.count; i++)
        lines += write_portal(&body, &portals->portals.items[i]);
    for (size_t i = 0; i < level->leaves.count; i++)
        if (level->leaves.items[i].cluster != NO_CLUSTER)
            LIST_PUSH(&scratch, &members[level->leaves.items[i].cluster], leaves++);
    for (uint32_t cluster = 0; cluster < level->cluster_count; cluster++) {
        for (size_t i = 0; i < members[cluster].count; i++)
            buffer_printf(&body, "%u ", members[cluster].items[i]);
        buffer_text(&body, "-1\n");
    }
    buffer_printf(&out, "PRT2\n%u\n%u\n%zu\n", leaves, level->cluster_count, lines);
    buffer_append(&out, body.data, body.size);
    arena_destroy(&scratch);
    return buffer_bytes(&out);
}

Bytes portal_file_write(Arena *arena, LevelFormat format, const Portals *portals,
                        const Level *level)
{
    const PortalForm *form = format->portals;
    if (form->has_leaf_lists)
        return write_with_leaf_lists(arena, portals, level);
    Buffer out = {.arena = arena};
    buffer_printf(&out, "%s\n%u\n%zu\n%s", form->first_line, portals->cluster_count,
                  portals->portals.count, form->has_flags ? "0\n" : "");
    for (size_t i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        buffer_printf(&out, "%u %u %u%s", portal->winding.count, portal->clusters[0],
                      portal->clusters[1], form->has_flags ? " 0" : "");
        write_corners(&out, portal->winding);
    }
    return buffer_bytes(&out);
}
