/* A recipe and its damage log, checked in the order in which ashlar checks them. */
#include "base/text.h"
#include "compilers/input/recipe/reading.h"
#include "contract/file_names.h"

typedef struct {
    Recipe *recipe;
    const RonDocument *document;
    Arena *arena;
    NameSet parts, groups, instances;
    IndexList group_indices; /* of `groups`, in the recipe's own list */
} RecipeReader;

static MaterialEntry default_finish(Arena *arena, const char *key)
{
    return (MaterialEntry){key, recipe_material_name(arena, key), .tile_metres = {1, 1},
                           .colour = vec3(1, 1, 1), .roughness = 0.8};
}

static bool read_binding(RecipeReader *reader, const Ron *at, Binding *out)
{
    Recipe *recipe = reader->recipe;
    const char *key = at->kind == RON_STRING ? at->text : ron_text(at, "material");
    const Ron *parameters = ron_field(at, "params");
    if (name_is_blank(at->key))
        return refuse_at(reader->document, at->parent, "", at, "a slot's name must not be blank");
    if (name_is_blank(key))
        return recipe_refuse(reader->document, at, "the material's key must not be blank");
    *out = (Binding){at, name_set_add(reader->arena, &recipe->keys, key),
                     ron_first(parameters) ? parameters : NULL};
    if (out->finish == recipe->finishes.count)
        LIST_PUSH(reader->arena, &recipe->finishes, default_finish(reader->arena, key));
    if (out->parameters)
        note_omission(recipe, reader->document, parameters,
                      "material graphs are not built, so the parameters of bindings are skipped");
    return check_parameters(reader->document, parameters);
}

static bool read_heading(RecipeReader *reader, const Ron *root)
{
    const RonDocument *document = reader->document;
    const Ron *grid = ron_field(root, "grid"), *instances = ron_field(root, "instances");
    if (ron_number(root, "version", 1) != 1)
        return recipe_refuse(document, ron_field(root, "version"), "only version 1 is known");
    if (!check_name(document, ron_field(root, "id")))
        return false;
    if (grid && !(grid->number > 0 && isfinite(grid->number)))
        return recipe_refuse(document, grid, "it must be finite and above 0");
    reader->recipe->id = ron_text(root, "id");
    reader->recipe->is_merged = ron_is(root, "merged", "true");
    if (ron_field(root, "terrain"))
        note_omission(reader->recipe, document, ron_field(root, "terrain"),
                      "terrain fitting is skipped, so the building stands where its poses say");
    if (ron_field(root, "lods"))
        note_omission(reader->recipe, document, ron_field(root, "lods"),
                      "detail levels are skipped, so the building always has its full detail");
    return instances->count || recipe_refuse(document, instances, "there must be at least one");
}

static bool read_materials(RecipeReader *reader, const Ron *materials)
{
    for (const Ron *at = materials->first; at; at = at->next) {
        Binding binding;
        if (!read_binding(reader, at, &binding))
            return false;
        name_set_add(reader->arena, &reader->recipe->slots, at->key);
        LIST_PUSH(reader->arena, &reader->recipe->bindings, binding);
    }
    return true;
}

static bool read_element(RecipeReader *reader, const Ron *at, Part *part)
{
    const RonDocument *document = reader->document;
    const char *axis = ron_text(ron_field(at, "uv"), "axis");
    Element element = {at,
                       ron_text(at, "id"),
                       .uv = axis                      ? UV_CYLINDRICAL
                             : ron_is(at, "uv", "Box") ? UV_BOX
                                                       : UV_PLANAR,
                       .uv_axis = axis ? axis[0] - 'X' : 0,
                       .collision = ron_is(at, "collision", "Bounds") ? COLLIDES_BY_BOUNDS
                                    : ron_is(at, "collision", "Hull") ? COLLIDES_BY_HULL
                                                                      : COLLIDES_NOT,
                       .is_interior = ron_is(at, "side", "Interior"),
                       .is_standalone = ron_is(at, "standalone", "true")};
    if (!check_name(document, ron_field(at, "material_slot"))
        || !check_name(document, ron_field(at, "cut_material_slot"))
        || !read_element_geometry(document, at, &part->slots, &element.geometry))
        return false;
    if (ron_is(at, "far", "true"))
        note_omission(reader->recipe, document, ron_field(at, "far"),
                      "detail levels are skipped, so `far` changes nothing");
    LIST_PUSH(reader->arena, &part->elements, element);
    return true;
}

static bool read_part(RecipeReader *reader, const Ron *at)
{
    const RonDocument *document = reader->document;
    const Ron *elements = ron_field(at, "elements"), *sockets = ron_field(at, "sockets");
    Part part = {ron_text(at, "id"), .socket_poses = NEW(reader->arena, Pose, sockets->count)};
    if (!check_id(document, at, &reader->parts))
        return false;
    if (!elements->count)
        return refuse_at(document, at, "", elements, "a part needs at least one element");
    NameSet ids = {0};
    LIST_RESERVE(reader->arena, &part.elements, elements->count);
    for (const Ron *element = elements->first; element; element = element->next)
        if (!check_id(document, element, &ids) || !read_element(reader, element, &part))
            return false;
    Pose *pose = part.socket_poses;
    for (const Ron *socket = sockets->first; socket; socket = socket->next)
        if (!check_id(document, socket, &part.sockets)
            || !read_pose(document, socket, "pose", pose++))
            return false;
    LIST_PUSH(reader->arena, &reader->recipe->parts, part);
    return true;
}

static bool read_group(RecipeReader *reader, const Ron *at)
{
    Recipe *recipe = reader->recipe;
    MergeGroup group = {ron_text(at, "id"), ron_field(at, "storey")};
    bool is_default = text_equal(group.id, recipe->id);
    LIST_PUSH(reader->arena, &reader->group_indices,
              is_default ? 0 : (uint32_t)recipe->groups.count);
    if (is_default)
        recipe->groups.items[0] = group;
    else
        LIST_PUSH(reader->arena, &recipe->groups, group);
    return check_id(reader->document, at, &reader->groups);
}

/* Leaves `out` alone if the record names none. */
static bool find_group(const RecipeReader *reader, const Ron *record, uint32_t *out)
{
    const Ron *name = ron_field(record, "group");
    uint32_t declared;
    if (!name)
        return true;
    if (!name_set_find(&reader->groups, name->text, &declared))
        return recipe_refuse(reader->document, name, "`groups` does not declare \"%.60s\"",
                             name->text);
    *out = reader->group_indices.items[declared];
    return true;
}

static bool read_room(RecipeReader *reader, const Ron *at)
{
    const RonDocument *document = reader->document;
    const Ron *size = ron_field(at, "size"), *portals = ron_field(at, "portals");
    RecipeRoom room = {at, ron_text(at, "id"), read_vector(size), .group = NO_GROUP};
    if (!vector_is_positive(room.size))
        return recipe_refuse(document, size, "it must be finite and above 0 on every axis");
    if (!read_pose(document, at, "pose", &room.pose) || !find_group(reader, at, &room.group))
        return false;
    for (const Ron *portal = ron_first(portals); portal; portal = portal->next)
        if (name_is_blank(portal->text))
            return refuse_at(document, portals, "", portal, "a portal's name must not be blank");
    LIST_PUSH(reader->arena, &reader->recipe->rooms, room);
    return true;
}

static bool bind_slots(RecipeReader *reader, Instance *instance)
{
    const Recipe *recipe = reader->recipe;
    const Part *part = &recipe->parts.items[instance->part];
    const Ron *own = ron_field(instance->at, "materials");
    uint32_t slot;
    instance->bindings = NEW(reader->arena, Binding, part->slots.names.count);
    for (const Ron *at = own->first; at; at = at->next) {
        if (!name_set_find(&part->slots, at->key, &slot))
            return recipe_refuse(reader->document, at, "the part \"%.60s\" uses no such slot",
                                 part->id);
        read_binding(reader, at, &instance->bindings[slot]);
    }
    for (size_t i = 0; i < part->slots.names.count; i++) {
        const char *name = part->slots.names.items[i];
        if (instance->bindings[i].at)
            continue;
        if (!name_set_find(&recipe->slots, name, &slot))
            return refuse_at(reader->document, own, arena_printf(reader->arena, "[%.60s]", name),
                             own,
                             "the part \"%.60s\" uses this slot, and neither the instance nor the "
                             "recipe binds it",
                             part->id);
        instance->bindings[i] = recipe->bindings.items[slot];
    }
    return true;
}

static bool read_instance(RecipeReader *reader, const Ron *at)
{
    const RonDocument *document = reader->document;
    const Ron *part = ron_field(at, "part");
    Instance instance = {at, ron_text(at, "id")};
    if (!check_id(document, at, &reader->instances) || !find_group(reader, at, &instance.group)
        || !read_pose(document, at, "pose", &instance.pose))
        return false;
    for (const Ron *binding = ron_field(at, "materials")->first; binding; binding = binding->next)
        if (!read_binding(reader, binding, &(Binding){0}))
            return false;
    if (!name_set_find(&reader->parts, part->text, &instance.part))
        return recipe_refuse(document, part, "there is no part \"%.60s\"", part->text);
    if (!bind_slots(reader, &instance))
        return false;
    LIST_PUSH(reader->arena, &reader->recipe->instances, instance);
    return true;
}

static bool read_each(RecipeReader *reader, const char *key,
                      bool (*read)(RecipeReader *, const Ron *))
{
    for (const Ron *at = ron_first(ron_field(reader->document->root, key)); at; at = at->next)
        if (!read(reader, at))
            return false;
    return true;
}

static bool read_rooms(RecipeReader *reader)
{
    NameSet ids = {0};
    for (const Ron *at = ron_first(ron_field(reader->document->root, "rooms")); at; at = at->next)
        if (!check_id(reader->document, at, &ids) || !read_room(reader, at))
            return false;
    return true;
}

/* An instance holds a binding for each slot of its part, so these are counted before it does. */
static bool check_binding_count(const RecipeReader *reader)
{
    const Ron *instances = ron_field(reader->document->root, "instances");
    size_t count = 0;
    uint32_t part;
    for (const Ron *at = instances->first; at; at = at->next)
        if (name_set_find(&reader->parts, ron_text(at, "part"), &part))
            count += reader->recipe->parts.items[part].slots.names.count;
    return count <= RON_MOST_VALUES
           || recipe_refuse_size(reader->document, instances,
                                 "they bind %zu slots, and the limit is %d", count,
                                 RON_MOST_VALUES);
}

bool recipe_read(Arena *arena, const SourceText *source, Recipe *out, Error *err)
{
    *out = (Recipe){0};
    RecipeReader reader = {out, &out->document, arena};
    if (!ron_parse(arena, source, &out->document, err) || !ron_conform(&out->document, &RECIPE_TYPE)
        || !read_heading(&reader, out->document.root))
        return false;
    LIST_PUSH(arena, &out->groups, (MergeGroup){out->id});
    return read_materials(&reader, ron_field(out->document.root, "materials"))
           && read_each(&reader, "parts", read_part) && read_each(&reader, "groups", read_group)
           && read_rooms(&reader) && check_binding_count(&reader)
           && read_each(&reader, "instances", read_instance)
           && attach_instances(out, &reader.instances);
}

static bool read_hit(Recipe *recipe, const Ron *at)
{
    const RonDocument *log = &recipe->log;
    const Ron *slot = ron_field(at, "slot");
    Hit hit = {at, .collapses = ron_is(at, "collapse", "true")};
    uint32_t index;
    if (!recipe->is_merged)
        return recipe_refuse(log, at, "only a recipe with `merged: true` can take damage");
    if (!read_hit_geometry(log, at, SLOT_OF_HIT | (uint32_t)recipe->hits.count, &hit.solid)
        || !read_pose(log, at, "pose", &hit.pose))
        return false;
    if (!name_set_find(&recipe->slots, slot->text, &index))
        return recipe_refuse(log, slot, "the recipe's `materials` do not bind \"%.60s\"",
                             slot->text);
    hit.binding = recipe->bindings.items[index];
    LIST_PUSH(log->arena, &recipe->hits, hit);
    return true;
}

bool recipe_read_damage(Recipe *recipe, const SourceText *source)
{
    RonDocument *log = &recipe->log;
    if (!ron_parse(recipe->document.arena, source, log, recipe->document.err))
        return false;
    log->root_path = "damage";
    if (!ron_conform(log, &DAMAGE_LOG_TYPE))
        return false;
    for (const Ron *at = log->root->first; at; at = at->next)
        if (!read_hit(recipe, at))
            return false;
    return true;
}
