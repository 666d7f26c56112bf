/* The processes that share the catalog. Each holds one lease, which covers all the tasks that it
 * has claimed. Only the database's clock is asked, so the nodes' clocks need not agree. */
#pragma once
#include "storage/catalog.h"

typedef struct {
    const char *id;       /* new at every start */
    const char *compiler; /* its hash */
    const char *shared;   /* the tree of the operator's content, which is not collected; or NULL */
    int64_t jobs;         /* 0 if it runs no tasks */
    bool draining;
} Node;

/* Woken when one of the node's tasks has been taken from it. */
const char *nodes_topic(Arena *arena, const char *id);

/* Also brings back a node that was given up. */
void nodes_renew(Transaction *tx, const Node *node, int64_t lease_ms);

/* Gives a node up, or with NULL all. */
void nodes_give_up(Transaction *tx, const char *id);

/* Gives up those whose leases have run out, and returns how many. */
int64_t nodes_expire(Transaction *tx);

/* Whether a node that is not given up has this compiler. */
bool nodes_have(Transaction *tx, const char *compiler);

/* Of the nodes that are not given up. */
typedef struct {
    int64_t workers, jobs; /* all that run tasks, and their sum */
    int64_t heirs;         /* others that run the tasks of this one's compiler, and do not drain */
} Census;

Census nodes_count(Transaction *tx, const Node *node);
