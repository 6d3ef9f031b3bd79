// Continues a sequence of tokens with GPT-2, always taking the likeliest one. FOLDER has the
// model.safetensors of openai-community/gpt2, or of a larger or smaller model of that family. The tokens are
// given and printed as numbers: "Hello, my name is" is 15496 11 616 1438 318.

#include <gpuarray.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD = 64, MOST_LAYERS = 48 }; // the features of a head in every such model; the layers of the largest

// Activations are features x tokens, and a matrix of weights is inputs x outputs.
typedef struct {
    af_array weight, bias;
} affine;

typedef struct {
    affine before_attention, to_heads, from_heads, before_network, widen, narrow;
    af_array keys, values; // of the tokens so far: HEAD x tokens x heads
} layer;

typedef struct {
    const char *path, *prefix; // of the tensors' names
    af_array words, places;
    affine last;
    int depth;
    layer layers[MOST_LAYERS];
} model;

static af_array tensor(const model *m, const char *name, const char *part) {
    char whole[128];
    snprintf(whole, sizeof whole, "%s%s.%s", m->prefix, name, part);
    af_array x = NULL;
    return afx_error() ? NULL : afx_take(afx_read_safetensors(&x, m->path, whole), &x);
}

static affine affine_of(const model *m, int number, const char *name) {
    char within[64];
    snprintf(within, sizeof within, "h.%d.%s", number, name);
    return (affine){tensor(m, within, "weight"), tensor(m, within, "bias")};
}

static void load(model *m, dim_t tokens) {
    const char **names = NULL;
    if (!afx_check(afx_list_safetensors(&names, m->path))) return;
    for (const char **name = names; *name; name++) {
        m->depth += strstr(*name, ".ln_1.weight") && m->depth < MOST_LAYERS;
        if (!strcmp(*name, "transformer.wte.weight")) m->prefix = "transformer.";
    }
    af_free_host(names);
    m->words = afx_eval(afx_transpose(tensor(m, "wte", "weight"), false));
    m->places = afx_eval(afx_transpose(tensor(m, "wpe", "weight"), false));
    m->last = (affine){tensor(m, "ln_f", "weight"), tensor(m, "ln_f", "bias")};
    const dim_t cache[] = {HEAD, tokens, afx_length(m->words, 0) / HEAD};
    for (int i = 0; i < m->depth; i++)
        m->layers[i] = (layer){affine_of(m, i, "ln_1"),
                               affine_of(m, i, "attn.c_attn"),
                               affine_of(m, i, "attn.c_proj"),
                               affine_of(m, i, "ln_2"),
                               affine_of(m, i, "mlp.c_fc"),
                               affine_of(m, i, "mlp.c_proj"),
                               afx_constant(0, 3, cache, afx_get_type(m->words)),
                               afx_constant(0, 3, cache, afx_get_type(m->words))};
}

static af_array linear(affine a, af_array x) {
    return afx_add(afx_matmul(a.weight, x, AF_MAT_TRANS, AF_MAT_NONE), a.bias);
}

static af_array normalised(affine a, af_array x) {
    af_array centred = afx_sub(x, afx_mean(x, 0)), variance = afx_mean(afx_mul(centred, centred), 0);
    return afx_add(afx_mul(afx_mul(centred, afx_rsqrt(afx_add(variance, 1e-5))), a.weight), a.bias);
}

static af_array gelu(af_array x) {
    af_array inner = afx_mul(0.7978845608028654, afx_add(x, afx_mul(0.044715, afx_mul(x, afx_mul(x, x)))));
    return afx_mul(afx_mul(0.5, x), afx_add(1, afx_tanh(inner)));
}

// The tokens of x follow so many `earlier` ones.
static af_array attended(const layer *l, af_array x, dim_t earlier) {
    dim_t features = afx_length(x, 0), count = afx_length(x, 1);
    af_array all = afx_reorder(afx_moddims(linear(l->to_heads, x), afx_dims(HEAD, features / HEAD, 3, count)),
                               0, 3, 1, 2);
    afx_key fresh = afx_slice(earlier, earlier + count), known = afx_slice(0, earlier + count);
    afx_set(l->keys, afx_get(all, AFX_ALL, AFX_ALL, AFX_ALL, 1), AFX_ALL, fresh);
    afx_set(l->values, afx_get(all, AFX_ALL, AFX_ALL, AFX_ALL, 2), AFX_ALL, fresh);
    af_array heads =
        afx_attention(afx_get(all, AFX_ALL, AFX_ALL, AFX_ALL, 0), afx_get(l->keys, AFX_ALL, known),
                      afx_get(l->values, AFX_ALL, known), NULL, true, 0);
    return linear(l->from_heads, afx_moddims(afx_reorder(heads, 0, 2, 1, 3), afx_dims(features, count)));
}

// Those of the token after these.
static af_array logits_after(const model *m, const int *tokens, dim_t earlier, dim_t count) {
    afx_begin();
    af_array x = afx_add(afx_get(m->words, AFX_ALL, afx_create_array(tokens + earlier, afx_dims(count), s32)),
                         afx_get(m->places, AFX_ALL, afx_slice(earlier, earlier + count)));
    for (const layer *l = m->layers; l < m->layers + m->depth; l++) {
        x = afx_add(x, attended(l, normalised(l->before_attention, x), earlier));
        x = afx_add(x, linear(l->narrow, gelu(linear(l->widen, normalised(l->before_network, x)))));
        afx_carry(x);
    }
    return afx_return(
        afx_matmul(m->words, normalised(m->last, afx_get(x, AFX_ALL, -1)), AF_MAT_TRANS, AF_MAT_NONE));
}

// -1 unless the text is a whole number from 0 to a million.
static int number_in(const char *text) {
    char *end = NULL;
    long number = strtol(text, &end, 10);
    return *text && !*end && number >= 0 && number <= 1000000 ? (int)number : -1;
}

int main(int argc, char **argv) {
    const char *program = argv[0], *saved = NULL;
    if (argc > 2 && !strcmp(argv[1], "--logits")) saved = argv[2], argv += 2, argc -= 2;
    bool usable = argc > 3;
    for (int i = 2; i < argc; i++) usable &= number_in(argv[i]) >= 0;
    if (!usable) return fprintf(stderr, "usage: %s [--logits FILE.npy] FOLDER COUNT TOKEN...\n", program), 2;

    int given = argc - 3, more = number_in(argv[2]), total = given + more;
    int *tokens = more >= 0 ? calloc((size_t)total, sizeof *tokens) : NULL;
    if (!tokens) return perror("gpt2"), 1;
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%s/model.safetensors", argv[1]);
    afx_begin();
    model m = {.path = path, .prefix = ""};
    load(&m, total);
    usable = total <= afx_length(m.places, 1);
    for (int i = 0; i < given; i++) usable &= (tokens[i] = number_in(argv[3 + i])) < afx_length(m.words, 1);
    if (!usable && !afx_error())
        fprintf(stderr, "gpt2: the model takes up to %lld tokens, each below %lld\n", afx_length(m.places, 1),
                afx_length(m.words, 1));

    af_array all =
        afx_constant(0, afx_dims(afx_length(m.words, 1), saved && usable ? total - given : 0), f32);
    for (int next = given, earlier = 0; usable && next < total && !afx_error(); earlier = next++) {
        afx_begin();
        af_array logits = logits_after(&m, tokens, earlier, next - earlier);
        if (saved) afx_set(all, logits, AFX_ALL, next - given);
        tokens[next] = (int)afx_value(afx_imax(logits, 0).second);
        if (!afx_end()) printf(next + 1 < total ? "%d " : "%d\n", tokens[next]), fflush(stdout);
    }
    if (saved && usable && !afx_error()) afx_check(afx_write_npy(all, saved));
    free(tokens);
    if (afx_end()) return fprintf(stderr, "gpt2: %s\n", afx_error_message()), 1;
    return !usable;
}
