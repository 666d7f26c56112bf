/* Time as the service stores and shows it. */
#pragma once
#include <jansson.h>
#include <stdint.h>

#define SECOND_MS INT64_C(1000)
#define MINUTE_MS (60 * SECOND_MS)
#define HOUR_MS (60 * MINUTE_MS)
#define DAY_MS (24 * HOUR_MS)

/* Since 1970. */
int64_t clock_now_ms(void);

/* Never jumps, so it is the one for durations and deadlines. */
int64_t clock_steady_ms(void);

/* A new RFC 3339 string. Zero stands for "not yet" or "never", and gives null. */
json_t *clock_json(int64_t time_ms);
