/* Prints how many times SIGUSR1 came, up to a second after the first. It makes
 * the file ready.PID once it listens. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void)
{
    struct timespec patience = {.tv_sec = 60};
    sigset_t wanted;
    char name[32];
    int count = 0;

    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
    snprintf(name, sizeof(name), "ready.%d", getpid());
    FILE *ready = fopen(name, "w");
    if (!ready || fclose(ready) != 0)
        return 1;
    for (; sigtimedwait(&wanted, NULL, &patience) > 0; count++)
        patience.tv_sec = 1;
    printf("signals=%d\n", count);
    return 0;
}
