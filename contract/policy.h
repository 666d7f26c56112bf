/* The text of the policy gates' options. It is checked wherever an option is set, so that a slip
 * is refused before any upload or compile. docs/command-line.md describes the gates. */
#pragma once
#include "base/arena.h"

/* CLASS[:KEY[=VALUE]], each part a shell pattern. */
typedef struct {
    const char *text;
    const char *class_name, *key, *value; /* the last two may be NULL */
} PolicyRule;

/* The items between commas, trimmed. NULL holds none. */
TextList policy_items(Arena *arena, const char *list);
PolicyRule policy_rule(Arena *arena, const char *text);

/* Whether `fail_on`, which may be NULL, refuses a note or a warning with that code. */
bool policy_fails_on(Arena *arena, const char *fail_on, const char *code, const char *severity);

/* These fail as ERROR_USAGE, in words that name `option`. */
bool policy_check_rules(const char *option, const char *list, Error *err);
bool policy_check_codes(const char *option, const char *list, Error *err);
