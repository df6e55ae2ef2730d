#include "base/workers.h"

#define NO_MORSEL UINT64_MAX
#define LEAST_PARALLEL_BYTES (128 * TR_KIB)

typedef struct worker {
    tr_task own_task; /* unused by worker 0 */
    tr_task *task;
    pthread_t thread;
    uint64_t morsel_in_hand;
} worker;

/* `lock` guards every field that changes. */
struct tr_workers {
    pthread_mutex_t lock;
    pthread_cond_t work_offered;
    pthread_cond_t morsel_done;
    uint32_t thread_count;
    uint32_t started_count;
    bool is_closing;
    uint64_t first_number;

    tr_morsel_work *work;
    void *context;
    bool is_shared;
    uint64_t first_morsel;
    uint64_t next_morsel;
    uint64_t end_morsel;
    uint32_t busy_count;

    atomic_bool has_failed;
    tr_status failure;
    uint64_t failed_morsel;
    tr_error error;

    worker members[];
};

static size_t pool_bytes(uint32_t thread_count)
{
    return sizeof(tr_workers) + thread_count * sizeof(worker);
}

static void note_result(tr_workers *workers, const tr_task *task, tr_status status)
{
    if (status == TR_OK)
        return;
    workers->end_morsel = workers->next_morsel;
    if (status == TR_STOPPED || (workers->has_failed && workers->failed_morsel < task->morsel))
        return;
    workers->has_failed = true;
    workers->failure = status;
    workers->failed_morsel = task->morsel;
    workers->error = task->error;
    if (status == TR_NO_MEMORY)
        workers->error.position = task->position;
}

/* Called with the lock held, which is dropped while a morsel runs. */
static void do_morsels(tr_workers *workers, worker *self)
{
    tr_task *task = self->task;
    while (workers->next_morsel < workers->end_morsel) {
        task->morsel = self->morsel_in_hand = workers->next_morsel++;
        size_t index = task->morsel - workers->first_morsel;
        workers->busy_count++;
        pthread_mutex_unlock(&workers->lock);

        tr_arena_mark mark = tr_arena_here(&task->scratch);
        task->is_in_morsel = true;
        tr_status status = workers->work(task, workers->context, index);
        task->is_in_morsel = false;
        tr_arena_release(&task->scratch, mark);

        pthread_mutex_lock(&workers->lock);
        workers->busy_count--;
        self->morsel_in_hand = NO_MORSEL;
        note_result(workers, task, status);
        pthread_cond_broadcast(&workers->morsel_done);
    }
}

static void *serve(void *argument)
{
    worker *self = argument;
    tr_workers *workers = self->task->workers;
    pthread_mutex_lock(&workers->lock);
    for (;;) {
        if (workers->is_shared)
            do_morsels(workers, self);
        if (workers->is_closing)
            break;
        pthread_cond_wait(&workers->work_offered, &workers->lock);
    }
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static bool start_thread(void *(*work)(void *), void *context, pthread_t *thread)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, TR_STACK_BYTES);
    bool is_started = pthread_create(thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    return is_started;
}

bool tr_run_on_large_stack(void *(*work)(void *), void *context)
{
    pthread_t thread;
    return start_thread(work, context, &thread) && pthread_join(thread, NULL) == 0;
}

/* A thread that cannot start is no error: the others do its share. */
static void start_threads(tr_workers *workers, tr_budget *budget, size_t wanted_count)
{
    while (workers->started_count < tr_min(wanted_count, workers->thread_count)) {
        worker *member = &workers->members[workers->started_count];
        *member = (worker){.task = &member->own_task, .morsel_in_hand = NO_MORSEL};
        member->task->scratch = tr_arena_make(budget);
        member->task->budget = budget;
        member->task->workers = workers;
        member->task->worker = workers->started_count;
        if (!start_thread(serve, member, &member->thread))
            return;
        workers->started_count++;
    }
}

tr_status tr_workers_start(tr_task *owner, uint32_t thread_count)
{
    tr_workers *workers = TR_NEED(tr_block_new(owner->budget, pool_bytes(thread_count)));
    *workers = (tr_workers){.thread_count = thread_count, .started_count = 1};
    workers->first_number = workers->next_morsel = workers->end_morsel = owner->morsel + 1;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->work_offered, NULL);
    pthread_cond_init(&workers->morsel_done, NULL);
    workers->members[0].task = owner;
    workers->members[0].morsel_in_hand = NO_MORSEL;
    owner->workers = workers;
    return TR_OK;
}

void tr_workers_stop(tr_task *owner)
{
    tr_workers *workers = owner->workers;
    pthread_mutex_lock(&workers->lock);
    workers->is_closing = true;
    pthread_cond_broadcast(&workers->work_offered);
    pthread_mutex_unlock(&workers->lock);
    for (uint32_t i = 1; i < workers->started_count; i++) {
        worker *member = &workers->members[i];
        pthread_join(member->thread, NULL);
        tr_task_take_warnings(owner, member->task);
        tr_task_take_counters(owner, member->task);
        tr_arena_clear(&member->task->scratch);
    }
    pthread_cond_destroy(&workers->morsel_done);
    pthread_cond_destroy(&workers->work_offered);
    pthread_mutex_destroy(&workers->lock);
    owner->morsel = workers->next_morsel;
    tr_block_free(owner->budget, workers, pool_bytes(workers->thread_count));
    owner->workers = NULL;
}

uint32_t tr_workers_count(const tr_task *task)
{
    return task->workers ? task->workers->thread_count : 1;
}

static tr_status run_alone(tr_task *task, size_t count, tr_morsel_work *work, void *context)
{
    tr_status status = TR_OK;
    tr_arena_mark mark = tr_arena_here(&task->scratch);
    for (size_t index = 0; index < count && status == TR_OK; index++) {
        status = work(task, context, index);
        tr_arena_release(&task->scratch, mark);
    }
    return status == TR_STOPPED ? TR_OK : status;
}

void *tr_per_worker(const tr_task *task, tr_pool *pool, size_t bytes)
{
    char *memory = tr_pool_take(pool, bytes * tr_workers_count(task) + TR_CACHE_LINE_BYTES);
    return memory + (-(uintptr_t)memory & (TR_CACHE_LINE_BYTES - 1));
}

tr_status tr_workers_run(tr_task *owner, size_t count, size_t work_bytes, tr_morsel_work *work,
                         void *context)
{
    tr_workers *workers = owner->workers;
    if (!workers || owner->is_in_morsel)
        return run_alone(owner, count, work, context);
    pthread_mutex_lock(&workers->lock);
    assert(workers->busy_count == 0);
    workers->work = work;
    workers->context = context;
    workers->first_morsel = workers->next_morsel;
    workers->end_morsel = workers->first_morsel + count;
    workers->has_failed = false;
    workers->is_shared = count > 1 && work_bytes >= LEAST_PARALLEL_BYTES;
    if (workers->is_shared) {
        start_threads(workers, owner->budget, count);
        pthread_cond_broadcast(&workers->work_offered);
    }
    do_morsels(workers, &workers->members[0]);
    while (workers->busy_count > 0)
        pthread_cond_wait(&workers->morsel_done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);

    if (!workers->has_failed)
        return TR_OK;
    owner->error = workers->error;
    owner->position = workers->error.position;
    return workers->failure;
}

void tr_workers_renumber(tr_task *owner)
{
    tr_workers *workers = owner->workers;
    pthread_mutex_lock(&workers->lock);
    workers->next_morsel = workers->end_morsel = workers->first_number;
    pthread_mutex_unlock(&workers->lock);
}

static uint64_t oldest_other(const tr_workers *workers, const tr_task *task)
{
    uint64_t oldest = workers->next_morsel;
    for (uint32_t i = 0; i < workers->started_count; i++) {
        if (i != task->worker)
            oldest = tr_min(oldest, workers->members[i].morsel_in_hand);
    }
    return oldest;
}

uint64_t tr_workers_oldest_other(const tr_task *task)
{
    pthread_mutex_lock(&task->workers->lock);
    uint64_t oldest = oldest_other(task->workers, task);
    pthread_mutex_unlock(&task->workers->lock);
    return oldest;
}

tr_status tr_workers_wait_turn(tr_task *task)
{
    tr_workers *workers = task->workers;
    pthread_mutex_lock(&workers->lock);
    while (!workers->has_failed && oldest_other(workers, task) < task->morsel)
        pthread_cond_wait(&workers->morsel_done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    return workers->has_failed ? TR_STOPPED : TR_OK;
}

bool tr_workers_failed(const tr_task *task)
{
    return atomic_load_explicit(&task->workers->has_failed, memory_order_relaxed);
}
