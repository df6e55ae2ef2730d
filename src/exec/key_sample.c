#include "exec/key_sample.h"

#include "base/hash.h"
#include "base/workers.h"

enum { MOST_SAMPLES = 4096, LEAST_SAMPLES = 256, LEVEL_COUNT = 64 };

typedef struct sampled {
    char *key;
    uint32_t bytes;
    uint32_t level;
} sampled;

struct tr_sample_worker {
    alignas(TR_CACHE_LINE_BYTES) tr_arena arena;
    tr_buffer rows; /* of `sampled` */
    uint32_t level; /* the lowest that it still takes */
    uint64_t morsel;
    uint64_t batch_count; /* in that morsel */
    size_t row_count;
};

tr_key_sample tr_key_sample_make(tr_task *task, tr_pool *pool, const tr_layout *key,
                                 const tr_layout *values)
{
    uint32_t count = tr_workers_count(task);
    size_t affordable = task->budget->limit_bytes / count / (8 * TR_KIB);
    tr_key_sample sample = {key, values, tr_max(LEAST_SAMPLES, tr_min(affordable, MOST_SAMPLES)),
                            TR_PER_WORKER(task, pool, tr_sample_worker), count};
    for (uint32_t i = 0; i < count; i++)
        sample.workers[i] = (tr_sample_worker){.arena = tr_arena_make(task->budget),
                                               .rows = tr_buffer_make(task->budget)};
    return sample;
}

void tr_key_sample_clear(tr_key_sample *sample)
{
    for (uint32_t i = 0; i < sample->worker_count; i++) {
        tr_arena_clear(&sample->workers[i].arena);
        tr_buffer_clear(&sample->workers[i].rows);
    }
}

static size_t count_of(const tr_sample_worker *own)
{
    return own->rows.length / sizeof(sampled);
}

static tr_status raise_level(const tr_key_sample *sample, tr_sample_worker *own)
{
    sampled *rows = (sampled *)own->rows.bytes;
    tr_arena fresh = tr_arena_make(own->arena.budget);
    tr_status status = TR_OK;
    size_t kept = 0;
    own->level++;
    for (size_t i = 0; i < count_of(own) && status == TR_OK; i++) {
        if (rows[i].level < own->level)
            continue;
        rows[kept] = rows[i];
        status = tr_key_copy(&fresh, sample->key, rows[i].key, &rows[kept++].key);
    }
    own->rows.length = kept * sizeof *rows;
    tr_arena_clear(&own->arena);
    own->arena = fresh;
    return status;
}

tr_status tr_key_sample_add(tr_task *task, tr_key_sample *sample, tr_keys rows,
                            const uint8_t *has_null_key, bool has_values)
{
    tr_sample_worker *own = &sample->workers[task->worker];
    own->batch_count = own->morsel == task->morsel ? own->batch_count + 1 : 0;
    own->morsel = task->morsel;
    own->row_count += rows.count;
    uint64_t offset = tr_hash_mix(tr_hash_mix(1, own->morsel), own->batch_count);
    uint64_t stride = (uint64_t)1 << own->level;
    for (uint64_t i = -offset & (stride - 1); i < rows.count; i += stride) {
        if (has_null_key && has_null_key[i])
            continue;
        const char *record = rows.records[i];
        size_t bytes = has_values
                           ? tr_record_bytes(sample->key, sample->values, record)
                           : sample->values->end + tr_layout_string_bytes(sample->key, record);
        sampled row = {.bytes = (uint32_t)tr_min(bytes, UINT32_MAX),
                       .level = (uint32_t)__builtin_ctzll((offset + i) | 1ULL << 62)};
        TR_TRY(tr_key_copy(&own->arena, sample->key, record, &row.key));
        TR_TRY(tr_buffer_append(&own->rows, &row, sizeof row));
    }
    /* Very long keys make for a smaller sample. */
    size_t most_bytes = task->budget->limit_bytes / 32 / sample->worker_count;
    while (count_of(own) > sample->most_count ||
           (own->arena.held_bytes > most_bytes && count_of(own) > 1))
        TR_TRY(raise_level(sample, own));
    return TR_OK;
}

/* Gives the level, and how many rows have at least that. */
static uint32_t choose_level(const tr_key_sample *sample, size_t *count)
{
    size_t counts[LEVEL_COUNT] = {0};
    uint32_t least = 0;
    *count = 0;
    for (const tr_sample_worker *own = sample->workers;
         own < sample->workers + sample->worker_count; own++) {
        least = (uint32_t)tr_max(least, own->level);
        *count += count_of(own);
        for (size_t i = 0; i < count_of(own); i++)
            counts[((const sampled *)own->rows.bytes)[i].level]++;
    }
    uint32_t level = 0;
    while (level < least || *count > sample->most_count)
        *count -= counts[level++];
    return level;
}

tr_status tr_key_sample_finish(tr_task *task, const tr_key_sample *sample, tr_sampled_rows *out)
{
    size_t count;
    uint32_t level = choose_level(sample, &count);
    char **keys = TR_SCRATCH(task, char *, count);
    *out =
        (tr_sampled_rows){.bytes = TR_SCRATCH(task, size_t, count), .weight = (size_t)1 << level};
    uint32_t listed = 0;
    for (const tr_sample_worker *own = sample->workers;
         own < sample->workers + sample->worker_count; own++) {
        const sampled *rows = (const sampled *)own->rows.bytes;
        out->row_count += own->row_count;
        for (size_t i = 0; i < count_of(own); i++) {
            if (rows[i].level < level)
                continue;
            keys[listed] = rows[i].key;
            out->bytes[listed++] = rows[i].bytes;
        }
    }
    return tr_keys_hash(task, sample->key, keys, listed, &out->keys);
}
