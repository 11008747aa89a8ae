/* What the host must offer for any sandbox. See sandbox_check_host(). */
#pragma once

/* Give this process the limit on open files that nvx was started with. */
void host_restore_limits(void);
