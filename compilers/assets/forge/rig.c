/* A bone has no scale, and no parent but another bone. So each is made from its node's transform
 * into the world, which takes in whatever scales and turns the nodes above it. */
#include "compilers/assets/forge/rig.h"

#include "base/text.h"

enum { FRAMES_PER_SECOND = 30, MOST_POSES = 1 << 21 };

RigNode *rig_node_named(const Rig *rig, const char *name)
{
    const json_t *index = json_object_getn(rig->by_name, name, strcspn(name, ":"));
    return index ? &rig->nodes.items[json_integer_value(index)] : NULL;
}

static void list_nodes(Arena *arena, Rig *rig)
{
    LIST_PUSH(arena, &rig->nodes, (RigNode){rig->scene->mRootNode, -1});
    for (size_t i = 0; i < rig->nodes.count; i++) {
        RigNode *node = &rig->nodes.items[i];
        const struct aiNode *source = node->source;
        node->rest = motion_then(motion_of_matrix(&source->mTransformation),
                                 i ? rig->nodes.items[node->parent].rest : MOTION_NONE);
        if (!rig_node_named(rig, source->mName.data))
            json_object_setn_new_nocheck(rig->by_name, source->mName.data,
                                         strcspn(source->mName.data, ":"),
                                         json_integer((json_int_t)i));
        for (unsigned child = 0; child < source->mNumChildren; child++)
            LIST_PUSH(arena, &rig->nodes, (RigNode){source->mChildren[child], (int32_t)i});
    }
}

static void mark_bones(Rig *rig)
{
    for (unsigned i = 0; i < rig->scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = rig->scene->mMeshes[i];
        for (unsigned k = 0; k < mesh->mNumBones; k++) {
            RigNode *node = rig_node_named(rig, mesh->mBones[k]->mName.data);
            if (node && !node->own)
                node->own = mesh->mBones[k];
        }
    }
}

static Transform in_engine(const Rig *rig, Transform world)
{
    return motion_rigid(
        motion_then(motion_then(motion_inverse(rig->to_engine), world), rig->to_engine));
}

/* `frames` holds those of the earlier bones, and gets this one's. */
static KmdlPose pose_of(const Kmdl *model, Transform *frames, int32_t bone, Transform frame)
{
    int32_t parent = model->bones.items[bone].parent;
    frames[bone] = frame;
    return motion_pose(parent < 0 ? frame : motion_then(frame, motion_inverse(frames[parent])));
}

bool rig_open(AssetWork *work, const struct aiScene *scene, Transform to_engine, Rig *out,
              Kmdl *model, Error *err)
{
    *out = (Rig){scene, to_engine, .by_name = json_object(), .skin = MOTION_NONE};
    list_nodes(work->scratch, out);
    mark_bones(out);
    Transform frames[KMDL_MOST_BONES];
    for (RigNode *node = out->nodes.items; node < out->nodes.items + out->nodes.count; node++) {
        int32_t above = node->parent < 0 ? -1 : out->nodes.items[node->parent].bone;
        node->bone = node->own ? (int32_t)model->bones.count : above;
        if (!node->own) {
            Transform local = motion_of_matrix(&node->source->mTransformation);
            node->bind =
                above < 0 ? node->rest : motion_then(local, out->nodes.items[node->parent].bind);
            continue;
        }
        if (model->bones.count == KMDL_MOST_BONES)
            return error_set(err, ERROR_INPUT, "bad_asset", "it has more than %d bones",
                             KMDL_MOST_BONES);
        const char *name = node->source->mName.data;
        Transform offset = motion_of_matrix(&node->own->mOffsetMatrix);
        out->skin = model->bones.count ? out->skin : motion_then(offset, node->rest);
        node->bind = motion_then(motion_inverse(offset), out->skin);
        LIST_PUSH(work->scratch, &model->bones,
                  (KmdlBone){arena_printf(work->scratch, "%s",
                                          name + strcspn(name, ":") + !!strchr(name, ':')),
                             above});
        model->bones.items[node->bone].bind =
            pose_of(model, frames, node->bone, in_engine(out, node->bind));
    }
    if (model->bones.count > KMDL_MOST_SKINNED_BONES)
        asset_warn(work->arena, &work->result.problems, "odd_asset", work->order->origin,
                   "it has %zu bones, and the engine moves only %d", model->bones.count,
                   KMDL_MOST_SKINNED_BONES);
    return true;
}

void rig_close(Rig *rig)
{
    json_decref(rig->by_name);
}

/* A quaternion and its negative are one turn, but blending between frames takes them for two. */
static void keep_sign(KmdlPose *pose, const KmdlPose *before)
{
    double agreement = 0;
    for (int i = 0; i < 4; i++)
        agreement += pose->rotation[i] * before->rotation[i];
    for (int i = 0; i < 4 && agreement < 0; i++)
        pose->rotation[i] = -pose->rotation[i];
}

static const Tracks *tracks_of(Arena *arena, const Rig *rig, const struct aiAnimation *animation)
{
    Tracks *tracks = NEW(arena, Tracks, rig->nodes.count);
    for (unsigned i = 0; i < animation->mNumChannels; i++) {
        const struct aiNodeAnim *keys = animation->mChannels[i];
        const char *name = keys->mNodeName.data;
        bool is_own = strchr(name, ':') || !strchr(name, ' ');
        const RigNode *node = rig_node_named(rig, is_own ? name : strrchr(name, ' ') + 1);
        if (!node)
            continue;
        Tracks *own = &tracks[node - rig->nodes.items];
        TrackKind kind = strstr(name, "rotation") ? TRACK_ROTATION
                         : strstr(name, "scale")  ? TRACK_SCALE
                                                  : TRACK_TRANSLATION;
        if (is_own)
            own->keys = keys;
        else
            (text_starts_any_case(name, "step") ? own->step
             : text_starts_any_case(name, "in") ? own->in
                                                : own->out)[kind] = keys;
    }
    return tracks;
}

static void sample(Arena *arena, const Rig *rig, const Kmdl *model,
                   const struct aiAnimation *animation, KmdlClip *clip)
{
    const Tracks *tracks = tracks_of(arena, rig, animation);
    Transform *world = NEW(arena, Transform, rig->nodes.count), frames[KMDL_MOST_BONES];
    for (uint32_t frame = 0; frame < clip->frames; frame++) {
        KmdlPose *poses = clip->poses + frame * model->bones.count;
        for (size_t i = 0; i < rig->nodes.count; i++) {
            const RigNode *node = &rig->nodes.items[i];
            Transform local = tracks[i].keys
                                  ? motion_at(&tracks[i], (double)frame / FRAMES_PER_SECOND,
                                              animation->mTicksPerSecond)
                                  : motion_of_matrix(&node->source->mTransformation);
            world[i] = motion_then(local, i ? world[node->parent] : MOTION_NONE);
            if (!node->own)
                continue;
            poses[node->bone] = pose_of(model, frames, node->bone, in_engine(rig, world[i]));
            keep_sign(&poses[node->bone], frame ? &poses[node->bone] - model->bones.count
                                                : &model->bones.items[node->bone].bind);
        }
    }
}

static bool plays_once(const PairList *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (text_equal(settings->items[i].key, "once")
            && text_equal_any_case(settings->items[i].value, name))
            return true;
    return false;
}

static bool is_finite(const KmdlPose *pose)
{
    return vec3_length(pose->position) < KMDL_MOST_COORDINATE
           && isfinite(pose->rotation[0] + pose->rotation[1] + pose->rotation[2]
                       + pose->rotation[3]);
}

static bool are_poses_finite(const Kmdl *model)
{
    bool ok = true;
    for (size_t i = 0; i < model->bones.count; i++)
        ok &= is_finite(&model->bones.items[i].bind);
    for (size_t i = 0; i < model->clips.count; i++)
        for (size_t k = 0; k < model->clips.items[i].frames * model->bones.count; k++)
            ok &= is_finite(&model->clips.items[i].poses[k]);
    return ok;
}

bool rig_add_clips(AssetWork *work, const Rig *rig, Kmdl *model, Error *err)
{
    Arena *arena = work->scratch;
    double poses = 0;
    if (rig->scene->mNumAnimations && !model->bones.count)
        asset_warn(work->arena, &work->result.problems, "odd_asset", work->order->origin,
                   "its animations are left out, since it has no skin");
    for (unsigned i = 0; i < rig->scene->mNumAnimations && model->bones.count; i++) {
        const struct aiAnimation *animation = rig->scene->mAnimations[i];
        double frames =
            round(larger(animation->mDuration / animation->mTicksPerSecond, 0) * FRAMES_PER_SECOND)
            + 1;
        poses += frames * (double)rig->nodes.count;
        if (!(poses <= MOST_POSES))
            return error_set(err, ERROR_INPUT, "bad_asset",
                             "its animations are too long: the limit is %d frames times nodes",
                             MOST_POSES);
        const char *name = arena_printf(arena, "%s", animation->mName.data);
        KmdlClip clip = {name, (uint32_t)frames, FRAMES_PER_SECOND,
                         !plays_once(&work->settings, name),
                         NEW(arena, KmdlPose, (size_t)frames * model->bones.count)};
        sample(arena, rig, model, animation, &clip);
        LIST_PUSH(arena, &model->clips, clip);
    }
    return are_poses_finite(model)
           || error_set(err, ERROR_INPUT, "bad_asset",
                        "a bone or a key of it is not a number, or is impossibly far away");
}
