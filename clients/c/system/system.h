/* All that the client needs of the operating system beyond C's own library and base/folder.h.
 * posix.c and windows.c each provide it. A call that fails leaves the cause in errno. */
#pragma once
#include "base/arena.h"

#include <stdio.h>

/* Makes one folder. True if it is there afterwards. */
bool system_make_folder(const char *path);

/* Does nothing unless it is empty. */
void system_remove_folder(const char *path);

/* Opens a file for writing, empty, that only this user may read. */
FILE *system_create_private(const char *path);

/* Flushes to the disk and closes. */
bool system_close_durably(FILE *file);

/* Renames, over any file that is there. */
bool system_replace(const char *from, const char *to);

/* A number that rises when the file is saved. Both are 0 if there is no file. */
uint64_t system_file_stamp(const char *path);
uint64_t system_file_size(const char *path);

/* A text that differs after any change of the file, even one that puts its size and date back. NULL
 * if that cannot be told, as when the last change is so recent that another might get its time. */
const char *system_file_version(Arena *arena, const char *path);

enum { SYSTEM_COARSEST_FILE_TIME_S = 2 }; /* FAT's */

int64_t system_now_ms(void);
void system_sleep_ms(int milliseconds);

const char *system_host_name(Arena *arena);

/* The path of this program's file, or NULL. */
const char *system_program_path(Arena *arena);

/* NULL if the user has none. */
const char *system_home_folder(void);

/* Where another program keeps its settings: `dotted` in the home folder on Linux, and elsewhere
 * `name` in the system's folder for them. NULL if there is no such place. */
const char *system_program_folder(Arena *arena, const char *dotted, const char *name);

/* The user's folder for programs' settings, or NULL. */
const char *system_settings_folder(Arena *arena);

/* The one for files that programs can do without, or NULL. */
const char *system_cache_folder(Arena *arena);

/* The file of the certificates that the system trusts, or NULL. */
const char *system_certificates(void);

/* For a program's main: makes the terminal show UTF-8 until the program ends. */
void system_prepare_terminal(void);

/* For a program's main, never a library: from now on the first Ctrl-C only makes
 * system_interrupted true. */
void system_catch_interrupt(void);
bool system_interrupted(void);
