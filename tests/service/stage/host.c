/* Runs a command as on a poorer host: host [LACK...] -- COMMAND...
 *
 *   namespaces   refused, as by Docker's default seccomp profile
 *   landlock     absent, as in an older kernel
 *   root         runs as user 54321 */
#include <errno.h>
#include <grp.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PLAIN_USER = 54321 };

static int take_away(scmp_filter_ctx filter, const char *what)
{
    if (strcmp(what, "root") == 0)
        return geteuid() == 0 && (setgroups(0, NULL) || setgid(PLAIN_USER) || setuid(PLAIN_USER));
    if (strcmp(what, "landlock") == 0)
        return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset),
                                0);
    return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0)
           || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(unshare), 0)
           || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mount), 0)
           || seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(clone), 1,
                               SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
}

int main(int count, char **words)
{
    int at = 1;
    while (at < count && strcmp(words[at], "--") != 0)
        at++;
    /* Opened first, since the plain user may not be able to reach it. */
    FILE *program = at + 1 < count ? fopen(words[at + 1], "re") : NULL;
    if (!program)
        return 2;
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int failed = 0;
    for (int i = 1; i < at; i++)
        failed |= take_away(filter, words[i]);
    if (!failed && seccomp_load(filter) == 0)
        fexecve(fileno(program), words + at + 1, environ);
    perror("host");
    fclose(program);
    return 2;
}
