// The heat equation of ../heat.c, with the plate split by columns. In each step a rank sends its first and
// last columns to its neighbours.

#include "program.h"

enum { STEPS = 200 };

static const char usage[] = "usage: mpirun -n RANKS mpi_heat [SIDE]\n"
                            "Lets a hot disc cool on a square plate, on all the ranks and then on one.\n";

static af_array hot_disc(int side, dim_t first, dim_t columns) {
    af_array x = afx_sub(afx_range(afx_dims(side, columns), 0, f32), side / 2);
    af_array y = afx_sub(afx_range(afx_dims(side, columns), 1, f32), side / 2 - first);
    return afx_eval(afx_select(afx_lt(afx_hypot(x, y), side / 3), 100.0f, 0.0f));
}

static af_array advance(af_array u, af_array left, af_array right) {
    af_array vertical = afx_add(afx_shift(u, 1, 0, 0, 0), afx_shift(u, -1, 0, 0, 0));
    af_array change = afx_sub(afx_add(vertical, afx_add(left, right)), afx_mul(4, u));
    return afx_eval(afx_add(u, afx_mul(0.2, change)));
}

// Each element's neighbour on the left (1) or the right (-1). Those of one edge are another rank's.
static af_array beside(group g, af_array u, dim_t columns, int way) {
    af_array edge = afx_get(u, AFX_ALL, way > 0 ? -1 : 0), halo = NULL;
    int to = (g.rank + g.size + way) % g.size, from = (g.rank + g.size - way) % g.size;
    halo = result(afx_mpi_exchange(&halo, edge, to, edge, from, g.comm), &halo);
    af_array column = afx_range(afx_dims(1, columns), 1, s32);
    return afx_select(afx_eq(column, way > 0 ? 0 : columns - 1), halo, afx_shift(u, 0, way, 0, 0));
}

static af_array cool_together(group g, int side) {
    afx_begin();
    dim_t first = start_of(g, g.rank, side), columns = start_of(g, g.rank + 1, side) - first;
    af_array u = hot_disc(side, first, columns);
    for (int step = 0; step < STEPS; step++) {
        af_array left = beside(g, u, columns, 1);
        u = advance(u, left, beside(g, u, columns, -1));
        afx_carry(u);
    }
    return afx_return(u);
}

static af_array cool_alone(int side) {
    afx_begin();
    af_array u = hot_disc(side, 0, side);
    for (int step = 0; step < STEPS; step++) {
        u = advance(u, afx_shift(u, 0, 1, 0, 0), afx_shift(u, 0, -1, 0, 0));
        afx_carry(u);
    }
    return afx_return(u);
}

int main(int argc, char **argv) {
    int side = start(argc, argv, usage, 2048);
    afx_begin();
    group world = group_of(MPI_COMM_WORLD, 0);
    double begun = seconds(MPI_COMM_WORLD);
    af_array part = cool_together(world, side), plate = NULL;
    double together = seconds(MPI_COMM_WORLD) - begun;
    plate = result(afx_mpi_gather(&plate, part, 1, NULL, 0, world.comm), &plate);
    if (world.rank) return finish(world, true);

    begun = seconds(MPI_COMM_SELF);
    af_array expected = cool_alone(side);
    double alone = seconds(MPI_COMM_SELF) - begun, differing = afx_count_all(afx_neq(plate, expected));
    double peak = afx_max_all(plate);
    stop_on_error();
    printf("%d x %d, %d steps: the peak is %.2f; %.3f s on %d ranks, %.3f s on one; %.0f elements differ\n",
           side, side, STEPS, peak, together, world.size, alone, differing);
    return finish(world, differing == 0);
}
