/* The files that a package takes because its game, or the hub, asks for them by name. */
#pragma once
#include "compilers/pipeline/vault/packing.h"

/* A list of further patterns, one a line, directly in a content set or the operator's content. */
#define HUB_FILE_LIST "package-files.txt"

/* Their paths from the content root, for the level with that slug. Outside a project only patterns
 * that name the level count, since a lone map may lie among private files. */
TextList companions_find(const Task *task, const char *slug, bool is_project);
