/* An OpenMP application that computes for two seconds. */
#include <omp.h>

int main(void)
{
    double end = omp_get_wtime() + 2;

#pragma omp parallel
    while (omp_get_wtime() < end)
        continue;
    return 0;
}
