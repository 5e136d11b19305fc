/* Keeps Open MPI from spending its start-up on fabrics that are not there. */
#ifndef BINDCHECK_OPENMPI_H
#define BINDCHECK_OPENMPI_H

/* Extend its lists of excluded components, given the path of its library. This
 * does nothing if anyone chose a component, or if we cannot be sure of having
 * seen every setting. */
void openmpi_trim(const char *library);

#endif
