/* Umbra computes the potentially visible set (PVS): for each cluster, a convex region of open
 * space, a row of bits that says which clusters may be seen from anywhere in it. The result is
 * conservative: a hidden cluster may be kept, but a visible one is never dropped.
 *
 * Cluster A sees cluster B if one straight line passes a chain of portals that leads from A to B.
 * Take the chain's first portal, the source, and its latest, the pass. A separating plane goes
 * through an edge of one and a corner of the other, with the two portals on opposite sides. Every
 * line through both portals stays between those planes beyond the pass, in a frustum:
 *
 *                       /
 *                     /   |  the next portal is clipped to the frustum,
 *            |\   /|      |  and what is left of it becomes the pass
 *            | \ / |
 *     source |  X  | pass
 *            | / \ |
 *            |/   \|
 *                     \  separating plane
 *                    |
 *                    |  a portal outside the frustum ends its chain
 *
 * The steps (pvs.c runs them):
 *
 * 1. Each cluster sees itself and its neighbours.
 * 2. Sample lines are traced through the portals (sample_lines.h). Any two clusters on one line
 *    see each other, which proves most visible pairs cheaply.
 * 3. Portal flow (flow.h) searches the chains out of each cluster, depth first, clipping as above.
 *    It follows a chain only while its frustum holds a portal into a cluster that is still
 *    undecided, so the pairs of step 2 save it most of its work. Before a chain marks a cluster as
 *    visible, it is clipped backward from its far end too, which rejects most near misses.
 * 4. A pair stays visible only if both clusters found it so. Each direction is conservative, so
 *    their intersection is too.
 *
 * Flows run in parallel, clusters with small portals first, and reuse the rows of flows that
 * started earlier: visibility is symmetric, and a line that passes through a cluster sees nothing
 * which that cluster does not. flow_order.c chooses the rows to reuse by counting steps and not by
 * the clock, so the output is the same at any thread count.
 *
 * The fast mode replaces steps 2 and 3 by a flood that tests only the portals' planes. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/job.h"

typedef struct {
    Bytes geometry; /* a level of any format, against which the portals are checked */
    Bytes portals;
    const char *portals_name; /* for messages */
} UmbraInput;

/* `out` is a file of that format that holds PART_VISIBILITY, in the job's arena. */
bool umbra_run(Job *job, const UmbraInput *input, Bytes *out, Error *err);
