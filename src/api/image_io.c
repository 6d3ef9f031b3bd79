#include "api/checks.h"
#include "core/handle.h"
#include "exec/trim.h"
#include "io/pictures.h"

static ga_array *in_image(af_array in) {
    ga_array *x = ga_in(in);
    dim_t channels = x->dims[2];
    ga_check(x->count && x->dims[3] == 1 && channels != 2 && channels <= 4, AF_ERR_SIZE,
             "in is %s; expected one image with 1, 3 or 4 channels", GA_TEXT_OF(x->shape));
    ga_check(x->dims[0] * x->dims[1] <= GA_MAX_PIXELS, AF_ERR_SIZE, "in is %s; the limit is 2^29 pixels",
             GA_TEXT_OF(x->shape));
    ga_in_real(x, "in", AF_ERR_TYPE);
    return x;
}

static bool is_image_memory(bool live) {
    return ga_check(live, AF_ERR_ARG,
                    "ptr is not a live image from af_save_image_memory or afx_create_image_memory");
}

static const ga_image_file *in_memory(const void *ptr) {
    const ga_image_file *bytes = ga_handle_get(ptr, ga_image_file_destroy);
    return is_image_memory(bytes) ? bytes : NULL;
}

static af_err return_memory(void **ptr, ga_image_file *bytes) {
    void *handle = ga_given(ptr) ? ga_handle_new(bytes) : NULL;
    return ga_return_value(ptr, handle);
}

af_err af_load_image(af_array *out, const char *filename, bool isColor) {
    GA_BEGIN();
    bool grey = !isColor;
    ga_array *x = ga_given(filename) ? ga_read_image(filename, &grey) : ga_none();
    return ga_return(out, ga_stored(ga_image_as_floats(x, grey, isColor)));
}

af_err af_load_image_native(af_array *out, const char *filename) {
    GA_BEGIN();
    return ga_return(out, ga_given(filename) ? ga_stored(ga_packed(ga_read_image(filename, &(bool){false})))
                                             : ga_none());
}

static af_err return_pages(af_array *out, const char *filename, dim_t page) {
    return ga_return(out, ga_given(filename) ? ga_stored(ga_packed(ga_read_image_pages(filename, page)))
                                             : ga_none());
}

af_err afx_load_image_stack(af_array *out, const char *filename) {
    GA_BEGIN();
    return return_pages(out, filename, GA_ALL_PAGES);
}

af_err afx_load_image_page(af_array *out, const char *filename, unsigned page) {
    GA_BEGIN();
    return return_pages(out, filename, page);
}

af_err af_load_image_memory(af_array *out, const void *ptr) {
    GA_BEGIN();
    ga_array *x = ga_decode_image(in_memory(ptr), "the image in memory", &(bool){false});
    return ga_return(out, ga_stored(ga_packed(ga_cast(x, f32))));
}

af_err af_save_image(const char *filename, af_array in) {
    GA_BEGIN();
    const ga_codec *codec = ga_given(filename) ? ga_codec_for_path(filename) : NULL;
    ga_write_image(codec, ga_image_as_bytes(in_image(in)), filename);
    return ga_end();
}

af_err af_save_image_native(const char *filename, af_array in) {
    GA_BEGIN();
    const ga_codec *codec = ga_given(filename) ? ga_codec_for_path(filename) : NULL;
    ga_array *x = in_image(in);
    ga_in_takes(x, "in", x->type == u8 || x->type == u16 || x->type == f32, "u8, u16 or f32");
    ga_write_image(codec, x, filename);
    return ga_end();
}

af_err af_save_image_memory(void **ptr, af_array in, af_image_format format) {
    GA_BEGIN();
    const ga_codec *codec = ga_codec_for_format(format);
    return return_memory(ptr, ga_encode_image(codec, ga_image_as_bytes(in_image(in)), "the image"));
}

af_err af_delete_image_memory(void *ptr) {
    GA_BEGIN();
    is_image_memory(ga_handle_free(ptr, ga_image_file_destroy));
    return ga_end();
}

af_err afx_create_image_memory(void **ptr, const void *data, size_t bytes) {
    GA_BEGIN();
    ga_check(bytes <= (size_t)GA_MAX_ELEMENTS, AF_ERR_SIZE, "bytes is %zu; expected at most 2^56", bytes);
    ga_image_file *copy = ga_given(data) ? ga_image_file_new() : NULL;
    if (copy) ga_append(&copy->text, data, bytes);
    return return_memory(ptr, copy);
}

af_err afx_get_image_memory(const void **data, size_t *bytes, const void *ptr) {
    GA_BEGIN();
    const ga_image_file *file = in_memory(ptr);
    if (file && ga_given(data) && ga_given(bytes)) {
        *data = file->text.data;
        *bytes = file->text.length;
    }
    return ga_end();
}

af_err af_is_image_io_available(bool *out) {
    GA_BEGIN();
    ga_open_codecs();
    bool missing = ga_recover_from(AF_ERR_LOAD_LIB);
    return ga_return_value(out, !missing);
}
