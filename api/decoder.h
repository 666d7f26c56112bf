/* Undoes a body's Content-Encoding, piece by piece. */
#pragma once
#include "base/bytes.h"

typedef enum { CODING_NONE, CODING_ZSTD, CODING_GZIP, CODING_DCZ } Coding;

/* False for a name that we do not know. NULL names none. */
bool coding_named(const char *name, Coding *out);

/* The most memory that a decoder takes, with its dictionary. */
int64_t decoder_memory(Coding coding, uint64_t dictionary_bytes);

typedef struct Decoder Decoder;
typedef bool DecoderSink(void *context, Bytes plain, Error *err);

/* It lies in the arena, and borrows the dictionary. A difference is fed without its head. */
bool decoder_open(Arena *arena, Coding coding, Bytes dictionary, Decoder **out, Error *err);

/* These two fail as "invalid_body" if the data is at fault. */
bool decoder_feed(Decoder *decoder, Bytes data, DecoderSink *sink, void *context, Error *err);
bool decoder_finish(const Decoder *decoder, Error *err);

/* Takes NULL. */
void decoder_close(Decoder *decoder);
