/* Reading expectations. keys.c has their tests. */
#include "config.h"

#include "judge/expectation.h"

#include "model/limits.h"
#include "util/text.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static int parse_count(struct expectation *expectation, struct buf *text,
                       const char *value, struct errmsg *err)
{
    struct ranges set = {0};
    bool valid = !strpbrk(value, ",:") &&
                 ranges_parse(&set, value, INT_MAX - 1, err) == 0 &&
                 set.count == 1;

    if (valid) {
        expectation->count = set.items[0];
        ranges_format(text, &set, 0);
    }
    ranges_free(&set);
    return valid ? 0
                 : errmsg_set(err,
                              "%s takes a number or a range such as 4-8, "
                              "not '%s'",
                              expectation->key->name, value);
}

static int parse_level(struct expectation *expectation, struct buf *text,
                       const char *value, struct errmsg *err)
{
    const char *other = expectation->key->other_level;
    int level = other && text_same_word(value, other) ? LEVEL_OTHER
                                                      : level_parse(value);
    struct buf choices = {0};

    if (level >= 0) {
        expectation->level = (enum level)level;
        buf_puts(text, level == LEVEL_OTHER ? other : level_keywords[level]);
        return 0;
    }
    if (other)
        buf_printf(&choices, "%s, ", other);
    text_add_choices(&choices, level_keywords);
    errmsg_set(err, "%s takes %s, not '%s'", expectation->key->name,
               buf_text(&choices), value);
    buf_free(&choices);
    return -1;
}

static int parse_memory(struct expectation *expectation, struct buf *text,
                        const char *value, struct errmsg *err)
{
    int policy = text_find_word(value, memory_policy_names);

    if (policy != MEMORY_LOCAL && policy != MEMORY_INTERLEAVE &&
        policy != MEMORY_DEFAULT)
        return errmsg_set(
            err, "memory takes local, interleave or default, not '%s'", value);
    expectation->memory = (enum memory_policy)policy;
    buf_puts(text, memory_policy_names[policy]);
    return 0;
}

static int parse_masks(struct expectation *expectation, struct pool *pool,
                       struct buf *text, const char *value, struct errmsg *err)
{
    struct masklist *list = &expectation->masks;

    if (masklist_parse(list, pool, value, err) < 0)
        return errmsg_prefix(err, "cpus '%.60s'", value);
    buf_puts(text, "list");
    for (int i = 0; i < list->count; i++)
        buf_printf(text, ":%s", list->masks[i]->list);
    return 0;
}

static int parse_value(struct expectation *expectation, struct pool *pool,
                       struct buf *text, const char *value, struct errmsg *err)
{
    switch (expectation->key->type) {
    case VALUE_COUNT:
        return parse_count(expectation, text, value, err);
    case VALUE_LEVEL:
        return parse_level(expectation, text, value, err);
    case VALUE_MEMORY:
        return parse_memory(expectation, text, value, err);
    default:
        return parse_masks(expectation, pool, text, value, err);
    }
}

static int parse_scope(struct expectation *expectation, struct pool *pool,
                       const char *list, struct errmsg *err)
{
    struct ranges ranks = {0};
    struct buf scope = {0};
    int result = ranges_parse(&ranks, list, MAX_RANKS - 1, err);

    if (result < 0)
        errmsg_prefix(err, "ranks '%s'", list);
    else if (ranks.count == 0)
        result = errmsg_set(err, "no ranks follow the @");
    else if (expectation->key->whole_job)
        result =
            errmsg_set(err, "%s is about the whole job, and takes no @RANKS",
                       expectation->key->name);
    buf_putc(&scope, '@');
    ranges_format(&scope, &ranks, 0);
    expectation->scope = pool_text(pool, buf_text(&scope));
    expectation->ranks =
        (struct ranges){arena_copy(&pool->arena, ranks.items,
                                   (size_t)ranks.count * sizeof(*ranks.items)),
                        ranks.count};
    ranges_free(&ranks);
    buf_free(&scope);
    return result;
}

static int refuse_key(const char *name, struct errmsg *err)
{
    struct buf names = {0};

    for (int i = 0; i < key_count; i++) {
        buf_separate(&names, ", ");
        buf_puts(&names, keys[i].name);
    }
    errmsg_set(err, "unknown key '%.100s'; the keys are %s", name,
               buf_text(&names));
    buf_free(&names);
    return -1;
}

static int parse_key(struct expectation *expectation, struct pool *pool,
                     char *rest, struct errmsg *err)
{
    char *name = strsep(&rest, "@"), *colon = strchr(name, ':');

    if (colon) {
        *colon = '\0';
        if (!text_same_word(text_trim(name), "warn"))
            return errmsg_set(
                err, "only 'warn:' may come before a key, not '%s:'", name);
        expectation->warns = true;
        name = colon + 1;
    }
    name = text_trim(name);
    for (int i = 0; i < key_count; i++)
        if (text_same_word(name, keys[i].name))
            expectation->key = &keys[i];
    if (!expectation->key)
        return refuse_key(name, err);
    return rest ? parse_scope(expectation, pool, rest, err) : 0;
}

int expectation_parse(struct expectation *expectation, struct pool *pool,
                      const char *key, const char *value, struct errmsg *err)
{
    char *copy = xstrdup(key);
    struct buf text = {0};

    *expectation = (struct expectation){.scope = ""};

    int result = parse_key(expectation, pool, copy, err);

    if (result == 0) {
        buf_printf(&text, "%s%s%s=", expectation->warns ? "warn:" : "",
                   expectation->key->name, expectation->scope);
        result = parse_value(expectation, pool, &text, value, err);
        expectation->text = pool_text(pool, buf_text(&text));
    }
    buf_free(&text);
    free(copy);
    return result;
}
