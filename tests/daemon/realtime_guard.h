/* Between these two calls, the process aborts if the calling thread allocates, frees, locks or
 * waits, in any library. */
#pragma once

void realtime_guard_enter(void);
void realtime_guard_leave(void);
