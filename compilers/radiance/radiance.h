/* Radiance bakes lightmaps, by ray tracing, for every target. A lightmap is a grid of luxels on a
 * face. How light fades and what stops it follow the source's dialect (lights/dialect.h); where
 * luxels lie and how they are stored follow the format (targets/target.h). The bake between them
 * (bake/) knows neither by name.
 *
 *   entities --> lights --+
 *                         v
 *   level --> prepare --> direct --> bounce --> encode --> lumps
 *             BVH and     shadow     gathering  filters and
 *             luxels      rays       rays       the format's bytes
 *
 * Prepare builds a BVH of all that casts shadows (rays/rays.h), and finds each luxel a point in the
 * open, just off its face (bake/placement.h). Luxels that lie close together and face the same way
 * are sorted into batches of 16, whatever their faces. A batch is the unit of all later work: its
 * rays toward one light, or in one direction, are one ray packet.
 *
 * Direct finds the lights that can reach each batch, by their range and the PVS, and traces shadow
 * rays to them. It takes a few samples in each luxel, and more only if some are lit and some are
 * not, which means that a shadow's edge crosses the batch. It also measures ambient occlusion.
 *
 * Bounce is final gathering at every luxel, one pass for each bounce. A luxel sends rays over its
 * hemisphere, and each reads the light that the previous pass left at the luxel that it hits, times
 * that surface's reflectance, or the glow of the sky. Small bright areas would make that noisy, so
 * their excess is taken out and sampled as virtual point lights (bake/reflected.h). Earlier passes
 * use few rays. The last takes as many as a pilot sample shows to be needed (bake/indirect.c).
 * Half-Life's lightmaps want eight bounces in every style, and get them by radiosity instead
 * (bake/patches.h).
 *
 * Encode denoises the indirect light, adds up direct, indirect and minimum light for each style,
 * fills buried luxels from their neighbours, and stores the result as the target wants it.
 *
 * No random numbers are used, and no sum depends on the order of threads, so the same input gives
 * the same bytes at any thread count. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/box_tree.h"
#include "compilers/core/job.h"
#include "compilers/core/model/entity.h"

typedef struct {
    Bytes geometry;   /* a level of any format */
    Bytes surfaces;   /* its .ksurf; may be empty */
    Bytes visibility; /* a file of that format that holds PART_VISIBILITY; empty for its own */
    EntityList entities;
} RadianceInput;

/* In the job's arena. */
typedef struct {
    Bytes lighting; /* a file of the level's format that holds PART_LIGHTING */
    /* A .lit, if the format stores only grey and some light is not. Or a vault of images, if flags
     * ask for pages outside the level. Otherwise empty. */
    Bytes lit;
} RadianceOutput;

/* Just the entities and keys that Radiance reads, which give the same bytes as all of them.
 * With DIALECT_AUTO, those that it reads in any dialect. */
EntityList radiance_select_entities(Arena *arena, const EntityList *entities, Dialect dialect);

/* A build: the four steps over everything, with a job that cannot be cancelled. Switched lights are
 * baked in the styles that switches_store writes into the level. */
bool radiance_run(Job *job, const RadianceInput *input, RadianceOutput *out, Error *err);

/* A level that stays ready to be lit again. One thread at a time calls its steps. Each may have a
 * job of its own, with the pool and options of the first; other stages may use that pool in
 * between. Repeating steps takes no more memory, but for what they put in the job's arena. */
typedef struct Radiance Radiance;

typedef enum {
    RADIANCE_DONE,
    /* By the job's `is_cancelled`, which is asked for each batch, face or row of a probe. The part
     * is left with a mix of old and new light, and any step may follow. Running the same step again
     * gives the bytes that it would have given. */
    RADIANCE_CANCELLED,
    RADIANCE_FAILED,        /* only this one sets the error */
    RADIANCE_NEEDS_PREPARE, /* see radiance_set_lights */
} RadianceStatus;

/* All zeros is nothing. */
typedef struct {
    bool is_everything;
    IndexList faces; /* the level's numbers; in Quake 3's formats, see targets/quake3_faces.h */
    /* A box takes in the faces that touch it, some near them that are lit along with those, and the
     * points of a light grid. */
    BoxList boxes;
} RadiancePart;

static const RadiancePart RADIANCE_EVERYTHING = {true};

/* Leaves every luxel dark. It borrows the input until radiance_destroy. Unless it is done, `out` is
 * NULL. Changed geometry needs a new one. */
RadianceStatus radiance_prepare(Job *job, const RadianceInput *input, Radiance **out, Error *err);

/* Takes NULL too. */
void radiance_destroy(Radiance *radiance);

/* A copy of the entities in use, with the lights that a Quake 3 level keeps in its .ksurf. */
EntityList radiance_entities(Arena *arena, const Radiance *radiance);

/* Replaces those entities by a copy of these, and lights nothing. It adds to `changed`, in the
 * job's arena, the places whose direct light is now out of date. Lighting those again gives the
 * bytes of a fresh direct bake, if the count of lights is the same; otherwise faint lights
 * elsewhere would have used other samples. A change to worldspawn, a brush model or a texture light
 * gives RADIANCE_NEEDS_PREPARE. Unless it is done, nothing has changed. */
RadianceStatus radiance_set_lights(Job *job, Radiance *radiance, const EntityList *entities,
                                   RadiancePart *changed, Error *err);

/* Replaces all light of the part, indirect light too, by its direct light. */
RadianceStatus radiance_direct(Job *job, Radiance *radiance, const RadiancePart *part);

/* Replaces the part's indirect light, which includes the sky's glow. The rest of the level reflects
 * what light it has, earlier bounces too, so only a run over everything has a build's bytes. */
RadianceStatus radiance_bounce(Job *job, Radiance *radiance, const RadiancePart *part);

/* Encodes the part anew, and gives whole lumps in which all else is as it was last encoded. The
 * first that is done encodes everything. In a .kbsp, probes are always rendered, and mending a seam
 * may change the border of a face in the same plane. */
RadianceStatus radiance_encode(Job *job, Radiance *radiance, const RadiancePart *part,
                               RadianceOutput *out, Error *err);
