#include "base/text.h"
#include "compilers/cli/commands.h"
#include "compilers/cli/level_operand.h"
#include "compilers/cli/session.h"
#include "compilers/formats/image/png.h"
#include "compilers/tools/preview/draft.h"

static const Flag OUTPUT_FLAG = {"output", 'o', "FILE", "The .png or .glb to write."};
static const Flag CAMERA_FLAG = {
    "camera", 0, "TEXT", "Look from \"x y z pitch yaw\" instead of the level's own camera."};
static const Flag SIZE_FLAG = {"size", 0, "WxH", "The picture's size. Default: 1280x720."};
static const Flag LIGHT_ONLY_FLAG = {"light-only", 0, NULL, "Draw every surface white."};
static const Flag WIREFRAME_FLAG = {"wireframe", 0, NULL, "Draw only the edges of faces."};
static const Flag DIRECTION_FLAG = {"light-direction", 0, NULL,
                                    "Draw a Quake level's stored direction of light as its light."};
static const Flag GRID_FLAG = {"light-grid", 0, NULL,
                               "Light a Quake level's faces from its light grid."};
static const Flag OVERVIEW_FLAG = {"overview", 0, NULL, "Draw the whole level from above."};

typedef struct {
    const char *output;
    bool is_picture, has_camera;
    Camera camera;
    PictureRequest shot;
    ShownLight shown;
} Order;

static bool refuse_both(const Arguments *arguments, const Flag *first, const Flag *second,
                        Error *err)
{
    return !flags_value(arguments, first) || !flags_value(arguments, second)
           || error_set(err, ERROR_USAGE, "usage", "give --%s or --%s, not both", first->name,
                        second->name);
}

static bool read_order(const Arguments *arguments, Order *out, Error *err)
{
    const char *camera = flags_value(arguments, &CAMERA_FLAG),
               *size = flags_value(arguments, &SIZE_FLAG);
    *out = (Order){.has_camera = camera != NULL,
                   .shot = {{PREVIEW_WIDTH, PREVIEW_HEIGHT},
                            flags_value(arguments, &WIREFRAME_FLAG)    ? MODE_WIREFRAME
                            : flags_value(arguments, &LIGHT_ONLY_FLAG) ? MODE_LIGHT_ONLY
                                                                       : MODE_LIT,
                            flags_value(arguments, &OVERVIEW_FLAG) != NULL},
                   .shown = flags_value(arguments, &GRID_FLAG)        ? SHOWN_GRID
                            : flags_value(arguments, &DIRECTION_FLAG) ? SHOWN_DIRECTION
                                                                      : SHOWN_LIGHTMAPS};
    if (!flags_require(arguments, &OUTPUT_FLAG, &out->output, err))
        return false;
    out->is_picture = text_ends_any_case(out->output, ".png");
    if (!out->is_picture && !text_ends_any_case(out->output, ".glb"))
        return error_set(err, ERROR_USAGE, "usage", "-o must name a .png or a .glb, not %s",
                         out->output);
    if (!out->is_picture && (size || out->shot.mode || out->shot.is_overview))
        return error_set(err, ERROR_USAGE, "usage",
                         "--size, --light-only, --wireframe and --overview are for a .png");
    return refuse_both(arguments, &WIREFRAME_FLAG, &LIGHT_ONLY_FLAG, err)
           && refuse_both(arguments, &DIRECTION_FLAG, &GRID_FLAG, err)
           && refuse_both(arguments, &CAMERA_FLAG, &OVERVIEW_FLAG, err)
           && (!camera || camera_parse(camera, &out->camera, err))
           && (!size || preview_parse_size(size, &out->shot.size, err));
}

static bool read_side_files(Session *session, PreviewInput *input, Error *err)
{
    LevelFile file;
    if (!level_file_open(input->level, &file, err))
        return false;
    const TargetRules *target = target_of_format(file.format);
    return session_read_beside(session, ".ksurf", &input->surfaces, err)
           && session_read_beside(session, target->leak_extensions[0], &input->leak, err)
           && session_read_beside(session, target->format->portals->extension,
                                  &input->beside.portals, err)
           && (!target->has_walkmap
               || session_read_beside(session, ".kwalk", &input->beside.walkmap, err));
}

static bool read_input(Session *session, PreviewInput *out, Error *err)
{
    Arena *arena = session->arena;
    if (project_is_map(session->path)) {
        CleaveInput source = session_source(session);
        return draft_of_source(&session->job, &source, out, err);
    }
    LevelOperand operand;
    if (!level_operand_open(session->arguments, session->path, &operand, err))
        return false;
    *out = (PreviewInput){operand.bytes, session->content,
                          text_with_extension(arena, text_file_name(operand.path), ""),
                          .lit = operand.lit};
    return operand.is_packed || read_side_files(session, out, err);
}

static bool write_preview(Session *session, Error *err)
{
    Order order;
    PreviewInput input;
    if (!read_order(session->arguments, &order, err) || !read_input(session, &input, err))
        return false;
    input.shown = order.shown;
    Preview *preview = preview_open(&session->job, &input, err);
    if (!preview)
        return false;
    preview->camera = order.has_camera ? order.camera : preview->camera;
    Bytes file;
    return (order.is_picture
                ? png_encode(session->arena, preview_draw(preview, order.shot), &file, err)
                : preview_export(preview, &file, err))
           && session_write(session, order.output, file, err);
}

static bool run_preview(const Arguments *arguments, Error *err)
{
    return session_run(arguments, write_preview, err);
}

const Command PREVIEW_COMMAND = {
    .name = "preview",
    .usage = "BSP|MAP -o NAME.png|NAME.glb",
    .summary = "Draw a level, or export it for a viewer.",
    .run = run_preview,
    .least_operands = 1,
    .most_operands = 1,
    .flags = FLAGS(&OUTPUT_FLAG, &CAMERA_FLAG, &SIZE_FLAG, &LIGHT_ONLY_FLAG, &WIREFRAME_FLAG,
                   &DIRECTION_FLAG, &GRID_FLAG, &OVERVIEW_FLAG, &ENTRY_FLAG, &CONTENT_FLAG),
    .read_by = READ_BY_PREVIEW | READ_BY_TASK,
};
