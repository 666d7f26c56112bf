#include "compilers/tools/preview/preview.h"

#include "base/text.h"
#include "compilers/formats/ksurf.h"
#include "compilers/formats/quake/bspx.h"
#include "compilers/input/dialects/dialect.h"
#include "compilers/tools/preview/view.h"

/* No level is this wide. */
static const double FURTHEST_POINT = 1e7;

bool preview_parse_size(const char *text, Image *out, Error *err)
{
    double width, height;
    const char *end = text + strlen(text), *cross = text_scan_number(text, end, &width);
    if (!cross || (*cross != 'x' && *cross != 'X')
        || text_scan_number(cross + 1, end, &height) != end || width != floor(width)
        || height != floor(height) || smaller(width, height) < 1
        || larger(width, height) > PREVIEW_MOST_SIDE)
        return error_set(err, ERROR_USAGE, "invalid_option",
                         "size must be WxH, each from 1 to %d, not \"%.60s\"", PREVIEW_MOST_SIDE,
                         text);
    *out = (Image){(uint32_t)width, (uint32_t)height};
    return true;
}

/* A .kleak, .pts or .lin is a point on each line. Editors pass over other lines too. */
static Winding read_path(Arena *arena, Bytes file)
{
    LIST(Vec3) points = {0};
    char *rest = arena_text(arena, file.size ? (const char *)file.data : "", file.size);
    for (const char *line; (line = strsep(&rest, "\r\n"));) {
        Vec3 point;
        if (text_numbers(line, point.at, 3) == 3 && vec3_length(point) < FURTHEST_POINT)
            LIST_PUSH(arena, &points, point);
    }
    return (Winding){points.items, (uint32_t)points.count};
}

static bool read_level(Arena *arena, const PreviewInput *input, Compiled *out, Error *err)
{
    if (!compiled_read(arena, input->level, out, err))
        return false;
    out->lit = hdr_as_lit(arena, &out->file, input->lit);
    out->name = input->name ? input->name : "";
    Dialect named = out->entities.count ? dialect_named_by(out->entities.items) : DIALECT_AUTO;
    if (named != DIALECT_AUTO)
        out->level.dialect = named;
    if (!ksurf_apply(arena, input->surfaces, &out->level, err))
        return false;
    decoupled_apply(arena, &out->file, &out->level);
    return other_light_show(arena, out, input->shown, err);
}

Preview *preview_open(Job *job, const PreviewInput *input, Error *err)
{
    Preview *preview = NEW(job->arena, Preview, 1);
    *preview = (Preview){job, .path = read_path(job->arena, input->leak), .gap = input->gap,
                         .beside = input->beside};
    if (!read_level(job->arena, input, &preview->compiled, err))
        return NULL;
    preview->scenery = scenery_of_level(job, input->content, &preview->compiled);
    preview->camera = input->gap && preview->path.count
                          ? camera_for_leak(&preview->compiled.level, preview->scenery->bounds,
                                            preview->path, *input->gap)
                          : *cameras_of_level(job->arena, &preview->compiled).items;
    return preview;
}

Image preview_draw(Preview *preview, PictureRequest shot)
{
    Job *job = preview->job;
    if (!preview->painter)
        preview->painter = painter_of(job, preview->scenery);
    Box bounds = preview->scenery->bounds;
    for (uint32_t i = 0; i < preview->path.count; i++)
        bounds = box_with_point(bounds, preview->path.points[i]);
    Image image = shot.size;
    image.texels = arena_take(job->arena, (size_t)image.width * image.height, sizeof(Texel));
    View view = {preview->scenery,
                 preview->painter,
                 shot.is_overview ? lens_from_above(bounds, image)
                                  : lens_of_camera(preview->camera, image),
                 shot.mode,
                 preview->path,
                 preview->gap};
    view_draw(job, &view, image);
    return image;
}

bool preview_export(const Preview *preview, Bytes *glb, Error *err)
{
    return export_scenery(preview->job, preview->scenery, preview->camera, preview->beside, glb,
                          err);
}
