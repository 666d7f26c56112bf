#include "compilers/formats/kerosene/kbsp.h"

bool kbsp_open(Bytes file, LevelFile *out, Error *err)
{
    return level_file_open(file, out, err)
           && (out->format == FORMAT_KBSP
               || error_set(err, ERROR_INPUT, "corrupt_level",
                            "this step is only for Kerosene levels, and the file is %s",
                            level_format_name(out->format)));
}
