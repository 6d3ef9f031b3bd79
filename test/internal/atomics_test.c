// Compiles the CUDA of every scatter that combines, with no GPU.
#include <stdlib.h>

#include "codegen/grid.h"
#include "core/boundary.h"
#include "exec/eval.h"
#include "graph/graph.h"
#include "graph/updates.h"
#include "support/c_test.h"
#include "support/planning.h"

#ifdef GA_WITH_CUDA
#include "support/offline.h"

static ga_array *stored(af_dtype type) { return ga_eval(ga_new(type, GA_SHAPE(100))); }

// Whether the nest has atomics, and compiles.
static bool compiles_atomics(const ga_nest *nest) {
    ga_text source = {0};
    size_t bytes = 0;
    ga_nest_source(&source, &ga_cuda_offline_device, nest, 1);
    if (source.data && strstr(source.data, "ga_atomic_")) bytes = test_cubin_bytes(source.data);
    free(source.data);
    return bytes > 0;
}

TEST(Nvrtc, CompilesEveryAtomic) {
    static const ga_op ops[] = {ga_op_add, ga_op_min, ga_op_max};
    static const af_dtype types[] = {s32, u32, s64, u64, f32, f64};
    for (int t = 0; t < GA_LENGTH(types); t++)
        for (int k = 0; k < GA_LENGTH(ops); k++) {
            ga_begin("atomics");
            ga_choose_backend(AF_BACKEND_CPU);
            ga_array *x = ga_scatter(ops[k], stored(types[t]), stored(s32), stored(types[t]));
            test_plan plan;
            bool compiled = false;
            test_plan_values(&plan, &ga_cuda_offline_device, 1, &x);
            for (int i = 0; !ga_failed() && i < plan.schedule->commands.count; i++)
                compiled |= compiles_atomics(&plan.schedule->commands.at[i].nest);
            test_drop_plan(&plan);
            af_err error = ga_end();
            if (error == AF_ERR_LOAD_LIB) SKIP(ga_last_error());
            CHECK_THAT(!error && compiled, "%s of %s: %s", ga_ops[ops[k]].name, ga_types[types[t]].name,
                       ga_last_error());
        }
}

#else
TEST(Nvrtc, CompilesAtomics) { SKIP("the library was built without CUDA"); }
#endif
