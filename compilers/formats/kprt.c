#include "compilers/formats/kprt.h"

#include "base/text.h"
#include "compilers/formats/kbsp.h"
#include "compilers/formats/source_text.h"

enum { MOST_CORNERS = 1024 };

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

Bytes kprt_write(Arena *arena, const Portals *portals)
{
    Buffer out = {.arena = arena};
    buffer_printf(&out, "VPRT1\n%u\n%zu\n", portals->cluster_count, portals->portals.count);
    for (size_t i = 0; i < portals->portals.count; i++) {
        const Portal *portal = &portals->portals.items[i];
        buffer_printf(&out, "%u %u %u", portal->winding.count, portal->clusters[0],
                      portal->clusters[1]);
        for (uint32_t k = 0; k < portal->winding.count; k++) {
            for (int axis = 0; axis < 3; axis++) {
                buffer_text(&out, axis ? " " : " (");
                write_coordinate(&out, portal->winding.points[k].at[axis]);
            }
            buffer_u8(&out, ')');
        }
        buffer_u8(&out, '\n');
    }
    return buffer_bytes(&out);
}

typedef struct {
    SourceText source;
    const char *at, *end;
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

static bool scan(Scanner *scanner, double least, double most, double *value, const char *message)
{
    skip(scanner, " \t()");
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

static bool end_line(Scanner *scanner)
{
    skip(scanner, " \t)");
    if (scanner->at < scanner->end && *scanner->at != '\n' && *scanner->at != '\r')
        return refuse(scanner, "expected the end of the line");
    skip(scanner, " \t\r\n");
    return true;
}

static bool read_portal(Arena *arena, Scanner *scanner, Portals *out)
{
    Portal portal;
    uint32_t count;
    if (!scan_count(scanner, 3, MOST_CORNERS, &count, "expected a portal of 3 to 1024 corners"))
        return false;
    for (int side = 0; side < 2; side++)
        if (!scan_count(scanner, 0, out->cluster_count - 1.0, &portal.clusters[side],
                        "expected a cluster below the file's cluster count"))
            return false;
    Vec3 *points = arena_take(arena, count, sizeof *points);
    for (uint32_t i = 0; i < 3 * count; i++)
        if (!scan(scanner, -1e6, 1e6, &points[i / 3].at[i % 3], "expected a corner's coordinate"))
            return false;
    portal.winding = (Winding){points, count};
    if (portal.clusters[0] == portal.clusters[1])
        return refuse(scanner, "this portal joins a cluster to itself");
    if (winding_area(portal.winding) == 0)
        return refuse(scanner, "this portal has no area, and so no plane");
    LIST_PUSH(arena, &out->portals, portal);
    return end_line(scanner);
}

bool kprt_read(Arena *arena, const char *name, Bytes text, Portals *out, Error *err)
{
    static const char MAGIC[] = "VPRT1";
    Scanner scanner = {.err = err};
    *out = (Portals){0};
    if (!source_text_open(name, text, &scanner.source, err))
        return false;
    scanner.at = (const char *)scanner.source.bytes.data;
    scanner.end = scanner.at + scanner.source.bytes.size;
    if (!bytes_start_with(scanner.source.bytes, MAGIC))
        return refuse(&scanner, "this is not a Kerosene portal file, whose first line is VPRT1");
    scanner.at += strlen(MAGIC);

    uint32_t count;
    if (!end_line(&scanner)
        || !scan_count(&scanner, 0, KBSP_MOST_CLUSTERS, &out->cluster_count,
                       "expected a cluster count of at most 32767")
        || !end_line(&scanner)
        || !scan_count(&scanner, 0, INT32_MAX, &count, "expected the portal count")
        || !end_line(&scanner))
        return false;
    while (out->portals.count < count)
        if (!read_portal(arena, &scanner, out))
            return false;
    return scanner.at == scanner.end
           || refuse(&scanner, "there are more portals than the third line says");
}
