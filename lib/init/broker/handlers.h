/* The broker's answer to each kind of call. Results are as in call.h. */
#pragma once

#include "lib/init/broker/call.h"

int unix_socket(const struct call *call);
int unix_bind(const struct call *call, const struct socket_address *address);
int unix_connect(const struct call *call, const struct socket_address *address);

int tcp_socket(const struct call *call);
int tcp_listen(const struct call *call);
int tcp_connect(const struct call *call, const struct socket_address *address);

int mode_of_path(const struct call *call);
int mode_of_path_at(const struct call *call);
int mode_of_descriptor(const struct call *call);

/* Whether @call changes a file by its name. */
bool writes_include(const struct call *call);

/* Tell the supervisor if the plan forbids that change. */
int writes_check(const struct call *call);

int process_kill(const struct call *call);

/* For a call that acts on the process in its first argument, or in its second. */
int process_in_first(const struct call *call);
int process_in_second(const struct call *call);
