// A stretch of a tape as a CUDA graph, in which each node follows the last.
//
// While a stream is being captured, the program's other threads may not wait for the whole device. So kernels
// are added as nodes, and only a library's job is captured: briefly, and on a stream that has no other use.
#include "core/tape.h"

#include "backend/cuda/driver.h"
#include "core/context.h"

typedef struct {
    CUgraph graph;
    CUgraphNode last;
    bool after_kernel;
} chain;

// From Hopper on, a kernel may be launched while the last one runs, if it waits for that itself. The drivers
// of CUDA 12 need not have such edges.
static bool follow(chain *c, CUgraphNode before, bool awaits) {
#if CUDA_VERSION >= 13000
    const ga_cuda_device *device = ga_this_device()->driver;
    CUgraphEdgeData early = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                             .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    bool overlaps = awaits && c->after_kernel && device->target.architecture >= GA_HOPPER;
    return GA_CU(cuGraphAddDependencies, c->graph, &before, &c->last, overlaps ? &early : NULL, 1);
#else
    (void)awaits;
    return GA_CU(cuGraphAddDependencies, c->graph, &before, &c->last, 1);
#endif
}

static bool add_kernel(chain *c, const ga_kernel_launch *launch) {
    void *places[launch->count + 1];
    for (int i = 0; i < launch->count; i++) places[i] = (void *)&launch->arguments[i].value;
    CUDA_KERNEL_NODE_PARAMS node = {.func = ((const ga_cuda_kernel *)launch->kernel)->function,
                                    .gridDimX = (unsigned)launch->groups,
                                    .gridDimY = 1,
                                    .gridDimZ = 1,
                                    .blockDimX = GA_CUDA_GROUP_SIZE,
                                    .blockDimY = 1,
                                    .blockDimZ = 1,
                                    .kernelParams = places};
    CUgraphNode before = c->last;
    return GA_CU(cuGraphAddKernelNode, &c->last, c->graph, NULL, 0, &node) &&
           (!before || follow(c, before, launch->awaits));
}

static bool add_job(chain *c, ga_cuda_stream *stream, const ga_tape_entry *entry) {
    if (!stream->spare && !GA_CU(cuStreamCreate, &stream->spare, CU_STREAM_NON_BLOCKING)) return false;
    if (!GA_CU(cuStreamBeginCapture, stream->spare, CU_STREAM_CAPTURE_MODE_RELAXED)) return false;
    stream->capturing = true;
    size_t wanted = entry->routine(stream, entry->job);
    stream->capturing = false;
    CUgraph captured = NULL;
    CUgraphNode before = c->last;
    bool added = GA_CU(cuStreamEndCapture, stream->spare, &captured) && ga_assert(!wanted) &&
                 GA_CU(cuGraphAddChildGraphNode, &c->last, c->graph, &before, before ? 1 : 0, captured);
    if (captured) ga_cu.cuGraphDestroy(captured);
    return added;
}

static void *make(void *stream, const ga_tape_entry *entries, int count) {
    chain c = {0};
    CUgraphExec made = NULL;
    bool whole = GA_CU(cuGraphCreate, &c.graph, 0);
    for (const ga_tape_entry *entry = entries; entry < entries + count && whole; entry++) {
        whole = entry->kind == GA_TAPED_LAUNCH ? add_kernel(&c, &entry->launch) : add_job(&c, stream, entry);
        c.after_kernel = entry->kind == GA_TAPED_LAUNCH;
    }
    whole = whole && GA_CU(cuGraphInstantiateWithFlags, &made, c.graph, 0);
    if (c.graph) ga_cu.cuGraphDestroy(c.graph);
    return whole ? made : NULL;
}

// The plan of an FFT or a layer may be dropped while a graph still needs it, and cuSOLVER waits for the
// device.
static bool takes(ga_routine routine) {
    return routine == ga_cuda_backend.libraries->gemm || routine == ga_cuda_backend.libraries->csr_product;
}

static bool launch(void *stream, void *graph) {
    return GA_CU(cuGraphLaunch, graph, ((ga_cuda_stream *)stream)->handle);
}

static void free_graph(void *graph) { ga_cu.cuGraphExecDestroy(graph); }

const struct ga_graphs ga_cuda_graphs = {takes, make, launch, free_graph};
