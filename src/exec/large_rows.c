#include "exec/large_rows.h"

#include "data/list.h"
#include "data/text_print.h"
#include "exec/eval.h"
#include "exec/eval_large.h"

typedef struct printing {
    const tr_type *element;
    tr_text_sink sink;
    bool has_started;
} printing;

static tr_status put(tr_task *task, tr_text_sink sink, const char *text)
{
    return sink.accept(task, sink.context, text, strlen(text));
}

static tr_status put_value(tr_task *task, tr_text_sink sink, const tr_str *text)
{
    return sink.accept(task, sink.context, tr_str_bytes(text), text->length);
}

static tr_status print_elements(tr_task *task, void *context, tr_batch *batch)
{
    printing *job = context;
    const tr_vec *texts;
    TR_TRY(tr_batch_as_tuples(task, batch, job->element, &texts));
    TR_TRY(tr_print_values(task, texts, &texts));
    for (uint32_t i = 0; i < texts->count; i++, job->has_started = true) {
        TR_TRY(put(task, job->sink, job->has_started ? "," : ""));
        TR_TRY(put_value(task, job->sink, &texts->strs[i]));
    }
    return TR_OK;
}

static tr_status print_bag(tr_task *task, const tr_large_bag *bag, tr_text_sink sink)
{
    printing job = {tr_type_element(bag->type), sink, false};
    TR_TRY(put(task, sink, "{"));
    TR_TRY(bag->read(task, bag->source, (tr_batch_sink){print_elements, &job}));
    return put(task, sink, "}");
}

tr_status tr_print_large_rows(tr_task *task, tr_exprs fields, tr_batch *batch, tr_line_style style,
                              tr_text_sink sink)
{
    tr_large_bag **bags = TR_SCRATCH_ZEROED(task, tr_large_bag *, fields.count);
    const tr_vec **texts = TR_SCRATCH(task, const tr_vec *, fields.count);
    for (uint32_t i = 0; i < fields.count; i++) {
        if (tr_is_large_bag(fields.items[i], batch)) {
            TR_TRY(tr_eval_large_bag(task, fields.items[i], batch, &bags[i]));
        } else {
            TR_TRY(tr_eval(task, fields.items[i], batch, &texts[i]));
            TR_TRY(tr_print_values(task, texts[i], &texts[i]));
        }
    }
    for (uint32_t row = 0; row < batch->row_count; row++) {
        TR_TRY(put(task, sink, style.opening));
        for (uint32_t i = 0; i < fields.count; i++) {
            TR_TRY(sink.accept(task, sink.context, style.delimiter.bytes,
                               i ? style.delimiter.length : 0));
            TR_TRY(bags[i] ? print_bag(task, bags[i], sink)
                           : put_value(task, sink, &texts[i]->strs[row]));
        }
        TR_TRY(put(task, sink, style.closing));
    }
    return TR_OK;
}
