// Template: runs a chain of the compute type GA_TYPE, which adds and multiplies as WRAPPING. Its
// intrinsics end in SUFFIX, and take NATIVE vectors.
#define LANES (int)(VECTOR_BYTES / sizeof(T))
#define IS(type) _Generic((T)0, ga_##type : true, default : false)
#define VECTOR OP(vector)
typedef VECTOR_OF(T, LANES) VECTOR;
typedef VECTOR_OF(WRAPPING, LANES) OP(wrapping);

// The casts between vectors of other types are in branches that this type never takes.
GA_FN VECTOR OP(read)(af_dtype type, size_t size, const void *from, bool whole, part lanes) {
    VECTOR staged, v;
    if (!whole) load_part(&staged, from, size, LANES, lanes), from = &staged;
    if (size == sizeof(T) && !(IS(f32) && type == s32)) return memcpy(&v, from, sizeof v), v;
    if (type == f32) return (VECTOR)widen_floats(from);
    if (type == f16) return widen_halves((float *)&v, from, WORDS), v;
    ints words;
    if (type == s32)
        memcpy(&words, from, sizeof words);
    else
        words = widen_integers(type == b8 ? u8 : type, from);
    if (type == b8) words = at_most_one(words);
    return IS(f32) ? (VECTOR) __builtin_convertvector(words, floats) : (VECTOR)words;
}

GA_FN void OP(write)(size_t size, void *to, VECTOR v, bool whole, part lanes) {
    VECTOR staged;
    void *out = whole ? to : &staged;
    if (size == sizeof(T))
        memcpy(out, &v, sizeof v);
    else if (IS(f32))
        narrow_halves(out, (const float *)&v, WORDS);
    else
        narrow_integers(size, out, (ints)v);
    if (!whole) store_part(to, &staged, size, LANES, lanes);
}

GA_FN VECTOR OP(choose)(__typeof__((VECTOR){0} < (VECTOR){0}) mask, VECTOR yes, VECTOR no) {
    return (VECTOR)(((__typeof__(mask))yes & mask) | ((__typeof__(mask))no & ~mask));
}

// As the scalar functions. `kept` promises that a is not NaN, which saves min and max a test.
GA_FN VECTOR OP(apply)(ga_op op, bool kept, VECTOR a, VECTOR b) {
    if (op == ga_op_add) return (VECTOR)((OP(wrapping))a + (OP(wrapping))b);
    if (op == ga_op_sub) return (VECTOR)((OP(wrapping))a - (OP(wrapping))b);
    if (op == ga_op_mul) return (VECTOR)((OP(wrapping))a * (OP(wrapping))b);
    if (op == ga_op_div) return a / b;
    bool least = op == ga_op_min || op == ga_op_at_most;
#ifdef __AVX2__
    // These give their second operand unless the first is better.
    VECTOR better = (VECTOR)(least ? INTRINSIC(GA_JOIN(min_, SUFFIX))((NATIVE)b, (NATIVE)a)
                                   : INTRINSIC(GA_JOIN(max_, SUFFIX))((NATIVE)b, (NATIVE)a));
#else
    VECTOR better = OP(choose)(least ? b < a : a < b, b, a);
#endif
    if (kept) return better;
    VECTOR tested = op == ga_op_min || op == ga_op_max ? a : b, itself = tested;
#ifdef __AVX512F__
    // The compiler would turn the mask into a vector, and blend by that.
    if (IS(f32))
        return (VECTOR)_mm512_mask_mov_ps((floats)b, _mm512_cmpord_ps_mask((floats)tested, (floats)itself),
                                          (floats)better);
    if (IS(f64))
        return (VECTOR)_mm512_mask_mov_pd((doubles)b, _mm512_cmpord_pd_mask((doubles)tested, (doubles)itself),
                                          (doubles)better);
#endif
    return OP(choose)(tested == itself, better, b);
}

// Puts `other` in the lanes that are not in the part.
GA_FN VECTOR OP(cut)(VECTOR v, part lanes, VECTOR other) {
#ifdef __AVX512F__
    if (IS(f64)) return (VECTOR)_mm512_mask_mov_pd((doubles)other, lanes, (doubles)v);
    return (VECTOR)_mm512_mask_mov_ps((floats)other, lanes, (floats)v);
#else
    VECTOR places;
    for (int i = 0; i < LANES; i++) places[i] = (T)i;
    return OP(choose)(places < (T)lanes, v, other);
#endif
}

GA_FN bool OP(has_nan)(VECTOR v) {
    bool floating = IS(f32) ? true : IS(f64);
    if (!floating) return false;
    VECTOR itself = v;
#ifdef __AVX512F__
    return IS(f64) ? _mm512_cmpunord_pd_mask((doubles)v, (doubles)itself)
                   : _mm512_cmpunord_ps_mask((floats)v, (floats)itself);
#elif defined(__AVX2__)
    return _mm256_movemask_ps((floats)(v != itself));
#else
    bool found = false;
    for (int i = 0; i < LANES; i++) found |= v[i] != itself[i];
    return found;
#endif
}

GA_FN void OP(fold)(ga_op op, const VECTOR *v, int count, bool whole, const row_end *end, char *group) {
    VECTOR kept = OP(read)(GA_TYPE, sizeof(T), group, true, 0);
    // Minima and maxima start from NaN. The first vector nearly always replaces it, and then no test is
    // needed.
    if (op != ga_op_add && OP(has_nan)(kept)) {
#define TAKE(k) kept = OP(apply)(op, false, kept, whole ? v[k] : OP(cut)(v[k], end->parts[k], kept))
        TAKE(0);
        if (__builtin_expect(OP(has_nan)(kept), 0)) {
            GA_UNROLL
            for (int k = 1; k < count; k++) TAKE(k);
        }
#undef TAKE
    }
    // Two sides, so that an operation need not wait for the one before.
    VECTOR neutral = op == ga_op_add ? (VECTOR){0} : kept, sides[2] = {neutral, neutral};
    GA_UNROLL
    for (int k = 0; k < count; k++) {
        VECTOR offered = whole ? v[k] : OP(cut)(v[k], end->parts[k], neutral);
        sides[k % 2] = op == ga_op_add && k < 2 ? offered : OP(apply)(op, true, sides[k % 2], offered);
    }
    VECTOR both = OP(apply)(op, true, sides[0], sides[1]);
    OP(write)(sizeof(T), group, op == ga_op_add ? OP(apply)(op, true, kept, both) : both, true, 0);
}

// Lanes past the row's end get a number that no function is slow for.
GA_FN void OP(call)(ga_op_loop *function, VECTOR *v, int count, bool whole, const row_end *end) {
    VECTOR lanes[STRIP];
    GA_UNROLL
    for (int k = 0; k < count; k++) lanes[k] = whole ? v[k] : OP(cut)(v[k], end->parts[k], (VECTOR){0} + 1);
    function(lanes, lanes, NULL, NULL, ((whole ? count * LANES : end->lanes) + GROUP - 1) / GROUP, 0);
    GA_UNROLL
    for (int k = 0; k < count; k++) v[k] = lanes[k];
}

// Takes `count` vectors through every link. Unless they are `whole`, they are the row's `end`.
GA_FN void OP(strip)(const ga_chain *chain, dim_t x, dim_t y, int count, bool whole, const row_end *end) {
    VECTOR v[STRIP] = {{0}};
    for (const ga_link *link = chain->links, *last = link + chain->count; link < last; link++) {
        char *at = link->operand.lanes + y * link->operand.pitch + x * link->operand.advance;
        dim_t step = link->operand.uniform ? 0 : VECTOR_BYTES;
#define X OP(read)(GA_TYPE, sizeof(T), at + k * step, whole, whole ? 0 : end->parts[k])
#define EACH(statement)                                                                                      \
    GA_UNROLL for (int k = 0; k < count; k++) { statement; }                                                 \
    break
#define LEFT(op) EACH(v[k] = OP(apply)(ga_op_##op, false, v[k], X))
#define RIGHT(op) EACH(v[k] = OP(apply)(ga_op_##op, false, X, v[k]))
#define PUT(size, value)                                                                                     \
    EACH(OP(write)(size, at + k * LANES * (size), value, whole, whole ? 0 : end->parts[k]))
#define GET(type, size)                                                                                      \
    EACH(v[k] = OP(read)(type, size, at + k * LANES * (size), whole, whole ? 0 : end->parts[k]))
// A case that only some types have.
#define ONLY(condition)                                                                                      \
    if (!(condition)) __builtin_unreachable();
        // clang-format off
        switch (link->action) {
        case GA_LINK_ADD: case GA_LINK_ADD + 1: LEFT(add);
        case GA_LINK_MUL: case GA_LINK_MUL + 1: LEFT(mul);
        case GA_LINK_SUB: LEFT(sub);
        case GA_LINK_SUB + 1: RIGHT(sub);
        case GA_LINK_DIV: ONLY(IS(f32) || IS(f64)) LEFT(div);
        case GA_LINK_DIV + 1: ONLY(IS(f32) || IS(f64)) RIGHT(div);
        case GA_LINK_MIN: LEFT(min);
        case GA_LINK_MIN + 1: RIGHT(min);
        case GA_LINK_MAX: LEFT(max);
        case GA_LINK_MAX + 1: RIGHT(max);
        case GA_LINK_AT_LEAST: LEFT(at_least);
        case GA_LINK_AT_LEAST + 1: RIGHT(at_least);
        case GA_LINK_AT_MOST: LEFT(at_most);
        case GA_LINK_AT_MOST + 1: RIGHT(at_most);
        case GA_LINK_SQUARE: EACH(v[k] = OP(apply)(ga_op_mul, false, v[k], v[k]));
        case GA_LINK_EXP:
#ifdef __AVX2__
            if (IS(f32)) { EACH(v[k] = (VECTOR)exp_floats((floats)v[k])); }
            __attribute__((fallthrough));
        case GA_LINK_AS_F16:
            if (IS(f32)) { EACH(v[k] = (VECTOR)INTRINSIC(cvtph_ps)(INTRINSIC(cvtps_ph)((floats)v[k], _MM_FROUND_TO_NEAREST_INT))); }
            __attribute__((fallthrough));
#else
        case GA_LINK_AS_F16:
#endif
        case GA_LINK_CALL: OP(call)(link->function, v, count, whole, end); break;
        case GA_LINK_ACCUMULATE: PUT(sizeof(T), OP(apply)(ga_op_add, true, X, v[k]));
        case GA_LINK_ACCUMULATE + 1: PUT(sizeof(T), OP(apply)(ga_op_min, false, X, v[k]));
        case GA_LINK_ACCUMULATE + 2: PUT(sizeof(T), OP(apply)(ga_op_max, false, X, v[k]));
        case GA_LINK_FOLD: OP(fold)(ga_op_add, v, count, whole, end, at); break;
        case GA_LINK_FOLD + 1: OP(fold)(ga_op_min, v, count, whole, end, at); break;
        case GA_LINK_FOLD + 2: OP(fold)(ga_op_max, v, count, whole, end, at); break;
        case GA_LINK_READ + GA_TYPE: EACH(v[k] = X);
        case GA_LINK_READ + b8: ONLY(!IS(f64)) GET(b8, 1);
        case GA_LINK_READ + s8: ONLY(!IS(f64)) GET(s8, 1);
        case GA_LINK_READ + u8: ONLY(!IS(f64)) GET(u8, 1);
        case GA_LINK_READ + s16: ONLY(!IS(f64)) GET(s16, 2);
        case GA_LINK_READ + u16: ONLY(!IS(f64)) GET(u16, 2);
        case GA_LINK_READ + f16: ONLY(IS(f32)) GET(f16, 2);
        case GA_LINK_READ + (IS(f32) ? s32 : f32): ONLY(IS(f32) || IS(f64)) GET(IS(f32) ? s32 : f32, 4);
        case GA_LINK_STREAM:
            EACH(if (whole || (k + 1) * LANES <= end->lanes) stream(at + k * VECTOR_BYTES, (ints)v[k]);
                 else OP(write)(sizeof(T), at + k * VECTOR_BYTES, v[k], false, end->parts[k]));
        case GA_LINK_WRITE + GA_TYPE: PUT(sizeof(T), v[k]);
        case GA_LINK_WRITE + b8: case GA_LINK_WRITE + s8: case GA_LINK_WRITE + u8: ONLY(IS(s32) || IS(u32)) PUT(1, v[k]);
        case GA_LINK_WRITE + s16: case GA_LINK_WRITE + u16: case GA_LINK_WRITE + f16: ONLY(!IS(f64)) PUT(2, v[k]);
        default: __builtin_unreachable();
        }
        // clang-format on
#undef X
#undef EACH
#undef LEFT
#undef RIGHT
#undef PUT
#undef GET
#undef ONLY
    }
}

static void OP(chain)(const ga_chain *chain, ga_prefetcher *ahead, dim_t lines) {
    enum { FULL = STRIP * LANES, ONE = 1 << 8 };
    int width = chain->width;
    row_end end = {.lanes = width % (TAIL * LANES)};
    for (int k = 0; k < TAIL && end.lanes; k++) end.parts[k] = part_of(LANES, end.lanes - k * LANES);
    unsigned share =
                 lines ? (unsigned)(lines * ONE) / (unsigned)(ga_div_up(width, FULL) * chain->height) + 1 : 0,
             due = 0;
    for (dim_t y = 0; y < chain->height; y++)
        for (int x = 0; x < width; x += FULL) {
            if ((due += share) >= FEW_LINES * ONE) ga_prefetch_lines(ahead, due / ONE), due %= ONE;
            if (x + FULL <= width) {
                OP(strip)(chain, x, y, STRIP, true, NULL);
                continue;
            }
            if (TAIL < STRIP && x + TAIL * LANES <= width) OP(strip)(chain, x, y, TAIL, true, NULL);
            if (TAIL < STRIP && end.lanes && end.lanes <= TAIL / 2 * LANES)
                OP(strip)(chain, width - end.lanes, y, TAIL / 2, false, &end);
            else if (end.lanes)
                OP(strip)(chain, width - end.lanes, y, TAIL, false, &end);
        }
    ga_prefetch_lines(ahead, due / ONE);
}

#undef LANES
#undef IS
#undef VECTOR
#undef GA_TYPE
#undef WRAPPING
#undef SUFFIX
#undef NATIVE
