/* The program's manifest makes UTF-8 its code page, so the narrow calls take any name. */
#include "base/folder.h"
#include "clients/c/system/system.h"

#include <direct.h>
#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <windows.h>

bool system_make_folder(const char *path)
{
    return path_is_folder(path) || _mkdir(path) == 0 || path_is_folder(path);
}

void system_remove_folder(const char *path)
{
    _rmdir(path);
}

/* It inherits the rights of the user's profile, which others cannot read. */
FILE *system_create_private(const char *path)
{
    return fopen(path, "wb");
}

bool system_close_durably(FILE *file)
{
    bool ok = fflush(file) == 0 && !ferror(file) && _commit(_fileno(file)) == 0;
    return fclose(file) == 0 && ok;
}

bool system_replace(const char *from, const char *to)
{
    errno = EACCES; /* the usual cause: the game has the file open */
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
}

uint64_t system_file_stamp(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA data;
    if (!GetFileAttributesExA(path, GetFileExInfoStandard, &data))
        return 0;
    return ((uint64_t)data.ftLastWriteTime.dwHighDateTime << 32)
           + data.ftLastWriteTime.dwLowDateTime + data.nFileSizeLow;
}

uint64_t system_file_size(const char *path)
{
    WIN32_FILE_ATTRIBUTE_DATA data;
    if (!GetFileAttributesExA(path, GetFileExInfoStandard, &data))
        return 0;
    return ((uint64_t)data.nFileSizeHigh << 32) + data.nFileSizeLow;
}

const char *system_file_version(Arena *arena, const char *path)
{
    const long long ticks_per_second = 10000000;
    HANDLE file = CreateFileA(path, FILE_READ_ATTRIBUTES,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    FILE_BASIC_INFO times;
    BY_HANDLE_FILE_INFORMATION facts;
    bool ok = GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times)
              && GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    long long now_ticks = ((long long)now.dwHighDateTime << 32) + now.dwLowDateTime;
    if (!ok || !times.ChangeTime.QuadPart /* which not every file system keeps */
        || now_ticks - times.ChangeTime.QuadPart <= SYSTEM_COARSEST_FILE_TIME_S * ticks_per_second)
        return NULL;
    return arena_printf(arena, "%lu:%lu %lu:%lu %lld %lld", facts.nFileIndexHigh,
                        facts.nFileIndexLow, facts.nFileSizeHigh, facts.nFileSizeLow,
                        times.LastWriteTime.QuadPart, times.ChangeTime.QuadPart);
}

int64_t system_now_ms(void)
{
    return (int64_t)GetTickCount64();
}

void system_sleep_ms(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}

const char *system_host_name(Arena *arena)
{
    char name[256] = "";
    GetComputerNameA(name, &(DWORD){sizeof name});
    return arena_printf(arena, "%s", name);
}

const char *system_program_path(Arena *arena)
{
    char path[4 * MAX_PATH];
    DWORD length = GetModuleFileNameA(NULL, path, sizeof path);
    return length && length < sizeof path ? path_resolve(arena, path) : NULL;
}

const char *system_home_folder(void)
{
    return getenv("USERPROFILE");
}

const char *system_program_folder(Arena *arena, const char *dotted, const char *name)
{
    (void)dotted;
    const char *settings = system_settings_folder(arena);
    return settings ? path_join(arena, settings, name) : NULL;
}

const char *system_settings_folder(Arena *arena)
{
    (void)arena;
    return getenv("APPDATA");
}

const char *system_cache_folder(Arena *arena)
{
    (void)arena;
    return getenv("LOCALAPPDATA");
}

/* Windows keeps them in a store, which its own TLS reads. */
const char *system_certificates(void)
{
    return NULL;
}

/* A global, because atexit passes no context. The console is the shell's, and outlives us. */
static UINT shells_code_page;

static void restore_terminal(void)
{
    fflush(NULL);
    SetConsoleOutputCP(shells_code_page);
}

void system_prepare_terminal(void)
{
    shells_code_page = GetConsoleOutputCP();
    if (shells_code_page && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_terminal);
}

/* A global, because the console's handler gets no context. It runs on a thread of its own. */
static volatile LONG interrupted;

static BOOL WINAPI note_interrupt(DWORD kind)
{
    return (kind == CTRL_C_EVENT || kind == CTRL_BREAK_EVENT)
           && !InterlockedExchange(&interrupted, 1);
}

void system_catch_interrupt(void)
{
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool system_interrupted(void)
{
    return interrupted;
}
