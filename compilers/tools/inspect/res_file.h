/* Half-Life's .res: the files beside a level that a server must send to its players. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/model/entity.h"
#include "compilers/input/content/content.h"

/* The WADs, sky, models, sprites and sounds that the entities name, each once, and the further
 * files of those models that the content has. Empty if there are none. Warns of a path
 * that cannot be sent. */
Bytes res_file_write(Job *job, Content *content, const EntityList *entities);
