#!/bin/sh
# Prints C that holds each file of a folder, plain and in gzip, as api/page.h declares them.
set -eu

embed() {
    printf '__asm__(".pushsection .rodata\\n%s: .incbin \\"%s\\"\\n.popsection");\n' "$1" "$2"
    printf 'extern const uint8_t %s[] __attribute__((visibility("hidden")));\n' "$1"
}

echo '#include "api/page.h"'
index=0 rows=
for file in "$1"/*; do
    index=$((index + 1))
    gzip -9 --no-name --keep "$file"
    embed "page_plain_$index" "$file"
    embed "page_gzip_$index" "$file.gz"
    rows="$rows{\"${file##*/}\", \"$(sha256sum <"$file" | cut -c-32)\",
        {page_plain_$index, $(wc -c <"$file")}, {page_gzip_$index, $(wc -c <"$file.gz")}},
"
done
echo "const PageFile PAGE_FILES[] = {$rows{0}};"
