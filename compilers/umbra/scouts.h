/* Straight lines through the portals. One is far cheaper than a beam, and shows that all the
 * clusters on it see each other, so a few through each portal leave the flow little to find. */
#pragma once
#include "compilers/umbra/gates.h"

/* Adds what the portal's lines show to `table`, which has a row for each cluster; a pair may be
 * added one way only. The lines depend only on the portal, and threads may share the table. */
void scouts_send(const Gates *gates, uint32_t portal, uint64_t *table);
