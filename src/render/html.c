/* One HTML file that needs nothing else, for a ticket or a CI run. */
#include "config.h"

#include "render/assets.h"
#include "render/page.h"

#include <string.h>

/* The policy admits the two assets and nothing else, so that a name could do no
 * harm even if it were not escaped. */
static void put_head(struct page *page)
{
    buf_printf(&page->out,
               "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
               "<meta charset=\"utf-8\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\""
               "default-src 'none'; style-src '%s'; script-src '%s'; "
               "base-uri 'none'; form-action 'none'\">\n"
               "<meta name=\"viewport\" "
               "content=\"width=device-width, initial-scale=1\">\n"
               "<style>%s</style>\n",
               report_css.hash, report_js.hash, report_css.text);
    verdict_add_summary(&page->text, page->verdict);
    page_move_text(page, "<title>", " - bindcheck</title>\n</head>\n");
}

static void put_verdict(struct page *page)
{
    static const char *const origins[] = {[SOURCE_PROBE] = "Launch",
                                          [SOURCE_PROBE_NO_MPI] = "Launch",
                                          [SOURCE_RUN] = "Watched application",
                                          [SOURCE_PS] = "Running processes",
                                          [SOURCE_PREVIEW] = "Preview"};
    const struct job_info *info = &page->verdict->job->info;

    verdict_add_summary(&page->text, page->verdict);

    char *word = buf_text(&page->text), *colon = strchr(word, ':');

    *colon = '\0';
    buf_printf(&page->out, "<header class=\"%s\">\n",
               verdict_word(page->verdict));
    page_put_text(page, "<h1><strong>", word, "</strong>");
    page_put_text(page, "", colon + 1, "</h1>\n");
    page->text.length = 0;
    buf_puts(&page->text, origins[info->source]);
    if (info->id)
        buf_printf(&page->text, " of job %s", info->id);
    buf_puts(&page->text, ", checked by " PACKAGE_STRING);
    page_move_text(page, "<p>", "</p>\n</header>\n");
}

void render_html(FILE *stream, const struct verdict *verdict,
                 const struct style *style)
{
    struct page page;

    page_open(&page, stream, verdict, style);
    put_head(&page);
    page_put(&page, "<body>\n");
    put_verdict(&page);
    page_put(&page, "<main>\n");
    html_findings(&page);
    if (!style->quiet) {
        html_figures(&page);
        html_table(&page);
    }
    buf_printf(&page.out, "</main>\n<script>%s</script>\n</body>\n</html>\n",
               report_js.text);
    page_close(&page);
}
