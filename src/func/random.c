/* RANDOM, UniqueID and Assert: the calls that the planner must neither repeat, move nor drop.
 *
 * Where Pig has a sequence for each task, there is one here for each call and morsel. A morsel
 * therefore gets the same values whichever thread takes it. */
#include <errno.h>
#include <sys/random.h>

#include "base/hash.h"
#include "base/workers.h"
#include "data/number_print.h"
#include "func/builder.h"
#include "func/kernel.h"

/* The generator of java.util.Random, so that a seed gives the numbers that it gives in Pig. */
#define MULTIPLIER 0x5deece66dULL
#define STATE_MASK ((1ULL << 48) - 1)
enum { INCREMENT = 11, STATE_BITS = 48, HIGH_BITS = 26, LOW_BITS = 27 };

typedef struct sequence {
    uint64_t morsel;
    uint64_t state;
    bool is_started;
} sequence;

typedef struct generator {
    uint64_t seed;
    sequence *sequences; /* one for each thread, which alone touches it */
} generator;

/* Morsels count from 1, and Pig's tasks from 0. */
static uint64_t task_number(const tr_task *task)
{
    return task->morsel - (task->morsel > 0);
}

static sequence *sequence_in_hand(const tr_task *task, const generator *source, uint64_t start)
{
    sequence *own = &source->sequences[task->worker];
    if (!own->is_started || own->morsel != task->morsel)
        *own = (sequence){task->morsel, start, true};
    return own;
}

static void set_generator(tr_pool *pool, uint64_t seed, tr_call *call)
{
    generator source = {seed, TR_POOL_NEW(pool, sequence, TR_MAX_THREADS)};
    call->state = tr_pool_copy(pool, &source, sizeof source);
}

TR_INLINE uint64_t draw_bits(uint64_t *state, uint32_t bits)
{
    *state = *state * MULTIPLIER + INCREMENT;
    return (*state & STATE_MASK) >> (STATE_BITS - bits);
}

static tr_status draw(tr_task *task, const tr_call *call, const tr_vec *const *args, uint32_t count,
                      const tr_vec **out)
{
    (void)args;
    const generator *source = call->state;
    uint64_t number = task_number(task);
    uint64_t seed = number ? tr_hash_mix(tr_hash_mix(source->seed, 0), number) : source->seed;
    sequence *own = sequence_in_hand(task, source, seed ^ MULTIPLIER);

    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    uint64_t state = own->state;
    for (uint32_t row = 0; row < count; row++) {
        uint64_t high = draw_bits(&state, HIGH_BITS);
        uint64_t low = draw_bits(&state, LOW_BITS);
        result->doubles[row] = (double)(int64_t)(high << LOW_BITS | low) * 0x1p-53;
    }
    own->state = state;
    *out = result;
    return TR_OK;
}

static tr_status bind_random(tr_task *task, tr_pool *pool, tr_call *call)
{
    int64_t seed;
    if (call->options.count > 0) {
        TR_TRY(tr_call_integer_option(task, call, 0, INT64_MIN, INT64_MAX, &seed));
    } else if (getrandom(&seed, sizeof seed, 0) != sizeof seed) {
        return TR_FAIL_AT(task, call->position, "cannot seed RANDOM: %s", strerror(errno));
    }
    set_generator(pool, (uint64_t)seed, call);
    return TR_OK;
}

static tr_status unique_id(tr_task *task, const tr_call *call, const tr_vec *const *args,
                           uint32_t count, const tr_vec **out)
{
    (void)args;
    sequence *own = sequence_in_hand(task, call->state, 0);
    int64_t number = (int64_t)task_number(task);
    char prefix[2 * TR_NUMBER_BYTES] = {0};
    size_t prefix_length = (size_t)(tr_print_number(TR_LONG, &number, 0, prefix) - prefix);
    prefix[prefix_length++] = '-';

    tr_vec *result = TR_NEED(tr_vec_new(task, call->result.type, count));
    tr_builder builder = {.task = task};
    for (uint32_t row = 0; row < count; row++) {
        TR_TRY(tr_builder_add(&builder, prefix, prefix_length));
        TR_TRY(tr_builder_reserve(&builder, TR_NUMBER_BYTES));
        char *end = tr_print_number(TR_LONG, &own->state, 0, builder.bytes + builder.length);
        builder.length = (size_t)(end - builder.bytes);
        result->strs[row] = tr_builder_take(&builder);
        own->state++;
    }
    result->is_ascii = true;
    *out = result;
    return TR_OK;
}

static tr_status bind_unique_id(tr_task *task, tr_pool *pool, tr_call *call)
{
    (void)task;
    set_generator(pool, 0, call);
    call->result.name = "uniqueid";
    return TR_OK;
}

/* A null condition fails too, as in Pig. */
static tr_status check_assertion(tr_task *task, const tr_call *call, const tr_vec *const *args,
                                 uint32_t count, const tr_vec **out)
{
    *out = args[0];
    const uint8_t *violation = memchr(args[0]->booleans, 0, count);
    if (!violation)
        return TR_OK;
    uint32_t row = (uint32_t)(violation - args[0]->booleans);
    const char *remark = tr_vec_is_null(args[0], row) ? " (the condition is null)" : "";
    if (call->argument_count < 2 || tr_vec_is_null(args[1], row))
        return TR_FAIL_AT(task, call->position, "Assertion violated%s", remark);
    const tr_str *message = &args[1]->strs[row];
    return TR_FAIL_AT(task, call->position, "Assertion violated: %.*s%s",
                      (int)tr_min(message->length, TR_KIB), tr_str_bytes(message), remark);
}

const tr_function tr_random_functions[] = {
    {"RANDOM", "A number from 0 up to 1. A constructor argument is the seed.", .result = TR_DOUBLE,
     .is_random = true, .bind = bind_random, .evaluate = draw},
    {"UniqueID", "A text that differs for each row, such as 0-17.", .result = TR_CHARARRAY,
     .is_random = true, .bind = bind_unique_id, .evaluate = unique_id},
    {"Assert", "True; fails the run unless the condition holds.", TR_TAKES(TR_BOOLEAN),
     .result = TR_BOOLEAN, .is_random = true, .evaluate = check_assertion},
    {"Assert", "True; fails the run with a message unless the condition holds.",
     TR_TAKES(TR_BOOLEAN, TR_CHARARRAY), .result = TR_BOOLEAN, .is_random = true,
     .evaluate = check_assertion},
    {0},
};
