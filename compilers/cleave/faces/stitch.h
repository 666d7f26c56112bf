/* From loose polygons to faces that share their corners, so that no crack shows between them. */
#pragma once
#include "compilers/cleave/faces/faces.h"

/* Fills the level's vertices, corners and faces, and each model's range of faces. Near corners are
 * welded, and a corner that lies on another face's edge is added to that face. Returns the
 * piece of each face: they keep their order, but a sliver may be dropped. */
IndexList stitch_faces(const Scene *scene, PieceList pieces, Level *level);

/* For faces that were cut anew since: an edge gains each corner of another face that lies on it. */
void stitch_again(const Scene *scene, Level *level);
