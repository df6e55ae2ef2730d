/* What this process may use of the machine, with affinity and cgroup limits counted. */
#pragma once

#include "base/compiler.h"

uint32_t tr_machine_core_count(void);
size_t tr_machine_memory_bytes(void);
