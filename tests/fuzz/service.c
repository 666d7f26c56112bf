/* What the daemon and the client read: headers, settings, signatures, and a child's output. */
#include "api/negotiation.h"
#include "clients/c/library/signature.h"
#include "contract/graph.h"
#include "server/address.h"
#include "server/config.h"
#include "server/relay.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static void read_headers(const Trial *trial)
{
    enum { TOTAL = 1000 };
    Range range = range_parse(trial->text, TOTAL);
    if (range.kind == RANGE_PART && (range.start >= TOTAL || range.size > TOTAL - range.start))
        abort();
    accepts_coding(trial->text, "zstd");
    etag_is_listed(trial->text, "\"tag\"");
}

/* A child's faults count as ours, so these refusals are not checked. */
static void read_from_child(Trial *trial)
{
    Error ours;
    Graph graph;
    json_t *events = json_array();
    Relay relay = {"stage", 1 << 20, {trial->arena}};
    size_t half = trial->input.size / 2;
    if (relay_feed(&relay, (Bytes){trial->input.data, half}, events, &ours))
        relay_feed(&relay, (Bytes){trial->input.data + half, trial->input.size - half}, events,
                   &ours);
    for (size_t i = 0; i < json_array_size(events); i++) {
        char *text = NULL;
        size_t size;
        FILE *out = open_memstream(&text, &size);
        event_print_text(out, json_array_get(events, i));
        fclose(out);
        free(text);
    }
    trial_check_json(events);
    if (graph_parse(trial->arena, trial->input, &graph, &ours))
        graph_close(&graph);
}

static void read_config(Trial *trial, const char *path)
{
    Config config;
    trial_passed(trial, config_load(trial->arena, (SettingValues){0}, path, (SettingValues){0},
                                    &config, &trial->err));
}

void fuzz_service(Trial *trial)
{
    Network network;
    KeyRing ring = {0};
    read_headers(trial);
    read_from_child(trial);
    trial_with_file(trial, read_config);
    network_parse(trial->text, &network);
    key_ring_add(trial->arena, &ring, trial->text);
    trial_passed(trial,
                 signature_check(trial->arena, &ring, trial->text, &(Signed){"a"}, &trial->err));
    json_t *options = json_loads(trial->text, 0, NULL);
    if (options)
        trial_passed(trial, options_from_json(trial->arena, trial->options, options, &trial->err));
    json_decref(options);
}
