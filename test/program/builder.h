// Adds steps to a program. Each function makes its own random choices, and returns the variable that it made.
#pragma once

#include <random>
#include <sstream>

#include "program/program.h"

class Builder {
  public:
    Builder(unsigned seed, Types types);
    Program build();
    Program build_solver(unsigned variant);

  private:
    using Reference = decltype(Step::reference);
    // Along each axis: begin, begin + step, ...
    struct Selection {
        Dims begin, step, dims;
        std::array<af_seq, AF_MAX_DIMS> sequences() const;
        std::string text() const;
        Selection along(int axis, dim_t first, dim_t length, dim_t by = 1) const;
    };
    static Selection all_of(const Dims &dims) { return {{0, 0, 0, 0}, Dims(1), dims}; }

    // Choices.
    dim_t below(dim_t limit) { return dim_t(engine() % limit); }
    bool chance(int percent) { return below(100) < percent; }
    template <class List> auto pick(const List &list) { return *(list.begin() + below(dim_t(list.size()))); }
    af_dtype some_type() { return chance(75) ? main_type : pick(types); }
    dim_t some_length(dim_t most);
    int some_axis(int x);
    int recent();
    int partner(int x, af_dtype type);
    Selection some_selection(const Dims &dims);
    // For a constant or a draw. They drift more seldom than selections, as a loop has many of them.
    bool drifts() { return detail() % 1000 < drift_percent; }
    Selection drifted(Selection selection, const Dims &dims);

    af_dtype type_of(int x) const { return program.variables[x].type; }
    Dims dims_of(int x) const { return program.variables[x].dims; }
    int declare(af_dtype type, Dims dims);
    int add(std::string text, std::vector<int> in, af_dtype type, Dims dims, Operation call,
            Reference reference);
    int add_in_place(std::string text, std::vector<int> in, Operation call, Reference reference);
    // The result's element at some coordinates is x's at others, or zero if those lie outside x.
    int add_map(std::string text, int x, Dims dims, Operation call, const std::function<Dims(Dims)> &from);

    // generate.cpp
    int source(af_dtype type, Dims dims);
    int data(const Tensor &tensor);
    int constant(af_dtype type, Dims dims, double value);
    int position(af_dtype type, Dims dims);
    int random(af_dtype type, Dims dims, dim_t earlier_draws = 0);
    int convert(int x, af_dtype type);
    int arithmetic(int x, int other = -1);
    int apply(const Function &f, const std::vector<int> &operands);
    int select(int x);
    int reduction(int x);
    int reduction(int x, Reduction kind, int axis, bool all = false);
    int product(int left, int right, bool transposed);
    int normalise(int x);
    void evaluate(int x);
    void evaluate_together(int x);
    void evaluate_all(const std::vector<int> &arrays);

    // moves.cpp
    int move(int x);
    int slice(int x, const Selection &wanted);
    int flip(int x);
    int shift(int x);
    int tile(int x, Dims times);
    int reorder(int x);
    int reorder(int x, Dims order, bool transpose = false);
    int reshape(int x);
    int reshape(int x, Dims dims);
    int pad(int x);
    int lookup(int x);
    int join(int x);
    int join(int axis, const std::vector<int> &parts);
    int share(int x);
    int assign(int x);
    int assign(int x, const Selection &wanted, int value);
    int assign_by_key(int x, int axis, int key, const std::vector<dim_t> &positions, int value);
    int scatter(int x, int axis, int key, const std::vector<dim_t> &positions, int value);
    int overwrite(int x);

    // solvers.cpp. A pattern replaces some of the fields, which all have one shape.
    using Fields = std::vector<int>;
    int coefficient(af_dtype type);
    int mix(int x, int other);
    int work_on(int x);
    Reduction some_fold(int x);
    int spread_back(int x);
    int stencil(int x, const Selection &centre, dim_t reach);
    int periodic_stencil(int x);
    Selection interior_of(const Dims &dims, dim_t width);
    int with_edges(int x, dim_t width);
    std::pair<int, dim_t> some_seam(int x);
    std::vector<int> parts_of(int x, int axis, dim_t count);
    void bounded_step(Fields &fields);
    void large_update(Fields &fields);
    void stages(Fields &fields);
    void streaming(Fields &fields);
    void recurrence(Fields &fields);
    void coupled_updates(Fields &fields);
    void shared_flux(Fields &fields);
    void red_black(Fields &fields);
    void stencil_of_stencil(Fields &fields);
    void all_pairs(Fields &fields);
    void normalisation(Fields &fields);
    void keyed_update(Fields &fields);
    void elementwise_step(Fields &fields);
    void small_product(Fields &fields);
    void some_step(Fields &fields);
    void run_rounds(Fields &fields);

    std::mt19937 engine;
    Types types;
    af_dtype main_type;
    dim_t most_elements;
    int held_percent;
    Program program;
    std::vector<int> live;

    // In a solver, `engine` makes the same choices in every round and variant, and `detail` does not.
    std::mt19937 detail;
    unsigned drift_percent = 0; // of the selections, which begin elsewhere than `engine` chose
    dim_t round = 0;
    std::vector<int> parameters; // that broadcast with the fields
};

template <class... Parts> std::string text(const Parts &...parts) {
    std::ostringstream stream;
    (stream << ... << parts);
    return stream.str();
}

inline int ndims(const Dims &dims) {
    int count = AF_MAX_DIMS;
    while (count > 1 && dims[count - 1] == 1) count--;
    return count;
}
