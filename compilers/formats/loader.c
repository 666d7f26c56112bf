#include "compilers/formats/loader.h"

enum { MOST_OVERLAP = 8, FREE_CLAIMS = 1 << 16, FARTHEST_VERTEX = 1 << 18 };

bool loader_count(Loader *loader, const LumpReader *readers, size_t count, Error *err)
{
    for (const LumpReader *row = readers; row < readers + count; row++) {
        size_t size = loader->file->lumps[row->lump].size;
        if (size % row->size)
            return lump_corrupt(err, loader->file->format, row->lump,
                                "ends in the middle of a record");
        loader->counts[row->lump] = size / row->size;
    }
    return true;
}

bool loader_read(Loader *loader, const LumpReader *readers, size_t count, uint32_t which,
                 Error *err)
{
    for (const LumpReader *row = readers; row < readers + count; row++) {
        size_t records = which >> row->lump & 1 ? loader->counts[row->lump] : 0;
        for (size_t record = 0; record < records; record++) {
            loader->reader = (Reader){loader->file->lumps[row->lump], record * row->size};
            row->read(loader);
            if (loader->reader.overrun)
                return error_set(err, ERROR_INPUT, "corrupt_level",
                                 "record %zu of the %s lump holds a bad index or number", record,
                                 level_lump_name(loader->file->format, row->lump));
        }
    }
    return true;
}

static bool is_tree(const Level *level, int32_t child, bool *visited, int depth)
{
    if (child < 0)
        return true;
    if (visited[child] || depth > LEVEL_MOST_DEPTH)
        return false;
    visited[child] = true;
    const Node *node = &level->nodes.items[child];
    return is_tree(level, node->children[0], visited, depth + 1)
           && is_tree(level, node->children[1], visited, depth + 1);
}

bool loader_check_trees(Loader *loader, unsigned models, unsigned nodes, Error *err)
{
    const Level *level = loader->level;
    if (!level->models.count)
        return lump_corrupt(err, loader->file->format, models, "has no world");
    bool *visited = NEW(loader->arena, bool, level->nodes.count);
    bool *is_head = NEW(loader->arena, bool, level->nodes.count);
    for (size_t i = 0; i < level->models.count; i++) {
        int32_t head = level->models.items[i].head;
        if (head < 0 || is_head[head]) /* equal models may share a whole tree */
            continue;
        is_head[head] = true;
        if (!is_tree(level, head, visited, 0))
            return lump_corrupt(err, loader->file->format, nodes,
                                "has a cycle or a shared node, or is too deep");
    }
    return true;
}

Range loader_range(Loader *loader, uint32_t first, uint32_t count, unsigned into)
{
    if (!count) /* some compilers leave anything in the start of an empty range */
        return (Range){first <= loader->counts[into] ? first : 0, 0};
    loader->claimed[into] += count;
    loader_demand(loader, (uint64_t)first + count <= loader->counts[into]
                              && loader->claimed[into]
                                     <= MOST_OVERLAP * loader->counts[into] + FREE_CLAIMS);
    return (Range){first, count};
}

int32_t loader_child(Loader *loader, int32_t child, unsigned nodes, unsigned leaves)
{
    loader_index(loader, (uint32_t)(child >= 0 ? child : -1 - child), child >= 0 ? nodes : leaves);
    return child;
}

Plane loader_plane(Loader *loader)
{
    Plane plane = {reader_vec3(&loader->reader)};
    plane.distance = reader_finite(&loader->reader);
    loader_demand(loader, fabs(vec3_length(plane.normal) - 1) < 0.01);
    return plane;
}

void loader_read_vertex(Loader *loader)
{
    Vec3 vertex = reader_vec3(&loader->reader);
    loader_demand(loader, vec3_dot(vertex, vertex) < (double)FARTHEST_VERTEX * FARTHEST_VERTEX);
    LIST_PUSH(loader->arena, &loader->level->vertices, vertex);
}

void loader_read_surfedge(Loader *loader)
{
    int64_t edge = (int32_t)reader_u32(&loader->reader);
    size_t end = (size_t)(edge >= 0 ? 2 * edge : -2 * edge + 1);
    loader_demand(loader, end < loader->edges.count);
    if (end < loader->edges.count)
        LIST_PUSH(loader->arena, &loader->level->corners, loader->edges.items[end]);
}
