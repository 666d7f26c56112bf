#include "contract/paks.h"

#include "base/bytes.h"
#include "base/text.h"

#include <stdio.h>

enum { HEADER_BYTES = 12, NAME_BYTES = 56, ENTRY_BYTES = NAME_BYTES + 8, MOST_ENTRIES = 1 << 16 };

static void list_archive(Arena *arena, FILE *file, Located archive, PakEntries *out)
{
    uint8_t record[ENTRY_BYTES];
    Reader header = {{record, fread(record, 1, HEADER_BYTES, file)}};
    bool is_pak = bytes_start_with(reader_bytes(&header, 4), "PACK");
    uint32_t start = reader_u32(&header), count = reader_u32(&header) / ENTRY_BYTES;
    if (!is_pak) {
        LIST_PUSH(arena, &out->faults,
                  (PakFault){archive.path, "does not start with PACK, as Quake's archives do"});
        return;
    }
    bool is_sound = !header.overrun && count <= MOST_ENTRIES && !fseek(file, (long)start, SEEK_SET);
    for (; is_sound && count && fread(record, ENTRY_BYTES, 1, file) == 1; count--) {
        Reader place = {{record, ENTRY_BYTES}, NAME_BYTES};
        uint32_t offset = reader_u32(&place), size = reader_u32(&place);
        const char *name = (const char *)record;
        LIST_PUSH(
            arena, &out->files,
            (PakEntry){arena_text(arena, name, strnlen(name, NAME_BYTES)), archive, offset, size});
    }
    if (!is_sound || count)
        LIST_PUSH(arena, &out->faults, (PakFault){archive.path, "is cut short"});
}

PakEntries paks_list(Arena *arena, FileSearch *search, size_t folder_count)
{
    PakEntries entries = {0};
    for (size_t folder = 0; folder < folder_count; folder++) {
        LocatedList files = search_list(search, folder, "");
        for (size_t i = files.count; i--;) {
            Located archive = files.items[i];
            FILE *file =
                text_ends_any_case(archive.path, ".pak") ? fopen(archive.local, "rb") : NULL;
            if (file) {
                list_archive(arena, file, archive, &entries);
                fclose(file);
            }
        }
    }
    return entries;
}

const PakEntry *paks_find_by_name(PakEntries entries, const char *name)
{
    for (size_t i = 0; i < entries.files.count; i++)
        if (text_equal_any_case(text_file_name(entries.files.items[i].path), name))
            return &entries.files.items[i];
    return NULL;
}
