/* The page at / and its files under /web/, which are built into the daemon. */
#pragma once
#include "api/request.h"

typedef struct {
    const char *name, *hash;
    Bytes plain, gzip;
} PageFile;

/* Written by mk/embed-page.sh. It ends with a file that has no name. */
extern const PageFile PAGE_FILES[];

Handler get_page, get_page_file;
