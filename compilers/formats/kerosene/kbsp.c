#include "compilers/formats/kerosene/kbsp.h"

#include "compilers/formats/lightmap.h"

static const PortalForm KPRT = {
    ".kprt", "VPRT1", "a Kerosene portal file, whose first line is VPRT1", .is_strict = true};

const FormatRules KBSP_RULES = {"KBSP",
                                "KROS",
                                2,
                                LUMP_COUNT,

                                &KPRT,
                                .leaves_name_clusters = true,
                                .has_audible_sets = true,
                                .has_acoustics = true,
                                .has_cubemaps = true,
                                .has_typed_entities = true,
                                .stretches_lightmaps = true,
                                .sample_bytes = LIGHT_SAMPLE_BYTES};

bool kbsp_open(Bytes file, LevelFile *out, Error *err)
{
    return level_file_open(file, out, err)
           && (out->format == FORMAT_KBSP
               || error_set(err, ERROR_INPUT, "corrupt_level",
                            "this step is only for Kerosene levels, and the file is %s",
                            out->format->name));
}
