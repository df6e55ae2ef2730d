#include "func/regex_forms.h"

/* More would not fit the 64 KiB of a compiled pattern. */
enum { MAX_FORMS = 1024, MAX_FORM_BYTES = 4096 };

static const tr_strings too_many = {0};

tr_strings tr_forms_single(tr_pool *pool, const char *pattern)
{
    tr_strings forms = {0};
    TR_APPEND(pool, &forms, pattern);
    return forms;
}

tr_strings tr_forms_either(tr_pool *pool, tr_strings a, tr_strings b)
{
    if (!a.count || !b.count || a.count + b.count > MAX_FORMS)
        return too_many;
    tr_strings forms = {0};
    for (uint32_t i = 0; i < a.count; i++)
        TR_APPEND(pool, &forms, a.items[i]);
    for (uint32_t i = 0; i < b.count; i++)
        TR_APPEND(pool, &forms, b.items[i]);
    return forms;
}

tr_strings tr_forms_sequence(tr_pool *pool, tr_strings first, tr_strings second)
{
    if (first.count * second.count > MAX_FORMS)
        return too_many;
    tr_strings forms = {0};
    for (uint32_t i = 0; i < first.count; i++) {
        if (strlen(first.items[i]) > MAX_FORM_BYTES)
            return too_many;
        for (uint32_t j = 0; j < second.count; j++)
            TR_APPEND(pool, &forms, tr_pool_printf(pool, "%s%s", first.items[i], second.items[j]));
    }
    return forms;
}

static tr_strings repeat_exactly(tr_pool *pool, tr_strings forms, uint32_t times)
{
    if (forms.count == 1 && times > 0)
        return tr_forms_single(pool, tr_pool_printf(pool, "%s{%u}", forms.items[0], times));
    tr_strings repeated = tr_forms_single(pool, "");
    for (uint32_t i = 0; i < times && repeated.count; i++)
        repeated = tr_forms_sequence(pool, repeated, forms);
    return repeated;
}

tr_strings tr_forms_repeat(tr_pool *pool, tr_strings forms, uint32_t least, uint32_t most)
{
    if (!forms.count || most - least >= MAX_FORMS)
        return too_many;
    tr_strings all = repeat_exactly(pool, forms, least);
    for (uint32_t times = least + 1; times <= most && all.count; times++)
        all = tr_forms_either(pool, all, repeat_exactly(pool, forms, times));
    return all;
}

tr_strings tr_forms_group(tr_pool *pool, tr_strings forms)
{
    tr_strings grouped = {0};
    for (uint32_t i = 0; i < forms.count; i++)
        TR_APPEND(pool, &grouped, tr_pool_printf(pool, "(?:%s)", forms.items[i]));
    return grouped;
}

const char *tr_forms_print(tr_pool *pool, tr_strings forms)
{
    tr_text text = {0};
    for (uint32_t i = 0; i < forms.count; i++)
        tr_text_printf(pool, &text, "%s%s", i ? "|" : "", forms.items[i]);
    return tr_text_get(&text);
}
