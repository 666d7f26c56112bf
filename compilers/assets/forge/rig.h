/* A scene's nodes, and the bones and clips that a .kmdl makes of them. */
#pragma once
#include "compilers/assets/asset.h"
#include "compilers/assets/forge/motion.h"

#include <assimp/scene.h>

typedef struct {
    const struct aiNode *source;
    int32_t parent; /* an earlier node, or -1 */
    int32_t bone;   /* its own, or else that of the nearest node above; -1 if none has one */
    const struct aiBone *own; /* NULL if it is no bone */
    Transform rest;           /* into the file's world */
    Transform bind;           /* the same, in the pose that the meshes were made in */
} RigNode;

typedef struct {
    const struct aiScene *scene;
    Transform to_engine; /* from the file's axes and units */
    LIST(RigNode) nodes;
    json_t *by_name; /* each node's index here, by its index in the file */
    Transform skin;  /* from a skinned mesh's own space into the file's world */
} Rig;

/* Gives the model its bones. Close the rig even if this fails. */
bool rig_open(AssetWork *work, const struct aiScene *scene, Transform to_engine, Rig *out,
              Kmdl *model, Error *err);
void rig_close(Rig *rig);

/* By the file's index, with which a name starts. NULL if there is none. */
RigNode *rig_node_named(const Rig *rig, const char *name);

/* Samples each animation 30 times a second. */
bool rig_add_clips(AssetWork *work, const Rig *rig, Kmdl *model, Error *err);
