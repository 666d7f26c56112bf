/* Things that threads borrow one at a time, such as connections. The one returned last is lent
 * first, so that a quiet process keeps few of them warm. */
#pragma once
#include "base/arena.h"

#include <pthread.h>

typedef struct {
    pthread_mutex_t mutex;
    pthread_cond_t returned;
    void **idle;
    size_t idle_count;
} Lender;

/* Lends the `count` items of an array. */
void lender_stock(Lender *lender, Arena *arena, void *items, size_t count, size_t item_size);

/* NULL if none came free in time. */
void *lender_borrow(Lender *lender, int64_t wait_ms);
void lender_return(Lender *lender, void *item);
