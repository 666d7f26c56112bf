#include "compilers/formats/kres.h"

enum { CONTAINER_VERSION = 1, KIND_VERSION = 1, BLOCK_ENTRY_BYTES = 12 };

bool kres_payload(Bytes file, const char *kind, Bytes *out, Error *err)
{
    Reader reader = {.bytes = file};
    bool is_container = bytes_start_with(reader_bytes(&reader, 4), "KRES");
    uint32_t version = reader_u32(&reader);
    bool is_kind = bytes_start_with(reader_bytes(&reader, 4), kind);
    uint32_t kind_version = reader_u32(&reader);
    reader_u64(&reader); /* the source's hash */
    uint32_t block_count = reader_count(&reader, BLOCK_ENTRY_BYTES);
    reader_u32(&reader);
    if (!is_container || !is_kind)
        return error_set(err, ERROR_INPUT, "corrupt_resource", "it is not a %s resource", kind);
    if (version != CONTAINER_VERSION || kind_version > KIND_VERSION)
        return error_set(err, ERROR_INPUT, "corrupt_resource", "its version, %u.%u, is unknown",
                         version, kind_version);

    for (uint32_t i = 0; i < block_count; i++) {
        bool is_data = bytes_start_with(reader_bytes(&reader, 4), "DATA");
        uint64_t offset = reader_u32(&reader), size = reader_u32(&reader);
        if (is_data && !reader.overrun && offset + size <= file.size) {
            *out = (Bytes){file.data + offset, size};
            return true;
        }
    }
    return error_set(err, ERROR_INPUT, "corrupt_resource", "its data is missing or cut short");
}
