/* The files of a classic project that go into its package as they are. */
#pragma once
#include "compilers/formats/level_file.h"
#include "compilers/pipeline/vault/own_packages.h"

/* Of the task's `unused` files, adds the readmes and those that games of the format read, and names
 * the rest. What is packed already stays, under its own path or `renamed`, and an earlier build's
 * files of a level that is built now stay out. Fails for two names that differ only in case. */
bool passing_add_files(Packing *packing, OwnPackages *own, LevelFormat format, TextList renamed,
                       Error *err);
