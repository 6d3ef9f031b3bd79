// Opaque calls: work that the planner cannot look into, such as a product, an FFT or an item kernel.
#pragma once

#include "graph/node.h"
#include "graph/ports.h"

// An operand that is empty has no memory. The inputs follow the outputs, in one list.
typedef struct {
    const void *parameters;
    const ga_operand *outputs, *inputs;
} ga_invocation;

typedef struct ga_callee {
    const char *name;
    // Optional. Compiles what `run` needs, while a failure still changes nothing.
    void (*prepare)(const void *parameters);
    // Issues the work on the current stream: on a GPU, only through ga_launch() and ga_run_routine(), which a
    // tape can note. It builds no node. It may fail for lack of memory only before it has written to an
    // output that it also reads.
    void (*run)(const ga_invocation *call);
    bool strided;    // it can update a matrix that lies in columns, and not only a packed one
    bool comparable; // its parameters have no padding, so calls that are alike have the same bytes
} ga_callee;

typedef struct {
    const ga_callee *callee;
    const void
        *parameters; // copied into the node; they point to nothing that may go, but what the call keeps
    size_t parameter_bytes;
    int outputs, inputs;
    double operations; // of arithmetic, roughly, where that takes longer than reading and writing
} ga_opaque_call;

// `arrays` has the outputs, then the inputs. An output is given as what it holds before the call, which is
// ga_new() if the call writes all that is read afterwards, and is replaced by what it holds after: the array
// that was given does not change. Outputs are packed, and overlap nothing. Inputs lie as ga_laid_out() asked,
// or else in any way. Returns the record of the call, or null if none is needed or it failed.
ga_opaque *ga_invoke(ga_opaque_call call, ga_array **arrays);
