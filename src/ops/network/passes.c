#include "ops/network/passes.h"

#include <stdio.h>

#include "core/item.h"
#include "core/lease.h"
#include "core/primitives.h"
#include "graph/maps.h"
#include "graph/opaque.h"

enum { OUT, OUT_LOG_SUMS, OWN, OTHER, OWN_SECOND, OTHER_SECOND, MASK, LOG_SUMS, MEANS, OPERANDS };
enum { OUTPUTS = OWN, NUMBERS = sizeof(ga_attention_sizes) / sizeof(dim_t) };

// Kernels.

enum {
    MOST_PANELS = 4, // with more, a thread's sums outnumber its registers
    MOST_ACROSS = 16,
    MOST_EACH = 4,
    SUM_BYTES = 256, // of a thread's sums in registers
};

static int out_features(const ga_attention_form *form) {
    return ga_sums_seconds(form->pass) ? form->second_features : form->features;
}

static ga_primitive primitive(const char *file, const ga_attention_form *form, const char *const names[3],
                              const int values[3]) {
    ga_primitive kernel = {file, ga_types[form->type].compute, OUTPUTS, OPERANDS - OUTPUTS, NUMBERS, ""};
    snprintf(kernel.defines, sizeof kernel.defines,
             "#define PASS %d\n#define MASK %d\n#define STORED %s\n#define GIVEN %s\n"
             "#define %s %d\n#define %s %d\n#define %s %d\n",
             form->pass, form->mask, ga_types[form->type].name, ga_types[form->out_type].name, names[0],
             values[0], names[1], values[1], names[2], values[2]);
    return kernel;
}

static int panels_of(int features) { return (int)ga_div_up(features, GA_PANEL); }

static ga_attention_kernel on_tensor_cores(const ga_device *device, const ga_attention_form *form) {
    int panels = panels_of(form->features) + panels_of(form->second_features), tile = GA_PANEL;
    while (GA_STAGES * panels * GA_PANEL * tile * (int)ga_size(form->type) >
           device->group_size * GA_LOCAL_BYTES_WITH_WARPS)
        tile /= 2;
    return (ga_attention_kernel){primitive("attention/tensor_cores.cl", form,
                                           (const char *[]){"FEATURES", "SECOND_FEATURES", "TILE"},
                                           (int[]){form->features, form->second_features, tile}),
                                 device->group_size / device->warp * GA_FRAGMENT, tile, out_features(form)};
}

// The largest tiles that fit a group's memory, with no more rows than there are tokens to fill.
static ga_attention_kernel in_tiles(const ga_device *device, const ga_attention_form *form) {
    int size = (int)ga_size(ga_types[form->type].compute), threads = device->group_size;
    int room = threads * (device->warp ? GA_LOCAL_BYTES_WITH_WARPS : GA_LOCAL_BYTES);
    int across = (int)ga_min(MOST_ACROSS, ga_max(1, threads / 2)), each = MOST_EACH;
    while (across > 1 && GA_TILED_ELEMENTS(threads / across * each, across) * size > room)
        if (threads / across * each > GA_QUAD * across && each > 1)
            each /= 2;
        else
            across /= 2;
    if (form->owns <= threads / across) each = 1;
    int width = GA_QUAD * across;
    int chunks = (int)ga_min(ga_div_up(out_features(form), width), SUM_BYTES / (each * GA_QUAD * size));
    return (ga_attention_kernel){primitive("attention/tiled.cl", form,
                                           (const char *[]){"ACROSS", "EACH", "CHUNKS"},
                                           (int[]){across, each, chunks}),
                                 threads / across * each, width, chunks * width};
}

ga_attention_kernel ga_attention_kernel_for(const ga_device *device, const ga_attention_form *form) {
    bool fits = panels_of((int)ga_max(form->features, form->second_features)) <= MOST_PANELS;
    return (device->tensor_cores && ga_is_half(form->type) && fits ? on_tensor_cores : in_tiles)(device,
                                                                                                 form);
}

// Running.

typedef struct {
    ga_attention_form form;
    int causal;
    double scale;
} pass_call;

static void prepare_pass(const void *parameters) {
    const ga_device *device = ga_this_device();
    if (device->primitives) return;
    ga_attention_kernel chosen = ga_attention_kernel_for(device, &((const pass_call *)parameters)->form);
    ga_prepare_primitive(&chosen.kernel);
}

// An axis of length 1 is broadcast.
static dim_t step(const ga_operand *x, int axis) {
    return x->memory && x->dims[axis] > 1 ? x->strides[axis] : 0;
}

static ga_attention_strides strides_of(const ga_operand *x) {
    return (ga_attention_strides){step(x, 1), step(x, 2), step(x, 3)};
}

static ga_attention_sizes sizes_of(const pass_call *call, const ga_operand *all) {
    const ga_operand *out = &all[OUT], *mask = &all[MASK];
    bool own_keys = ga_owns_keys(call->form.pass);
    const ga_operand *q = &all[own_keys ? OTHER : OWN], *k = &all[own_keys ? OWN : OTHER];
    dim_t unlimited = GA_LONGEST_ATTENTION, lead = call->causal ? k->dims[1] - q->dims[1] : unlimited;
    return (ga_attention_sizes){
        .owns = out->dims[1],
        .others = all[OTHER].dims[1],
        .before = own_keys ? lead : unlimited,
        .after = own_keys ? unlimited : lead,
        .features = call->form.features,
        .second_features = call->form.second_features,
        .heads = out->dims[2],
        .batches = out->dims[3],
        .parts = out->dims[GA_PARTS_AXIS],
        .slices = 1,
        .sharers = q->dims[2] / k->dims[2],
        .scale = ga_real_number(call->form.type, call->scale),
        .mask_other = step(mask, own_keys),
        .own = strides_of(&all[OWN]),
        .other = strides_of(&all[OTHER]),
        .own_second = strides_of(&all[OWN_SECOND]),
        .other_second = strides_of(&all[OTHER_SECOND]),
        .mask = {step(mask, !own_keys), step(mask, 2), step(mask, 3)},
    };
}

static void run_pass(const ga_invocation *invocation) {
    const pass_call *call = invocation->parameters;
    const ga_operand *all = invocation->outputs;
    const ga_device *device = ga_this_device();
    union {
        ga_attention_sizes sizes;
        dim_t numbers[NUMBERS];
    } given = {sizes_of(call, all)};
    if (device->primitives) {
        device->primitives->attend(&(ga_attention_job){
            call->form.pass, call->form.mask, &given.sizes, all[OUT], all[OUT_LOG_SUMS], all[OWN], all[OTHER],
            all[OWN_SECOND], all[OTHER_SECOND], all[MASK], all[LOG_SUMS], all[MEANS]});
        ga_count_launches(1);
        return;
    }
    ga_attention_kernel chosen = ga_attention_kernel_for(device, &call->form);
    given.sizes.slices = ga_div_up(all[OUT].dims[0], chosen.slice);
    ga_launch_primitive(&chosen.kernel, ga_count_shares(&given.sizes, chosen.rows), all, given.numbers);
}

// Building.

enum {
    GROUPS_PER_UNIT = 4, // which hide each other's waits for memory
    LEAST_PART = 256,    // of the other tokens, that pays for joining the parts
    // The host's results must not depend on its threads, so it is taken to have so many, with tasks so high.
    HOST_UNITS = 8,
    HOST_ROWS = 64,
};

static dim_t parts_of(const pass_call *call, dim_t others, dim_t problems) {
    const ga_attention_form *form = &call->form;
    const ga_device *device = ga_this_device();
    dim_t rows = device->primitives ? HOST_ROWS : ga_attention_kernel_for(device, form).rows;
    dim_t units = device->primitives ? HOST_UNITS : device->units;
    dim_t groups = ga_div_up(form->owns, rows) * problems;
    // A causal pass's longest groups take twice the mean.
    if (groups >= (call->causal ? 2 : 1) * units) return 1;
    return ga_max(1, ga_min(GROUPS_PER_UNIT * units / groups, others / LEAST_PART));
}

// Of a type that the kernels read, so that a large one is not copied.
static ga_array *mask_for(ga_array *mask, af_dtype compute, ga_mask_kind *kind) {
    *kind = !mask                    ? GA_NO_MASK
            : mask->type == b8       ? GA_MASK_OF_TRUTHS
            : mask->type == f16      ? GA_MASK_OF_HALVES
            : mask->type == afx_bf16 ? GA_MASK_OF_BFLOATS
                                     : GA_MASK_OF_REALS;
    return !mask ? ga_none() : *kind == GA_MASK_OF_REALS ? ga_cast(mask, compute) : mask;
}

static ga_array *tokens_as(af_dtype type, ga_array *x) {
    return ga_laid_out(ga_cast(x, type), GA_IN_COLUMNS);
}

ga_array *ga_run_attention_pass(ga_attention_pass pass, const ga_attention_inputs *in,
                                const ga_attention_trace *trace, ga_array **log_sums) {
    static const ga_callee callee = {"attention", prepare_pass, run_pass, .comparable = true};
    af_dtype compute = ga_types[in->q->type].compute;
    af_dtype type = ga_this_device()->primitives ? compute : in->q->type;
    bool own_keys = ga_owns_keys(pass);
    ga_array *all[OPERANDS];
    for (int i = 0; i < OPERANDS; i++) all[i] = ga_none();
    all[own_keys ? OTHER : OWN] = tokens_as(type, in->q);
    all[own_keys ? OWN : OTHER] = tokens_as(type, in->k);
    all[OTHER_SECOND] = tokens_as(type, own_keys ? trace->cotangent : in->v);
    if (!ga_sums_seconds(pass)) all[OWN_SECOND] = tokens_as(type, own_keys ? in->v : trace->cotangent);
    if (trace) all[LOG_SUMS] = ga_packed(trace->log_sums);
    if (!ga_sums_seconds(pass)) all[MEANS] = ga_packed(trace->means);

    dim_t owns = all[OWN]->dims[1], others = all[OTHER]->dims[1];
    dim_t heads = in->q->dims[2], batches = in->q->dims[3];
    pass_call call = {{pass, GA_NO_MASK, type, compute, (int)in->q->dims[0], (int)in->v->dims[0], (int)owns},
                      in->causal,
                      in->scale};
    all[MASK] = mask_for(in->mask, compute, &call.form.mask);
    if (ga_failed()) return log_sums ? *log_sums = ga_none() : ga_none();
    dim_t parts = parts_of(&call, others, heads * batches);
    if (pass == GA_TO_RESULT && parts == 1) call.form.out_type = type;
    ga_shape shape = GA_SHAPE(out_features(&call.form), owns, heads, batches, parts);
    all[OUT] = ga_new(call.form.out_type, shape);
    if (log_sums) all[OUT_LOG_SUMS] = ga_new(compute, ga_shape_with(shape, 0, 1));
    double scores = (double)owns * (double)others * (double)heads * (double)batches;
    ga_invoke((ga_opaque_call){&callee, &call, sizeof call, OUTPUTS, OPERANDS - OUTPUTS,
                               2 * scores * (call.form.features + call.form.second_features)},
              all);
    if (log_sums) *log_sums = all[OUT_LOG_SUMS];
    return all[OUT];
}
