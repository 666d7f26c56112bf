/* How to show each row of the dialects' tables at work on a small map. tests/unit/source/
 * test_tables.c says what that map holds. Keys are as in a map, with ' in place of ".
 *
 * A row needs no probe if a plain value of its type is enough. Otherwise its test fails until it
 * has one here. */
#pragma once
#include "compilers/input/dialects/row.h"

/* Members that are left out take the map's own. */
typedef struct {
    /* The rows that it is for: those of this kind that have one of these names, and so on. */
    RowKind kind;
    const char *names;
    unsigned dialects;
    const char *on;
    const Condition *when; /* must be the row's */

    const char *value;
    const char *name;         /* in place of one with a wildcard */
    const char *target;       /* in which it shows */
    const char *alias_target; /* in which its other names do */
    const char *world;        /* more keys of worldspawn */
    const char *class;        /* of the entity that has the key or the texture */
    const char *own;          /* that entity's other keys; or the shader's other lines */
    const char *texture;      /* of that entity's brushes; or of the other sides of the brush */
    const char *more;         /* further entities */
    bool is_in_instance;      /* the entity lies in part.map, which is placed turned */
    bool ignores_leaks;
    bool leaves_textures_out;

    bool is_sampled; /* it shows only above the fast quality */
    bool is_ceiling; /* the shader is on the room's ceiling */
} RowProbe;

/* The first that is for this use of the row, or an empty one. */
const RowProbe *row_probe(const Row *row, Dialect dialect, const char *on);

/* NULL past the last. */
const RowProbe *row_probe_at(size_t index);

/* The text of a brush that reaches from 0 0 0 to this far along each axis, as a .map has it. */
/* clang-format off */
#define PROBE_SIDE(a, b, c, texture) "( " a " ) ( " b " ) ( " c " ) " texture " 0 0 0 1 1\n"
#define PROBE_BOX(far, name) "{\n" \
    PROBE_SIDE("0 0 0", "0 1 0", "0 0 1", name) PROBE_SIDE(far " 0 0", far " 0 1", far " 1 0", name) \
    PROBE_SIDE("0 0 0", "0 0 1", "1 0 0", name) PROBE_SIDE("0 " far " 0", "1 " far " 0", "0 " far " 1", name) \
    PROBE_SIDE("0 0 0", "1 0 0", "0 1 0", name) PROBE_SIDE("0 0 " far, "0 1 " far, "1 0 " far, name) "}\n"
#define PROBE_CUBE PROBE_BOX("32", "wall")

/* A flat patch above the floor. */
#define PROBE_ROW(x) "( ( " x " 8 20 0 0 ) ( " x " 18 20 0 0.5 ) ( " x " 28 20 1 1 ) )\n"
#define PROBE_DECAL "{\npatchDef2\n{\nred\n( 3 3 0 0 0 )\n(\n" PROBE_ROW("60") PROBE_ROW("70") PROBE_ROW("80") ")\n}\n}\n"
/* clang-format on */
