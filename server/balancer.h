/* Carries out the rules of fairness.h on a node's tasks: it measures them, pauses and resumes
 * them, and sends one back to the queue when memory is short. It has a thread of its own, so that
 * no task stays paused because the catalog is slow. */
#pragma once
#include "server/fairness.h"
#include "server/server.h"

typedef struct Balancer Balancer;

/* The caller's, and must not move from balancer_add until balancer_remove. */
typedef struct {
    ActiveTask active; /* first, so that one is found by the other */
    SandboxControl control;
    int stop; /* an eventfd; once it is readable, the task goes back to the queue */
    bool evicted;
} BalancedTask;

bool balancer_start(Arena *arena, Server *server, Balancer **out, Error *err);

/* Once all tasks are removed. Takes NULL. */
void balancer_stop(Balancer *balancer);

size_t balancer_slot_count(const Balancer *balancer);

/* As fairness_admit. The request's lists borrow from the tasks, and from `arena`. */
void balancer_admit(Balancer *balancer, Arena *arena, bool may_overbook, ClaimRequest *request);

/* By the time it returns, those who must give way to the task have been told to. */
void balancer_add(Balancer *balancer, BalancedTask *task, const Task *claimed);

/* Others resume only a moment later, since the next task of its build usually follows at once. */
void balancer_remove(Balancer *balancer, BalancedTask *task);
