/* Words for NODE_OPTIONS. */
#pragma once

/* The option that has Node load @file, a path below nvx's prefix. The caller frees it. */
char *node_options_require(const char *file);
