#include "compilers/input/recipe/account.h"

enum { MOST_LISTED = 1000, MOST_NAMED_INSTANCES = 20 };

static const char *const DEBRIS_KINDS[] = {"blasted", "fallen", "hanging"};

static const char *key_of(const Building *building, const Binding *binding)
{
    return building->recipe->finishes.items[binding->finish].key;
}

/* A union has one face there, which matters only if the two look different. */
static bool would_flicker(const Building *building, const Coplanar *faces)
{
    bool is_on_ground =
        faces->plane.normal.y < -0.999 && faces->point.y < building->bounds.mins.y + 1e-3;
    return faces->open_area > 0 && !is_on_ground
           && !(faces->has_same_binding
                && members_are_one_union(building, faces->members[0], faces->members[1]));
}

void account_tell_overlaps(const Site *site, const Building *building, const Overlaps *overlaps)
{
    for (size_t i = 0; i < overlaps->coplanars.count; i++) {
        const Coplanar *faces = &overlaps->coplanars.items[i];
        const Member *const *members = faces->members;
        Vec3 point = site_point(site, faces->point);
        if (would_flicker(building, faces))
            findings_add(site->findings, TOPIC_COPLANAR_FACES,
                         (Where){site_place(site, members[1]->instance->at), &point},
                         "%.60s/%.60s (%.60s) and %.60s/%.60s (%.60s) have %.4g square metres of "
                         "face in one plane",
                         members[0]->instance->id, members[0]->element->id,
                         key_of(building, faces->bindings[0]), members[1]->instance->id,
                         members[1]->element->id, key_of(building, faces->bindings[1]),
                         faces->open_area);
    }
    for (size_t i = 0; i < overlaps->intersections.count; i++) {
        const Intersection *shared = &overlaps->intersections.items[i];
        Vec3 point = site_point(site, shared->point);
        if (!shared->is_merged)
            findings_add(site->findings, TOPIC_INSTANCES_INTERSECT,
                         (Where){site_place(site, shared->instances[1]->at), &point},
                         "the instances %.60s and %.60s share %.4g cubic metres",
                         shared->instances[0]->id, shared->instances[1]->id, shared->volume);
    }
}

void account_tell_debris(const Site *site, const Building *building, uint32_t log_file)
{
    const Recipe *recipe = building->recipe;
    for (size_t i = 0; i < building->debris.count; i++) {
        const Debris *debris = &building->debris.items[i];
        Vec3 point = site_point(site, box_centre(debris->bounds));
        Place place = {log_file, recipe->hits.items[debris->hit].at->offset, NO_ID, NO_ID};
        if (debris->kind != DEBRIS_BLASTED)
            findings_add(site->findings, TOPIC_CAME_LOOSE, (Where){place, &point},
                         "%.4g cubic metres of %.60s%s came loose and %s", debris->volume,
                         recipe->instances.items[debris->instances.items[0]].id,
                         debris->instances.count > 1 ? " and others" : "",
                         debris->kind == DEBRIS_FALLEN ? "fell" : "hang in the air");
    }
}

/* To a millionth, which leaves out the noise of rounding. */
static json_t *number_of(double value)
{
    return json_real(round(value * 1e6) / 1e6 + 0.0);
}

static json_t *point_of(Vec3 point)
{
    return json_pack("[ooo]", number_of(point.x), number_of(point.y), number_of(point.z));
}

static json_t *bounds_of(Box box)
{
    return box_is_empty(box) ? json_null()
                             : json_pack("[oo]", point_of(box.mins), point_of(box.maxs));
}

static json_t *storey_of(const Recipe *recipe, uint32_t group)
{
    const Ron *storey = group == NO_GROUP ? NULL : recipe->groups.items[group].storey;
    return storey ? json_integer((json_int_t)storey->number) : json_null();
}

static json_t *path_of(Arena *arena, const Member *member)
{
    return event_string(arena_printf(arena, "%s/%s", member->instance->id, member->element->id));
}

static json_t *list_overlaps(Arena *arena, const Building *building, const Overlaps *overlaps)
{
    json_t *intersections = json_array(), *coplanars = json_array();
    for (size_t i = 0; i < overlaps->intersections.count && i < MOST_LISTED; i++) {
        const Intersection *shared = &overlaps->intersections.items[i];
        json_array_append_new(intersections, json_pack("{s[oo] so so}", "instances",
                                                       event_string(shared->instances[0]->id),
                                                       event_string(shared->instances[1]->id),
                                                       "volume", number_of(shared->volume), "point",
                                                       point_of(shared->point)));
    }
    for (size_t i = 0; i < overlaps->coplanars.count && i < MOST_LISTED; i++) {
        const Coplanar *faces = &overlaps->coplanars.items[i];
        json_array_append_new(coplanars,
                              json_pack("{s[oo] s[oo] so so so sb sb}", "elements",
                                        path_of(arena, faces->members[0]),
                                        path_of(arena, faces->members[1]), "bindings",
                                        event_string(key_of(building, faces->bindings[0])),
                                        event_string(key_of(building, faces->bindings[1])), "area",
                                        number_of(faces->area), "point", point_of(faces->point),
                                        "normal", point_of(faces->plane.normal), "same_binding",
                                        faces->has_same_binding, "covered", faces->open_area == 0));
    }
    return json_pack("{sb sI sI so so}", "complete", overlaps->is_complete, "intersection_count",
                     (json_int_t)overlaps->intersections.count, "coplanar_count",
                     (json_int_t)overlaps->coplanars.count, "intersections", intersections,
                     "coplanar", coplanars);
}

static json_t *list_debris(const Building *building)
{
    json_t *list = json_array();
    for (size_t i = 0; i < building->debris.count; i++) {
        const Debris *debris = &building->debris.items[i];
        json_t *instances = json_array();
        for (size_t k = 0; k < debris->instances.count && k < MOST_NAMED_INSTANCES; k++)
            json_array_append_new(
                instances,
                event_string(building->recipe->instances.items[debris->instances.items[k]].id));
        json_array_append_new(
            list, json_pack("{ss si so so so so}", "kind", DEBRIS_KINDS[debris->kind], "hit",
                            (int)debris->hit, "volume", number_of(debris->volume), "bounds",
                            bounds_of(debris->bounds), "centre",
                            point_of(box_centre(debris->bounds)), "instances", instances));
    }
    return list;
}

static json_t *list_portals(const Building *building)
{
    json_t *list = json_array();
    for (size_t i = 0; i < building->doorways.count && i < MOST_LISTED; i++) {
        const Member *member = building->doorways.items[i].member;
        const Opening *opening = &building->doorways.items[i].opening;
        const Vec3 *corners = opening->corners;
        json_array_append_new(
            list, json_pack("{so so so so s[oooo] so}", "id", event_string(opening->cutter->portal),
                            "instance", event_string(member->instance->id), "element",
                            event_string(member->element->id), "storey",
                            storey_of(building->recipe, member->instance->group), "corners",
                            point_of(corners[0]), point_of(corners[1]), point_of(corners[2]),
                            point_of(corners[3]), "normal", point_of(opening->normal)));
    }
    return list;
}

static json_t *list_rooms(const Recipe *recipe)
{
    json_t *list = json_array();
    for (size_t i = 0; i < recipe->rooms.count && i < MOST_LISTED; i++) {
        const RecipeRoom *room = &recipe->rooms.items[i];
        Transform transform = pose_transform(room->pose);
        json_t *portals = json_array();
        for (const Ron *name = ron_first(ron_field(room->at, "portals")); name; name = name->next)
            json_array_append_new(portals, event_string(name->text));
        json_array_append_new(list,
                              json_pack("{so so so so}", "id", event_string(room->id), "storey",
                                        storey_of(recipe, room->group), "bounds",
                                        bounds_of(box_moved((Box){.maxs = room->size}, &transform)),
                                        "portals", portals));
    }
    return list;
}

typedef struct {
    PieceList merged;
    double volume; /* of the members that join no union */
    size_t members;
} VolumeSum;

static VolumeSum *sum_groups(Arena *arena, const Building *building)
{
    VolumeSum *tallies = NEW(arena, VolumeSum, building->recipe->groups.count);
    for (size_t i = 0; i < building->members.count; i++) {
        const Member *member = &building->members.items[i];
        VolumeSum *sum = &tallies[member->instance->group];
        sum->members++;
        for (size_t k = 0; k < member->pieces.count; k++) {
            if (member_is_merged(building, member))
                LIST_PUSH(arena, &sum->merged, member->pieces.items[k]);
            else
                sum->volume += piece_volume(&member->pieces.items[k]);
        }
    }
    return tallies;
}

static json_t *volume_of(const Csg *csg, double volume)
{
    return csg_is_spent(csg) ? json_null() : number_of(volume);
}

json_t *account_document(Csg *csg, const Building *building, const Overlaps *overlaps,
                         size_t brushes)
{
    const Recipe *recipe = building->recipe;
    const VolumeSum *tallies = sum_groups(csg->arena, building);
    json_t *groups = json_array();
    double total = 0;
    for (uint32_t i = 0; i < recipe->groups.count; i++) {
        double volume = tallies[i].volume + carve_volume(csg, tallies[i].merged);
        total += volume;
        if (tallies[i].members && json_array_size(groups) < MOST_LISTED)
            json_array_append_new(
                groups, json_pack("{so so so sb}", "id", event_string(recipe->groups.items[i].id),
                                  "storey", storey_of(recipe, i), "volume", volume_of(csg, volume),
                                  "damaged", building->is_damaged[i]));
    }
    return json_pack("{so sI sI so so so so so so so}", "id", event_string(recipe->id), "instances",
                     (json_int_t)recipe->instances.count, "brushes", (json_int_t)brushes, "volume",
                     volume_of(csg, total), "bounds", bounds_of(building->bounds), "groups", groups,
                     "rooms", list_rooms(recipe), "portals", list_portals(building), "overlaps",
                     list_overlaps(csg->arena, building, overlaps), "debris",
                     list_debris(building));
}
