#include "server/sandbox/inside.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Newer than some distributions' headers. */
    ACCESS_REFER = 1 << 13,
    ACCESS_TRUNCATE = 1 << 14,

    ACCESS_OF_ABI_1 = ACCESS_REFER - 1,
    TO_READ = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    TO_RUN = TO_READ | LANDLOCK_ACCESS_FS_EXECUTE,
    TO_WRITE = TO_READ | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG
               | LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE
               | LANDLOCK_ACCESS_FS_REMOVE_DIR | ACCESS_REFER | ACCESS_TRUNCATE,
};

typedef struct {
    int descriptor;
    uint64_t handled;
} Ruleset;

static bool allow(Ruleset ruleset, int target, uint64_t access)
{
    struct stat status;
    if (fstat(target, &status) != 0)
        return false;
    if (!S_ISDIR(status.st_mode))
        access &= ~LANDLOCK_ACCESS_FS_READ_DIR;
    struct landlock_path_beneath_attr rule = {.allowed_access = access & ruleset.handled,
                                              .parent_fd = target};
    return syscall(SYS_landlock_add_rule, ruleset.descriptor, LANDLOCK_RULE_PATH_BENEATH, &rule, 0)
           == 0;
}

static bool allow_path(Ruleset ruleset, const char *path, uint64_t access, Error *err)
{
    int target = open(path, O_PATH | O_CLOEXEC);
    bool ok = (target >= 0 && allow(ruleset, target, access))
              || error_from_errno(err, "cannot add %s to the Landlock rules", path);
    if (target >= 0)
        close(target);
    return ok;
}

static bool add_rules(Ruleset ruleset, const Policy *policy, const SandboxOrder *order, Error *err)
{
    if (!allow(ruleset, policy->program, TO_RUN))
        return error_from_errno(err, "cannot add the compiler to the Landlock rules");
    for (size_t i = 0; i < policy->readable.count; i++)
        if (!allow_path(ruleset, policy->readable.items[i], TO_RUN, err))
            return false;
    for (size_t i = 0; i < SANDBOX_MOST_SHARES; i++) {
        char path[SANDBOX_WORD_BYTES + 3];
        snprintf(path, sizeof path, "../%s", order->shares[i]);
        if (*order->shares[i] && !allow_path(ruleset, path, TO_READ, err))
            return false;
    }
    return allow_path(ruleset, ".", TO_READ, err) && allow_path(ruleset, "out", TO_WRITE, err);
}

bool landlock_confine(const Policy *policy, const SandboxOrder *order, Error *err)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < 1)
        return error_from_errno(err, "the kernel offers no Landlock");
    struct landlock_ruleset_attr attributes = {.handled_access_fs =
                                                   ACCESS_OF_ABI_1 | (abi >= 2 ? ACCESS_REFER : 0)
                                                   | (abi >= 3 ? ACCESS_TRUNCATE : 0)};
    Ruleset ruleset = {(int)syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0),
                       attributes.handled_access_fs};
    if (ruleset.descriptor < 0)
        return error_from_errno(err, "cannot make a Landlock ruleset");
    bool ok = add_rules(ruleset, policy, order, err)
              && (syscall(SYS_landlock_restrict_self, ruleset.descriptor, 0) == 0
                  || error_from_errno(err, "cannot enforce the Landlock rules"));
    close(ruleset.descriptor);
    return ok;
}
