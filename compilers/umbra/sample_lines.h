/* Sample lines through the portals. A line is far cheaper than a frustum, and proves that all the
 * clusters on it see each other, so a few from each portal leave the flow little to find. */
#pragma once
#include "compilers/umbra/portal_graph.h"

/* Adds what the lines through that winding of the portal file show to `table`, which has a row for
 * each cluster; a pair may be added one way only. The lines depend only on the winding, and threads
 * may share the table. */
void sample_lines_trace(const PortalGraph *graph, uint32_t winding, uint64_t *table);
