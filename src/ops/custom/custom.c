#include "ops/custom/custom.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/spin.h"
#include "exec/item.h"
#include "graph/graph.h"

typedef struct ga_instance {
    ga_custom custom;
    af_dtype letters[GA_LETTERS];
    struct ga_instance *next;
} instance;

// One call's arguments, by parameter.
typedef struct {
    const ga_signature *signature;
    const ga_kernel_argument *arguments[GA_MAX_PARAMETERS];
    af_dtype letters[GA_LETTERS];
    dim_t numbers[GA_MAX_PARAMETERS]; // of a kernel that is not element-wise, its lengths included
} binding;

// A GPU takes up to 2^31 groups of threads.
#define MOST_ITEMS ((dim_t)1 << 38)

// Kernels.

static void destroy_instance(ga_object *object) {
    ga_custom *custom = (ga_custom *)object;
    ga_release(custom->compiled);
    free(custom->text);
    free(custom);
}

void ga_user_kernel_destroy(ga_object *object) {
    ga_user_kernel *kernel = (ga_user_kernel *)object;
    for (instance *own = kernel->instances, *next = NULL; own; own = next) {
        next = own->next;
        ga_release(own);
    }
    free(kernel->text.body.data);
    free(kernel);
}

ga_user_kernel *ga_user_kernel_new(const char *name, const char *parameters, const char *body) {
    ga_user_kernel *kernel =
        ga_check_kernel_name(name) ? ga_object_new(sizeof *kernel, ga_user_kernel_destroy) : NULL;
    if (!kernel) return NULL;
    snprintf(kernel->text.name, sizeof kernel->text.name, "%s", name);
    ga_read_signature(&kernel->text.signature, parameters);
    ga_read_body(&kernel->text, body);
    return ga_failed() ? NULL : kernel;
}

// The one for these types. Without one, `fresh` is put in, unless it is null.
static instance *find_instance(ga_user_kernel *kernel, const af_dtype *letters, instance *fresh) {
    ga_lock(&kernel->object.lock);
    instance *own = kernel->instances;
    while (own && memcmp(own->letters, letters, sizeof own->letters) != 0) own = own->next;
    if (!own && (own = ga_retain(fresh))) {
        own->next = kernel->instances;
        kernel->instances = own;
    }
    ga_unlock(&kernel->object.lock);
    return own;
}

// It lasts as long as the kernel. NULL on failure.
static ga_custom *custom_for(ga_user_kernel *kernel, const af_dtype *letters) {
    static _Atomic uint64_t serials;
    instance *own = ga_failed() ? NULL : find_instance(kernel, letters, NULL);
    if (!own && (own = ga_object_new(sizeof *own, destroy_instance))) {
        memcpy(own->letters, letters, sizeof own->letters);
        own->custom.serial = ++serials;
        ga_write_custom(&own->custom, &kernel->text, letters);
        own = ga_failed() ? NULL : find_instance(kernel, letters, own);
    }
    if (own) ga_prepare_item(&own->custom.item, f32);
    return ga_failed() ? NULL : &own->custom;
}

// Types.

static af_dtype type_of(const binding *b, const ga_kernel_parameter *own) {
    return own->letter ? b->letters[own->letter - 'A'] : own->type;
}

// Arrays tell a generic type. Numbers do only where no array has it.
static void bind_types(binding *b) {
    const ga_signature *s = b->signature;
    const ga_kernel_parameter *tellers[GA_LETTERS] = {NULL};
    for (int numbers = 0; numbers < 2; numbers++)
        for (int i = 0; i < s->count; i++) {
            const ga_kernel_parameter *own = &s->parameters[i];
            const ga_kernel_argument *given = b->arguments[i];
            if (!given || (given->array == NULL) != numbers) continue;
            af_dtype type = numbers ? given->type : given->array->type;
            const ga_kernel_parameter **teller = own->letter ? &tellers[own->letter - 'A'] : NULL;
            if (teller && !*teller) *teller = own, b->letters[own->letter - 'A'] = type;
            if (numbers || type == type_of(b, own)) continue;
            ga_fail(AF_ERR_TYPE, "%s is %s; expected %s%s%s", own->name, ga_types[type].name,
                    ga_types[type_of(b, own)].name, teller ? ", the type of " : "",
                    teller ? (*teller)->name : "");
        }
}

// A number for an integer must be one that its type holds.
static ga_value number_for(const ga_kernel_parameter *own, af_dtype type, const ga_kernel_argument *given) {
    double parts[2];
    ga_value_parts(given->type, given->number, parts);
    ga_value value = ga_value_from(type, parts[0], 0);
    if (ga_is_floating(type)) return value;
    bool exact = false;
    if (ga_size(type) == sizeof(int64_t) && ga_is_integer(given->type)) {
        value = given->number;
        exact = type == given->type || value.s64 >= 0;
    } else {
        double back[2];
        ga_value_parts(type, value, back);
        exact = back[0] == parts[0] && parts[0] < (type == s64 ? 0x1p63 : 0x1p64);
    }
    ga_check(exact, AF_ERR_ARG, "%s is %g, which is no %s", own->name, parts[0], ga_types[type].name);
    return value;
}

// Element-wise kernels.

static void apply(ga_user_kernel *kernel, const binding *b, ga_array **outputs) {
    const ga_signature *s = b->signature;
    ga_array *inputs[GA_MAX_ARGUMENTS_OF_KERNEL];
    int count = 0;
    for (int i = 0; i < s->count; i++) {
        const ga_kernel_parameter *own = &s->parameters[i];
        const ga_kernel_argument *given = b->arguments[i];
        af_dtype type = ga_type_in_body(own, b->letters);
        if (given)
            inputs[count++] = given->array ? ga_cast(given->array, type)
                                           : ga_constant(type, GA_SHAPE(1), number_for(own, type, given));
    }
    ga_custom *custom = custom_for(kernel, b->letters);
    for (int i = 0, output = 0; i < s->count && custom; i++) {
        const ga_kernel_parameter *own = &s->parameters[i];
        if (own->role != GA_RESULT) continue;
        ga_array *x = ga_apply_custom(custom, output, ga_type_in_body(own, b->letters), count, inputs);
        outputs[output++] = ga_cast(x, type_of(b, own));
    }
}

// Kernels with shapes.

static dim_t length_of(const binding *b, const ga_extent *extent) {
    return extent->parameter < 0 ? extent->fixed : b->numbers[extent->parameter];
}

static ga_shape shape_of(const binding *b, const ga_kernel_parameter *own) {
    ga_shape shape = GA_SHAPE(1);
    for (int d = 0; d < own->rank; d++) shape.dims[d] = length_of(b, &own->extents[d]);
    return shape;
}

// As the item takes it: see ga_real_number().
static void bind_number(binding *b, int index) {
    const ga_kernel_parameter *own = &b->signature->parameters[index];
    af_dtype type = ga_type_in_body(own, b->letters);
    if (!ga_check(!ga_is_complex(type), AF_ERR_TYPE,
                  "%s is complex, which only an element-wise kernel's numbers may be", own->name))
        return;
    ga_value value = number_for(own, type, b->arguments[index]);
    b->numbers[index] = ga_types[type].compute == s32 ? value.s32 : value.s64;
}

static void bind_lengths(binding *b) {
    const ga_signature *s = b->signature;
    for (int i = 0; i < s->count; i++) {
        b->numbers[i] = -1;
        if (s->parameters[i].role == GA_NUMBER) bind_number(b, i);
    }
    for (int i = 0; i < s->count; i++) {
        const ga_kernel_parameter *own = &s->parameters[i];
        const ga_array *x = own->role == GA_INPUT ? b->arguments[i]->array : NULL;
        for (int d = 0; x && d < own->rank; d++) {
            int named = own->extents[d].parameter;
            if (named >= 0 && s->parameters[named].role == GA_NAMED_LENGTH && b->numbers[named] < 0)
                b->numbers[named] = x->dims[d];
        }
        if (x)
            ga_check(ga_same_shape(x->shape, shape_of(b, own)), AF_ERR_SIZE, "%s is %s; expected %s",
                     own->name, GA_TEXT_OF(x->shape), GA_TEXT_OF(shape_of(b, own)));
    }
}

static void launch(ga_user_kernel *kernel, binding *b, ga_array **outputs) {
    const ga_signature *s = b->signature;
    bind_lengths(b);
    ga_array *arrays[GA_MAX_CUSTOM_ARRAYS], **result = arrays, **input = arrays + s->counts[GA_RESULT];
    dim_t numbers[GA_MAX_NUMBERS], *number = numbers;
    ga_shape indices = GA_SHAPE(1);
    for (int i = 0, axis = 0; i < s->count && !ga_failed(); i++) {
        const ga_kernel_parameter *own = &s->parameters[i];
        af_dtype type = ga_type_in_body(own, b->letters);
        if (own->role == GA_INPUT) *input++ = ga_cast(b->arguments[i]->array, type);
        if (own->role == GA_RESULT)
            *result++ = ga_constant(type, shape_of(b, own), (ga_value){.c64 = {0, 0}});
        if (own->role == GA_INDEX_OF_ITEM) indices.dims[axis++] = length_of(b, own->extents);
        if (own->role == GA_NUMBER || own->role == GA_NAMED_LENGTH) *number++ = b->numbers[i];
    }
    ga_check(ga_count(indices) >= 0 && ga_count(indices) <= MOST_ITEMS, AF_ERR_SIZE,
             "the indices range over %s; expected no negative length, and at most 2^38 in all",
             GA_TEXT_OF(indices));
    ga_custom *custom = custom_for(kernel, b->letters);
    if (!custom) return;
    ga_call_item(&custom->item, f32, ga_count(indices), arrays, numbers);
    for (int i = 0, output = 0; i < s->count; i++)
        if (s->parameters[i].role == GA_RESULT)
            outputs[output] = ga_cast(arrays[output], type_of(b, &s->parameters[i])), output++;
}

void ga_run_user_kernel(ga_user_kernel *kernel, ga_array **outputs, const ga_kernel_argument *arguments) {
    const ga_signature *s = &kernel->text.signature;
    binding b = {.signature = s};
    for (int i = 0; i < s->count; i++) {
        const ga_kernel_parameter *own = &s->parameters[i];
        if (own->role > GA_NUMBER) continue;
        b.arguments[i] = arguments++;
        bool array = b.arguments[i]->array;
        ga_check(own->role == GA_INPUT ? array || s->elementwise : !array, AF_ERR_ARG,
                 "%s is %s; expected %s", own->name, array ? "an array" : "a number",
                 array ? "a number" : "an array");
    }
    bind_types(&b);
    if (ga_failed()) return;
    if (s->elementwise)
        apply(kernel, &b, outputs);
    else
        launch(kernel, &b, outputs);
}
