#include "config.h"

#include "cli/intent.h"

#include "model/limits.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With the bytes of a BOM, which some editors put even in an empty file. */
#define BLANKS " \t\r\n\xef\xbb\xbf"

/* An empty file is what a failed export leaves, and would pass every job. */
static int add_file(struct policy *policy, const char *path, bool may_be_empty,
                    struct errmsg *err)
{
    struct buf text = {0};
    int result = file_read(&text, path, MAX_POLICY_BYTES);

    if (result == 0 && !may_be_empty &&
        strspn(buf_text(&text), BLANKS) == text.length)
        result = errmsg_set(
            err,
            "the policy %s is empty; if that is meant, put a # comment in it",
            path);
    else if (result == 0)
        result = policy_parse(policy, buf_text(&text), text.length, path, err);
    else if (errno == EFBIG)
        errmsg_set(err, "the policy %s is larger than the limit of %d MiB",
                   path, MAX_POLICY_BYTES >> 20);
    else
        errmsg_set(err, "cannot read the policy %s: %s", path, strerror(errno));
    buf_free(&text);
    return result;
}

static int add_expectations(struct policy *policy,
                            const struct options *options, struct errmsg *err)
{
    for (int i = 0; i < options->expectations.count; i++)
        if (policy_add_line(policy, options->expectations.items[i], err) < 0)
            return errmsg_prefix(err, "--expect");
    return 0;
}

static int add_options(struct policy *policy, const struct options *options,
                       struct errmsg *err)
{
    for (int i = 0; i < options->policy_files.count; i++)
        if (add_file(policy, options->policy_files.items[i], false, err) < 0)
            return -1;
    if (add_expectations(policy, options, err) < 0)
        return -1;
    for (int i = 0; i < options->ignored.count; i++)
        if (policy_set(policy, "ignore", options->ignored.items[i], err) < 0)
            return errmsg_prefix(err, "--ignore");
    if (options->fail_on &&
        policy_set(policy, "fail-on", options->fail_on, err) < 0)
        return -1;
    if (options->allowed &&
        policy_set(policy, "allowed", options->allowed, err) < 0)
        return -1;
    policy->app_binds |= options->app_binds;
    return 0;
}

/* It is only a default: a user's --expect wins over it, and it never makes
 * `run` fail an application. */
static int add_site_policy(struct policy *policy, const struct options *options,
                           const char *path, struct errmsg *err)
{
    struct policy stated = {0};
    int result = add_file(policy, path, true, err);

    if (result < 0)
        errmsg_prefix(err, "BINDCHECK_POLICY");
    else
        result = add_expectations(&stated, options, err);
    policy_drop_expectations(policy, &stated);
    if (options->command == COMMAND_RUN)
        policy->fail_on = FAIL_ON_UNSTATED;
    policy_free(&stated);
    return result;
}

int intent_for_job(struct policy *policy, const struct options *options,
                   struct errmsg *err)
{
    const char *site = getenv("BINDCHECK_POLICY");

    if (site && *site && options->policy_files.count == 0 &&
        add_site_policy(policy, options, site, err) < 0)
        return -1;
    return add_options(policy, options, err);
}

int intent_for_report(struct policy *policy, const struct options *options,
                      struct errmsg *err)
{
    if (options->expectations.count > 0 || options->policy_files.count > 0)
        policy_drop_expectations(policy, NULL);
    if (options->policy_files.count > 0) {
        policy->ignored = 0;
        policy->fail_on = FAIL_ON_UNSTATED;
    }
    return add_options(policy, options, err);
}
