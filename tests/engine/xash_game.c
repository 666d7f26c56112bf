/* The least game that Xash3D FWGS runs. Once the level is loaded, it drops the box of each hull at
 * each point of SPAWNS (`x y z;x y z`), says where that comes to rest, and quits. Both sides hand
 * over a table of functions, of which only the few that are named here matter. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void (*Function)(void);

enum { ENGINE_TRACE_HULL = 34, ENGINE_SERVER_COMMAND = 39 };
enum { GAME_KEY_VALUE = 6, GAME_SERVER_ACTIVATE = 21, GAME_DESCRIPTION = 28, GAME_FUNCTIONS = 50 };
enum { HULLS = 4, IGNORE_MONSTERS = 1 };

typedef struct {
    const char *class_name, *key, *value;
    int is_handled;
} KeyValue;

typedef struct {
    int is_all_solid, starts_solid, is_in_open, is_in_water;
    float fraction, end[3], distance, normal[3];
    void *entity;
    int hit_group;
} Trace;

typedef void TraceHull(const float *from, const float *to, int rule, int hull, void *skipped,
                       Trace *out);

/* The engine's calls carry no context. */
static struct {
    TraceHull *trace_hull;
    void (*command)(const char *text);
} game;

void GiveFnptrsToDll(const Function *engine, void *globals);
int GetEntityAPI(Function *table, int version);
void worldspawn(void *entity);
void custom(void *entity);

static int do_nothing(void)
{
    return 0;
}

static const char *description(void)
{
    return "drops";
}

static void key_value(void *entity, KeyValue *pair)
{
    (void)entity;
    pair->is_handled = 1;
}

/* Some mods have shorter players, and their spawns leave Half-Life's box in the floor. */
static Trace dropped(const float *at, int hull)
{
    enum { STEP = 4, MOST_LIFT = 37, DEEPEST = 4096 };
    Trace trace = {.starts_solid = 1};
    for (int lift = 1; lift <= MOST_LIFT && trace.starts_solid; lift += STEP)
        game.trace_hull((float[]){at[0], at[1], at[2] + (float)lift},
                        (float[]){at[0], at[1], at[2] - DEEPEST}, IGNORE_MONSTERS, hull, NULL,
                        &trace);
    return trace;
}

static void drop_boxes(void)
{
    static const float LEAST_FLOOR_Z = 0.7F;
    for (char *text = getenv("SPAWNS"); text && *text; text += *text == ';') {
        float at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = strtof(text, &text);
        text += strcspn(text, ";");
        for (int hull = 0; hull < HULLS; hull++) {
            Trace trace = dropped(at, hull);
            int lands =
                !trace.starts_solid && trace.fraction < 1 && trace.normal[2] > LEAST_FLOOR_Z;
            printf("hull %d lands %d at %.2f\n", hull, lands, trace.end[2]);
        }
    }
    fflush(stdout);
    game.command("quit\n");
}

void GiveFnptrsToDll(const Function *engine, void *globals)
{
    (void)globals;
    game.trace_hull = (TraceHull *)engine[ENGINE_TRACE_HULL];
    game.command = (void (*)(const char *))engine[ENGINE_SERVER_COMMAND];
}

int GetEntityAPI(Function *table, int version)
{
    (void)version;
    for (int i = 0; i < GAME_FUNCTIONS; i++)
        table[i] = (Function)do_nothing;
    table[GAME_KEY_VALUE] = (Function)key_value;
    table[GAME_SERVER_ACTIVATE] = drop_boxes;
    table[GAME_DESCRIPTION] = (Function)description;
    return 1;
}

void worldspawn(void *entity)
{
    (void)entity;
}

/* Stands for every other class. */
void custom(void *entity)
{
    (void)entity;
}
