#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/session.h"
#include "compilers/preview/preview.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE", "The PNG to write."};
static const Flag CAMERA_FLAG = {"camera", 0, "TEXT",
                                 "Look from \"x y z pitch yaw\" instead of the spawn."};
static const Flag SIZE_FLAG = {"size", 0, "WxH", "The picture's size. Default: 1280x720."};
static const Flag LIGHT_ONLY_FLAG = {"light-only", 0, NULL, "Draw every surface white."};

static bool preview(Session *session, Error *err)
{
    const Arguments *arguments = session->arguments;
    PreviewInput input = {.level = session->bytes,
                          .content = session->content,
                          .camera = flags_value(arguments, &CAMERA_FLAG),
                          .size = flags_value(arguments, &SIZE_FLAG),
                          .light_only = flags_value(arguments, &LIGHT_ONLY_FLAG) != NULL};
    const char *output;
    if (!flags_require(arguments, &OUTPUT_FLAG, &output, err))
        return false;
    if (!text_ends_any_case(output, ".png"))
        return error_set(err, ERROR_USAGE, "usage", "-o must name a .png, not %s", output);
    Bytes png;
    return session_read_beside(session, ".ksurf", &input.surfaces, err)
           && session_read_beside(session, ".lit", &input.lit, err)
           && preview_run(&session->job, &input, &png, err)
           && session_write(session, output, png, err);
}

static bool run_preview(const Arguments *arguments, Error *err)
{
    return session_run(arguments, preview, err);
}

const Command PREVIEW_COMMAND = {
    .name = "preview",
    .usage = "BSP -o NAME.png",
    .summary = "Draw a lit view of a level.",
    .run = run_preview,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, &CAMERA_FLAG, &SIZE_FLAG, &LIGHT_ONLY_FLAG, &CONTENT_FLAG),
    .read_by = READ_BY_TASK,
};
