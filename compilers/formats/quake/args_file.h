/* The .args file beside a Half-Life map: shell assignments such as `hlvis_args="-fast"`. */
#pragma once
#include "compilers/core/model/source_text.h"

/* Appends each program's name and then its flags, as the option `tool_flags` takes them. Fails with
 * the code "syntax", at the line. */
bool args_file_read(const SourceText *source, Buffer *flags, Error *err);
