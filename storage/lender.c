#include "storage/lender.h"

#include "storage/clock.h"

#include <time.h>

void lender_stock(Lender *lender, Arena *arena, void *items, size_t count, size_t item_size)
{
    *lender =
        (Lender){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NEW(arena, void *, count)};
    for (size_t i = 0; i < count; i++)
        lender->idle[lender->idle_count++] = (char *)items + i * item_size;
}

void *lender_borrow(Lender *lender, int64_t wait_ms)
{
    int64_t end_ms = clock_steady_ms() + wait_ms;
    struct timespec end = {end_ms / SECOND_MS, end_ms % SECOND_MS * 1000000};
    pthread_mutex_lock(&lender->mutex);
    while (!lender->idle_count
           && pthread_cond_clockwait(&lender->returned, &lender->mutex, CLOCK_MONOTONIC, &end) == 0)
        continue;
    void *item = lender->idle_count ? lender->idle[--lender->idle_count] : NULL;
    pthread_mutex_unlock(&lender->mutex);
    return item;
}

void lender_return(Lender *lender, void *item)
{
    pthread_mutex_lock(&lender->mutex);
    lender->idle[lender->idle_count++] = item;
    pthread_cond_signal(&lender->returned);
    pthread_mutex_unlock(&lender->mutex);
}
