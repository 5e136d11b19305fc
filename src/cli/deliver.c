#include "config.h"

#include "cli/deliver.h"

#include "observe/launch.h"
#include "util/file.h"
#include "util/text.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LOG_WIDTH = 100 };

/* Open MPI gives ranks a terminal even when its own output goes to a file. */
static struct style style_for(FILE *stream, const struct options *options)
{
    bool terminal = stream && isatty(fileno(stream)) &&
                    launch_of_self().launcher == LAUNCHER_NONE;
    const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
    struct style style = {.all = options->all, .width = LOG_WIDTH};
    struct winsize size;

    if (!stream)
        return style;
    style.quiet = options->quiet;
    style.color =
        options->color == COLOR_ALWAYS ||
        (options->color == COLOR_AUTO && terminal && !(no_color && *no_color) &&
         !(term && strcmp(term, "dumb") == 0));
    if (text_to_int(getenv("COLUMNS")) > 0)
        style.width = text_to_int(getenv("COLUMNS"));
    else if (terminal && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 &&
             size.ws_col > 0)
        style.width = size.ws_col;
    return style;
}

/* Outside a scheduler, the first rank's PID tells one job from the next. */
static char *expand_path(const char *pattern, const struct job *job)
{
    struct buf path = {0};

    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || (at[1] != 'j' && at[1] != '%'))
            buf_putc(&path, *at);
        else if (*++at == '%')
            buf_putc(&path, '%');
        else if (!job->info.id)
            buf_int(&path,
                    job->ranks[0].pid > 0 ? job->ranks[0].pid : getpid());
        else
            for (const char *id = job->info.id; *id; id++)
                buf_putc(&path, *id == '/' ? '_' : *id);
    }
    return buf_take(&path);
}

static int write_file(const char *pattern, const struct verdict *verdict,
                      const struct options *options, struct errmsg *err)
{
    char *path = expand_path(pattern, verdict->job);
    struct style style = style_for(NULL, options);
    struct outfile file;
    int result = outfile_open(&file, path, err);

    if (result == 0) {
        format_of_path(pattern)->render(file.stream, verdict, &style);
        result = outfile_commit(&file, err);
    }
    free(path);
    return result;
}

static int flush(FILE *stream, struct errmsg *err)
{
    if (fflush(stream) == 0 && !ferror(stream))
        return 0;
    return errmsg_set(err, "cannot write to %s: %s",
                      stream == stdout ? "stdout" : "stderr", strerror(errno));
}

static int print(const struct verdict *verdict, const struct options *options,
                 struct errmsg *err)
{
    FILE *stream = options->command == COMMAND_RUN ? stderr : stdout;
    const struct format *format = &formats[options->format];
    struct style style = style_for(stream, options);

    format->render(stream, verdict, &style);
    if (flush(stream, err) < 0)
        return -1;
    /* A failing status must not go unexplained. */
    if (format->kind == FORMAT_WITHOUT_FINDINGS && verdict_fails(verdict))
        render_table(stderr, verdict, &(struct style){.quiet = true});
    return 0;
}

/* A closed pipe or a size limit must end in a message and status 2. */
static void survive_write_errors(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int deliver_report(struct job *job, const struct policy *policy,
                   const struct options *options, struct errmsg *err)
{
    if (job_finish(job, policy->allowed, err) < 0)
        return -1;
    return deliver_verdict(job, policy, options, err);
}

int deliver_verdict(const struct job *job, const struct policy *policy,
                    const struct options *options, struct errmsg *err)
{
    struct verdict *verdict = verdict_reach(job, policy);
    int result = verdict_fails(verdict) ? STATUS_FAILED : STATUS_PASSED;
    struct errmsg later;

    survive_write_errors();
    /* Files first: whoever reads stdout may end the job on seeing the
     * verdict. */
    for (int i = 0; i < options->outputs.count; i++)
        if (write_file(options->outputs.items[i], verdict, options,
                       result < 0 ? &later : err) < 0)
            result = -1;
    if (print(verdict, options, result < 0 ? &later : err) < 0)
        result = -1;
    verdict_destroy(verdict);
    return result;
}

int deliver_text(struct buf *text, struct errmsg *err)
{
    survive_write_errors();
    render_finish(text, stdout);
    return flush(stdout, err);
}

int deliver_status(int result, const struct errmsg *err)
{
    if (result >= 0)
        return result;
    errmsg_print(err);
    return STATUS_TROUBLE;
}
