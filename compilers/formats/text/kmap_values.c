/* The values of a .kmap that have a syntax of their own: lists of numbers, and wires. */
#include "base/text.h"
#include "compilers/formats/text/kmap_reader.h"

enum { WIRE_FIELDS = 5, WIRE_ESCAPE = 0x1B };

const Pair *kmap_pair(const Block *block, const char *key)
{
    for (size_t i = 0; i < block->pairs.count; i++)
        if (block->pairs.items[i].key[0] == key[0] && text_equal(block->pairs.items[i].key, key))
            return &block->pairs.items[i];
    return NULL;
}

static uint32_t value_offset(const KmapReader *reader, const Pair *pair)
{
    Bytes text = reader->map->files.items[reader->file].bytes;
    size_t at = pair->offset + strlen(pair->key) + (text.data[pair->offset] == '"' ? 2 : 0);
    while (at < text.size && text.data[at] <= ' ')
        at++;
    return (uint32_t)(at + (at < text.size && text.data[at] == '"'));
}

static const char *skip_blanks(const char *at)
{
    while (*at && (unsigned char)*at <= ' ')
        at++;
    return at;
}

static bool refuse(KmapReader *reader, Place place, const Pair *pair, const char *at,
                   const char *wanted)
{
    place.offset = value_offset(reader, pair) + (uint32_t)(at - pair->value);
    int length = (int)smaller((double)strcspn(at, " \t\n"), 40);
    if (length)
        findings_add(reader->findings, TOPIC_BAD_NUMBER, (Where){place},
                     "expected %s in \"%s\", but found \"%.*s\"", wanted, pair->key, length, at);
    else
        findings_add(reader->findings, TOPIC_BAD_NUMBER, (Where){place},
                     "expected %s in \"%s\", but the value ends", wanted, pair->key);
    return false;
}

bool kmap_scan(KmapReader *reader, Place place, const Pair *pair, const char *pattern,
               double *values)
{
    const char *at = skip_blanks(pair->value), *end = at + strlen(at);
    for (; *pattern && (*pattern != '?' || *at); pattern++, at = skip_blanks(at)) {
        if (*pattern == 'n') {
            const char *after = text_scan_number(at, end, values++);
            /* A comma may part two numbers, but not when it looks like a decimal point. */
            after += after && after[0] == ',' && after[1] == ' ';
            if (!after || ((unsigned char)*after > ' ' && *after != ')' && *after != ']'))
                return refuse(reader, place, pair, at, "a number");
            at = after;
        } else if (*pattern != '?' && *at++ != *pattern) {
            return refuse(reader, place, pair, at - 1, (char[]){'"', *pattern, '"', 0});
        }
    }
    return !*at || refuse(reader, place, pair, at, "nothing more");
}

static size_t split_wire(Arena *arena, const char *value, char *fields[WIRE_FIELDS])
{
    const char separator[] = {strchr(value, WIRE_ESCAPE) ? WIRE_ESCAPE : ',', 0};
    char *rest = arena_text(arena, value, strlen(value));
    size_t count = 0;
    for (char *field; (field = strsep(&rest, separator)); count++)
        if (count < WIRE_FIELDS)
            fields[count] = field;
    return count;
}

Wire wire_read(Arena *arena, const char *value)
{
    char none[] = "", *fields[WIRE_FIELDS] = {none, none, none, none, none};
    split_wire(arena, value, fields);
    double delay = 0, times;
    text_numbers(fields[3], &delay, 1);
    if (text_numbers(fields[4], &times, 1) != 1 || times != floor(times) || fabs(times) > INT32_MAX)
        times = -1;
    return (Wire){text_trimmed(arena, fields[0]), *fields[1] ? text_trimmed(arena, fields[1]) : "",
                  *fields[2] ? fields[2] : "", delay, (int)times};
}

const char *wire_text(Arena *arena, Wire wire)
{
    char *seconds = arena_printf(arena, "%.6f", wire.delay), *last = seconds + strlen(seconds) - 1;
    while (*last == '0')
        *last-- = '\0';
    if (*last == '.')
        *last = '\0';
    bool has_comma =
        strchr(wire.target, ',') || strchr(wire.input, ',') || strchr(wire.parameter, ',');
    char gap = has_comma ? WIRE_ESCAPE : ',';
    return arena_printf(arena, "%s%c%s%c%s%c%s%c%d", wire.target, gap, wire.input, gap,
                        wire.parameter, gap, seconds, gap, wire.times);
}

PairList kmap_read_connections(KmapReader *reader, Place place, const Block *block)
{
    Arena *arena = reader->map->arena;
    PairList wires = {0};
    for (size_t i = 0; block && i < block->pairs.count; i++) {
        Pair wire = block->pairs.items[i];
        Where where = {place_at(place, wire.offset)};
        char *fields[WIRE_FIELDS] = {0};
        size_t count = split_wire(arena, wire.value, fields);
        double delay;
        if (count != WIRE_FIELDS) {
            findings_add(reader->findings, TOPIC_BAD_CONNECTION, where,
                         "the wire from %.60s has %zu fields, not 5, and is left out", wire.key,
                         count);
        } else if (text_numbers(fields[3], &delay, 1) != 1) {
            findings_add(reader->findings, TOPIC_BAD_CONNECTION, where,
                         "the wire from %.60s has the delay \"%.20s\", and is left out", wire.key,
                         fields[3]);
        } else {
            if (*text_trimmed(arena, fields[4]) && text_numbers(fields[4], &delay, 1) != 1)
                findings_add(reader->findings, TOPIC_SKIPPED_TEXT, where,
                             "\"%.20s\" is no count, so the wire from %.60s fires without limit",
                             fields[4], wire.key);
            wire.value = wire_text(arena, wire_read(arena, wire.value));
            LIST_PUSH(arena, &wires, wire);
        }
    }
    return wires;
}
