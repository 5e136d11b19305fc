/* A policy to commit as a baseline. */
#include "config.h"

#include "judge/baseline.h"
#include "render/render.h"

void render_policy(FILE *stream, const struct verdict *verdict,
                   const struct style *style)
{
    struct buf out = {0};

    (void)style;
    baseline_format(&out, verdict->job, verdict->policy);
    render_finish(&out, stream);
}
