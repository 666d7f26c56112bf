/* Light keys as Quake's tools read them: the leading `_` is optional, and a value that is empty or
 * unreadable counts as absent. Every `key` here is written with its `_`. */
#pragma once
#include "compilers/core/model/entity.h"

/* NULL if it is absent or empty. */
const char *key_text(const PairList *keys, const char *key);

/* The first number of the value. */
double key_number(const PairList *keys, const char *key, double otherwise);

/* The same, as a whole number that fits 32 bits. */
int32_t key_integer(const PairList *keys, const char *key, int32_t otherwise);

bool key_vector(const PairList *keys, const char *key, Vec3 *out);

/* A colour written from 0 to 255 or from 0 to 1, as factors from 0 to 1. */
Vec3 key_colour(const PairList *keys, const char *key, Vec3 otherwise);
Vec3 colour_factors(Vec3 written);

/* Off for 0 and -1, and on for any other value, even an empty one. */
bool key_is_on(const PairList *keys, const char *key);

/* On above 0 and off below it. */
bool key_override(const PairList *keys, const char *key, bool otherwise);

/* Whether a key's value names the texture. Quake's formats keep 15 letters of a name and none of
 * its folders, and Half-Life marks liquids with `!` for `*`. */
bool key_names_texture(const char *value, const char *texture);

enum { LIGHT_STARTS_OFF = 1 }; /* among `spawnflags` */

/* Whether its class starts with "light". */
bool entity_is_light(const Entity *entity);

/* Styles for what the game switches: see switches.h. */
enum { FIRST_SWITCH_STYLE = 32, MOST_SWITCHES = 32 };

static const char SHADOW_STYLE_KEY[] = "switchshadstyle";

bool entity_has_switchable_shadow(const Entity *entity);

/* The first entity whose `targetname` is this one's `target`, in any case; or NULL. */
const Entity *entity_target(const EntityList *entities, const Entity *entity);

static const Vec3 WHITE = {{1, 1, 1}};
