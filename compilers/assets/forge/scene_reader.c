#include "compilers/assets/forge/scene_reader.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/library.h"
#include "base/text.h"
#include "compilers/assets/forge/gltf.h"
#include "compilers/assets/forge/gltf_file.h"

#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <math.h>
#include <stdlib.h>

static Reader *reader_of(struct aiFile *file)
{
    return (Reader *)(void *)file->UserData;
}

static size_t file_take(struct aiFile *file, char *into, size_t size, size_t count)
{
    size_t left = size ? reader_left(reader_of(file)) / size : 0;
    Bytes piece = reader_bytes(reader_of(file), (count < left ? count : left) * size);
    if (piece.size)
        memcpy(into, piece.data, piece.size);
    return count < left ? count : left;
}

static size_t file_tell(struct aiFile *file)
{
    return reader_of(file)->offset;
}

static size_t file_size(struct aiFile *file)
{
    return reader_of(file)->bytes.size;
}

static enum aiReturn file_seek(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    offset += origin == aiOrigin_CUR   ? file_tell(file)
              : origin == aiOrigin_END ? file_size(file)
                                       : 0;
    if (offset > file_size(file))
        return aiReturn_FAILURE;
    reader_of(file)->offset = offset;
    return aiReturn_SUCCESS;
}

static bool names_source(Arena *arena, const char *asked, const char *source)
{
    const char *plain = path_tidy(arena, asked),
               *decoded = path_tidy(arena, uri_decoded(arena, asked));
    return (plain && text_equal_any_case(plain, source))
           || (decoded && text_equal_any_case(decoded, source));
}

static struct aiFile *file_open(struct aiFileIO *files, const char *path, const char *mode)
{
    AssetWork *work = (AssetWork *)(void *)files->UserData;
    Arena *arena = work->scratch;
    TextList sources = work->order->sources;
    (void)mode;
    for (size_t i = 0; i < sources.count; i++) {
        Reader reader = {work->source};
        Error unused;
        if (!names_source(arena, path, sources.items[i])
            || (i
                && !file_read(arena, path_join(arena, work->root, sources.items[i]), &reader.bytes,
                              &unused)))
            continue;
        struct aiFile file = {.ReadProc = file_take,
                              .TellProc = file_tell,
                              .FileSizeProc = file_size,
                              .SeekProc = file_seek,
                              .UserData = arena_copy(arena, &reader, 1, sizeof reader)};
        return arena_copy(arena, &file, 1, sizeof file);
    }
    return NULL;
}

static void file_close(struct aiFileIO *files, struct aiFile *file)
{
    (void)files, (void)file;
}

/* Assimp leaves out a triangle that names a missing vertex, and tells only its log. It names a mesh
 * "MESH" or "MESH-PRIMITIVE". */
static bool check_triangles(const json_t *document, const struct aiScene *scene, Error *err)
{
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->mMeshes[i];
        char *after;
        size_t index = strtoul(mesh->mName.data, &after, 10);
        const json_t *source = json_array_get(json_object_get(document, "meshes"), index),
                     *primitive = json_array_get(json_object_get(source, "primitives"),
                                                 strtoul(after + (*after == '-'), NULL, 10)),
                     *indices =
                         gltf_item(document, "accessors", json_object_get(primitive, "indices"));
        if (mesh->mPrimitiveTypes == aiPrimitiveType_TRIANGLE
            && mesh->mNumFaces < floor(gltf_number(indices, "count") / 3))
            return error_set(err, ERROR_INPUT, "bad_asset",
                             "its mesh %zu names a vertex that it does not have", index);
    }
    return true;
}

static bool import_scene(AssetWork *work, const json_t *document, ReadScene *out, Error *err)
{
    __typeof__(aiImportFileEx) *import;
    __typeof__(aiGetErrorString) *last_error;
    const LibraryFunction functions[] = {{"aiImportFileEx", &import},
                                         {"aiGetErrorString", &last_error},
                                         {"aiReleaseImport", &out->release},
                                         {"aiGetMaterialString", &out->material_string},
                                         {0}};
    if (!library_load(SCENE_READER_LIBRARY, functions, "system", err))
        return false;
    struct aiFileIO files = {file_open, file_close, (aiUserData)work};
    out->scene = import(work->order->origin, aiProcess_ValidateDataStructure, &files);
    if (!out->scene)
        return error_set(err, ERROR_INPUT, "bad_asset", "it is no whole model: %.300s",
                         last_error());
    bool ok = check_triangles(document, out->scene, err);
    if (!ok)
        scene_reader_close(out);
    return ok;
}

bool scene_reader_open(AssetWork *work, ReadScene *out, Error *err)
{
    SourceText text;
    Bytes rest = {0};
    json_error_t cause;
    if (!gltf_find_json(work->order->origin, work->source, &text, &rest, err))
        return false;
    bool is_glb = text_ends_any_case(text.name, ".glb");
    json_t *document = json_loadb((const char *)text.bytes.data, text.bytes.size,
                                  is_glb ? JSON_DISABLE_EOF_CHECK : 0, &cause);
    if (!document)
        return source_text_error(&text, (size_t)cause.position, err, "%s", cause.text);
    gltf_strip(document);
    bool ok = gltf_check(work->scratch, document, err);
    if (ok) {
        gltf_restate(document);
        work->source = gltf_as_file(work->scratch, document, is_glb, rest);
        ok = import_scene(work, document, out, err);
    }
    json_decref(document);
    return ok;
}

void scene_reader_close(ReadScene *read)
{
    read->release(read->scene);
}

const char *scene_reader_material(Arena *arena, const ReadScene *read, unsigned index)
{
    struct aiString name;
    if (read->material_string(read->scene->mMaterials[index], AI_MATKEY_NAME, &name)
            != aiReturn_SUCCESS
        || text_equal(name.data, "DefaultMaterial"))
        return "";
    return text_as_utf8(arena, arena_printf(arena, "%s", name.data));
}
