#include "config.h"

#include "util/xalloc.h"

#include "util/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void (*failure_hook)(void);

void xalloc_set_failure_hook(void (*hook)(void))
{
    failure_hook = hook;
}

void *xcheck(void *pointer)
{
    if (pointer)
        return pointer;
    fputs("bindcheck: out of memory\n", stderr);
    if (failure_hook)
        failure_hook();
    _exit(STATUS_TROUBLE);
}

void *xcalloc(size_t count, size_t size)
{
    return xcheck(calloc(count ? count : 1, size));
}

void *xrealloc(void *old, size_t size)
{
    return xcheck(realloc(old, size ? size : 1));
}

void *xgrow(void *array, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if (array && (count & (count - 1)) != 0)
        return array;
    return xrealloc(array, (count ? 2 * count : 1) * size);
}

char *xstrdup(const char *text)
{
    return xcheck(strdup(text));
}

char *xvasprintf(const char *format, va_list args)
{
    char *text;

    return xcheck(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = xvasprintf(format, args);
    va_end(args);
    return text;
}

hwloc_bitmap_t xbitmap(hwloc_const_bitmap_t bits)
{
    return xcheck(bits ? hwloc_bitmap_dup(bits) : hwloc_bitmap_alloc());
}
