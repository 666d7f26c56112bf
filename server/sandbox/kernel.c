/* The small text files under /proc and /sys through which the kernel is asked and told. */
#include "base/file.h"
#include "server/sandbox/inside.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

KernelText kernel_reread(int file)
{
    KernelText text;
    size_t size = 0;
    for (ssize_t got;
         (got = pread(file, text.letters + size, sizeof text.letters - 1 - size, (off_t)size)) > 0;)
        size += (size_t)got;
    text.letters[size] = '\0';
    return text;
}

KernelText kernel_read(int folder, const char *path)
{
    int file = openat(folder, path, O_RDONLY | O_CLOEXEC);
    KernelText text = kernel_reread(file);
    if (file >= 0)
        close(file);
    return text;
}

const char *kernel_text_after(const KernelText *text, const char *label)
{
    for (const char *at = text->letters; (at = strstr(at, label)); at++)
        if (at == text->letters || at[-1] == '\n')
            return at + strlen(label);
    return NULL;
}

int64_t kernel_number_after(const KernelText *text, const char *label)
{
    const char *at = kernel_text_after(text, label);
    return at ? strtoll(at, NULL, 10) : 0;
}

bool kernel_write(int folder, const char *path, const char *text, Error *err)
{
    int file = openat(folder, path, O_WRONLY | O_CLOEXEC);
    bool ok = (file >= 0 && file_write_all(file, bytes_of_text(text)))
              || error_from_errno(err, "cannot write %s", path);
    if (file >= 0)
        close(file);
    return ok;
}
