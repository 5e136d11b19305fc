/* What MPICH's print_process_bind example prints, for scripts that parse it. */
#include "config.h"

#include "render/render.h"
#include "util/text.h"

#define RULE "----------------------\n"

void render_mpich(FILE *stream, const struct verdict *verdict,
                  const struct style *style)
{
    const struct job *job = verdict->job;
    struct buf out = {0};

    (void)style;
    buf_puts(&out, RULE " PROCESS/CPU BINDING\n" RULE);
    for (int i = 0; i < job->nranks; i++) {
        text_add_terminal(&out, job->ranks[i].host);
        buf_putc(&out, '[');
        buf_int(&out, job->ranks[i].id);
        buf_puts(&out, "]: running on CPU ");
        if (job->ranks[i].cpu >= 0)
            buf_int(&out, job->ranks[i].cpu);
        else
            buf_putc(&out, '?');
        buf_putc(&out, '\n');
        render_spill(&out, stream);
    }
    render_finish(&out, stream);
}
