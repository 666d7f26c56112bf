/* The task that compiles a batch of assets. A bad asset does not fail it, since the inventory tells
 * of all bad assets in one run. */
#pragma once
#include "compilers/pipeline/vault/pack.h"

/* A small vault for the inventory: FACTS_INDEX, each material as materials/NAME.kmat, and each
 * texture's measure. */
#define FACTS_ENDING ".facts"

/* {version, assets: [as references_of gives them], problems: [diagnostic events]} */
#define FACTS_INDEX "index"

/* Parameters: `root`, `orders`, and the `name` of its two outputs. */
bool bundle_task(Task *task, Error *err);
