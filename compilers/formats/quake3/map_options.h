/* NAME.map.options, in which Nexuiz's and Xonotic's mappers tell their build script its flags. */
#pragma once
#include "compilers/core/model/source_text.h"

/* Appends each phase's name and then its flags, as the option `tool_flags` takes them. The script's
 * own flags count as the phase "script". Its defaults, which are Xonotic's unless it
 * `is_of_nexuiz`, come first. */
void map_options_read(const SourceText *source, bool is_of_nexuiz, Buffer *flags);
