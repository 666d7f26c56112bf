#include "contract/graph.h"

#include "base/text.h"
#include "contract/options.h"

typedef struct {
    Arena *arena;
    Graph *graph;
    json_t *ids, *artifacts; /* sets */
    json_t *writers;         /* a required output's name to its task; an optional one's to null */
    Error *err;
} Parser;

static bool refuse(Parser *parser, const char *problem, const char *what)
{
    return error_set(parser->err, ERROR_SERVER, "invalid_plan", "the plan %s: %.160s", problem,
                     what);
}

static bool is_name(const char *name)
{
    size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-.");
    return length && !name[length] && length <= GRAPH_MOST_NAME_BYTES && !strchr("_-.", name[0]);
}

bool graph_input_covers(const char *input, const char *path)
{
    size_t length = strlen(input);
    return length && input[length - 1] == '/' ? strncmp(input, path, length) == 0
                                              : text_equal(input, path);
}

/* False if the key was there already. */
static bool add_new(json_t *set, const char *key, json_t *value)
{
    bool fresh = !json_object_get(set, key);
    return json_object_set_new(set, key, value) == 0 && fresh;
}

static bool check_options(Parser *parser, const json_t *object)
{
    Options options = options_defaults();
    Error cause;
    if (!json_is_object(object))
        return refuse(parser, "has bad options", "they are not an object");
    return options_from_json(parser->arena, &options, object, &cause)
           || refuse(parser, "has bad options", cause.message);
}

static bool read_work_input(Parser *parser, GraphTask *task, const char *name)
{
    const json_t *writer = json_object_get(parser->writers, name);
    if (!json_is_integer(writer))
        return refuse(parser, "reads what no earlier task is sure to write", name);
    uint32_t index = (uint32_t)json_integer_value(writer);
    for (size_t i = 0; i < task->needs.count; i++)
        if (task->needs.items[i] == index)
            return true;
    LIST_PUSH(parser->arena, &task->needs, index);
    return true;
}

static bool read_input(Parser *parser, GraphTask *task, const char *path)
{
    if (!path)
        return refuse(parser, "has an input that is not text", task->id);
    LIST_PUSH(parser->arena, &task->inputs, path);
    if (graph_input_covers("work/", path))
        return read_work_input(parser, task, path + strlen("work/"));
    if (!graph_input_covers("source/", path) && !graph_input_covers("content/", path)
        && !graph_input_covers("shared/", path))
        return refuse(parser, "reads outside the build", path);
    size_t length = strlen(path);
    return name_is_safe_path(arena_text(parser->arena, path, length - (path[length - 1] == '/')))
           || refuse(parser, "reads outside the build", path);
}

static bool read_output(Parser *parser, GraphTask *task, json_t *object)
{
    GraphOutput output = {0};
    int optional = 0;
    json_error_t cause;
    if (json_unpack_ex(object, &cause, JSON_STRICT, "{ss s?s s?b}", "name", &output.name,
                       "artifact", &output.artifact, "optional", &optional))
        return refuse(parser, "has a bad output", cause.text);
    output.optional = optional;
    json_int_t index = (json_int_t)parser->graph->tasks.count;
    if (!is_name(output.name)
        || !add_new(parser->writers, output.name, optional ? json_null() : json_integer(index)))
        return refuse(parser, "has an output whose name is bad or taken", output.name);
    /* Without case, since artifacts are downloaded to Windows and macOS too. */
    if (output.artifact
        && (!name_is_artifact(output.artifact)
            || !add_new(parser->artifacts, text_lower(parser->arena, output.artifact),
                        json_true())))
        return refuse(parser, "has an artifact whose name is bad or taken", output.artifact);
    LIST_PUSH(parser->arena, &task->outputs, output);
    return true;
}

static bool is_list(const json_t *value, size_t most)
{
    return json_is_array(value) && json_array_size(value) <= most;
}

static bool read_task(Parser *parser, json_t *object)
{
    GraphTask task = {0};
    json_t *inputs, *outputs;
    int rays = 0;
    json_error_t cause;
    if (json_unpack_ex(object, &cause, JSON_STRICT, "{ss ss so so so so s?b}", "id", &task.id,
                       "stage", &task.stage, "options", &task.options, "parameters",
                       &task.parameters, "inputs", &inputs, "outputs", &outputs, "rays", &rays))
        return refuse(parser, "has a bad task", cause.text);
    task.rays = rays;
    task.document = object;
    if (!is_name(task.id) || !add_new(parser->ids, task.id, json_true()))
        return refuse(parser, "has a task whose id is bad or taken", task.id);
    if (!is_name(task.stage))
        return refuse(parser, "has a bad stage", task.stage);
    if (!json_is_object(task.parameters) || !is_list(inputs, GRAPH_MOST_INPUTS)
        || !is_list(outputs, GRAPH_MOST_OUTPUTS))
        return refuse(parser, "has a task with bad parameters, inputs or outputs", task.id);

    /* Inputs come first, so that a task cannot read its own output. */
    bool ok = check_options(parser, task.options);
    for (size_t i = 0; ok && i < json_array_size(inputs); i++)
        ok = read_input(parser, &task, json_string_value(json_array_get(inputs, i)));
    for (size_t i = 0; ok && i < json_array_size(outputs); i++)
        ok = read_output(parser, &task, json_array_get(outputs, i));
    LIST_PUSH(parser->arena, &parser->graph->tasks, task);
    return ok;
}

static bool read_graph(Parser *parser, json_t *document)
{
    Graph *graph = parser->graph;
    json_int_t version;
    json_t *tasks;
    json_error_t cause;
    if (json_unpack_ex(document, &cause, JSON_STRICT, "{sI ss so so}", "version", &version, "name",
                       &graph->name, "options", &graph->options, "tasks", &tasks))
        return refuse(parser, "is malformed", cause.text);
    if (version != GRAPH_VERSION)
        return refuse(parser, "is malformed", "its version is unknown");
    if (!name_is_artifact(graph->name))
        return refuse(parser, "has a bad name", graph->name);
    if (!is_list(tasks, GRAPH_MOST_TASKS) || !json_array_size(tasks))
        return refuse(parser, "is malformed", "it has no tasks or too many");
    bool ok = check_options(parser, graph->options);
    for (size_t i = 0; ok && i < json_array_size(tasks); i++)
        ok = read_task(parser, json_array_get(tasks, i));
    return ok;
}

bool graph_from_json(Arena *arena, json_t *document, Graph *out, Error *err)
{
    *out = (Graph){.document = json_incref(document)};
    Parser parser = {arena, out, json_object(), json_object(), json_object(), err};
    bool ok = read_graph(&parser, document);
    json_decref(parser.ids);
    json_decref(parser.artifacts);
    json_decref(parser.writers);
    if (!ok)
        graph_close(out);
    return ok;
}

bool graph_parse(Arena *arena, Bytes text, Graph *out, Error *err)
{
    *out = (Graph){0};
    if (!text.size || text.size > GRAPH_MOST_BYTES)
        return error_set(err, ERROR_SERVER, "invalid_plan", "the plan is empty or too large");
    json_error_t cause;
    json_t *document =
        json_loadb((const char *)text.data, text.size, JSON_REJECT_DUPLICATES, &cause);
    if (!document)
        return error_set(err, ERROR_SERVER, "invalid_plan", "the plan is not JSON: %s", cause.text);
    bool ok = graph_from_json(arena, document, out, err);
    json_decref(document);
    return ok;
}

void graph_close(Graph *graph)
{
    json_decref(graph->document);
    *graph = (Graph){0};
}

json_t *graph_task_json(const char *stage, const json_t *task)
{
    json_t *options = json_object_get(task, "options"),
           *parameters = json_object_get(task, "parameters"),
           *outputs = json_object_get(task, "outputs"), *names = outputs ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(outputs); i++)
        json_array_append(names, json_object_get(json_array_get(outputs, i), "name"));
    return json_pack("{si ss so so sO* so*}", "version", GRAPH_VERSION, "stage", stage, "options",
                     options ? json_incref(options) : json_object(), "parameters",
                     parameters ? json_incref(parameters) : json_object(), "inputs",
                     json_object_get(task, "inputs"), "outputs", names);
}

Bytes graph_json_text(Arena *arena, const json_t *document)
{
    Buffer text = {.arena = arena};
    json_dump_callback(document, buffer_take_json, &text, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    buffer_text(&text, "\n");
    return buffer_bytes(&text);
}

Bytes graph_report(Arena *arena, Bytes report, const json_t *diagnostics)
{
    json_t *document = json_pack("{si}", "version", 1), *list = json_deep_copy(diagnostics);
    json_object_update_new(document, json_loadb((const char *)report.data, report.size, 0, NULL));
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_object_del(json_array_get(list, i), "type");
        json_object_del(json_array_get(list, i), "seq");
        json_object_del(json_array_get(list, i), "time");
    }
    if (list)
        json_object_set_new(document, "diagnostics", list);
    Bytes text = graph_json_text(arena, document);
    json_decref(document);
    return text;
}
