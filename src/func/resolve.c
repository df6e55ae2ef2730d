/* Picks among a name's signatures as Pig's TypeCheckingExpVisitor does: by the cheapest casts. */
#include <fnmatch.h>

#include "func/registry.h"

/* A widening among plain numbers costs its number of steps, which is less than all of these. */
enum { COST_OF_BIG = 5, COST_OF_ANY_TYPE = 8, COST_OF_UNTYPED = 16, COST_OF_MISFIT = 1 << 20 };

static tr_kind parameter_kind(const tr_function *function, uint32_t index)
{
    return function->parameters[tr_min(index, function->parameter_count - 1)];
}

static bool is_big(tr_kind kind)
{
    return kind == TR_BIGINTEGER || kind == TR_BIGDECIMAL;
}

/* A bytearray prefers the widest plain number, which loses least, then text, and big numbers
 * last. */
static size_t untyped_cost(tr_kind parameter)
{
    if (parameter == TR_BYTEARRAY)
        return 0;
    if (tr_kind_is_number(parameter))
        return COST_OF_UNTYPED + (size_t)(TR_DOUBLE - parameter);
    if (parameter == TR_CHARARRAY)
        return 2 * (size_t)COST_OF_UNTYPED;
    return 2 * (size_t)COST_OF_UNTYPED + 1 + is_big(parameter);
}

static size_t widening_cost(tr_kind given, tr_kind parameter)
{
    if (tr_kind_is_number(given) && tr_kind_is_number(parameter) && given < parameter)
        return (size_t)(parameter - given);
    if (parameter == TR_BIGINTEGER && (given == TR_INT || given == TR_LONG))
        return COST_OF_BIG;
    if (parameter == TR_BIGDECIMAL && (tr_kind_is_number(given) || given == TR_BIGINTEGER))
        return COST_OF_BIG + 1;
    return COST_OF_MISFIT;
}

static bool is_same_kind(tr_kind given, tr_kind parameter)
{
    return given == parameter || (given == TR_ROW && parameter == TR_TUPLE);
}

static size_t argument_cost(tr_kind given, tr_kind parameter)
{
    if (is_same_kind(given, parameter))
        return 0;
    if (parameter == TR_DYNAMIC)
        return COST_OF_ANY_TYPE;
    if (tr_kind_is_untyped(given))
        return untyped_cost(parameter);
    return widening_cost(given, parameter);
}

/* The type that must fit a parameter, or NULL if an aggregate was given something else than a bag.
 * A tuple without fields has a null in first place, which is untyped. */
static const tr_type *supplied_type(const tr_function *function, const tr_type *argument)
{
    if (!function->aggregate)
        return argument;
    if (argument->kind != TR_BAG)
        return NULL;
    const tr_type *first = tr_type_field(tr_type_element(argument), 0);
    return first ? first : tr_type_of(TR_BYTEARRAY);
}

/* SIZE_MAX if the call does not fit. */
static size_t call_cost(const tr_function *function, const tr_call *call)
{
    if (call->argument_count < function->parameter_count ||
        (call->argument_count > function->parameter_count && !function->is_variadic))
        return SIZE_MAX;
    size_t total = 0;
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const tr_type *given = supplied_type(function, call->arguments[i].type);
        size_t cost = given ? argument_cost(given->kind, parameter_kind(function, i)) : SIZE_MAX;
        if (cost >= COST_OF_MISFIT)
            return SIZE_MAX;
        total += cost;
    }
    return total;
}

const char *tr_function_signature(tr_pool *pool, const tr_function *function)
{
    tr_text text = {0};
    for (uint32_t i = 0; i < function->parameter_count; i++) {
        tr_kind kind = function->parameters[i];
        tr_text_printf(pool, &text, "%s%s%s", i ? ", " : "", function->aggregate ? "bag of " : "",
                       kind == TR_DYNAMIC ? "any type" : tr_kind_name(kind));
    }
    return tr_pool_printf(pool, "(%s%s)", tr_text_get(&text), function->is_variadic ? ", ..." : "");
}

static tr_status fail_to_match(tr_task *task, tr_pool *pool, const char *name,
                               tr_overloads overloads, const tr_call *call)
{
    tr_text given = {0};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        tr_text_printf(pool, &given, "%s%s", i ? ", " : "",
                       tr_type_describe(pool, call->arguments[i].type));
    }
    tr_text accepted = {0};
    for (uint32_t i = 0; i < overloads.count; i++) {
        const char *separator = i + 1 == overloads.count ? " or " : ", ";
        tr_text_printf(pool, &accepted, "%s%s", i ? separator : "",
                       tr_function_signature(pool, overloads.items[i]));
    }
    return TR_FAIL_AT(task, call->position, "%s was given (%s), but takes %s", name,
                      tr_text_get(&given), tr_text_get(&accepted));
}

static tr_status fail_to_find(tr_task *task, const char *name, const tr_call *call)
{
    const char *short_name = tr_registry_short_name(name);
    if (fnmatch("HiveUD*F", short_name, 0) == 0)
        return TR_FAIL_AT(task, call->position, "%s is not supported: it needs Hive", short_name);
    if (fnmatch("Invoke*", short_name, 0) == 0 || strcmp(short_name, "GenericInvoker") == 0)
        return TR_FAIL_AT(task, call->position, "%s, which calls Java, is not supported yet",
                          short_name);
    if (strchr(short_name, '.'))
        return TR_FAIL_AT(task, call->position,
                          "%s is not built in, and running a user's function is not supported yet",
                          name);
    const char *similar = tr_registry_suggest(short_name);
    if (similar)
        return TR_FAIL_AT(task, call->position, "function %s is unknown; did you mean %s?", name,
                          similar);
    return TR_FAIL_AT(task, call->position, "function %s is unknown", name);
}

static tr_status bind_call(tr_task *task, tr_pool *pool, const tr_function *function, tr_call *call)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const tr_type *given = supplied_type(function, call->arguments[i].type);
        tr_kind parameter = parameter_kind(function, i);
        bool stays = parameter == TR_DYNAMIC || is_same_kind(given->kind, parameter);
        call->arguments[i].type = stays ? given : tr_type_of(parameter);
    }
    call->function = function;
    call->result = (tr_field){NULL, tr_type_of(function->result)};
    call->state = NULL;
    return function->bind ? function->bind(task, pool, call) : TR_OK;
}

tr_status tr_function_resolve(tr_task *task, tr_pool *pool, const char *name, tr_call *call)
{
    tr_overloads overloads = tr_registry_find(pool, name);
    if (overloads.count == 0)
        return fail_to_find(task, name, call);

    const tr_function *best = NULL;
    size_t best_cost = SIZE_MAX;
    for (uint32_t i = 0; i < overloads.count; i++) {
        size_t cost = call_cost(overloads.items[i], call);
        if (cost < best_cost) {
            best = overloads.items[i];
            best_cost = cost;
        }
    }
    if (!best)
        return fail_to_match(task, pool, name, overloads, call);
    return bind_call(task, pool, best, call);
}
