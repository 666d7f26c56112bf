/* The system calls that a child may make. libseccomp adds the architecture check. */
#include "server/sandbox/inside.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <unistd.h>

/* Left out on purpose: sockets, processes, signals to anyone, links, devices, and what Landlock
 * does not govern (chmod, chown, times, attributes, truncate). */
static const char *const ALLOWED[] = {
    /* open files */
    "read", "readv", "pread64", "write", "writev", "pwrite64", "lseek", "close", "dup", "dup2",
    "dup3", "fstat", "ftruncate", "fsync", "fdatasync", "fadvise64", "getdents64",
    /* paths, which the file barrier judges */
    "stat", "lstat", "newfstatat", "statx", "access", "faccessat", "faccessat2", "readlink",
    "readlinkat", "getcwd", "mkdir", "mkdirat", "rename", "renameat", "unlink", "unlinkat", "rmdir",
    "execveat",
    /* memory */
    "brk", "munmap", "mremap", "mprotect", "madvise",
    /* threads */
    "futex", "set_robust_list", "set_tid_address", "rseq", "arch_prctl", "sched_yield",
    "sched_getaffinity", "getcpu", "rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
    "restart_syscall", "exit", "exit_group",
    /* questions */
    "getpid", "gettid", "getuid", "geteuid", "getgid", "getegid", "getrandom", "getrusage",
    "getrlimit", "sysinfo", "uname", "clock_gettime", "clock_getres", "gettimeofday", "time",
    "nanosleep", "clock_nanosleep"};

/* Allowed when `argument & mask` is `value`. */
typedef struct {
    const char *name;
    unsigned argument;
    uint64_t mask, value;
} Condition;

enum {
    ANY_NAMESPACE = CLONE_NEWNS | CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC
                    | CLONE_NEWUTS | CLONE_NEWCGROUP,
};

static const Condition CONDITIONS[] = {
    {"clone", 0, CLONE_THREAD | ANY_NAMESPACE, CLONE_THREAD},
    {"prlimit64", 0, UINT32_MAX, 0},
    /* Shared pages can be kept without counting as the child's memory, or as written. */
    {"mmap", 3, MAP_SHARED, 0},
    /* Not F_SETOWN, which would have the kernel signal another process. */
    {"fcntl", 1, UINT32_MAX, F_GETFD},
    {"fcntl", 1, UINT32_MAX, F_SETFD},
    {"fcntl", 1, UINT32_MAX, F_GETFL},
    {"fcntl", 1, UINT32_MAX, F_DUPFD_CLOEXEC},
    /* Before its ABI 3, Landlock lets a file be truncated by opening it without write access. */
    {"open", 1, O_TRUNC, 0},
    {"open", 1, O_ACCMODE, O_WRONLY},
    {"open", 1, O_ACCMODE, O_RDWR},
    {"openat", 2, O_TRUNC, 0},
    {"openat", 2, O_ACCMODE, O_WRONLY},
    {"openat", 2, O_ACCMODE, O_RDWR},
};

/* Returns a negative errno, as libseccomp does. */
static int add_rules(scmp_filter_ctx filter)
{
    /* As a tree, not a list: the kernel runs the filter for every call number when it is loaded. */
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2);
    /* A filter cannot see clone3's flags. This answer sends the C library to clone. */
    int status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    for (size_t i = 0; !status && i < COUNT_OF(ALLOWED); i++)
        status =
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(ALLOWED[i]), 0);
    for (size_t i = 0; !status && i < COUNT_OF(CONDITIONS); i++) {
        const Condition *rule = &CONDITIONS[i];
        status =
            seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(rule->name), 1,
                             SCMP_CMP(rule->argument, SCMP_CMP_MASKED_EQ, rule->mask, rule->value));
    }
    return status;
}

bool filter_compile(Arena *arena, struct sock_fprog *out, Error *err)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int file = memfd_create("filter", MFD_CLOEXEC);
    int status = filter && file >= 0 ? add_rules(filter) : -ENOMEM;
    if (!status)
        status = seccomp_export_bpf(filter, file);
    seccomp_release(filter);

    out->filter = NEW(arena, struct sock_filter, BPF_MAXINSNS);
    ssize_t size = status ? -1 : pread(file, out->filter, BPF_MAXINSNS * sizeof *out->filter, 0);
    out->len = (unsigned short)((size_t)size / sizeof *out->filter);
    if (status)
        errno = -status;
    bool ok = size > 0 || error_from_errno(err, "cannot compile the seccomp filter");
    if (file >= 0)
        close(file);
    return ok;
}
