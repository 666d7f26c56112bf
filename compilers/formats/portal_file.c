#include "compilers/formats/portal_file.h"

#include "base/text.h"
#include "compilers/core/model/source_text.h"

enum { MOST_CORNERS = 1024, MOST_CLUSTERS = 1 << 17, MOST_LEAVES = 1 << 24 };

typedef struct {
    SourceText source;
    const char *at, *end;
    Arena *arena;
    Family family;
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
    if (scanner->family == FAMILY_QUAKE3 && scanner->at < scanner->end && *scanner->at != '('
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
    if (fault && scanner->family == FAMILY_KEROSENE)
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
        if (scanner->family == FAMILY_QUAKE && !read_leaf_runs(scanner, out))
            return false;
        if (scanner->family == FAMILY_QUAKE3
            && !scan_line(scanner, INT32_MAX, &faces, "expected the count of solid faces"))
            return false;
    }
    if (!read_portals(scanner, count, out)
        || (has_leaf_lists && !read_leaf_lists(scanner, leaves, out)))
        return false;
    return faces || scanner->at == scanner->end
           || refuse(scanner, "there are more portals than the file's head says");
}

bool portal_file_read(Arena *arena, Family family, const char *name, Bytes text, Portals *out,
                      Error *err)
{
    Scanner scanner = {.arena = arena, .family = family, .err = err};
    *out = (Portals){0};
    if (!source_text_open(name, text, &scanner.source, err))
        return false;
    scanner.at = (const char *)scanner.source.bytes.data;
    scanner.end = scanner.at + scanner.source.bytes.size;
    if (family == FAMILY_KEROSENE)
        return take_line(&scanner, "VPRT1")
                   ? read_body(&scanner, false, out)
                   : refuse(&scanner,
                            "this is not a Kerosene portal file, whose first line is VPRT1");
    if (family == FAMILY_QUAKE && take_line(&scanner, "PRT2"))
        return read_body(&scanner, true, out);
    /* Half-Life's tools write no first word. */
    if (take_line(&scanner, "PRT1") || (family == FAMILY_QUAKE && next_line_is_one_number(scanner)))
        return read_body(&scanner, false, out);
    return refuse(&scanner,
                  family == FAMILY_QUAKE
                      ? "this is not a Quake portal file, whose first line is PRT1 or PRT2"
                      : "this is not a Quake 3 portal file, whose first line is PRT1");
}
