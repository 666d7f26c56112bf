#include "compilers/cleave/targets/output.h"

static const char *way_out(Arena *arena, const Limit *limit)
{
    return limit->roomier ? arena_printf(arena, "; the target %s would hold it", limit->roomier)
                          : ", and no related target holds more";
}

bool limits_check(Scene *scene, LimitList limits, Error *err)
{
    Findings *findings = &scene->source->findings;
    Where where = {place_nowhere(),
                   .hint = "Simplify the map, or ask its players for a newer engine."};
    for (const Limit *limit = limits.items; limit < limits.items + limits.count; limit++) {
        if (limit->used > limit->most)
            findings_add(
                findings, TOPIC_TARGET_LIMIT,
                (Where){place_nowhere(),
                        .hint =
                            limit->roomier ? NULL : "Simplify the map, and look at its warnings."},
                "the level has %zu %s, and the target %s holds %zu%s", limit->used, limit->name,
                scene->target->name, limit->most, way_out(scene->arena, limit));
        else if (limit->original && limit->used > limit->original)
            findings_add(findings, TOPIC_ENGINE_LIMIT, where,
                         "the level has %zu %s, and the game's original engine holds %zu",
                         limit->used, limit->name, limit->original);
    }
    return findings_passed(findings, err);
}
