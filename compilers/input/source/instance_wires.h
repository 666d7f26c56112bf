/* Wires that cross into or out of a func_instance. Hammer writes them as `instance:NAME;EVENT` in
 * the outer map, and passes them through a func_instance_io_proxy in the inner one. Here they
 * become direct wires, so no game needs that class. */
#pragma once
#include "compilers/core/model/findings.h"

/* `instance` is the func_instance, and `inside` its file's entities once their names are fixed up.
 * Gives those entities the instance's own wires, in place of their wires to the proxy, and
 * tells of each that no entity fires. */
void instance_wires_lead_out(Findings *findings, const MapEntity *instance, MapEntityList inside);

/* Aims each wire of `outside` that names the instance at the entity inside it. */
void instance_wires_lead_in(Arena *arena, const Entity *instance, MapEntityList inside,
                            MapEntityList outside);
