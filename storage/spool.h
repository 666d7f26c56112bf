/* Bytes that wait for a slow client, on the disk so that they cost no memory. They are written,
 * and then read once from the start. The file is one of the store's drafts, so a crash leaves
 * nothing. */
#pragma once
#include "storage/blobs.h"

/* Give it the store and an arena; the rest is zeros. */
typedef struct {
    Blobs *blobs;
    Buffer few;       /* all of them, until they are too many to be worth a file */
    const char *path; /* NULL until then */
    int descriptor;
    bool is_adopted;
    uint64_t written, read;
} Spool;

/* For an empty spool: goes on after the first `size` bytes of a file that others share, and that
 * therefore stays whole when it is read. The spool takes over the descriptor. */
void spool_adopt(Spool *spool, int descriptor, uint64_t size);

bool spool_write(Spool *spool, Bytes data, Error *err);

/* Copies up to `room` bytes from where reading stands, and leaves them unread. */
bool spool_peek(const Spool *spool, void *out, size_t room, size_t *size, Error *err);

/* `*size` is 0 at the end. What has been read stops taking space. */
bool spool_read(Spool *spool, void *out, size_t room, size_t *size, Error *err);

/* Leaves it ready to be written again. */
void spool_empty(Spool *spool);
void spool_close(Spool *spool);
