/* Each fuzz target feeds one input to some of our parsers, and to what then uses their results.
 * A sanitizer finds most faults; the rest abort here. */
#pragma once
#include "compilers/core/job.h"
#include "compilers/input/content/content.h"

typedef struct {
    Job job;
    Arena *arena;
    Options *options;
    Content *content; /* which holds nothing */
    Bytes input;
    const char *text; /* the input, up to its first NUL */
    Error err;
} Trial;

/* Returns `ok`. A refusal must blame the input, and say why. */
bool trial_passed(Trial *trial, bool ok);

/* It must be JSON that can be written, whatever bytes it was made from. Releases `document`. */
void trial_check_json(json_t *document);

/* Hands the input, as a file, to a parser that takes a path. */
void trial_with_file(Trial *trial, void (*parse)(Trial *trial, const char *path));

/* Lends an empty folder, in memory. */
void trial_with_folder(Trial *trial, void (*use)(Trial *trial, const char *folder));

/* False if there is no target of that name. */
bool fuzz_run(const char *target, Bytes input);

void fuzz_map(Trial *trial);
void fuzz_recipe(Trial *trial);
void fuzz_cleave(Trial *trial);
void fuzz_level(Trial *trial);
void fuzz_stages(Trial *trial);
void fuzz_text(Trial *trial);
void fuzz_container(Trial *trial);
void fuzz_model(Trial *trial);
void fuzz_service(Trial *trial);
void fuzz_project(Trial *trial);
void fuzz_request(Trial *trial);
