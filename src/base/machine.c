#include "base/machine.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

/* Reads up to two numbers from a file. A word such as "max", a negative number or a missing file
 * leaves SIZE_MAX. */
static void read_numbers(const char *folder, const char *name, size_t numbers[2])
{
    numbers[0] = numbers[1] = SIZE_MAX;
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, CGROUP_ROOT "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    for (int i = 0; i < 2 && rest && tr_is_digit(*rest); i++) {
        numbers[i] = strtoull(rest, &rest, 10);
        rest += *rest == ' ';
    }
    fclose(file);
}

static size_t read_number(const char *folder, const char *name)
{
    size_t numbers[2];
    read_numbers(folder, name, numbers);
    return numbers[0];
}

/* The lowest `limit_of` the process's version 2 cgroup and those above it. */
static size_t lowest_limit(size_t (*limit_of)(const char *folder))
{
    size_t lowest = limit_of("");
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return lowest;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file)) {
        if (strncmp(line, "0::", 3) != 0)
            continue;
        char *folder = line + 3;
        folder[strcspn(folder, "\n")] = '\0';
        while (strlen(folder) > 1 && strchr(folder, '/')) {
            lowest = tr_min(lowest, limit_of(folder));
            *strrchr(folder, '/') = '\0';
        }
    }
    fclose(file);
    return lowest;
}

static size_t cores_of_quota(size_t quota, size_t period)
{
    if (quota == SIZE_MAX || period == SIZE_MAX || period == 0)
        return SIZE_MAX;
    return (quota + period - 1) / period;
}

static size_t core_limit(const char *folder)
{
    size_t quota_and_period[2];
    read_numbers(folder, "cpu.max", quota_and_period);
    return cores_of_quota(quota_and_period[0], quota_and_period[1]);
}

static size_t memory_limit(const char *folder)
{
    return read_number(folder, "memory.max");
}

uint32_t tr_machine_core_count(void)
{
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? (size_t)CPU_COUNT(&allowed)
                       : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    size_t version1_limit = cores_of_quota(read_number("/cpu", "cpu.cfs_quota_us"),
                                           read_number("/cpu", "cpu.cfs_period_us"));
    return (uint32_t)tr_max(1, tr_min(count, tr_min(version1_limit, lowest_limit(core_limit))));
}

size_t tr_machine_memory_bytes(void)
{
    size_t installed = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    size_t version1_limit = read_number("/memory", "memory.limit_in_bytes");
    return tr_min(installed, tr_min(version1_limit, lowest_limit(memory_limit)));
}
