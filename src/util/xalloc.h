/* Allocation that cannot fail. Running out of memory ends the process with
 * status 2, after the hook has had its chance to end the rest of the job. */
#ifndef BINDCHECK_XALLOC_H
#define BINDCHECK_XALLOC_H

#include <hwloc.h>
#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define PRINTF_LIKE(fmt, first) __attribute__((format(printf, fmt, first)))

/* Add 'value' to a heap array that only ever grew through this macro. */
#define APPEND(array, count, value)                                            \
    do {                                                                       \
        (array) = xgrow((array), (size_t)(count), sizeof(*(array)));           \
        (array)[(count)] = (value);                                            \
        (count)++;                                                             \
    } while (0)

/* The same, if 'position' is just past the end: a dict has numbered a new
 * key. */
#define APPEND_IF_NEW(array, count, position, value)                           \
    do {                                                                       \
        if (!(array) || (position) == (count))                                 \
            APPEND(array, count, value);                                       \
    } while (0)

void xalloc_set_failure_hook(void (*hook)(void));

/* Return 'pointer', the result of some library's allocator, unless NULL. */
void *xcheck(void *pointer) __attribute__((returns_nonnull));

void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *old, size_t size) __attribute__((returns_nonnull));
void *xgrow(void *array, size_t count, size_t size)
    __attribute__((returns_nonnull));
char *xstrdup(const char *text);
char *xasprintf(const char *format, ...) PRINTF_LIKE(1, 2);
char *xvasprintf(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* A copy of 'bits', or an empty bitmap if it is NULL. */
hwloc_bitmap_t xbitmap(hwloc_const_bitmap_t bits);

#endif
