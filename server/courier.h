/* Delivers queued webhook messages, in the Standard Webhooks format, until the server stops. A
 * message leaves the queue only after its receiver has answered, so one may arrive twice. */
#pragma once
#include "server/server.h"

/* A thread's body. `server` is a Server. */
void *courier_main(void *server);

/* Refuses what is no http or https URL ("invalid_body"), and one that spells out an address that
 * is not permitted ("address_not_allowed"). A host name is judged at each connection instead. */
bool courier_check_url(const Config *config, const char *url, Error *err);
