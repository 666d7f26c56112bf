/* Stands in for kiln in the service's tests. Its plan has two tasks: `act` carries out the uploaded
 * a.map as a script, one command a line, and writes result.txt; `then` needs that and does nothing.
 * A script that starts with `plan` gives the rest of its line as the plan, and one that starts
 * with `fan N` has N tasks that need nothing and do nothing. */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SCRIPT "in/source/a.map"

static const char PLAN[] =
    "{'version':1,'name':'a','options':{},'tasks':["
    "{'id':'act','stage':'act','options':{},'parameters':{},"
    " 'inputs':['source/','content/','shared/'],"
    " 'outputs':[{'name':'result','artifact':'result.txt'},"
    "  {'name':'extra','artifact':'extra.txt','optional':true}]},"
    "{'id':'then','stage':'then','options':{},'parameters':{},'inputs':['work/result'],"
    " 'outputs':[]}]}";

static bool is(const char *word, const char *name)
{
    return strcmp(word, name) == 0;
}

static void *idle(void *unused)
{
    sleep(600);
    return unused;
}

static bool copy_file(const char *path, FILE *result)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    for (int byte; (byte = fgetc(file)) != EOF;)
        fputc(byte, result);
    return fclose(file) == 0;
}

static bool can_fork(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    return child > 0;
}

static bool has_more_descriptors(int own)
{
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
        if (descriptor != own && fcntl(descriptor, F_GETFD) >= 0)
            return true;
    return false;
}

static bool works(const char *what, const char *path, FILE *result)
{
    return (is(what, "read") && close(open(path, O_RDONLY)) == 0)
           || (is(what, "write") && close(open(path, O_WRONLY | O_CREAT, 0644)) == 0)
           || (is(what, "truncate")
               && (truncate(path, 0) == 0 || close(open(path, O_RDONLY | O_TRUNC)) == 0))
           || (is(what, "chmod") && chmod(path, 0666) == 0)
           || (is(what, "remove") && unlink(path) == 0)
           || (is(what, "link") && (symlink(path, "out/s") == 0 || link(path, "out/h") == 0))
           || (is(what, "fifo") && mkfifo(path, 0644) == 0)
           || (is(what, "folder") && mkdir(path, 0700) == 0)
           || (is(what, "socket") && close(socket(AF_INET, SOCK_STREAM, 0)) == 0)
           || (is(what, "share")
               && mmap(NULL, 1, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
           || (is(what, "fork") && can_fork()) || (is(what, "signal") && kill(getppid(), 0) == 0)
           || (is(what, "environment") && environ[0])
           || (is(what, "descriptors") && has_more_descriptors(fileno(result)))
           || (is(what, "root") && geteuid() == 0);
}

static void nest_folders(void)
{
    int folder = open("out", O_RDONLY);
    for (int depth = 0; depth < 3000; depth++) {
        mkdirat(folder, "deep", 0700);
        int deeper = openat(folder, "deep", O_RDONLY);
        close(folder);
        folder = deeper;
    }
}

/* Four files of 3 MiB that no folder lists. */
static void hide_files(void)
{
    for (int i = 0; i < 4; i++) {
        FILE *file = fopen("out/hidden", "w");
        if (!file || unlink("out/hidden") != 0 || fprintf(file, "%*s", 3 << 20, "") < 0)
            exit(4);
    }
}

static void exhaust(const char *what, FILE *result)
{
    enum { STEP = 1 << 20 };
    pthread_t thread;
    for (char *volatile kept = NULL;;) {
        if (is(what, "memory") && (kept = malloc(STEP)))
            memset(kept, 1, STEP);
        if (is(what, "disk") && fprintf(result, "%*s", STEP, "") < 0)
            exit(4);
        if (is(what, "threads"))
            pthread_create(&thread, NULL, idle, NULL);
        if (is(what, "log"))
            puts("{\"type\":\"log\",\"message\":\"and again\"}");
    }
}

/* Until the process has had so much CPU time. */
static void *spin(void *until_ms)
{
    while (clock() / (CLOCKS_PER_SEC / 1000) < *(const long *)until_ms)
        for (volatile int i = 0; i < 100000; i++)
            continue;
    return NULL;
}

/* On as many threads as there are cores, as the compiler works. */
static void spin_all_cores(long until_ms)
{
    cpu_set_t cpus;
    pthread_t threads[CPU_SETSIZE];
    int count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
    for (int i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, spin, &until_ms) != 0)
            exit(4);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* In one step, and for good. */
static void hold_memory(long mebibytes)
{
    if (mmap(NULL, (size_t)mebibytes << 20, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0)
        == MAP_FAILED)
        exit(4);
}

static void obey(const char *command, const char *rest, FILE *result)
{
    long number = strtol(rest, NULL, 10);
    if (is(command, "say"))
        puts(rest);
    else if (is(command, "log"))
        printf("{\"type\":\"log\",\"message\":\"%s\"}\n", rest);
    else if (is(command, "put"))
        fprintf(result, "%s\n", rest);
    else if (is(command, "count"))
        for (long i = 0; i < number; i++)
            fprintf(result, "%ld\n", i);
    else if (is(command, "copy"))
        fputs(copy_file(rest, result) ? "" : "missing\n", result);
    else if (is(command, "sleep"))
        usleep((useconds_t)number * 1000);
    else if (is(command, "spin"))
        spin_all_cores(number);
    else if (is(command, "hold"))
        hold_memory(number);
    else if (is(command, "await"))
        while (access(rest, F_OK) != 0)
            usleep(10000);
    else if (is(command, "exit"))
        exit((int)number);
    else if (is(command, "crash"))
        abort();
    else if (is(command, "hide"))
        hide_files();
    else if (is(command, "nest"))
        nest_folders();
    else if (is(command, "exhaust"))
        exhaust(rest, result);
    else if (*command == '?')
        fprintf(result, "%s\n", works(command + 1, rest, result) ? "yes" : "no");
    fflush(stdout);
}

static int act(FILE *script, FILE *out)
{
    char line[4096];
    while (fgets(line, sizeof line, script)) {
        char *rest = line;
        line[strcspn(line, "\n")] = '\0';
        const char *command = strsep(&rest, " ");
        obey(command, rest ? rest : "", out);
    }
    return 0;
}

static int fan(long count, FILE *out)
{
    fputs("{\"version\":1,\"name\":\"a\",\"options\":{},\"tasks\":[", out);
    for (long i = 0; i < count; i++)
        fprintf(out,
                "%s{\"id\":\"t%ld\",\"stage\":\"nothing\",\"options\":{},"
                "\"parameters\":{\"n\":%ld},\"inputs\":[\"source/\"],\"outputs\":[]}",
                i ? "," : "", i, i);
    return fputs("]}", out) < 0;
}

static int plan(FILE *script, FILE *out)
{
    char line[4096];
    bool has_line = fgets(line, sizeof line, script);
    if (has_line && strncmp(line, "fan ", 4) == 0)
        return fan(strtol(line + 4, NULL, 10), out);
    bool given = has_line && strncmp(line, "plan ", 5) == 0;
    for (const char *at = given ? line + 5 : PLAN; *at; at++)
        fputc(*at == '\'' ? '"' : *at, out);
    return 0;
}

int main(int count, char **words)
{
    if (count < 3 || is(words[1], "version"))
        return puts("{\"version\":\"test\",\"rays\":\"none\"}") < 0;
    if (is(words[2], "nothing"))
        return 0;
    if (is(words[2], "touch"))
        return close(open("out/touched", O_WRONLY | O_CREAT, 0644));
    if (is(words[2], "then"))
        return access("in/work/result", R_OK) == 0 ? 0 : 4;
    bool planning = is(words[2], "plan");
    FILE *out = fopen(planning ? "out/plan.json" : "out/result", "w");
    if (!out)
        return 4;
    int exit_code = 1;
    FILE *script = fopen(SCRIPT, "r");
    if (script) {
        /* Read from memory, so that the script's descriptor does not count as inherited. */
        char text[1 << 16];
        size_t size = fread(text, 1, sizeof text, script);
        fclose(script);
        script = fmemopen(text, size, "r");
        exit_code = planning ? plan(script, out) : act(script, out);
        fclose(script);
    }
    fclose(out);
    return exit_code;
}
