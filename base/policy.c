#include "base/policy.h"

#include "base/text.h"

/* The severities, and every code of the compilers; a test compares it with their source. A code
 * that is retired stays, since requests name it. */
static const char KNOWN_WORDS[] =
    " note warning error archive_too_large bad_archive bad_asset bad_connection bad_light_value "
    "bad_origin bad_texture_axes blocked_portal broken_material broken_shader broken_wad "
    "came_loose coplanar_faces corrupt_level corrupt_vault crowded_styles disk_full "
    "dropped_brush dropped_entity dropped_side duplicate_brush engine_limit entity_in_solid "
    "extra_suns file_too_large format_limit glass_seals instances_intersect invalid_cordon "
    "invalid_entity invalid_mesh invalid_name invalid_option invalid_recipe invalid_solid "
    "invalid_task leak leak_brush left_out light_out_of_range lightmaps_coarsened linked_file "
    "map_limit "
    "memory_limit merge_conflict microscopic_brush missing_asset missing_material missing_model "
    "missing_palette missing_portals missing_prefab missing_surfaces missing_target missing_wad "
    "mixed_contents no_brushes no_entity_inside no_light no_lights no_map no_ray_tracer "
    "no_spawn not_a_map not_carried not_text nothing_to_pack odd_asset out_of_range "
    "outside_project overlay_left_out override_in_solid policy_budget policy_diagnostic "
    "policy_forbidden policy_required policy_unchecked probe_in_solid repeated_id repeated_side "
    "several_maps several_sections stale_portals stale_surfaces syntax system too_large "
    "too_many_lights too_many_luxels too_many_probes too_many_rooms too_many_switches "
    "unknown_class unknown_tool unpackable_name unreadable_file unsafe_archive unsupported "
    "unused_option private_file usage would_overwrite ";

TextList policy_items(Arena *arena, const char *list)
{
    TextList items = {0};
    for (const char *at = list; at && *at; at += *at == ',') {
        size_t length = strcspn(at, ",");
        const char *item = text_trimmed(arena, arena_text(arena, at, length));
        if (*item)
            LIST_PUSH(arena, &items, item);
        at += length;
    }
    return items;
}

PolicyRule policy_rule(Arena *arena, const char *text)
{
    size_t class_length = strcspn(text, ":");
    PolicyRule rule = {.text = text, .class_name = arena_text(arena, text, class_length)};
    if (text[class_length]) {
        const char *pair = text + class_length + 1;
        size_t key_length = strcspn(pair, "=");
        rule.key = arena_text(arena, pair, key_length);
        rule.value = pair[key_length] ? pair + key_length + 1 : NULL;
    }
    return rule;
}

static bool is_rule(Arena *arena, const char *text)
{
    PolicyRule rule = policy_rule(arena, text);
    return *rule.class_name && !strpbrk(rule.class_name, " =;") && (!rule.key || *rule.key);
}

static bool is_known_word(Arena *arena, const char *text)
{
    return !strchr(text, ' ') && strstr(KNOWN_WORDS, arena_printf(arena, " %s ", text));
}

static bool check_items(const char *option, const char *list, bool (*fits)(Arena *, const char *),
                        const char *form, Error *err)
{
    Arena arena = {0};
    TextList items = policy_items(&arena, list);
    bool ok = true;
    for (size_t i = 0; ok && i < items.count; i++)
        ok = fits(&arena, items.items[i])
             || error_set(err, ERROR_USAGE, "invalid_option",
                          "%s takes %s with commas between, not \"%.100s\"", option, form,
                          items.items[i]);
    arena_destroy(&arena);
    return ok;
}

bool policy_check_rules(const char *option, const char *list, Error *err)
{
    return check_items(option, list, is_rule, "CLASS[:KEY[=VALUE]]", err);
}

bool policy_check_codes(const char *option, const char *list, Error *err)
{
    return check_items(option, list, is_known_word, "note, warning or diagnostics' codes", err);
}
