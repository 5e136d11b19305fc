/* The policy that a command judges by, put together from its sources. */
#ifndef BINDCHECK_INTENT_H
#define BINDCHECK_INTENT_H

#include "cli/options.h"

/* Start from the site's default file, unless --policy replaces it, and add the
 * options. Even on failure, the caller frees 'policy'. */
int intent_for_job(struct policy *policy, const struct options *options,
                   struct errmsg *err);

/* Start from the policy that a report saved, in 'policy', instead. --expect
 * replaces its expectations, and --policy its ignore and fail-on as well. */
int intent_for_report(struct policy *policy, const struct options *options,
                      struct errmsg *err);

#endif
