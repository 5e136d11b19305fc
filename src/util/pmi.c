#include "config.h"

#include "util/pmi.h"

#include "util/text.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

int pmi_socket(void)
{
    return text_to_int(getenv("PMI_FD"));
}

void pmi_tell(int fd, const char *line, int linger_ms)
{
    if (fd >= 0 && send(fd, line, strlen(line), MSG_NOSIGNAL) > 0)
        poll(NULL, 0, linger_ms);
}
