/* The exit statuses, from the mildest. */
#ifndef BINDCHECK_STATUS_H
#define BINDCHECK_STATUS_H

enum status { STATUS_PASSED, STATUS_FAILED, STATUS_TROUBLE };

#endif
