// out = alpha a b + beta out, in f32. A group makes one tile of it. Products this small have too few tiles of
// the usual size to fill a GPU, so a tile is small, and each of the group's CREWS takes a share of its terms.
//
// Takes ROWS, COLUMNS and DEPTH: a tile's sides, and the terms that are in the group's memory at a time. With
// A_ALONG or B_ALONG, that factor's terms follow each other in memory, and else its lines do. Whichever do so
// are aligned quads throughout, and so are the result's columns unless A_ALONG. A beta of 0 has no bit set.
#include "kernels/quads.h"

// A thread has SIDE x SIDE sums.
enum { SIDE = 8, DOWN = ROWS / SIDE, ACROSS = COLUMNS / SIDE, CREW = DOWN * ACROSS };
enum { CREWS = GA_GROUP_SIZE / CREW, SHARE = DEPTH / CREWS };
// In quads. It is odd, so that neighbouring lines start in different banks.
enum { PITCH = DEPTH / QUAD + 1 };
// The crews' sums are added up for half of the columns at a time.
enum { HALF_TILE = ROWS * COLUMNS / 2, ROOM = CREWS * HALF_TILE / QUAD };

// A factor's rows or columns are its lines. It starts at the tile's first.
typedef struct {
    GA_GLOBAL const float *first;
    ga_s64 lead;
    int lines, terms; // from there on
} factor;

// A thread's quads of a tile's `side` lines, from a term on. What lies outside the factor is 0.
GA_FN void fetch(quad *quads, factor from, int term, int side, int along) {
    const quad zeros = {{0}};
    const ga_u32 run = (along ? DEPTH : side) / QUAD;
    GA_FOR (i, side * DEPTH / QUAD / GA_GROUP_SIZE) {
        int near = (int)((ga_u32)GA_THREAD % run) * QUAD + (along ? term : 0);
        int far = (int)((ga_u32)GA_THREAD / run + i * (GA_GROUP_SIZE / run)) + (along ? 0 : term);
        quads[i] = zeros;
        if ((along ? far : near) < from.lines && (along ? near : far) < from.terms)
            quads[i] = *(GA_GLOBAL const quad *)(from.first + far * from.lead + near);
    }
}

GA_FN void stage(GA_LOCAL quad *tile, const quad *quads, int side, int along) {
    const ga_u32 run = DEPTH / QUAD, pitch = along ? PITCH : run;
    tile += (ga_u32)GA_THREAD / run * pitch + (ga_u32)GA_THREAD % run;
    GA_FOR (i, side * DEPTH / QUAD / GA_GROUP_SIZE) tile[i * (GA_GROUP_SIZE / run) * pitch] = quads[i];
}

GA_FN float scaled(float sum, float former, ga_s64 alpha, ga_s64 beta) {
    return beta ? OP(from_number)(alpha) * sum + OP(from_number)(beta) * former
                : OP(from_number)(alpha) * sum;
}

// Which line is number i of those of a thread at `place`, such that neighbours read neighbouring quads.
GA_FN int line_of(int i, int place, int side, int along) {
    return along ? i * (side / SIDE) + place : i / QUAD * (side / 2) + place * QUAD + i % QUAD;
}

// A quad of terms, for each of the thread's lines.
GA_FN void take(float values[QUAD][SIDE], GA_LOCAL const quad *tile, int term, int place, int side,
                int along) {
    GA_FOR (i, SIDE) {
        quad q = along ? tile[line_of(i, place, side, 1) * PITCH + term / QUAD]
                       : tile[(term + i / 2) * (side / QUAD) + i % 2 * (side / SIDE) + place];
        GA_FOR (e, QUAD) values[along ? e : i / 2][along ? i : i % 2 * QUAD + e] = q.at[e];
    }
}

#define PARAMETERS                                                                                           \
    GA_BUFFER(float, out), GA_BUFFER(const float, a), GA_BUFFER(const float, b), ga_s64 m, ga_s64 n,         \
        ga_s64 k, ga_s64 out_lead, ga_s64 a_lead, ga_s64 b_lead, ga_s64 alpha, ga_s64 beta

GA_KERNEL_FOR(1)(PARAMETERS) {
    GA_SHARED quad room[ROOM];
    GA_LOCAL quad *left = room, *right = room + ROWS * PITCH;
    const ga_u32 tiles_down = (ga_u32)(m + ROWS - 1) / ROWS, thread = GA_THREAD;
    const int row = (ga_u32)GA_GROUP % tiles_down * ROWS, column = (ga_u32)GA_GROUP / tiles_down * COLUMNS;
    const ga_u32 crew = thread / CREW, member = thread % CREW;
    const int x = GA_PAIRED_X(member, DOWN), y = GA_PAIRED_Y(member, DOWN);
    const factor a = {GA_FIRST(a) + row * (A_ALONG ? a_lead : 1), a_lead, (int)m - row, (int)k};
    const factor b = {GA_FIRST(b) + column * (B_ALONG ? b_lead : 1), b_lead, (int)n - column, (int)k};

    float sums[SIDE][SIDE];
    GA_FOR (j, SIDE)
        GA_FOR (i, SIDE) sums[j][i] = 0;
    quad next_a[ROWS * DEPTH / QUAD / GA_GROUP_SIZE], next_b[COLUMNS * DEPTH / QUAD / GA_GROUP_SIZE];
    fetch(next_a, a, 0, ROWS, A_ALONG);
    fetch(next_b, b, 0, COLUMNS, B_ALONG);
    for (int term = 0; term < (int)k; term += DEPTH) {
        stage(left, next_a, ROWS, A_ALONG);
        stage(right, next_b, COLUMNS, B_ALONG);
        // Before the barrier, past which a compiler cannot put them off.
        fetch(next_a, a, term + DEPTH, ROWS, A_ALONG);
        fetch(next_b, b, term + DEPTH, COLUMNS, B_ALONG);
        GA_BARRIER();
        GA_FOR (step, SHARE / QUAD) {
            float of_a[QUAD][SIDE], of_b[QUAD][SIDE];
            take(of_a, left, crew * SHARE + step * QUAD, x, ROWS, A_ALONG);
            take(of_b, right, crew * SHARE + step * QUAD, y, COLUMNS, B_ALONG);
            GA_FOR (e, QUAD)
                GA_FOR (j, SIDE)
                    GA_FOR (i, SIDE) sums[j][i] = fma(of_a[e][i], of_b[e][j], sums[j][i]);
        }
        GA_BARRIER();
    }

    // Threads at the same place in each crew then share out the quads of their sums, and add those up.
    GA_FOR (part, 2) {
        if (part) GA_BARRIER();
        GA_FOR (slot, SIDE) {
            quad q;
            GA_FOR (e, QUAD) q.at[e] = sums[part * SIDE / 2 + slot / 2][slot % 2 * QUAD + e];
            room[(crew * SIDE + slot) * CREW + member] = q;
        }
        GA_BARRIER();
        GA_FOR (turn, SIDE / CREWS) {
            int slot = turn * CREWS + crew,
                j = column + line_of(part * SIDE / 2 + slot / 2, y, COLUMNS, B_ALONG);
            quad total = room[slot * CREW + member], former = {{0}};
            GA_FOR (other, CREWS - 1) {
                quad q = room[((other + 1) * SIDE + slot) * CREW + member];
                GA_FOR (e, QUAD) total.at[e] += q.at[e];
            }
            int i = row + line_of(slot % 2 * QUAD, x, ROWS, A_ALONG);
            if (i >= m || j >= n) continue;
            GA_GLOBAL float *first = GA_FIRST(out) + j * out_lead + i;
            if (A_ALONG) {
                GA_FOR (e, QUAD)
                    if (i + e * DOWN < m)
                        first[e * DOWN] = scaled(total.at[e], beta ? first[e * DOWN] : 0, alpha, beta);
                continue;
            }
            if (beta) former = *(GA_GLOBAL quad *)first;
            GA_FOR (e, QUAD) total.at[e] = scaled(total.at[e], former.at[e], alpha, beta);
            *(GA_GLOBAL quad *)first = total;
        }
    }
}
