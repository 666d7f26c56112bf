/* `kilnctl setup`: compile profiles for map editors. setup.c knows the games, and each editor has a
 * file that knows where its profiles lie and how they are written. */
#pragma once
#include "base/bytes.h"

typedef struct {
    const char *name, *title;
    const char *target;
    const char *game;           /* the build option, or NULL */
    const char *trenchbroom[2]; /* its folder there, and the one that releases before 2024 use */
    const char *radiant;        /* its game pack */
    bool is_variant;            /* of another row's game pack, so it must be asked for */
} EditorGame;

typedef struct {
    Arena *arena;
    const char *program; /* this one's path */
    const char *editor;  /* the folder of the editor's program, or NULL */
    const char *install; /* NULL for the game that the editor is set to */
    TextList content;
    LIST(const EditorGame *) games;
    bool is_chosen; /* the user has named the game */
    TextList written;
} Setup;

/* Each game gets a profile for each quality. Running again replaces those with the same titles. */
enum { SETUP_PROFILES = 4 };
const char *setup_title(const Setup *setup, const EditorGame *game, int profile);

/* What follows the map on the command line. `game_folder` is the editor's word for it. */
const char *setup_flags(const Setup *setup, const EditorGame *game, int profile,
                        const char *game_folder);

/* A missing file is an empty text. */
bool setup_read(const Setup *setup, const char *path, const char **out, Error *err);
bool setup_write(Setup *setup, const char *path, Bytes text, Error *err);

/* For a file that cannot be added to. Returns false. */
bool setup_refuse(const char *path, const char *why, Error *err);

bool setup_trenchbroom(Setup *setup, Error *err);
bool setup_jack(Setup *setup, Error *err);
bool setup_netradiant(Setup *setup, Error *err);
