/* What is wrong with a map, told with its place in the source. Each topic has one code, severity
 * and hint; docs/diagnostics.md explains them. For the thread that owns the job. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/core/model/map.h"

typedef enum {
    /* Errors. */
    TOPIC_BAD_NUMBER,
    TOPIC_INVALID_SOLID,
    TOPIC_INVALID_MESH,
    TOPIC_INVALID_ENTITY,
    TOPIC_OUT_OF_RANGE,
    TOPIC_MAP_LIMIT,
    TOPIC_TARGET_LIMIT,
    TOPIC_MISSING_PREFAB,
    TOPIC_ABSENT_MODEL,
    TOPIC_BAD_MODEL,
    TOPIC_BAD_INDEX_MAP,
    TOPIC_NO_BRUSHES,
    TOPIC_NO_ENTITY_INSIDE,
    TOPIC_LEAK,
    /* Warnings. */
    TOPIC_IGNORED_LEAK,
    TOPIC_GLASS_SEALS,
    TOPIC_DROPPED_BRUSH,
    TOPIC_DROPPED_SIDE,
    TOPIC_DROPPED_ENTITY,
    TOPIC_REPEATED_SIDE,
    TOPIC_DUPLICATE_BRUSH,
    TOPIC_MICROSCOPIC_BRUSH,
    TOPIC_BENT_SIDE,
    TOPIC_MIXED_CONTENTS,
    TOPIC_BAD_TEXTURE_AXES,
    TOPIC_UNKNOWN_TOOL,
    TOPIC_MISSING_MATERIAL,
    TOPIC_MISSING_WAD,
    TOPIC_MISSING_MODEL,
    TOPIC_MISSING_TARGET,
    TOPIC_BAD_CONNECTION,
    TOPIC_BAD_ORIGIN,
    TOPIC_REPEATED_ID,
    TOPIC_OTHER_GAME,
    TOPIC_SKIPPED_TEXT,
    TOPIC_SEVERAL_SECTIONS,
    TOPIC_NO_SPAWN,
    TOPIC_ENTITY_IN_SOLID,
    TOPIC_UNSUPPORTED,
    TOPIC_LIGHTMAPS_COARSENED,
    TOPIC_ENGINE_LIMIT,
    TOPIC_NOT_CARRIED,
    TOPIC_COPLANAR_FACES,
    TOPIC_BLOCKED_PORTAL,
    /* Notes. */
    TOPIC_INSTANCES_INTERSECT,
    TOPIC_CAME_LOOSE,
    TOPIC_LEAK_BRUSH,
    TOPIC_UNKNOWN_NAME,
    TOPIC_COUNT,
} Topic;

/* Start one as `Findings findings = {.job = job, .map = map}`. */
typedef struct {
    Job *job;
    const Map *map;
    uint32_t counts[TOPIC_COUNT];
    Error first_error;
    uint32_t last_file;
    SourceLine last_line;
} Findings;

/* Everything but `place` may be zero. */
typedef struct {
    Place place;
    const Vec3 *position;
    const Vec3 *path;
    size_t path_length;
    const char *hint;       /* in place of the topic's */
    const SourceText *text; /* that `place` lies in, if that is none of the map's files */
} Where;

/* The map's file as a whole. */
static inline Place place_nowhere(void)
{
    return (Place){0, UINT32_MAX, NO_ID, NO_ID};
}

const char *topic_code(Topic topic);

/* Whether the next finding of the topic would only be counted. */
bool findings_are_full(const Findings *findings, Topic topic);

/* Sends a diagnostic, unless so many of its topic were sent that the rest are only counted. */
void findings_add(Findings *findings, Topic topic, Where where, const char *format, ...)
    PRINTF_LIKE(4, 5);

/* False, with the first of them in `err`, once an error has been found. */
bool findings_passed(const Findings *findings, Error *err);

/* Sends an error that was met elsewhere, such as in a parser, with the text of its line. */
void findings_send_error(Findings *findings, Error *err);

/* Sends one diagnostic for each topic's uncounted rest. */
void findings_finish(Findings *findings);
