/* The model files that Quake 3's mappers build into a level: ASE, MD3, IQM and OBJ, in their own
 * units with Z up. They are read here and not by Assimp, which trusts a binary file's offsets, and
 * cannot say where a text goes wrong. */
#pragma once
#include "base/bytes.h"
#include "compilers/core/geometry/vector.h"

enum { MESH_FILE_MOST_TRIANGLES = 1000000, MESH_FILE_MOST_MESHES = 16384 };

typedef struct {
    Vec3 position, normal;
    float uv[2]; /* v runs down the picture */
    uint8_t colour[4];
} MeshCorner;

typedef LIST(MeshCorner) MeshCornerList;

typedef struct {
    const char *name;       /* by which a skin knows it; may be "" */
    const char *material;   /* as the file spells it; may be "" */
    MeshCornerList corners; /* three for each triangle, clockwise from its front */
} Mesh;

typedef LIST(Mesh) MeshList;

/* A file being read. */
typedef struct {
    Arena *arena;
    const char *name; /* its extension chooses the format */
    Bytes bytes;
    uint32_t frame; /* of an MD3 */
    Error *err;

    MeshList meshes;
    size_t triangles;
} MeshFile;

/* Fills `meshes`, in which every number is finite and every normal a unit vector. Fails as
 * ERROR_INPUT, with a line if the file is text. */
bool mesh_file_read(MeshFile *file);

/* For the formats' readers. */
bool mesh_file_refuse(const MeshFile *file, const char *cause);
bool mesh_file_add_mesh(MeshFile *file, const char *name, const char *material);
/* A triangle without area is left out. A normal that does not fit the triangle is replaced. */
bool mesh_file_add_triangle(MeshFile *file, size_t mesh, const MeshCorner corners[3]);

bool ase_read(MeshFile *file);
