// Template: what integers and reals have in common.
GA_FN T OP(zero)(void) { return 0; }
GA_FN T OP(conj)(T x) { return x; }
GA_FN int OP(eq)(T a, T b) { return a == b; }
GA_FN int OP(lt)(T a, T b) { return a < b; }
GA_FN int OP(le)(T a, T b) { return a <= b; }
GA_FN float OP(to_f32)(T x) { return (float)x; }

#include "kernels/common.h"
