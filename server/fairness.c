#include "server/fairness.h"

#include "base/bytes.h"
#include "server/config.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

enum {
    FIRST_TASK_SLOTS = 32, /* the last free ones, kept for users who have no task of the kind */
    QUICK_ONLY_SLOTS = 8,  /* the very last of those */

    /* A newcomer has the cores to itself for about this long, and then as much as anybody. */
    HALF_LIFE_MS = 2000,
    /* Users who are less than this apart run side by side, so light work is never paused. */
    LEAD_MS = 50,
    /* Until its first measurement a task is taken to want two cores. More would idle a large
     * machine for every small task. */
    UNMEASURED_MS = 150,
    UNMEASURED_CORES = 2,
    /* More threads than this get no more done, and hold up the daemon and every newcomer. */
    MOST_THREADS_A_CORE = 2,
};

ActiveTask fairness_task(Party party, int64_t number, bool is_long)
{
    uint64_t owner_key = bytes_hash(bytes_of_text(party.owner));
    return (ActiveTask){party, owner_key, 3 * owner_key + bytes_hash(bytes_of_text(party.subject)),
                        number, is_long};
}

static int64_t memory_of(ActiveTasks tasks, const ActiveTask *only_user)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < tasks.count; i++)
        if (!only_user || tasks.items[i]->user_key == only_user->user_key)
            bytes += tasks.items[i]->memory_bytes;
    return bytes;
}

static int64_t memory_of_owner(ActiveTasks tasks, const ActiveTask *task)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < tasks.count; i++)
        bytes += tasks.items[i]->owner_key == task->owner_key ? tasks.items[i]->memory_bytes : 0;
    return bytes;
}

size_t fairness_slot_count(const Capacity *capacity)
{
    return 2 * ((size_t)capacity->jobs + QUICK_JOBS) + FIRST_TASK_SLOTS;
}

/* A user with tasks of one kind. */
typedef struct {
    const ActiveTask *first;
    int64_t tasks;
    int64_t owner_users; /* with this one */
    bool leads_owner;    /* the first of them */
} Holder;

typedef LIST(Holder) Holders;

static Holders holders_of(Arena *arena, ActiveTasks tasks, bool is_long)
{
    Holders holders = {0};
    for (size_t i = 0; i < tasks.count; i++) {
        const ActiveTask *task = tasks.items[i];
        if (task->is_long != is_long)
            continue;
        size_t at = 0;
        while (at < holders.count && holders.items[at].first->user_key != task->user_key)
            at++;
        if (at == holders.count)
            LIST_PUSH(arena, &holders, (Holder){task});
        holders.items[at].tasks++;
    }
    for (size_t i = 0; i < holders.count; i++)
        for (size_t j = 0; j < holders.count; j++)
            if (holders.items[j].first->owner_key == holders.items[i].first->owner_key
                && !holders.items[i].owner_users++)
                holders.items[i].leads_owner = i == j;
    return holders;
}

/* Those who hold their share of `places`, which owners divide equally and then their subjects. An
 * owner also gets no new user in once it has as many as there are `free_slots`. So the first owner
 * can take half of them, the next a quarter, and the last is left for yet another. */
static PartyList list_served(Arena *arena, Holders holders, int64_t places, int64_t free_slots)
{
    int64_t owners = 0;
    for (size_t i = 0; i < holders.count; i++)
        owners += holders.items[i].leads_owner;
    PartyList served = {0};
    for (size_t i = 0; i < holders.count; i++) {
        const Holder *holder = &holders.items[i];
        if (holder->tasks * owners * holder->owner_users >= places)
            LIST_PUSH(arena, &served, holder->first->party);
        if (holder->leads_owner && holder->owner_users >= free_slots)
            LIST_PUSH(arena, &served, (Party){holder->first->party.owner, NULL});
    }
    return served;
}

void fairness_admit(Arena *arena, const Capacity *capacity, ActiveTasks tasks, bool may_overbook,
                    ClaimRequest *request)
{
    int64_t count = (int64_t)tasks.count, long_count = 0;
    int64_t free_slots = (int64_t)fairness_slot_count(capacity) - count;
    assert(free_slots > 0);
    for (size_t i = 0; i < tasks.count; i++)
        long_count += tasks.items[i]->is_long;
    bool has_memory = memory_of(tasks, NULL) <= capacity->memory_bytes / 4 * 3;
    bool only_first_tasks = !has_memory || free_slots <= FIRST_TASK_SLOTS;

    request->long_tasks =
        free_slots > QUICK_ONLY_SLOTS && (long_count < capacity->jobs || may_overbook);
    if (!has_memory || long_count >= capacity->jobs)
        request->no_long =
            list_served(arena, holders_of(arena, tasks, true),
                        only_first_tasks ? 0 : capacity->jobs, free_slots - QUICK_ONLY_SLOTS);
    if (!has_memory || count >= capacity->jobs + QUICK_JOBS)
        request->no_quick = list_served(arena, holders_of(arena, tasks, false),
                                        only_first_tasks ? 0 : QUICK_JOBS, free_slots);
}

/* A user without one takes over the account that holds the least. */
static struct CpuAccount *account_of(CpuHistory *history, const ActiveTask *task)
{
    struct CpuAccount *least = history->accounts;
    for (struct CpuAccount *each = least; each < history->accounts + FAIRNESS_ACCOUNTS; each++) {
        if (each->user_key == task->user_key)
            return each;
        if (each->use < least->use)
            least = each;
    }
    *least = (struct CpuAccount){task->owner_key, task->user_key};
    return least;
}

void fairness_charge(CpuHistory *history, ActiveTasks tasks, int64_t elapsed_ms)
{
    assert(elapsed_ms >= 0);
    double decay = exp2(-(double)elapsed_ms / HALF_LIFE_MS);
    for (size_t i = 0; i < FAIRNESS_ACCOUNTS; i++)
        history->accounts[i].use *= decay;
    for (size_t i = 0; i < tasks.count; i++) {
        ActiveTask *task = tasks.items[i];
        task->ran_ms += task->paused ? 0 : elapsed_ms;
        task->waited_ms = task->paused ? task->waited_ms + elapsed_ms : 0;
        if (task->cpu_share > 0)
            account_of(history, task)->use += task->cpu_share * (double)elapsed_ms;
    }
}

static void look_up_use(const CpuHistory *history, ActiveTask *task)
{
    task->owner_use = task->user_use = 0;
    for (size_t i = 0; i < FAIRNESS_ACCOUNTS; i++) {
        const struct CpuAccount *account = &history->accounts[i];
        task->owner_use += account->owner_key == task->owner_key ? account->use : 0;
        task->user_use += account->user_key == task->user_key ? account->use : 0;
    }
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* The owner who has had least, then such a subject, then the task that has waited longest. */
static int compare_turns(const void *left, const void *right)
{
    const ActiveTask *a = *(ActiveTask *const *)left, *b = *(ActiveTask *const *)right;
    const int orders[] = {COMPARE(a->owner_use, b->owner_use), COMPARE(a->owner_key, b->owner_key),
                          COMPARE(a->user_use, b->user_use), COMPARE(b->waited_ms, a->waited_ms)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return COMPARE(a->number, b->number);
}

static int64_t demand_of(const ActiveTask *task)
{
    return task->ran_ms < UNMEASURED_MS && task->cores < UNMEASURED_CORES ? UNMEASURED_CORES
                                                                          : task->cores;
}

/* Pauses the tasks of all who lead those who have had least, and those that would only crowd the
 * cores. Returns the cores that the rest want. A task that wants none, as when it waits for a disk,
 * neither is paused nor pauses others. */
static int64_t pause_leaders(ActiveTasks tasks, int64_t cores)
{
    double most_lead = (double)(LEAD_MS * cores);
    int64_t demand = 0;
    const ActiveTask *first = NULL, *owners_first = NULL;
    for (size_t i = 0; i < tasks.count; i++) {
        ActiveTask *task = tasks.items[i];
        task->paused = false;
        if (!demand_of(task))
            continue;
        first = first ? first : task;
        if (!owners_first || owners_first->owner_key != task->owner_key)
            owners_first = task;
        task->paused = task->owner_use > first->owner_use + most_lead
                       || task->user_use > owners_first->user_use + most_lead
                       || (task->ran_ms >= UNMEASURED_MS && demand >= MOST_THREADS_A_CORE * cores);
        demand += task->paused ? 0 : demand_of(task);
    }
    assert(!first || !first->paused);
    return demand;
}

void fairness_share_cores(const CpuHistory *history, const Capacity *capacity, ActiveTasks tasks)
{
    if (!tasks.count)
        return;
    for (size_t i = 0; i < tasks.count; i++)
        look_up_use(history, tasks.items[i]);
    qsort(tasks.items, tasks.count, sizeof(ActiveTask *), compare_turns);
    int64_t demand = pause_leaders(tasks, capacity->cores);
    /* No core idles while a task is paused. */
    for (size_t i = 0; i < tasks.count && demand < capacity->cores; i++) {
        demand += tasks.items[i]->paused ? demand_of(tasks.items[i]) : 0;
        tasks.items[i]->paused = false;
    }
    /* The kernel gives each runnable thread the same. */
    double part = demand > capacity->cores ? (double)capacity->cores / (double)demand : 1;
    for (size_t i = 0; i < tasks.count; i++)
        tasks.items[i]->cpu_share =
            tasks.items[i]->paused ? 0 : part * (double)demand_of(tasks.items[i]);
}

static bool gives_way_before(ActiveTasks tasks, const ActiveTask *a, const ActiveTask *b)
{
    int order = COMPARE(memory_of_owner(tasks, a), memory_of_owner(tasks, b));
    order = order ? order : COMPARE(memory_of(tasks, a), memory_of(tasks, b));
    return order ? order > 0 : a->number > b->number;
}

/* Of the owner who holds the most, the subject who does; of that one the youngest task, since it
 * has the least work to lose. */
ActiveTask *fairness_pick_eviction(const Capacity *capacity, ActiveTasks tasks)
{
    if (memory_of(tasks, NULL) <= capacity->memory_bytes)
        return NULL;
    int64_t oldest = INT64_MAX;
    for (size_t i = 0; i < tasks.count; i++)
        if (tasks.items[i]->memory_bytes && tasks.items[i]->number < oldest)
            oldest = tasks.items[i]->number;
    ActiveTask *picked = NULL;
    for (size_t i = 0; i < tasks.count; i++) {
        ActiveTask *task = tasks.items[i];
        if (task->memory_bytes && task->number != oldest
            && (!picked || gives_way_before(tasks, task, picked)))
            picked = task;
    }
    return picked;
}
