#include "base/folder.h"
#include "clients/c/system/system.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

bool system_make_folder(const char *path)
{
    return path_is_folder(path) || mkdir(path, 0777) == 0 || path_is_folder(path);
}

void system_remove_folder(const char *path)
{
    rmdir(path);
}

FILE *system_create_private(const char *path)
{
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

bool system_close_durably(FILE *file)
{
    bool ok = fflush(file) == 0 && !ferror(file) && fsync(fileno(file)) == 0;
    return fclose(file) == 0 && ok;
}

bool system_replace(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

uint64_t system_file_stamp(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return 0;
    return (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec
           + (uint64_t)status.st_size;
}

uint64_t system_file_size(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

const char *system_file_version(Arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0
        || time(NULL) - status.st_ctim.tv_sec <= SYSTEM_COARSEST_FILE_TIME_S)
        return NULL;
    return arena_printf(arena, "%llu %lld %lld.%ld %lld.%ld", (unsigned long long)status.st_ino,
                        (long long)status.st_size, (long long)status.st_mtim.tv_sec,
                        (long)status.st_mtim.tv_nsec, (long long)status.st_ctim.tv_sec,
                        (long)status.st_ctim.tv_nsec);
}

int64_t system_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void system_sleep_ms(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

const char *system_host_name(Arena *arena)
{
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return arena_printf(arena, "%s", name);
}

const char *system_program_path(Arena *arena)
{
#ifdef __APPLE__
    char path[PATH_MAX];
    return _NSGetExecutablePath(path, &(uint32_t){sizeof path}) ? NULL : path_resolve(arena, path);
#else
    return path_resolve(arena, "/proc/self/exe");
#endif
}

const char *system_home_folder(void)
{
    const char *home = getenv("HOME");
    return home && *home ? home : NULL;
}

const char *system_program_folder(Arena *arena, const char *dotted, const char *name)
{
#ifdef __APPLE__
    dotted = path_join(arena, "Library/Application Support", name);
#else
    (void)name;
#endif
    return system_home_folder() ? path_join(arena, system_home_folder(), dotted) : NULL;
}

static const char *users_folder(Arena *arena, const char *variable, const char *in_home)
{
    const char *chosen = getenv(variable), *home = system_home_folder();
    if (chosen && *chosen)
        return chosen;
    return home ? path_join(arena, home, in_home) : NULL;
}

const char *system_settings_folder(Arena *arena)
{
    return users_folder(arena, "XDG_CONFIG_HOME", ".config");
}

const char *system_cache_folder(Arena *arena)
{
    return users_folder(arena, "XDG_CACHE_HOME", ".cache");
}

const char *system_certificates(void)
{
    static const char *const BUNDLES[] = {
        "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Arch and Alpine */
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora */
        "/etc/ssl/ca-bundle.pem",                            /* SUSE */
        "/etc/ssl/cert.pem",                                 /* macOS */
    };
    for (size_t i = 0; i < COUNT_OF(BUNDLES); i++)
        if (path_is_file(BUNDLES[i]))
            return BUNDLES[i];
    return NULL;
}

/* It does already. */
void system_prepare_terminal(void)
{
}

/* A global, because macOS has no way to read signals from a descriptor that Linux shares. */
static volatile sig_atomic_t interrupted;

static void note_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

void system_catch_interrupt(void)
{
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool system_interrupted(void)
{
    return interrupted;
}
