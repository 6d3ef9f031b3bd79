// The loops that run chains. Compilers do not keep an array of scalars in registers across a switch, so these
// are written with vectors.
#include "backend/cpu/chain.h"
#include "backend/cpu/isa/vectors.h"
#include "kernels/scalars.h"

enum {
    STRIP = VECTOR_BYTES == 64 ? 16 : 8, // vectors of the running value: half of the registers
    TAIL = 8,                            // the most that end a row
    FEW_LINES = 8,                       // the least that is worth a visit to the prefetcher
};

// What a row has after its whole strips.
typedef struct {
    int lanes;
    part parts[TAIL];
} row_end;

// NOLINTBEGIN(readability-duplicate-include)
#define GA_TYPE s32
#define SUFFIX epi32
#define NATIVE longs
#define WRAPPING unsigned
#include "backend/cpu/isa/chains.h"
#define GA_TYPE u32
#define SUFFIX epu32
#define NATIVE longs
#define WRAPPING unsigned
#include "backend/cpu/isa/chains.h"
#define GA_TYPE f32
#define SUFFIX ps
#define NATIVE floats
#define WRAPPING float
#include "backend/cpu/isa/chains.h"
#define GA_TYPE f64
#define SUFFIX pd
#define NATIVE doubles
#define WRAPPING double
#include "backend/cpu/isa/chains.h"
// NOLINTEND(readability-duplicate-include)

ga_chain_loop *const FOR_THIS_ISA(ga_chain_loops)[GA_TYPES] = {
    [s32] = ga_chain_s32, [u32] = ga_chain_u32, [f32] = ga_chain_f32, [f64] = ga_chain_f64};
