/* Ending a whole job from one rank, without MPI. Not every launcher ends the
 * other ranks when one fails, so each is told through the exchange. */
#ifndef BINDCHECK_STOP_H
#define BINDCHECK_STOP_H

#include "watch/exchange.h"

/* Both of these leave the exchange. */

/* For the rank that called the stop: give the others time to see it, clear the
 * records away, and ask the launcher to exit with 'status'. */
void stop_lead(struct exchange *exchange, const struct launch *launch,
               int status);
/* For the others: wait for that, or the launcher would kill the leader
 * first. */
void stop_follow(struct exchange *exchange);

/* End the job because this rank cannot start. Of all ranks that do so, one
 * prints its message. */
void stop_refusing(const struct launch *launch, const char *dir, int status,
                   const struct errmsg *why);

#endif
