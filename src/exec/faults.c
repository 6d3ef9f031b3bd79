#include "exec/faults.h"

#include <stdlib.h>

#include "codegen/handwritten.h"
#include "core/buffer.h"
#include "graph/checks.h"

// Kernels write it from every stream with no order among them, since each entry stands alone.
typedef struct ga_faults {
    ga_view *log;
    atomic_bool expected; // kernels that check have been issued since the last report of all
    _Atomic uint32_t reported[GA_FAULT_ENTRIES];
} faults;

static void destroy(faults *f) {
    if (f) ga_release(f->log);
    free(f);
}

// Lends so many entries that hold 0; NULL on failure.
static ga_view *new_entries(dim_t count) {
    static const uint32_t zeros[GA_FAULT_ENTRIES];
    ga_buffer *buffer = ga_defer(ga_buffer_new(GA_WORK, count, sizeof *zeros));
    ga_region all = ga_packed_region(u32, GA_SHAPE(count));
    ga_view *view = ga_defer(ga_view_new(buffer, &all, false));
    if (ga_failed()) return NULL;
    ga_write_bytes(view, zeros, count * sizeof *zeros, afHost);
    // Reading waits for the zeros, which other streams will not.
    ga_read_bytes(&(uint32_t){0}, view, sizeof *zeros);
    return view;
}

ga_buffer *ga_fault_log(void) {
    ga_context *context = ga_current();
    if (!context) return NULL;
    if (context->faults) return context->faults->log->buffer;
    faults *none = NULL, *fresh = ga_alloc(sizeof *fresh);
    if (!fresh) return NULL;
    fresh->log = ga_retain(new_entries(GA_FAULT_ENTRIES));
    if (ga_failed() || !atomic_compare_exchange_strong(&context->faults, &none, fresh)) destroy(fresh);
    return ga_failed() ? NULL : context->faults->log->buffer;
}

void ga_expect_faults(void) {
    faults *f = ga_call.context->faults;
    if (!f->expected) f->expected = true;
}

static const ga_primitive forwarding = {"forward_fault.cl", u32, .outputs = 2, .numbers = 1};

ga_view *ga_new_fault_cell(void) {
    ga_prepare_primitive(&forwarding);
    return new_entries(1);
}

void ga_forward_fault(const ga_view *cell, uint32_t check) {
    const ga_buffer *log = ga_fault_log();
    if (!log) return;
    ga_operand operands[] = {{log->memory, u32, .offset = ga_fault_entry(check)},
                             {cell->buffer->memory, u32, .offset = 0}};
    ga_launch_primitive(&forwarding, 1, operands, &(dim_t){check});
}

// A null `checks` stands for all.
static void report(faults *f, const ga_checks *checks) {
    static const char *const names[GA_CHECKERS] = {[GA_INDEXING] = "af_index_gen",
                                                   [GA_ASSIGNING] = "af_assign_gen",
                                                   [GA_SCATTERING] = "afx_scatter",
                                                   [GA_SLICING_AT] = "afx_slice_at",
                                                   [GA_ASSIGNING_AT] = "afx_assign_at",
                                                   [GA_GETTING] =
                                                       "afx_get, afx_gather or afx_take_along_axis",
                                                   [GA_SETTING] = "afx_set"};
    size_t mark = ga_scope();
    uint32_t *numbers = ga_scratch(GA_FAULT_ENTRIES * sizeof *numbers), oldest = 0;
    ga_read_bytes(numbers, f->log, GA_FAULT_ENTRIES * sizeof *numbers);
    for (int i = 0; i < GA_FAULT_ENTRIES && !ga_failed(); i++) {
        uint32_t number = numbers[i];
        if (!number || (checks && !ga_names_check(*checks, number)) ||
            atomic_exchange(&f->reported[i], number) == number)
            continue;
        if (!oldest || (int32_t)(number - oldest) < 0) oldest = number;
    }
    ga_scope_end(mark, NULL);
    if (oldest)
        ga_fail(AF_ERR_SIZE, "an earlier %s was given an array that holds a position out of range",
                names[oldest % GA_CHECKERS]);
}

void ga_report_faults_of(ga_array *x) {
    if (!x->checks.residues || x->checked || !x->context->faults) return;
    size_t mark = ga_scope();
    ga_context *outer = ga_switch(x->context);
    ga_view *view = ga_pin(x);
    if (view) ga_order_read(&view->buffer->marks);
    report(x->context->faults, &x->checks);
    x->checked = !ga_failed();
    ga_switch(outer);
    ga_scope_end(mark, NULL);
}

void ga_report_faults(ga_context *context) {
    faults *f = context->faults;
    if (!f || !f->expected || !ga_driver_try_enter(context)) return;
    ga_driver_leave(context);
    if (atomic_exchange(&f->expected, false)) report(f, NULL);
}

void ga_drop_fault_log(ga_context *context) { destroy(atomic_exchange(&context->faults, NULL)); }
