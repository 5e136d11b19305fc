/* The JSON report: one record a line, so that it can be read as a stream. */
#include "config.h"

#include "model/job.h"
#include "model/json_write.h"
#include "render/render.h"
#include "util/text.h"

#include <string.h>

static void add_member(struct buf *out, const char *key, const char *text)
{
    buf_printf(out, "\"%s\":", key);
    text_add_json(out, text);
}

static void start_item(struct buf *out, int index, FILE *stream)
{
    render_spill(out, stream);
    buf_puts(out, index ? ",\n  " : "\n  ");
}

static void add_finding(struct buf *out, const struct finding *finding)
{
    struct buf text = {0};

    buf_printf(out, "{\"rule\":\"%s\",\"severity\":\"%s\",\"ranks\":\"",
               finding->rule->id, severity_name(finding->severity));
    ranges_format(out, &finding->ranks, 0);
    buf_puts(out, "\",");
    add_member(out, "hosts", finding->hosts);
    buf_putc(out, ',');
    finding_add_text(&text, finding);
    add_member(out, "message", buf_text(&text));
    buf_putc(out, ',');
    add_member(out, "fix", finding->fix);
    if (finding->expectation) {
        buf_putc(out, ',');
        add_member(out, "expectation", finding->expectation->text);
    }
    buf_putc(out, '}');
    buf_free(&text);
}

static void add_policy(struct buf *out, const struct policy *policy)
{
    struct buf text = {0};

    policy_format(&text, policy);
    buf_puts(out, ",\n\"policy\":[");
    for (char *rest = buf_text(&text); *rest; buf_puts(out, *rest ? "," : ""))
        text_add_json(out, strsep(&rest, "\n"));
    buf_putc(out, ']');
    buf_free(&text);
}

static void add_measured(struct buf *out, const struct schema *schema,
                         const void *object, struct sched_stats sum)
{
    buf_putc(out, '{');
    json_write_members(out, schema, object);
    if (sum.wall_ns > 0) {
        buf_puts(out, ",\"stats\":");
        json_write_object(out, &stats_schema, &sum);
    }
    buf_putc(out, '}');
}

static void add_records(struct buf *out, const struct job *job, FILE *stream)
{
    buf_puts(out, "],\n\"ranks\":[");
    for (int i = 0; i < job->nranks; i++) {
        start_item(out, i, stream);
        add_measured(out, &rank_schema, &job->ranks[i],
                     rank_stats(&job->ranks[i]));
    }
    buf_puts(out, "],\n\"nodes\":[");
    for (int i = 0; i < job->nnodes; i++) {
        start_item(out, i, stream);
        add_measured(out, &node_schema, &job->nodes[i],
                     node_stats(&job->nodes[i]));
    }
    buf_puts(out, "],\n\"topologies\":[");
    for (int i = 0; i < job->ntopos; i++) {
        start_item(out, i, stream);
        json_write_object(out, &topo_schema, job->topos[i]);
    }
}

void render_json(FILE *stream, const struct verdict *verdict,
                 const struct style *style)
{
    const struct job *job = verdict->job;
    struct buf out = {0};

    (void)style;
    buf_printf(&out,
               "{\"format\":\"" REPORT_FORMAT "\",\"version\":%d,"
               "\"generator\":\"" PACKAGE_STRING
               "\",\"verdict\":\"%s\",\n\"job\":",
               REPORT_VERSION, verdict_word(verdict));
    add_measured(&out, &info_schema, &job->info, job_stats(job));
    add_policy(&out, verdict->policy);
    buf_puts(&out, ",\n\"findings\":[");
    for (int i = 0; i < verdict->nfindings; i++) {
        start_item(&out, i, stream);
        add_finding(&out, &verdict->findings[i]);
    }
    add_records(&out, job, stream);
    buf_puts(&out, "]}\n");
    render_finish(&out, stream);
}
