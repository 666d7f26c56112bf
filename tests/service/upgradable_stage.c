/* The tests' stage, as one program whose libraries can be replaced: it tells as their versions
 * what the file LIBRARIES holds. */
int stage_main(int count, char **words);

#define main stage_main
#include "stage/stage.c" // NOLINT(bugprone-suspicious-include)
#undef main

#ifndef LIBRARIES
#define LIBRARIES "versions"
#endif

int main(int count, char **words)
{
    if (count >= 3 && !is(words[1], "version"))
        return stage_main(count, words);
    fputs("{\"version\":\"test\",\"rays\":\"none\",\"libraries\":\"", stdout);
    return !copy_file(LIBRARIES, stdout) || puts("\"}") < 0;
}
