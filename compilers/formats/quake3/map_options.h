/* NAME.map.options, in which Nexuiz's and Xonotic's mappers tell their build script its flags. */
#pragma once
#include "compilers/core/model/source_text.h"

/* Appends each phase's name and then its flags, as the option `tool_flags` takes them. The script's
 * own flags count as the phase "script". */
void map_options_read(const SourceText *source, Buffer *flags);
