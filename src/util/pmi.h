/* A last word to a launcher such as Hydra, past any MPI library. */
#ifndef BINDCHECK_PMI_H
#define BINDCHECK_PMI_H

/* Hydra drops what is still on its way to stderr once it is told to abort, so a
 * rank that has explained itself waits this long first. */
enum { PMI_FORWARDING_MS = 250 };

/* The socket that the launcher left for this rank, or -1. */
int pmi_socket(void);

/* Send a line of the PMI-1 protocol, and give the launcher time to act on it.
 * It accepts a socket of -1, and is safe in a signal handler. */
void pmi_tell(int fd, const char *line, int linger_ms);

#endif
