/* Instances that hang from the sockets of others. */
#include "compilers/input/recipe/reading.h"

enum { MOST_SHOWN_LINKS = 12 };

typedef enum { PLACED, WAITING, ON_THE_WAY } Progress;

typedef struct {
    uint32_t target;
    Pose target_socket, facing, socket;
    Progress progress;
} Link;

static bool find_socket(const Recipe *recipe, const Instance *owner, const Ron *name, Pose *out)
{
    const Part *part = &recipe->parts.items[owner->part];
    uint32_t index;
    if (!name_set_find(&part->sockets, name->text, &index))
        return recipe_refuse(&recipe->document, name, "the part \"%.60s\" has no socket \"%.60s\"",
                             part->id, name->text);
    *out = part->socket_poses[index];
    return true;
}

static bool read_link(const Recipe *recipe, const NameSet *ids, uint32_t index, Link *out)
{
    const Instance *instances = recipe->instances.items;
    const Ron *attach = ron_field(instances[index].at, "attach");
    const Ron *target = ron_field(attach, "target");
    if (!attach)
        return true;
    out->progress = WAITING;
    out->facing = ron_is(attach, "facing", "Aligned") ? pose_identity() : (Pose){.v.y = 1};
    if (!find_socket(recipe, &instances[index], ron_field(attach, "socket"), &out->socket))
        return false;
    if (!name_set_find(ids, target->text, &out->target))
        return recipe_refuse(&recipe->document, target, "there is no instance \"%.60s\"",
                             target->text);
    if (out->target == index)
        return recipe_refuse(&recipe->document, attach,
                             "an instance cannot be attached to itself: %.60s -> %.60s",
                             target->text, target->text);
    return find_socket(recipe, &instances[out->target], ron_field(attach, "target_socket"),
                       &out->target_socket);
}

/* `way` leads from an instance into the cycle and round it; `again` is where it closes. */
static bool refuse_cycle(const Recipe *recipe, IndexList way, uint32_t again)
{
    const Instance *instances = recipe->instances.items;
    Buffer text = {.arena = recipe->document.arena};
    for (size_t i = 0; i < way.count; i++) {
        bool is_shown = i < MOST_SHOWN_LINKS - 2 || i + 2 >= way.count;
        if (is_shown)
            buffer_printf(&text, "%.40s -> ", instances[way.items[i]].id);
        else if (i == MOST_SHOWN_LINKS - 2)
            buffer_printf(&text, "(%zu more) -> ", way.count - MOST_SHOWN_LINKS);
    }
    return recipe_refuse(&recipe->document, ron_field(instances[way.items[0]].at, "attach"),
                         "the attachments form a cycle: %s%.40s", buffer_string(&text),
                         instances[again].id);
}

/* Without recursion, since a chain may be as long as the recipe. */
static bool place(Recipe *recipe, Link *links, uint32_t index, IndexList *way)
{
    Instance *instances = recipe->instances.items;
    for (; links[index].progress == WAITING; index = links[index].target) {
        links[index].progress = ON_THE_WAY;
        LIST_PUSH(recipe->document.arena, way, index);
    }
    if (links[index].progress == ON_THE_WAY)
        return refuse_cycle(recipe, *way, index);
    while (way->count) {
        index = way->items[--way->count];
        Link *link = &links[index];
        Pose joint = pose_compose(instances[link->target].pose, link->target_socket);
        instances[index].pose =
            pose_compose(pose_compose(joint, link->facing), pose_inverse(link->socket));
        link->progress = PLACED;
        if (!check_pose(&recipe->document, ron_field(instances[index].at, "pose"),
                        instances[index].pose))
            return false;
    }
    return true;
}

bool attach_instances(Recipe *recipe, const NameSet *ids)
{
    Link *links = NEW(recipe->document.arena, Link, recipe->instances.count);
    for (uint32_t i = 0; i < recipe->instances.count; i++)
        if (!read_link(recipe, ids, i, &links[i]))
            return false;
    IndexList way = {0};
    for (uint32_t i = 0; i < recipe->instances.count; i++)
        if (!place(recipe, links, i, &way))
            return false;
    return true;
}
