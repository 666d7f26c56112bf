#include "compilers/forge/scene_reader.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/text.h"
#include "compilers/formats/source_text.h"

#include <assimp/cfileio.h>
#include <assimp/postprocess.h>
#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>

#define LIBRARY_NAME "libassimp.so.5"

const char *uri_decoded(Arena *arena, const char *uri)
{
    char *text = arena_printf(arena, "%s", uri), *to = text;
    for (; *uri; uri++) {
        bool is_escape =
            *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *to++ = (char)(is_escape ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri);
        uri += is_escape ? 2 : 0;
    }
    *to = '\0';
    return text;
}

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

/* Assimp tries each of its readers on a file that is not what its name says. */
static bool check_kind(AssetWork *work, Error *err)
{
    const char *path = work->order->origin;
    SourceText text;
    if (text_ends_any_case(path, ".glb"))
        return bytes_start_with(work->source, "glTF")
               || error_set(err, ERROR_INPUT, "bad_asset", "it is no binary glTF");
    if (!source_text_open(path, work->source, &text, err))
        return false;
    work->source = text.bytes;
    if (text_ends_any_case(path, ".obj"))
        return true;
    json_error_t cause;
    json_t *document = json_loadb((const char *)text.bytes.data, text.bytes.size,
                                  JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &cause);
    json_decref(document);
    return document || source_text_error(&text, (size_t)cause.position, err, "%s", cause.text);
}

bool scene_reader_open(AssetWork *work, ReadScene *out, Error *err)
{
    if (!check_kind(work, err))
        return false;
    void *library = dlopen(LIBRARY_NAME, RTLD_LAZY); /* it stays until the process ends */
    if (!library)
        return error_set(err, ERROR_SERVER, "system", "cannot load Assimp: %s", dlerror());
    __typeof__(aiImportFileEx) *import = dlsym(library, "aiImportFileEx");
    __typeof__(aiGetErrorString) *last_error = dlsym(library, "aiGetErrorString");
    struct aiFileIO files = {file_open, file_close, (aiUserData)work};
    *out = (ReadScene){import(work->order->origin,
                              aiProcess_Triangulate | aiProcess_ValidateDataStructure, &files),
                       dlsym(library, "aiReleaseImport"), dlsym(library, "aiGetMaterialString")};
    return out->scene
           || error_set(err, ERROR_INPUT, "bad_asset", "it is no whole model: %.300s",
                        last_error());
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
