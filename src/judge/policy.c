#include "config.h"

#include "judge/policy.h"

#include "util/text.h"

#include <stdlib.h>
#include <string.h>

const char *const fail_on_names[] = {"error", "warning", "never", NULL};

static int set_fail_on(struct policy *policy, const char *value,
                       struct errmsg *err)
{
    int index = text_find_word(value, fail_on_names);

    if (index < 0)
        return errmsg_set(err, "fail-on is error, warning or never, not '%s'",
                          value);
    policy->fail_on = (enum fail_on)(FAIL_ON_ERROR + index);
    return 0;
}

static int set_ignore(struct policy *policy, const char *value,
                      struct errmsg *err)
{
    char *copy = xstrdup(value), *rest = copy;
    int result = 0;

    for (const char *id; result == 0 && (id = strsep(&rest, ", \t"));) {
        const struct rule *rule = *id ? rule_find(id, err) : NULL;

        if (rule)
            policy->ignored |= UINT64_C(1) << (rule - rules);
        else if (*id)
            result = -1;
    }
    free(copy);
    return result;
}

static int set_allowed(struct policy *policy, const char *value,
                       struct errmsg *err)
{
    const struct mask *cpus = pool_parse_mask(&policy->pool, value, err);

    if (!cpus)
        return errmsg_prefix(err, "allowed CPUs '%s'", value);
    if (cpus->count == 0)
        return errmsg_set(err, "the list of allowed CPUs is empty");
    policy->allowed = cpus->list;
    return 0;
}

static int set_app_binds(struct policy *policy, const char *value,
                         struct errmsg *err)
{
    static const char *const words[] = {"no", "yes", "false", "true", NULL};
    int index = text_find_word(value, words);

    if (index < 0)
        return errmsg_set(err, "app-binds is yes or no, not '%s'", value);
    policy->app_binds = index % 2 == 1;
    return 0;
}

static const struct setting {
    const char *key;
    int (*set)(struct policy *policy, const char *value, struct errmsg *err);
} settings[] = {
    {"fail-on", set_fail_on},
    {"ignore", set_ignore},
    {"allowed", set_allowed},
    {"app-binds", set_app_binds},
};

int policy_set(struct policy *policy, const char *key, const char *value,
               struct errmsg *err)
{
    struct expectation expectation;

    for (int i = 0; i < COUNT_OF(settings); i++)
        if (text_same_word(key, settings[i].key))
            return settings[i].set(policy, value, err);
    if (expectation_parse(&expectation, &policy->pool, key, value, err) < 0)
        return -1;
    APPEND(policy->expectations, policy->nexpectations, expectation);
    return 0;
}

static char *unquote(char *text)
{
    size_t length = strlen(text);

    if (length < 2 || !strchr("\"'", text[0]) || text[length - 1] != text[0])
        return text;
    text[length - 1] = '\0';
    return text_trim(text + 1);
}

int policy_add_line(struct policy *policy, const char *line, struct errmsg *err)
{
    char *copy = xstrdup(line), *value = copy;
    const char *key = text_trim(strsep(&value, "="));
    int result = value ? policy_set(policy, key, unquote(text_trim(value)), err)
                       : errmsg_set(err, "'%s' is not KEY=VALUE", key);

    free(copy);
    return result;
}

/* Text pasted from a web page has no-break spaces. */
static void make_spaces_plain(char *text)
{
    while ((text = strstr(text, "\xc2\xa0")))
        text[0] = text[1] = ' ';
}

static int parse_lines(struct policy *policy, char *text, const char *name,
                       struct errmsg *err)
{
    for (int number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");

        text = end + (text_starts_with(end, "\r\n") ? 2 : *end != '\0');
        *end = '\0';
        line[strcspn(line, "#")] = '\0';
        /* Any line can have a BOM, once files have been joined. */
        line =
            text_trim(line + (text_starts_with(line, "\xef\xbb\xbf") ? 3 : 0));
        if (*line && policy_add_line(policy, line, err) < 0)
            return errmsg_prefix(err, "%s:%d", name, number);
    }
    return 0;
}

int policy_parse(struct policy *policy, const char *text, size_t length,
                 const char *name, struct errmsg *err)
{
    if (memchr(text, '\0', length))
        return errmsg_set(err,
                          "%s: not plain text; if it is UTF-16, save it as "
                          "UTF-8",
                          name);

    char *copy = xcheck(strndup(text, length));

    make_spaces_plain(copy);

    int result = parse_lines(policy, copy, name, err);

    free(copy);
    return result;
}

void policy_format(struct buf *out, const struct policy *policy)
{
    for (int i = 0; i < policy->nexpectations; i++)
        buf_printf(out, "%s\n", policy->expectations[i].text);
    for (int i = 0; i < rule_count; i++)
        if (policy_ignores(policy, &rules[i]))
            buf_printf(out, "ignore=%s\n", rules[i].id);
    if (policy->fail_on != FAIL_ON_UNSTATED)
        buf_printf(out, "fail-on=%s\n",
                   fail_on_names[policy->fail_on - FAIL_ON_ERROR]);
    if (policy->allowed)
        buf_printf(out, "allowed=%s\n", policy->allowed);
    if (policy->app_binds)
        buf_puts(out, "app-binds=yes\n");
}

static bool restates(const struct policy *newer, const struct expectation *old)
{
    for (int i = 0; i < newer->nexpectations; i++)
        if (newer->expectations[i].key == old->key &&
            strcmp(newer->expectations[i].scope, old->scope) == 0)
            return true;
    return false;
}

void policy_drop_expectations(struct policy *policy, const struct policy *newer)
{
    int kept = 0;

    for (int i = 0; i < policy->nexpectations; i++)
        if (newer && !restates(newer, &policy->expectations[i]))
            policy->expectations[kept++] = policy->expectations[i];
    policy->nexpectations = kept;
}

bool policy_ignores(const struct policy *policy, const struct rule *rule)
{
    return policy->ignored >> (rule - rules) & 1;
}

void policy_free(struct policy *policy)
{
    free(policy->expectations);
    pool_free(&policy->pool);
    *policy = (struct policy){0};
}
