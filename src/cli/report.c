/* bindcheck report: judge saved reports, or the records that a job left. */
#include "config.h"

#include "cli/commands.h"
#include "cli/deliver.h"
#include "cli/intent.h"
#include "model/report_read.h"
#include "util/text.h"
#include "watch/leftovers.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static bool is_directory(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static int read_file(struct job *job, struct buf *policy, const char *path,
                     struct errmsg *err)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "re");

    if (!file)
        return errmsg_set(err, "cannot read %s: %s", path, strerror(errno));

    int result =
        report_read(job, policy, file, file == stdin ? "stdin" : path, err);

    if (file != stdin)
        fclose(file);
    return result;
}

/* Several directories are the records of one job, from nodes that shared
 * none. */
static int read_records(struct job *job, struct buf *policy, char *const *paths,
                        int count, struct errmsg *err)
{
    struct merge merge = {0};
    int result = 0;

    for (int i = 0; i < count && result == 0; i++)
        result = leftovers_add(&merge, paths[i], err);
    if (result == 0)
        result = merge_build(&merge, job, policy, err);
    merge_free(&merge);
    return result;
}

static int judge(char *const *paths, int count, const struct options *options,
                 struct errmsg *err)
{
    struct job *job = job_create(SOURCE_RUN);
    struct policy policy = {0};
    struct buf saved = {0};
    int result = is_directory(*paths)
                     ? read_records(job, &saved, paths, count, err)
                     : read_file(job, &saved, *paths, err);

    if (result == 0 && policy_parse(&policy, buf_text(&saved), saved.length,
                                    "its policy", err) < 0)
        result = errmsg_prefix(err, "%s", *paths);
    if (result == 0)
        result = intent_for_report(&policy, options, err);
    if (result == 0 && job_finish(job, policy.allowed, err) < 0)
        result = errmsg_prefix(err, "%s", *paths);
    if (result == 0)
        result = deliver_verdict(job, &policy, options, err);
    policy_free(&policy);
    buf_free(&saved);
    job_destroy(job);
    return result;
}

/* Reports are separate jobs: each is judged, and the worst status counts. */
static int judge_each(const struct options *options, struct errmsg *err)
{
    const struct format *format = &formats[options->format];
    int worst = STATUS_PASSED;

    if (options->outputs.count > 0 || format->kind != FORMAT_FOR_TERMINAL)
        return errmsg_set(
            err, "several reports can only be printed, as a table or a map; "
                 "convert them one at a time");
    for (int i = 0; i < options->noperands; i++) {
        struct buf heading = {0};

        buf_puts(&heading, i ? "\n==> " : "==> ");
        text_add_terminal(&heading, options->operands[i]);
        buf_puts(&heading, " <==\n");
        if (deliver_text(&heading, err) < 0)
            return -1;

        int status =
            deliver_status(judge(&options->operands[i], 1, options, err), err);

        worst = status > worst ? status : worst;
    }
    return worst;
}

int command_report(const struct options *options, struct errmsg *err)
{
    bool one_job = true;

    for (int i = 0; i < options->noperands && options->noperands > 1; i++)
        one_job &=
            is_directory(options->operands[i]) &&
            leftovers_of_one_job(options->operands[0], options->operands[i]);
    return one_job ? judge(options->operands, options->noperands, options, err)
                   : judge_each(options, err);
}
