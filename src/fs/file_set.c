#include "fs/file_set.h"

#include "base/hash.h"
#include "base/workers.h"
#include "fs/compress.h"

#define MOST_HELD_BYTES (256 * TR_MIB)

enum { FIRST_SLOT_COUNT = 64 };

struct tr_set_file {
    tr_buffer held;
    size_t name_length;
    char name[];
};

static size_t bytes_of_file(size_t name_length)
{
    return sizeof(tr_set_file) + name_length + 1;
}

/* The slot that has the file, or the empty one that is to take it. */
static tr_set_file **find_slot(const tr_file_set *set, const char *name, size_t length)
{
    for (size_t place = tr_hash_bytes(name, length);; place++) {
        tr_set_file **slot = &set->slots[place & (set->slot_count - 1)];
        if (!*slot || ((*slot)->name_length == length && memcmp((*slot)->name, name, length) == 0))
            return slot;
    }
}

static size_t bytes_of_slots(size_t count)
{
    return count * sizeof(tr_set_file *);
}

static tr_status grow(tr_file_set *set)
{
    tr_file_set old = *set;
    size_t count = tr_max(2 * old.slot_count, FIRST_SLOT_COUNT);
    set->slots = TR_NEED(tr_block_new(set->budget, bytes_of_slots(count)));
    set->slot_count = count;
    memset(set->slots, 0, bytes_of_slots(count));
    for (size_t i = 0; i < old.slot_count; i++) {
        if (old.slots[i])
            *find_slot(set, old.slots[i]->name, old.slots[i]->name_length) = old.slots[i];
    }
    tr_block_free(set->budget, old.slots, bytes_of_slots(old.slot_count));
    return TR_OK;
}

static tr_status find_file(tr_file_set *set, const char *name, size_t length, tr_set_file **out)
{
    if (2 * set->file_count >= set->slot_count)
        TR_TRY(grow(set));
    tr_set_file **slot = find_slot(set, name, length);
    if (!*slot) {
        tr_set_file *file = TR_NEED(tr_block_new(set->budget, bytes_of_file(length)));
        file->held = tr_buffer_make(set->budget);
        file->name_length = length;
        *(char *)mempcpy(file->name, name, length) = '\0';
        *slot = file;
        set->file_count++;
        set->held_bytes += bytes_of_file(length) + TR_PADDING_BYTES;
    }
    *out = *slot;
    return TR_OK;
}

static tr_status write_file(tr_task *task, const tr_file_set *set, tr_set_file *file)
{
    if (!file || file->held.length == 0)
        return TR_OK;
    tr_buffer compressed = tr_buffer_make(set->budget);
    const tr_buffer *content = &file->held;
    tr_status status = TR_OK;
    if (set->codec != TR_CODEC_NONE) {
        status = tr_compress(task, set->codec, content->bytes, content->length, &compressed);
        content = &compressed;
    }
    if (status == TR_OK)
        status = tr_output_append(task, set->output, file->name, content->bytes, content->length);
    tr_buffer_clear(&compressed);
    file->held.length = 0;
    return status;
}

static tr_status make_room(tr_task *task, tr_file_set *set)
{
    for (size_t i = 0; i < set->slot_count; i++)
        TR_TRY(write_file(task, set, set->slots[i]));
    tr_file_set_clear(set);
    return TR_OK;
}

tr_status tr_file_set_add(tr_task *task, tr_file_set *set, const tr_buffer *records)
{
    size_t most_held_bytes = tr_min(MOST_HELD_BYTES, set->budget->limit_bytes / 8);
    for (size_t done = 0; done < records->length;) {
        tr_file_record record;
        memcpy(&record, records->bytes + done, sizeof record);
        const char *name = records->bytes + done + sizeof record;
        done += sizeof record + record.name_length + record.length;

        tr_set_file *file;
        TR_TRY(find_file(set, name, record.name_length, &file));
        size_t capacity_before = file->held.capacity;
        TR_TRY(tr_buffer_append(&file->held, name + record.name_length, record.length));
        set->held_bytes += file->held.capacity - capacity_before;
        if (file->held.length >= TR_COMPRESSED_PIECE_BYTES)
            TR_TRY(write_file(task, set, file));
        if (set->held_bytes > most_held_bytes)
            TR_TRY(make_room(task, set));
    }
    return TR_OK;
}

typedef struct finishing {
    const tr_file_set *set;
    tr_position position;
} finishing;

static tr_status write_slot(tr_task *task, void *context, size_t index)
{
    const finishing *job = context;
    task->position = job->position;
    return write_file(task, job->set, job->set->slots[index]);
}

tr_status tr_file_set_finish(tr_task *task, tr_file_set *set)
{
    /* Files are created under one lock, so only compression gains from threads. */
    if (set->codec == TR_CODEC_NONE)
        return make_room(task, set);
    finishing job = {set, task->position};
    return tr_workers_run(task, set->slot_count, set->held_bytes, write_slot, &job);
}

void tr_file_set_clear(tr_file_set *set)
{
    for (size_t i = 0; i < set->slot_count; i++) {
        tr_set_file *file = set->slots[i];
        if (file) {
            tr_buffer_clear(&file->held);
            tr_block_free(set->budget, file, bytes_of_file(file->name_length));
        }
    }
    tr_block_free(set->budget, set->slots, bytes_of_slots(set->slot_count));
    *set = tr_file_set_make(set->budget, set->output, set->codec);
}
