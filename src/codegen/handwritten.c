#include "codegen/handwritten.h"

#include <string.h>

#include "core/custom.h"
#include "core/kernel_cache.h"
#include "core/lease.h"
#include "core/libraries.h"
#include "core/spin.h"

enum { MAX_ARRAYS = 16 };

// An item's cache key, with no padding. Those of nests and primitives are longer.
typedef struct {
    const ga_item *item;
    intptr_t type;
    uint64_t serial; // of a custom one, whose address may have been another's
} item_key;

static item_key key_of(const ga_item *item, af_dtype type) {
    static const af_dtype by_size[] = {[1] = u8, [2] = u16, [4] = u32, [8] = u64, [16] = c64};
    return (item_key){item, item->types & GA_BY_SIZE ? by_size[ga_size(type)] : type,
                      item->custom ? item->custom->serial : 0};
}

static void name_item(ga_text *name, const void *key) {
    ga_printf(name, "%s", ((const item_key *)key)->item->name);
}

// Defines GA_ITEM as its function.
static void put_function(ga_text *text, const item_key *key) {
    const ga_item *item = key->item;
    const char *type = item->types & GA_BY_SIZE && key->type == c64 ? "u128" : ga_types[key->type].name;
    if (item->custom)
        ga_printf(text, "#define GA_USED 0\n#include \"kernels/scalars.h\"\n%s#define GA_ITEM %s_%s\n",
                  item->custom->text, item->custom->symbol, type);
    else
        ga_printf(
            text,
            "#include \"kernels/scalars.h\"\n#define GA_TYPE %s\n#include \"%s\"\n#define GA_ITEM OP(%s)\n",
            type, item->file, item->name);
}

static void write_item(ga_text *text, const void *data) {
    const item_key *key = data;
    int arrays = key->item->outputs + key->item->inputs, numbers = key->item->numbers;
    put_function(text, key);
    ga_printf(text, "GA_KERNEL(");
    for (int i = 0; i < arrays; i++) ga_printf(text, "GA_BUFFER(char, a%d), ", i);
    for (int i = 0; i < numbers; i++) ga_printf(text, "ga_s64 n%d, ", i);
    ga_printf(text, "ga_s64 count) {\n    ga_s64 i = GA_GROUP * GA_GROUP_SIZE + GA_THREAD;\n");
    ga_printf(text, "    if (i < count) GA_ITEM(i");
    for (int i = 0; i < arrays; i++) ga_printf(text, ", GA_ANY_POINTER(GA_FIRST(a%d))", i);
    for (int i = 0; i < numbers; i++) ga_printf(text, ", n%d", i);
    ga_printf(text, ");\n}\n");
}

// The ga_item_loop of a custom one.
static void write_item_loop(ga_text *text, const void *data) {
    const item_key *key = data;
    int arrays = key->item->outputs + key->item->inputs, numbers = key->item->numbers;
    put_function(text, key);
    ga_printf(text, "void ga_main(ga_s64 from, ga_s64 to, void *const *arrays, const ga_s64 *numbers) {\n");
    for (int i = 0; i < arrays; i++) ga_printf(text, "    void *a%d = arrays[%d];\n", i, i);
    for (int i = 0; i < numbers; i++) ga_printf(text, "    ga_s64 n%d = numbers[%d];\n", i, i);
    ga_printf(text, "    for (ga_s64 i = from; i < to; i++) GA_ITEM(i");
    for (int i = 0; i < arrays; i++) ga_printf(text, ", a%d", i);
    for (int i = 0; i < numbers; i++) ga_printf(text, ", n%d", i);
    ga_printf(text, ");\n}\n");
}

static void name_primitive(ga_text *name, const void *kernel) {
    for (const char *c = ((const ga_primitive *)kernel)->file; *c && *c != '.'; c++)
        ga_append(name, *c == '/' ? "_" : c, 1);
}

static void write_primitive(ga_text *text, const void *data) {
    const ga_primitive *kernel = data;
    ga_printf(text, "#define GA_USED %d\n", 1 << kernel->type);
    ga_printf(text, "#include \"kernels/scalars.h\"\n#define GA_TYPE %s\n%s\n#include \"kernels/%s\"\n",
              ga_types[kernel->type].name, kernel->defines, kernel->file);
}

void ga_item_source(ga_text *text, const ga_device *device, const ga_item *item, af_dtype type) {
    item_key key = key_of(item, type);
    ga_recipe_source(text, device, &(ga_recipe){.name = name_item, .write = write_item, .data = &key});
}

void ga_primitive_source(ga_text *text, const ga_device *device, const ga_primitive *kernel) {
    ga_recipe_source(text, device,
                     &(ga_recipe){.name = name_primitive, .write = write_primitive, .data = kernel});
}

static void *item_kernel(const ga_item *item, af_dtype type) {
    item_key key = key_of(item, type);
    return ga_kernel_for(&(ga_recipe){&key, sizeof key, name_item, write_item, &key});
}

static void *primitive_kernel(const ga_primitive *kernel) {
    enum { FILE_BYTES = 64 };
    // It makes the key longer than an item's, and unlike a nest's.
    static const char tag[sizeof(item_key)] = "primitive";
    char key[sizeof tag + FILE_BYTES + 1 + GA_DEFINES_BYTES];
    if (!ga_assert(strlen(kernel->file) < FILE_BYTES)) return NULL;
    char *end = stpcpy(mempcpy(key, tag, sizeof tag), kernel->file) + 1;
    *end++ = (char)kernel->type;
    end = stpcpy(end, kernel->defines);
    return ga_kernel_for(&(ga_recipe){key, (size_t)(end - key), name_primitive, write_primitive, kernel});
}

static void load_item_loop(ga_custom *custom) {
    item_key key = key_of(&custom->item, f32);
    ga_recipe recipe = {&key, sizeof key, name_item, write_item_loop, &key};
    ga_cached_kernel *cached = ga_find_kernel(&recipe);
    const ga_host_kernel *kernel = ga_build_kernel(cached, &recipe);
    ga_lock(&custom->object.lock);
    if (kernel && !custom->compiled) {
        custom->compiled = ga_retain(cached);
        custom->item.loops[f32] = (ga_item_loop *)kernel->function;
    }
    ga_unlock(&custom->object.lock);
}

static void prepare_custom(ga_custom *custom) {
    const ga_context *context = ga_current();
    if (context && context->backend->host)
        load_item_loop(custom);
    else if (context)
        item_kernel(&custom->item, f32);
    // A GPU's compiler takes the rest of the text, so the mistake is the user's.
    if (ga_call.error == AF_ERR_INTERNAL) ga_call.error = AF_ERR_ARG;
}

void ga_prepare_item(const ga_item *item, af_dtype type) {
    if (item->custom) {
        prepare_custom(item->custom);
        return;
    }
    bool taken = ga_check(item->loops[key_of(item, type).type], AF_ERR_INTERNAL,
                          "the kernel %s does not take %s", item->name, ga_types[type].name);
    if (taken && !ga_call.context->backend->host) item_kernel(item, type);
}

void ga_prepare_primitive(const ga_primitive *kernel) { primitive_kernel(kernel); }

typedef struct {
    ga_argument list[2 * MAX_ARRAYS + GA_MAX_NUMBERS + 1];
    int count;
} arguments;

static void add_number(arguments *to, dim_t number) {
    to->list[to->count++] = (ga_argument){.size = sizeof number, .value.s64 = number};
}

// Offsets count elements, or bytes.
static void list_arguments(arguments *to, const ga_operand *operands, int count, bool bytes,
                           const dim_t *numbers, int number_count) {
    to->count = 0;
    if (!ga_assert(count <= MAX_ARRAYS && number_count <= GA_MAX_NUMBERS)) return;
    for (const ga_operand *x = operands; x < operands + count; x++) {
        to->list[to->count++] = (ga_argument){.size = sizeof(void *), .memory = x->memory};
        add_number(to, x->offset * (bytes ? (dim_t)ga_size(x->type) : 1));
    }
    for (int i = 0; i < number_count; i++) add_number(to, numbers[i]);
}

// Where all threads have one address, llvmpipe loads from it even in a loop of no rounds. So a user's kernel,
// which has lengths to tell that an array is empty, gets another array's memory in place of null.
static void stand_in_for_empty(arguments *given, int arrays) {
    void *other = NULL;
    for (int i = 0; i < 2 * arrays && !other; i += 2) other = given->list[i].memory;
    for (int i = 0; i < 2 * arrays; i += 2)
        if (!given->list[i].memory) given->list[i].memory = other;
}

void ga_launch_item(const ga_item *item, af_dtype type, dim_t count, const ga_operand *operands,
                    const dim_t *numbers) {
    const ga_context *context = ga_current();
    int arrays = item->outputs + item->inputs;
    if (!ga_assert(arrays <= MAX_ARRAYS)) return;
    if (context->backend->host) {
        void *firsts[MAX_ARRAYS];
        for (int i = 0; i < arrays; i++) firsts[i] = operands[i].memory ? ga_address(&operands[i]) : NULL;
        context->backend->host->run_item(item, key_of(item, type).type, count, firsts, numbers);
        ga_count_launches(1);
        return;
    }
    arguments given;
    list_arguments(&given, operands, arrays, true, numbers, item->numbers);
    if (item->custom) stand_in_for_empty(&given, arrays);
    add_number(&given, count);
    ga_launch((ga_kernel_launch){item_kernel(item, type), ga_div_up(count, context->device->group_size),
                                 given.list, .count = given.count});
}

void ga_launch_primitive(const ga_primitive *kernel, dim_t groups, const ga_operand *operands,
                         const dim_t *numbers) {
    arguments given;
    list_arguments(&given, operands, kernel->outputs + kernel->inputs, false, numbers, kernel->numbers);
    ga_launch((ga_kernel_launch){primitive_kernel(kernel), groups, given.list, .count = given.count});
}
