#include "compilers/cleave/targets/output.h"

#include "contract/games.h"

static const char *way_out(Arena *arena, const Limit *limit)
{
    return limit->roomier ? arena_printf(arena, "; the target %s would hold it", limit->roomier)
                          : ", and no related target holds more";
}

static void limits_tell(Findings *findings, const TargetRules *target, LimitList limits)
{
    GameName game = (GameName)findings->job->options->game;
    for (const Limit *limit = limits.items; limit < limits.items + limits.count; limit++) {
        Where where = {place_nowhere(), .hint = limit->advice};
        size_t most = game_limit(game, limit->name, limit->most);
        if (limit->used > most && game != GAME_NONE) {
            where.hint = "Simplify the map, and look at its warnings.";
            findings_add(findings, TOPIC_TARGET_LIMIT, where,
                         "the level has %zu %s, and its game's engine holds %zu", limit->used,
                         limit->name, most);
        } else if (limit->used > most) {
            if (!where.hint && !limit->roomier)
                where.hint = "Simplify the map, and look at its warnings.";
            findings_add(findings, TOPIC_TARGET_LIMIT, where,
                         "the level has %zu %s, and the target %s holds %zu%s", limit->used,
                         limit->name, target->name, limit->most,
                         way_out(findings->job->arena, limit));
        } else if (limit->original && limit->used > limit->original) {
            if (!where.hint)
                where.hint = "Simplify the map, or ask its players for a newer engine.";
            findings_add(findings, TOPIC_ENGINE_LIMIT, where,
                         "the level has %zu %s, and the game's original engine holds %zu",
                         limit->used, limit->name, limit->original);
        }
    }
}

bool limits_check(Scene *scene, LimitList limits, Error *err)
{
    limits_tell(&scene->source->findings, scene->target, limits);
    return findings_passed(&scene->source->findings, err);
}

bool limits_check_finished(Job *job, const LevelFile *before, const LevelFile *after, Error *err)
{
    /* Later stages add only lumps, so what is counted in the geometry need not be read again. */
    static const Level NO_GEOMETRY = {0};
    LimitList old = level_file_limits(job->arena, before, &NO_GEOMETRY), grown = {0};
    LimitList limits = level_file_limits(job->arena, after, &NO_GEOMETRY);
    for (size_t i = 0; i < limits.count; i++)
        if (limits.items[i].used > old.items[i].used)
            LIST_PUSH(job->arena, &grown, limits.items[i]);
    Map map = map_empty(job->arena);
    LIST_PUSH(job->arena, &map.files, (SourceText){0});
    Findings findings = {.job = job, .map = &map};
    limits_tell(&findings, target_of_format(after->format), grown);
    bool ok = findings_passed(&findings, err);
    if (!ok)
        findings_send_error(&findings, err);
    findings_finish(&findings);
    return ok;
}
