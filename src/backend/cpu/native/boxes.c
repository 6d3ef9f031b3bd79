#include "backend/cpu/native/boxes.h"

#include "backend/cpu/caches.h"
#include "backend/cpu/native/form.h"
#include "backend/cpu/scatter.h"
#include "core/team.h"

_Static_assert(GA_BOX_RANK == GA_RANK, "a box has each axis of loop 0");

enum {
    GROUP = GA_GROUP_LANES,
    // Of the rows or planes that a stencil passes over several times. A few of them stay in the second-level
    // cache until the last time.
    SLICE_BYTES = 64 << 10,
    ROW_MULTIPLE = 1024, // elements, which are whole cache lines and whole pages of draws
    CHEAPER = 2,         // times that native code is faster, at least, so that a task takes more of it
};

// Choosing.

// The bytes of an element that several loads read from different places, or 0 if there is none.
static dim_t stencil_size(const ga_nest *nest) {
    for (const ga_step *step = nest->steps; step < nest->steps + nest->step_count; step++)
        if (step->action == GA_DO_LOAD && nest->accesses[step->item].like != step->item)
            return (dim_t)ga_size(step->type);
    return 0;
}

// A box is a task. It takes whole axes from the first on, as far as they fit.
static void tile_map(ga_boxes *boxes, const ga_nest *nest, bool hoists) {
    const ga_loop *loop = &nest->loops[0];
    double work = 0;
    for (int i = 0; i < nest->step_count; i++)
        work += ga_weight_of(nest, i) * (double)ga_max(nest->repeats, 1) / CHEAPER;
    dim_t left = ga_task_size(ga_rounds(nest, 0, 1), work), size = stencil_size(nest);
    dim_t slice = size ? SLICE_BYTES / size : left;
    for (int i = 0; i < loop->count; i++) {
        dim_t extent = nest->extents[loop->axes[i]], most = i < loop->count - 1 ? ga_min(left, slice) : left;
        if (!i && hoists) most = ga_min(most, ROW_MULTIPLE);
        dim_t even = ga_div_up(extent, ga_div_up(extent, most));
        boxes->tile[i] = i ? even : ga_min(extent, ga_div_up(even, ROW_MULTIPLE) * ROW_MULTIPLE);
        left = ga_max(1, left / boxes->tile[i]);
        slice = ga_max(1, slice / boxes->tile[i]);
    }
}

void ga_choose_boxes(ga_boxes *boxes, const ga_native_form *form) {
    const ga_program *p = form->p;
    const ga_nest *nest = p->nest;
    const ga_loop *loop = &nest->loops[0];
    int scatters = ga_scatter_of(nest) ? nest->step_count - ga_first_store(nest) : 0;
    *boxes = (ga_boxes){.are_blocks = scatters || p->parts > 1 || form->has_rolled_loop, .count = 1};
    for (int i = 0; i < nest->step_count; i++) boxes->streams |= form->steps[i].streams;
    if (!boxes->are_blocks) tile_map(boxes, nest, form->row_axis != GA_NONE);
    for (int i = 0; i < loop->count; i++) {
        int side = ga_sides_of(p, 1U << loop->axes[i]);
        if (boxes->are_blocks) boxes->tile[i] = side ? p->tile[side - 1] : 1;
        boxes->cycles[i] = ga_div_up(nest->extents[loop->axes[i]], boxes->tile[i]);
        boxes->count *= boxes->cycles[i];
    }
    // The rooms of scatters follow the interpreter's memory.
    if (boxes->are_blocks) boxes->task_bytes = ga_machine_bytes(p) + 2 * (size_t)scatters * p->register_bytes;
}

// What a kernel calls back.

typedef struct {
    ga_box_call call;
    const ga_program *p;
    const ga_task *task;
    dim_t round;
} visit;

static const ga_program *program_of(const ga_box_call *call) { return ((const visit *)call)->p; }

static void apply(const ga_box_call *call, int index, void *out, void *const *operands, unsigned lanes,
                  int count) {
    const ga_program *p = program_of(call);
    const ga_step *step = &p->nest->steps[index];
    if (step->action == GA_DO_CUSTOM) {
        void *arrays[1 + GA_MAX_CUSTOM_ARRAYS] = {out};
        memcpy(arrays + 1, operands, __builtin_popcount(lanes) * sizeof *operands);
        ga_apply_custom_step(p->nest, step, arrays, count);
        return;
    }
    _Alignas(GA_LINE) ga_value groups[3][GROUP];
    const void *in[3] = {NULL};
    for (int k = 0; k < ga_ops[step->op].operands; k++) {
        af_dtype type = p->nest->steps[step->in[k]].gives;
        in[k] = lanes >> k & 1 ? operands[k] : groups[k];
        if (lanes >> k & 1)
            ga_pad(p->loops, type, operands[k], count);
        else
            p->loops->memory[type]->fill(groups[k], operands[k], 1);
    }
    p->loops->ops[step->type][step->op](out, in[0], in[1], in[2], ga_groups(count), ~lanes);
}

static void draw(const ga_box_call *call, int index, void *out, dim_t place, dim_t stride, int again,
                 int count) {
    const ga_program *p = program_of(call);
    const ga_step *step = &p->nest->steps[index];
    ga_draw own = ga_draw_in_round(&p->nest->accesses[step->item], again);
    p->loops->sources->draw(out, step, &own, place, stride, count);
}

// A b8 keeps its byte.
static void load(const ga_box_call *call, int index, void *out, const void *memory, dim_t stride, int count) {
    const ga_program *p = program_of(call);
    af_dtype type = p->nest->steps[index].type;
    p->loops->memory[type == b8 ? s8 : type]->load(out, memory,
                                                   &(ga_patch){0, {stride, 0}, {count, 1}, count + 1});
}

static void store_halves(ga_f16 *memory, const float *values, dim_t stride, int count) {
    ga_cpu_loops()->memory[f16]->store(memory, values, &(ga_patch){0, {stride, 0}, {count, 1}, count + 1});
}

static void stream(void *memory, const void *from, dim_t bytes) {
    ga_cpu_loops()->stream(memory, from, bytes);
}

static void fold(const ga_box_call *call, int index, void *kept, uint32_t *kept_places, void *terms,
                 uint32_t *places, int width, int height) {
    const ga_program *p = program_of(call);
    const ga_step *step = &p->nest->steps[index];
    p->loops->reductions[step->type]->fold(step->op, (ga_found){kept, kept_places}, (ga_found){terms, places},
                                           width, height, &p->nest->values[p->nest->steps[step->in[1]].item]);
}

// An accumulation has its part's results there, a scatter its operands, and a held value the interpreter's
// registers for it.
static void *room(const ga_box_call *call, int index, int second) {
    const visit *v = (const visit *)call;
    const ga_program *p = v->p;
    const ga_step *step = &p->nest->steps[index];
    if (ga_accumulates(step))
        return ga_partial(p, v->round, v->task->part, index - ga_first_accumulation(p->nest, index)) +
               second * p->partial_bytes;
    if (!ga_scatters(step)) return v->task->memory + p->instructions[index].own * p->register_bytes;
    return v->task->memory + ga_machine_bytes(p) +
           (2 * (p->nest->step_count - 1 - index) + second) * p->register_bytes;
}

static const ga_library_calls library = {apply, draw, load, store_halves, stream, fold, room};

// Running.

// Returns its lanes.
static dim_t move_to(visit *v, const ga_boxes *boxes) {
    const ga_nest *nest = v->p->nest;
    ga_box_call *call = &v->call;
    dim_t rest = v->round, lanes = 1;
    for (int i = 0; i < nest->loops[0].count; i++) {
        dim_t cycle = rest < boxes->cycles[i] ? rest : rest % boxes->cycles[i];
        rest = rest < boxes->cycles[i] ? 0 : rest / boxes->cycles[i];
        call->begin[i] = cycle * boxes->tile[i];
        call->end[i] = ga_min(call->begin[i] + boxes->tile[i], nest->extents[nest->loops[0].axes[i]]);
        call->pitches[i] = lanes;
        lanes *= call->end[i] - call->begin[i];
    }
    return lanes;
}

static void scatter(const visit *v, int lanes) {
    const ga_nest *nest = v->p->nest;
    for (int i = ga_first_store(nest); i < nest->step_count; i++)
        if (ga_scatters(&nest->steps[i]))
            ga_scatter_block(v->p, &nest->steps[i],
                             (ga_scattered){v->task->scattered, room(&v->call, i, 1), room(&v->call, i, 0),
                                            lanes, v->task->memory});
}

void ga_run_boxes(ga_box_function *function, const ga_boxes *boxes, const ga_program *p,
                  const ga_task *task) {
    const ga_nest *nest = p->nest;
    visit v;
    v.p = p, v.task = task;
    v.call.accesses = (const char *)nest->accesses, v.call.values = (const char *)nest->values;
    v.call.extents = nest->extents, v.call.repeats = nest->repeats;
    v.call.cycles = p->cycles, v.call.rounds = p->rounds,
    v.call.tile = p->folded ? p->tile[p->folded - 1] : 1;
    v.call.first_round = task->part * p->part_rounds, v.call.end_round = v.call.first_round + p->part_rounds;
    v.call.library = &library;
    bool scatters = boxes->are_blocks && p->parts == 1 && ga_scatter_of(nest);
    for (v.round = task->first; v.round < task->end; v.round++) {
        dim_t lanes = move_to(&v, boxes);
        function(&v.call);
        if (scatters) scatter(&v, (int)lanes);
    }
    if (boxes->streams) ga_end_streaming();
}
