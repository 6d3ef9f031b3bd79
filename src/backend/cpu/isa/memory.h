// Template: moves the stored type GA_TYPE to and from its compute type WIDE. WIDEN and NARROW convert one
// element, and WIDEN_ALL and NARROW_ALL several that lie side by side.
static void OP(fill)(void *out, const void *element, int groups) {
    WIDE value = WIDEN(*(const T *)element), *wide = out;
    for (; groups > 0; groups--, wide += GROUP) EACH_LANE wide[i] = value;
}

// NOLINTBEGIN(readability-duplicate-include)
#define MOVE(name) OP(load_##name)
#define LOADS true
#define FROM T
#define TO WIDE
#define CONVERT WIDEN
#define CONVERT_ALL WIDEN_ALL
#include "backend/cpu/isa/move.h"
#define MOVE(name) OP(store_##name)
#define LOADS false
#define FROM WIDE
#define TO T
#define CONVERT NARROW
#define CONVERT_ALL NARROW_ALL
#include "backend/cpu/isa/move.h"
// NOLINTEND(readability-duplicate-include)

// Fills each row with its element, in pieces that spill into the next.
GA_FN void OP(repeat)(WIDE *restrict out, const T *restrict in, const ga_patch *p, int piece, int width) {
    for (dim_t y = 0, rows = p->count[1], pitch = p->pitch, stride = p->stride[1]; y < rows; y++) {
        WIDE value = WIDEN(in[y * stride]);
        for (int x = 0; x < width; x += piece) EACH_OF(piece)(out + y * pitch + x)[i] = value;
    }
}

static void OP(load)(void *restrict lanes, const void *memory, const ga_patch *restrict p) {
    const T *in = (const T *)memory + p->first;
    rectangle all = {{1, p->pitch}, {p->stride[0], p->stride[1]}, {p->count[0], p->count[1]}};
    if (p->stride[0] != 0 || p->count[0] != p->pitch || p->pitch == 1)
        OP(load_all)(lanes, in, all);
    else if (p->pitch <= QUAD)
        OP(repeat)(lanes, in, p, QUAD, QUAD);
    else if (p->pitch <= GROUP)
        OP(repeat)(lanes, in, p, GROUP, GROUP);
    else
        OP(repeat)(lanes, in, p, GROUP, p->pitch);
}

static void OP(store)(void *memory, const void *lanes, const ga_patch *restrict p) {
    rectangle all = {{p->stride[0], p->stride[1]}, {1, p->pitch}, {p->count[0], p->count[1]}};
    OP(store_all)((T *)memory + p->first, lanes, all);
}

static void OP(gather)(void *out, const void *from, dim_t length, const void *places, bool wide, int count) {
    for (int i = 0; i < count; i++) {
        dim_t place = wide ? ((const dim_t *)places)[i] : ((const int *)places)[i];
        ((WIDE *)out)[i] = WIDEN(((const T *)from)[ga_max(ga_min(place, length - 1), 0)]);
    }
}

static const ga_memory_loops OP(memory) = {OP(load), OP(store), OP(fill), OP(gather)};

#undef GA_TYPE
#undef WIDE
