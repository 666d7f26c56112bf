/* Settings that the daemon leaves in the catalog for the operator's commands, as text. */
#pragma once
#include "storage/catalog.h"

/* A value of NULL forgets it. */
void remembered_put(Transaction *tx, const char *name, const char *value);

/* NULL if there is none. */
const char *remembered_find(Transaction *tx, const char *name);
