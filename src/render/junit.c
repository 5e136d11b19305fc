/* JUnit XML: a test case for each rule and each expectation. */
#include "config.h"

#include "render/render.h"
#include "util/text.h"

struct suite {
    const struct verdict *verdict;
    struct buf cases;
    int tests, failures, skipped;
};

/* A case is about a rule or about an expectation; the other is NULL. */
struct test_case {
    const struct rule *rule;
    const struct expectation *expectation;
};

static bool belongs(const struct finding *finding, struct test_case test)
{
    return test.rule ? finding->rule == test.rule
                     : finding->expectation == test.expectation;
}

static void add_details(struct buf *out, const struct verdict *verdict,
                        struct test_case test)
{
    struct buf text = {0};

    for (int i = 0; i < verdict->nfindings; i++) {
        const struct finding *finding = &verdict->findings[i];

        if (!belongs(finding, test))
            continue;
        text.length = 0;
        finding_add_text(&text, finding);
        buf_printf(out, "%s: ", severity_name(finding->severity));
        text_add_markup(out, buf_text(&text));
        buf_puts(out, "\nfix: ");
        text_add_markup(out, finding->fix);
        buf_putc(out, '\n');
    }
    buf_free(&text);
}

/* Under --fail-on never, the exit status is 0, but an error is still red. */
static void add_outcome(struct suite *suite, struct test_case test,
                        const struct finding *gravest)
{
    struct buf *out = &suite->cases;
    bool fails = gravest->severity == SEVERITY_ERROR ||
                 verdict_fails_on(suite->verdict, gravest->severity);

    suite->failures += fails;
    if (fails) {
        buf_printf(out, "<failure type=\"%s\" message=\"",
                   severity_name(gravest->severity));
        text_add_markup(out, gravest->message);
        buf_puts(out, "\">");
    } else
        buf_puts(out, "<system-out>");
    add_details(out, suite->verdict, test);
    buf_puts(out, fails ? "</failure>" : "</system-out>");
}

static void add_case(struct suite *suite, struct test_case test, bool ignored)
{
    const struct verdict *verdict = suite->verdict;
    int first = 0;

    suite->tests++;
    suite->skipped += ignored;
    buf_printf(&suite->cases,
               "    <testcase classname=\"bindcheck.%s\" name=\"",
               test.rule ? "rules" : "expectations");
    text_add_markup(&suite->cases,
                    test.rule ? test.rule->id : test.expectation->text);
    buf_puts(&suite->cases, "\">");
    while (first < verdict->nfindings &&
           !belongs(&verdict->findings[first], test))
        first++;
    if (ignored)
        buf_puts(&suite->cases, "<skipped message=\"ignored by the policy\"/>");
    else if (first < verdict->nfindings)
        add_outcome(suite, test, &verdict->findings[first]);
    buf_puts(&suite->cases, "</testcase>\n");
}

void render_junit(FILE *stream, const struct verdict *verdict,
                  const struct style *style)
{
    const struct policy *policy = verdict->policy;
    struct suite suite = {.verdict = verdict};
    struct errmsg err;
    bool unheld = policy_ignores(policy, rule_find("expectation", &err));

    (void)style;
    for (int i = 0; i < rule_count; i++)
        add_case(&suite, (struct test_case){.rule = &rules[i]},
                 policy_ignores(policy, &rules[i]));
    for (int i = 0; i < policy->nexpectations; i++)
        add_case(&suite,
                 (struct test_case){.expectation = &policy->expectations[i]},
                 unheld);
    fprintf(stream,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "  <testsuite name=\"bindcheck\" tests=\"%d\" failures=\"%d\" "
            "errors=\"0\" skipped=\"%d\">\n",
            suite.tests, suite.failures, suite.skipped);
    buf_puts(&suite.cases, "  </testsuite>\n</testsuites>\n");
    render_finish(&suite.cases, stream);
}
