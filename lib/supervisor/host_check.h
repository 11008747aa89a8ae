/* What the host must offer for any sandbox. See sandbox_check_host(). */
#pragma once

#include <sys/resource.h>

/* The limit on open files that nvx was started with, if it has raised it; else zero. */
struct rlimit host_check_callers_files(void);
