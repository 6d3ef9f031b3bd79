// Describes a layer to cuDNN, and chooses its engine. The choice follows cuDNN's heuristics and never a
// timing, so that every run makes the same one.
#include <cublas_v2.h>
#include <limits.h>

#include "backend/cuda/dnn.h"
#include "core/settings.h"

enum {
    MOST_CANDIDATES = 128, // of one heuristic, which lists the best first
    MOST_NOTES = 32,       // each is a bit
    // The most that is held at once: the tensors, the convolution, the operation, the graph, and a heuristic
    // with its candidates, an engine and a plan.
    MOST_DESCRIPTORS = GA_LAYER_ARRAYS + MOST_CANDIDATES + 6,
    // Beside room to lay the arrays out anew. It is what the matrix of windows may take without cuDNN.
    SPARE_WORKSPACE = 256 << 20,
};

// Where plain_engines_pay() draws its lines, from times on an H100.
enum { FEW_FILTERS = 128, LEAST_CHANNELS = 16 };

// Descriptors under construction. After a step that fails, the rest do nothing.
typedef struct {
    ga_dnn_enum status;
    int count;
    void *made[MOST_DESCRIPTORS];
} builder;

static void *create(builder *b, ga_dnn_enum kind) {
    void *descriptor = NULL;
    if (!b->status) b->status = ga_dnn.cudnnBackendCreateDescriptor(kind, &descriptor);
    if (!b->status) b->made[b->count++] = descriptor;
    return descriptor;
}

// These two act on the latest.
static void set(builder *b, ga_dnn_enum name, ga_dnn_enum type, int64_t count, const void *values) {
    if (!b->status)
        b->status = ga_dnn.cudnnBackendSetAttribute(b->made[b->count - 1], name, type, count, values);
}

static void *finish(builder *b) {
    if (!b->status) b->status = ga_dnn.cudnnBackendFinalize(b->made[b->count - 1]);
    return b->status ? NULL : b->made[b->count - 1];
}

static void set_enum(builder *b, ga_dnn_enum name, ga_dnn_enum type, ga_dnn_enum value) {
    set(b, name, type, 1, &value);
}

static void set_number(builder *b, ga_dnn_enum name, int64_t value) {
    set(b, name, DNN_TYPE_INT64, 1, &value);
}

static void set_part(builder *b, ga_dnn_enum name, void *descriptor) {
    set(b, name, DNN_TYPE_BACKEND_DESCRIPTOR, 1, &descriptor);
}

// cuDNN names the slowest axis first.
static void set_axes(builder *b, ga_dnn_enum name, int count, const dim_t *values) {
    int64_t reversed[AF_MAX_DIMS];
    for (int d = 0; d < count; d++) reversed[d] = values[count - 1 - d];
    set(b, name, DNN_TYPE_INT64, count, reversed);
}

// Returns how many values there are.
static int get(builder *b, void *descriptor, ga_dnn_enum name, ga_dnn_enum type, int room, void *values) {
    int64_t count = 0;
    if (!b->status) b->status = ga_dnn.cudnnBackendGetAttribute(descriptor, name, type, room, &count, values);
    return b->status ? 0 : (int)ga_min(count, room);
}

static void destroy_from(builder *b, int first) {
    while (b->count > first) ga_dnn.cudnnBackendDestroyDescriptor(b->made[--b->count]);
}

// Goes back to an earlier count, and forgets a refusal. A lack of memory stays, or it would change the
// choice.
static void undo(builder *b, int count) {
    destroy_from(b, count);
    if (!ga_dnn_lacks_memory(b->status)) b->status = DNN_STATUS_SUCCESS;
}

// The layer.

static ga_dnn_enum data_type(af_dtype type) {
    static const ga_dnn_enum types[GA_TYPES] = {[f16] = DNN_DATA_HALF,
                                                [afx_bf16] = DNN_DATA_BFLOAT16,
                                                [f32] = DNN_DATA_FLOAT,
                                                [f64] = DNN_DATA_DOUBLE};
    return types[type];
}

static const int64_t tensor_ids[GA_LAYER_ARRAYS] = {'x', 'w', 'y'};

static void *tensor_of(builder *b, const ga_layer_shape *layer, int array) {
    const dim_t *dims = layer->dims[array];
    create(b, DNN_BACKEND_TENSOR_DESCRIPTOR);
    set_number(b, DNN_ATTR_TENSOR_UNIQUE_ID, tensor_ids[array]);
    set_enum(b, DNN_ATTR_TENSOR_DATA_TYPE, DNN_TYPE_DATA_TYPE, data_type(layer->type));
    set_number(b, DNN_ATTR_TENSOR_BYTE_ALIGNMENT, GA_DNN_ALIGNMENT);
    set_axes(b, DNN_ATTR_TENSOR_DIMENSIONS, AF_MAX_DIMS, dims);
    set_axes(b, DNN_ATTR_TENSOR_STRIDES, AF_MAX_DIMS,
             (dim_t[]){1, dims[0], dims[0] * dims[1], dims[0] * dims[1] * dims[2]});
    return finish(b);
}

static void *convolution_of(builder *b, const ga_layer_shape *layer) {
    create(b, DNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    set_enum(b, DNN_ATTR_CONVOLUTION_COMP_TYPE, DNN_TYPE_DATA_TYPE, data_type(ga_types[layer->type].compute));
    set_enum(b, DNN_ATTR_CONVOLUTION_CONV_MODE, DNN_TYPE_CONVOLUTION_MODE, DNN_CROSS_CORRELATION);
    set_number(b, DNN_ATTR_CONVOLUTION_SPATIAL_DIMS, 2);
    set_axes(b, DNN_ATTR_CONVOLUTION_FILTER_STRIDES, 2, layer->stride);
    set_axes(b, DNN_ATTR_CONVOLUTION_PRE_PADDINGS, 2, layer->padding);
    set_axes(b, DNN_ATTR_CONVOLUTION_POST_PADDINGS, 2, layer->padding);
    set_axes(b, DNN_ATTR_CONVOLUTION_DILATIONS, 2, layer->dilation);
    return finish(b);
}

#define FORWARD(name) DNN_ATTR_OPERATION_CONVOLUTION_FORWARD_##name
#define BY_DATA(name) DNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_##name
#define BY_FILTER(name) DNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_##name

// For each array that may be wanted.
static const struct operation {
    ga_dnn_enum kind, alpha, beta, convolution, arrays[GA_LAYER_ARRAYS];
} operations[GA_LAYER_ARRAYS] = {
    {DNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, BY_DATA(ALPHA), BY_DATA(BETA),
     BY_DATA(CONV_DESC), .arrays = {BY_DATA(DX), BY_DATA(W), BY_DATA(DY)}},
    {DNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, BY_FILTER(ALPHA), BY_FILTER(BETA),
     BY_FILTER(CONV_DESC), .arrays = {BY_FILTER(X), BY_FILTER(DW), BY_FILTER(DY)}},
    {DNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, FORWARD(ALPHA), FORWARD(BETA), FORWARD(CONV_DESC),
     .arrays = {FORWARD(X), FORWARD(W), FORWARD(Y)}},
};

static void set_scale(builder *b, ga_dnn_enum name, af_dtype type, double scale) {
    ga_value value = ga_value_from(ga_types[type].compute, scale, 0);
    set(b, name, type == f64 ? DNN_TYPE_DOUBLE : DNN_TYPE_FLOAT, 1, &value);
}

static void *graph_of(builder *b, struct cudnnContext *handle, const ga_layer_shape *layer) {
    const struct operation *names = &operations[layer->wanted];
    void *tensors[GA_LAYER_ARRAYS], *convolution = convolution_of(b, layer);
    for (int i = 0; i < GA_LAYER_ARRAYS; i++) tensors[i] = tensor_of(b, layer, i);

    create(b, names->kind);
    for (int i = 0; i < GA_LAYER_ARRAYS; i++) set_part(b, names->arrays[i], tensors[i]);
    set_part(b, names->convolution, convolution);
    set_scale(b, names->alpha, layer->type, 1);
    set_scale(b, names->beta, layer->type, 0);
    void *operation = finish(b);

    create(b, DNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR);
    set(b, DNN_ATTR_OPERATIONGRAPH_HANDLE, DNN_TYPE_HANDLE, 1, &handle);
    set_part(b, DNN_ATTR_OPERATIONGRAPH_OPS, operation);
    return finish(b);
}

// cuDNN takes its numbers in 64 bits, and many of its engines count in 32.
static bool fits_an_int(const ga_layer_shape *layer) {
    for (int i = 0; i < GA_LAYER_ARRAYS; i++)
        if (ga_layer_bytes(layer, i) / ga_size(layer->type) > INT_MAX) return false;
    for (int d = 0; d < 2; d++)
        if (layer->dims[GA_LAYER_IMAGES][d] + 2 * layer->padding[d] + layer->stride[d] > INT_MAX)
            return false;
    return true;
}

// The engine.

#define NOTE(name) (1U << DNN_NUMERICAL_NOTE_##name)

static bool is_true_f32(const ga_layer_shape *layer) {
    int mode = (int)layer->math_mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
    return layer->type == f32 && mode != CUBLAS_TF32_TENSOR_OP_MATH;
}

// Whether an engine without tensor cores is faster than cuBLAS on a matrix of the windows. It spares making
// that matrix, which matters only beside little arithmetic. Those that repeat to the bit are slow for the
// gradient by the filters, and for that by the images if it has strides or few channels.
static bool plain_engines_pay(const ga_layer_shape *layer) {
    const dim_t *filters = layer->dims[GA_LAYER_FILTERS];
    bool light = filters[3] <= FEW_FILTERS || filters[0] * filters[1] == 1;
    bool dense = layer->stride[0] == 1 && layer->stride[1] == 1 && filters[2] >= LEAST_CHANNELS;
    return layer->type != f64 && light &&
           (layer->wanted == GA_LAYER_RESULTS || (layer->wanted == GA_LAYER_IMAGES && dense));
}

// Transforms, Winograd's included, round sums of small whole numbers, on which the convolution of integers
// relies, and carry a NaN to windows that do not have it.
static bool notes_suit(const ga_layer_shape *layer, unsigned notes) {
    unsigned unwanted = NOTE(NONDETERMINISTIC) | NOTE(DOWN_CONVERT_INPUTS) |
                        NOTE(REDUCED_PRECISION_REDUCTION) | NOTE(FFT) | NOTE(WINOGRAD);
    return !(notes & unwanted) &&
           (notes & NOTE(TENSOR_CORE) ? !is_true_f32(layer) : plain_engines_pay(layer));
}

static unsigned notes_of(builder *b, void *engine) {
    ga_dnn_enum notes[MOST_NOTES];
    int count = get(b, engine, DNN_ATTR_ENGINE_NUMERICAL_NOTE, DNN_TYPE_NUMERICAL_NOTE, MOST_NOTES, notes);
    unsigned all = 0;
    for (int i = 0; i < count; i++) all |= notes[i] < MOST_NOTES ? 1U << notes[i] : 0;
    return all;
}

// cuDNN 9.19 has engines that transform, with no note of it. They need more room than the arrays take, which
// the others without tensor cores do not.
static size_t most_workspace(const ga_layer_shape *layer, unsigned notes) {
    size_t bytes = notes & NOTE(TENSOR_CORE) ? SPARE_WORKSPACE : 0;
    for (int i = 0; i < GA_LAYER_ARRAYS; i++) bytes += ga_layer_bytes(layer, i);
    return bytes;
}

// Fills in the plan if this candidate suits.
static void try_candidate(ga_dnn_plan *plan, builder *b, struct cudnnContext *handle,
                          const ga_layer_shape *layer, void *candidate) {
    void *engine = create(b, DNN_BACKEND_ENGINE_DESCRIPTOR);
    int64_t number = 0, bytes = 0;
    get(b, candidate, DNN_ATTR_ENGINECFG_ENGINE, DNN_TYPE_BACKEND_DESCRIPTOR, 1, &engine);
    get(b, engine, DNN_ATTR_ENGINE_GLOBAL_INDEX, DNN_TYPE_INT64, 1, &number);
    unsigned notes = notes_of(b, engine);
    if (!notes_suit(layer, notes)) return;

    create(b, DNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    set(b, DNN_ATTR_EXECUTION_PLAN_HANDLE, DNN_TYPE_HANDLE, 1, &handle);
    set_part(b, DNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, candidate);
    get(b, finish(b), DNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, DNN_TYPE_INT64, 1, &bytes);
    if (b->status || (size_t)bytes > most_workspace(layer, notes)) return;
    *plan = (ga_dnn_plan){b->made[--b->count], (size_t)bytes};
    ga_trace(GA_TRACE_JIT, "cuDNN's engine %lld takes a layer, with a workspace of %zu bytes",
             (long long)number, plan->workspace_bytes);
}

static void try_heuristic(ga_dnn_plan *plan, builder *b, struct cudnnContext *handle,
                          const ga_layer_shape *layer, void *graph, ga_dnn_enum mode) {
    create(b, DNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    set_part(b, DNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, graph);
    set_enum(b, DNN_ATTR_ENGINEHEUR_MODE, DNN_TYPE_HEUR_MODE, mode);
    void *heuristic = finish(b), *candidates[MOST_CANDIDATES];
    for (int i = 0; i < MOST_CANDIDATES; i++) candidates[i] = create(b, DNN_BACKEND_ENGINECFG_DESCRIPTOR);
    int count = get(b, heuristic, DNN_ATTR_ENGINEHEUR_RESULTS, DNN_TYPE_BACKEND_DESCRIPTOR, MOST_CANDIDATES,
                    candidates);
    for (int i = 0, made = b->count; i < count && !plan->descriptor; i++) {
        try_candidate(plan, b, handle, layer, candidates[i]);
        undo(b, made);
    }
}

ga_dnn_enum ga_dnn_make_plan(ga_dnn_plan *plan, struct cudnnContext *handle, const ga_layer_shape *layer) {
    // The first predicts better.
    static const ga_dnn_enum modes[] = {DNN_HEUR_MODE_B, DNN_HEUR_MODE_A};
    builder b = {0};
    *plan = (ga_dnn_plan){0};
    bool hopeful = fits_an_int(layer) && (!is_true_f32(layer) || plain_engines_pay(layer));
    void *graph = hopeful ? graph_of(&b, handle, layer) : NULL;
    for (int i = 0, made = b.count; graph && i < GA_LENGTH(modes) && !plan->descriptor; i++) {
        try_heuristic(plan, &b, handle, layer, graph, modes[i]);
        undo(&b, made);
    }
    undo(&b, 0);
    return b.status;
}

ga_dnn_enum ga_dnn_execute(const ga_dnn_plan *plan, struct cudnnContext *handle,
                           void *const arrays[GA_LAYER_ARRAYS], void *workspace) {
    builder b = {0};
    create(&b, DNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
    set(&b, DNN_ATTR_VARIANT_PACK_UNIQUE_IDS, DNN_TYPE_INT64, GA_LAYER_ARRAYS, tensor_ids);
    set(&b, DNN_ATTR_VARIANT_PACK_DATA_POINTERS, DNN_TYPE_VOID_PTR, GA_LAYER_ARRAYS, arrays);
    set(&b, DNN_ATTR_VARIANT_PACK_WORKSPACE, DNN_TYPE_VOID_PTR, 1, &workspace);
    void *pack = finish(&b);
    if (pack) b.status = ga_dnn.cudnnBackendExecute(handle, plan->descriptor, pack);
    destroy_from(&b, 0);
    return b.status;
}
