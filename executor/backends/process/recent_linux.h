// What the sandbox uses of Linux 5, for a build with the headers of an old system, such as a
// release's. The numbers of these calls are the same on every architecture.
#pragma once

#include <linux/seccomp.h>
#include <sys/syscall.h>

#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#ifndef SYS_mount_setattr
#define SYS_mount_setattr 442
#endif
#ifndef SYS_landlock_create_ruleset
#define SYS_landlock_create_ruleset 444
#define SYS_landlock_add_rule 445
#define SYS_landlock_restrict_self 446
#endif

#ifndef SECCOMP_FILTER_FLAG_NEW_LISTENER
#define SECCOMP_FILTER_FLAG_NEW_LISTENER (1UL << 3U)
// Each holds the size of its argument: 80 and 24 bytes.
#define SECCOMP_IOCTL_NOTIF_RECV 0xC0502100U
#define SECCOMP_IOCTL_NOTIF_SEND 0xC0182101U
#endif
