#include "server/signing.h"

#include "base/file.h"
#include "storage/clock.h"
#include "storage/disk.h"
#include "storage/encoding.h"
#include "storage/piece_sums.h"
#include "storage/public_keys.h"

#include <inttypes.h>
#include <sodium.h>

#define KEY_FILE_PREFIX "kilnd-key 1 "

typedef struct {
    uint8_t id[8], seed[crypto_sign_SEEDBYTES];
} StoredKey;

typedef struct {
    uint8_t id[8], secret[crypto_sign_SECRETKEYBYTES];
} SigningKey;

static SigningKey expand(const StoredKey *stored)
{
    SigningKey key;
    uint8_t public_key[crypto_sign_PUBLICKEYBYTES];
    memcpy(key.id, stored->id, sizeof key.id);
    crypto_sign_seed_keypair(public_key, key.secret, stored->seed);
    return key;
}

static bool load_key(const char *path, SigningKey *out, Error *err)
{
    Arena arena = {0};
    Bytes bytes = {0};
    StoredKey stored;
    bool ok = file_read(&arena, path, &bytes, err);
    char *text = arena_text(&arena, ok ? (const char *)bytes.data : "", ok ? bytes.size : 0);
    text[strcspn(text, "\r\n")] = '\0';
    if (ok && bytes_start_with(bytes, KEY_FILE_PREFIX)
        && decode_base64(text + strlen(KEY_FILE_PREFIX), &stored, sizeof stored))
        *out = expand(&stored);
    else
        ok = error_set(err, ERROR_SERVER, "system",
                       "%s is missing, unreadable or no signing key: restore it, copy it from "
                       "another node of this service, or make a new one with `kilnd key rotate`",
                       path);
    sodium_memzero(&stored, sizeof stored);
    arena_destroy(&arena);
    return ok;
}

static void forget_key(SigningKey *key)
{
    sodium_memzero(key, sizeof *key);
}

/* As minisign prints it. */
static const char *id_of(Arena *arena, const SigningKey *key)
{
    Reader reader = {.bytes = {key->id, sizeof key->id}};
    return arena_printf(arena, "%016" PRIX64, reader_u64(&reader));
}

/* A line of a key or signature file: two letters for the algorithm, the key's id, the payload. */
static const char *encode_line(Arena *arena, const char *algorithm, const SigningKey *key,
                               Bytes payload)
{
    Buffer line = {.arena = arena};
    buffer_text(&line, algorithm);
    buffer_append(&line, key->id, sizeof key->id);
    buffer_append(&line, payload.data, payload.size);
    return encode_base64(arena, buffer_bytes(&line));
}

static PublicKey public_half(Arena *arena, const SigningKey *key)
{
    uint8_t public_key[crypto_sign_PUBLICKEYBYTES];
    crypto_sign_ed25519_sk_to_pk(public_key, key->secret);
    return (PublicKey){id_of(arena, key),
                       encode_line(arena, "Ed", key, (Bytes){public_key, sizeof public_key}),
                       clock_now_ms()};
}

json_t *signing_keys_json(Transaction *tx, const char *secret_path)
{
    SigningKey key;
    Error unused; /* without a secret key, none is active */
    const char *active = load_key(secret_path, &key, &unused) ? id_of(catalog_arena(tx), &key) : "";
    forget_key(&key);
    PublicKeyList keys = public_keys_list(tx);
    json_t *list = json_array();
    for (size_t i = 0; i < keys.count; i++) {
        const PublicKey *known = &keys.items[i];
        json_array_append_new(list,
                              json_pack("{ss ss sb so}", "id", known->id, "public_key",
                                        known->public_key, "active", strcmp(known->id, active) == 0,
                                        "created", clock_json(known->created_ms)));
    }
    return list;
}

static bool list_key(Arena *arena, Catalog *catalog, const PublicKey *key, Error *err)
{
    Transaction *tx = catalog_begin(catalog, CATALOG_DURABLE, arena);
    public_keys_add(tx, key);
    return catalog_commit(tx, err);
}

/* Gives the text of its file. */
static const char *generate(Arena *arena, PublicKey *public_key)
{
    StoredKey stored;
    randombytes_buf(&stored, sizeof stored);
    SigningKey key = expand(&stored);
    *public_key = public_half(arena, &key);
    return arena_printf(arena, KEY_FILE_PREFIX "%s\n",
                        encode_base64(arena, (Bytes){(void *)&stored, sizeof stored}));
}

bool signing_key_create(Arena *arena, const char *path, PublicKey *public_key, Error *err)
{
    return disk_write(path, bytes_of_text(generate(arena, public_key)), 0600, err);
}

bool signing_key_rotate(Arena *arena, Catalog *catalog, const char *path, Error *err)
{
    PublicKey public_key;
    const char *text = generate(arena, &public_key);
    return list_key(arena, catalog, &public_key, err)
           && disk_write(path, bytes_of_text(text), 0600, err);
}

static bool load_public_half(Arena *arena, const char *path, PublicKey *out, Error *err)
{
    SigningKey key;
    if (!load_key(path, &key, err))
        return false;
    *out = public_half(arena, &key);
    forget_key(&key);
    return true;
}

bool signing_key_list(Transaction *tx, const char *secret_path, Error *err)
{
    PublicKey public_key;
    if (!load_public_half(catalog_arena(tx), secret_path, &public_key, err))
        return false;
    public_keys_add(tx, &public_key);
    return true;
}

bool signing_key_publish(Arena *arena, Catalog *catalog, const char *secret_path,
                         const char *public_path, Error *err)
{
    PublicKey public_key;
    if (!load_public_half(arena, secret_path, &public_key, err))
        return false;
    const char *text = arena_printf(arena, "untrusted comment: minisign public key %s\n%s\n",
                                    public_key.id, public_key.public_key);
    return list_key(arena, catalog, &public_key, err)
           && disk_write(public_path, bytes_of_text(text), 0644, err);
}

typedef struct {
    crypto_generichash_state state;
    Buffer piece_sums;
} Digests;

static bool digest_piece(void *context, Bytes piece, Error *err)
{
    (void)err;
    Digests *digests = context;
    crypto_generichash_update(&digests->state, piece.data, piece.size);
    piece_sums_append(&digests->piece_sums, piece);
    return true;
}

/* The second signature covers the first and the trusted comment. */
static const char *signature_file(Arena *arena, const SigningKey *key, Bytes digest,
                                  const char *comment)
{
    uint8_t of_file[crypto_sign_BYTES], of_comment[crypto_sign_BYTES];
    crypto_sign_detached(of_file, NULL, digest.data, digest.size, key->secret);
    Buffer covered = {.arena = arena};
    buffer_append(&covered, of_file, sizeof of_file);
    buffer_text(&covered, comment);
    crypto_sign_detached(of_comment, NULL, covered.data, covered.size, key->secret);
    return arena_printf(arena,
                        "untrusted comment: signature from kilnd\n%s\ntrusted comment: %s\n%s\n",
                        encode_line(arena, "ED", key, (Bytes){of_file, sizeof of_file}), comment,
                        encode_base64(arena, (Bytes){of_comment, sizeof of_comment}));
}

bool signing_sign(Arena *arena, Blobs *blobs, const char *key_path, const char *build,
                  Artifact *artifact, Error *err)
{
    uint8_t digest[crypto_generichash_BYTES_MAX];
    Digests digests = {.piece_sums.arena = arena};
    crypto_generichash_init(&digests.state, NULL, 0, sizeof digest);
    SigningKey key;
    if (!blobs_read(blobs, &artifact->blob, digest_piece, &digests, err)
        || !load_key(key_path, &key, err))
        return false;
    crypto_generichash_final(&digests.state, digest, sizeof digest);
    if (piece_sums_needed(&artifact->blob)) /* which spares its first download a read */
        artifact->piece_sums = buffer_string(&digests.piece_sums);
    const char *comment = arena_printf(arena, "timestamp:%" PRId64 "\tfile:%s\tbuild:%s\thashed",
                                       clock_now_ms() / SECOND_MS, artifact->name, build);
    artifact->signature = signature_file(arena, &key, (Bytes){digest, sizeof digest}, comment);
    forget_key(&key);
    return true;
}

bool signing_make_up(Arena *arena, const Store *store, const char *build, Artifact *artifact,
                     Error *err)
{
    if (artifact->signature)
        return true;
    if (!signing_sign(arena, store->blobs, store->signing_key, build, artifact, err))
        return false;
    Transaction *tx = catalog_begin(store->catalog, CATALOG_DURABLE, arena);
    artifacts_sign(tx, build, artifact);
    artifacts_keep_sums(tx, build, artifact);
    artifacts_find(tx, build, artifact->name, artifact);
    return catalog_commit(tx, err);
}

bool signing_sign_client(Arena *arena, const char *key_path, const ClientFile *file,
                         const char **out, Error *err)
{
    SigningKey key;
    if (!load_key(key_path, &key, err))
        return false;
    *out = signature_file(arena, &key, (Bytes){file->blake2b, sizeof file->blake2b},
                          arena_printf(arena, "kilnd client %s", file->name));
    forget_key(&key);
    return true;
}
