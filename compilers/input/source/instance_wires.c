#include "compilers/input/source/instance_wires.h"

#include "base/text.h"
#include "compilers/formats/text/kmap.h"
#include "compilers/input/dialects/keys.h"
#include "compilers/input/source/placement.h"

static const char CROSSING[] = "instance:";

typedef struct {
    const char *name; /* as it is once fixed up */
    const char *event;
} Crossing;

static bool read_crossing(Arena *arena, const Entity *instance, const char *text, Crossing *out)
{
    const char *end = strchr(text, ';');
    if (!end || !text_starts_any_case(text, CROSSING))
        return false;
    text += strlen(CROSSING);
    *out = (Crossing){
        placement_name(arena, instance, arena_text(arena, text, (size_t)(end - text))), end + 1};
    return true;
}

static bool is_named(const Entity *entity, const char *name)
{
    const char *own = key_text(keys_of(entity), KEY_TARGETNAME);
    return own && text_equal_any_case(own, name);
}

static const Entity *proxy_of(MapEntityList inside)
{
    for (size_t i = 0; i < inside.count; i++)
        if (text_equal_any_case(entity_class(&inside.items[i].keys), "func_instance_io_proxy"))
            return &inside.items[i].keys;
    return NULL;
}

/* One wire for `first`, which fires the proxy, and `second`, which the proxy then fires. */
static Wire in_series(Wire first, Wire second)
{
    second.parameter = *second.parameter ? second.parameter : first.parameter;
    second.delay += first.delay;
    if (first.times >= 0 && (second.times < 0 || first.times < second.times))
        second.times = first.times;
    return second;
}

static void lead_out_of(Arena *arena, const Entity *instance, const Entity *proxy, Entity *entity,
                        bool *is_fired)
{
    PairList kept = {0};
    for (size_t i = 0; i < entity->connections.count; i++) {
        Pair pair = entity->connections.items[i];
        Wire inner = wire_read(arena, pair.value);
        if (!is_named(proxy, inner.target)) {
            LIST_PUSH(arena, &kept, pair);
            continue;
        }
        for (size_t k = 0; k < instance->connections.count; k++) {
            const Pair *outer = &instance->connections.items[k];
            Crossing from;
            if (!read_crossing(arena, instance, outer->key, &from) || !is_named(entity, from.name)
                || !text_equal_any_case(from.event, pair.key))
                continue;
            is_fired[k] = true;
            Wire wire = in_series(inner, wire_read(arena, outer->value));
            LIST_PUSH(arena, &kept, (Pair){pair.key, wire_text(arena, wire), pair.offset});
        }
    }
    entity->connections = kept;
}

void instance_wires_lead_out(Findings *findings, const MapEntity *instance, MapEntityList inside)
{
    Arena *arena = findings->map->arena;
    const Entity *proxy = proxy_of(inside);
    PairList wires = instance->keys.connections;
    bool *is_fired = NEW(arena, bool, wires.count);
    for (size_t i = 0; proxy && i < inside.count; i++)
        lead_out_of(arena, &instance->keys, proxy, &inside.items[i].keys, is_fired);
    for (size_t i = 0; inside.count && i < wires.count; i++)
        if (!is_fired[i])
            findings_add(
                findings, TOPIC_BAD_CONNECTION,
                (Where){place_at(instance->place, wires.items[i].offset),
                        .hint = "Wire that output to the instance's func_instance_io_proxy."},
                "nothing in the instance sends %.80s to a proxy, so this wire is left out",
                wires.items[i].key);
}

/* The proxy's wire for that input, or a bare one if it has none. */
static Wire relay_of(Arena *arena, const Entity *proxy, Crossing to)
{
    for (size_t i = 0; proxy && i < proxy->connections.count; i++) {
        Wire relay = wire_read(arena, proxy->connections.items[i].value);
        if (text_equal_any_case(relay.target, to.name)
            && text_equal_any_case(relay.input, to.event))
            return relay;
    }
    return (Wire){to.name, to.event, "", 0, -1};
}

void instance_wires_lead_in(Arena *arena, const Entity *instance, MapEntityList inside,
                            MapEntityList outside)
{
    const Entity *proxy = proxy_of(inside);
    for (size_t i = 0; i < outside.count; i++) {
        PairList wires = outside.items[i].keys.connections;
        for (size_t k = 0; k < wires.count; k++) {
            if (!strcasestr(wires.items[k].value, CROSSING))
                continue;
            Wire wire = wire_read(arena, wires.items[k].value);
            Crossing to;
            if (is_named(instance, wire.target) && read_crossing(arena, instance, wire.input, &to))
                wires.items[k].value =
                    wire_text(arena, in_series(wire, relay_of(arena, proxy, to)));
        }
    }
}
