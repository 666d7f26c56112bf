#include "contract/graph.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A plan of two tasks. The second's inputs and outputs are given, with ' for ". */
static bool parse(Arena *arena, const char *inputs, const char *outputs, Graph *graph)
{
    char *text = arena_printf(
        arena,
        "{'version':1,'name':'hall','options':{'quality':'fast'},'tasks':["
        "{'id':'a','stage':'cleave','options':{},'parameters':{},'inputs':['source/'],'outputs':["
        "{'name':'one','artifact':'hall.kwalk'},{'name':'two'},{'name':'leak','optional':true}]},"
        "{'id':'b','stage':'umbra','options':{},'parameters':{},'inputs':[%s],'outputs':[%s]}]}",
        inputs, outputs);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    Error err;
    return graph_parse(arena, bytes_of_text(text), graph, &err);
}

static void a_task_needs_the_writer_of_its_inputs_once(void **state)
{
    (void)state;
    Arena arena = {0};
    Graph graph;
    assert_true(parse(&arena, "'work/one','work/two','shared/a b/'", "{'name':'three'}", &graph));
    assert_int_equal(graph.tasks.items[0].needs.count, 0);
    assert_int_equal(graph.tasks.items[1].needs.count, 1);
    graph_close(&graph);
    arena_destroy(&arena);
}

static void inputs_outside_the_build_are_refused(void **state)
{
    (void)state;
    static const char *const INPUTS[] = {
        "'/etc/passwd'", "'source/../key'", "'source//'",   "'source/./a'", "'upload'", "''",
        "'work/'",       "'work/leak'",     "'work/three'", "'sourcery/'",  "7"};
    Arena arena = {0};
    Graph graph;
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++)
        assert_false(parse(&arena, INPUTS[i], "{'name':'three'}", &graph));
    arena_destroy(&arena);
}

static void unsafe_and_taken_names_are_refused(void **state)
{
    (void)state;
    static const char *const OUTPUTS[] = {"{'name':'one'}",
                                          "{'name':'../x'}",
                                          "{'name':'..'}",
                                          "{'name':'x','mode':7}",
                                          "{'name':'x','artifact':'HALL.kwalk'}",
                                          "{'name':'x','artifact':'a/b'}",
                                          "{'name':'x','artifact':'a\\nb'}",
                                          "{'name':'x','artifact':'manifest.json'}",
                                          "{'name':'x','artifact':'hall.kwalk.minisig'}"};
    Arena arena = {0};
    Graph graph;
    for (size_t i = 0; i < COUNT_OF(OUTPUTS); i++)
        assert_false(parse(&arena, "", OUTPUTS[i], &graph));
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_task_needs_the_writer_of_its_inputs_once),
        cmocka_unit_test(inputs_outside_the_build_are_refused),
        cmocka_unit_test(unsafe_and_taken_names_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
