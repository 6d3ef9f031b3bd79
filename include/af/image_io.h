/** @file Image files: PNG, JPEG, TIFF, GIF, WebP, BMP and PNM. An image is height x width x channels. */
#pragma once

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * Reads an image as f32, in the file's own range: 0 to 255, or to 65535 from a 16-bit file. The format comes
 * from the content. With `isColor` there are 3 channels, or 4 if the file has alpha. Without it there is one,
 * 0.2989 R + 0.5870 G + 0.1140 B, or a JPEG file's own plane of brightness.
 */
AFAPI af_err af_load_image(af_array *out, const char *filename, bool isColor);

/**
 * Writes 1, 3 or 4 channels with 8 bits each, atomically, in the format that the extension names. u8 is
 * written as it is, u16 is divided by 257, and b8 is multiplied by 255. Other types go by their largest
 * finite value: they are divided by 257 if it passes 1,023, and floats are multiplied by 255 if it is at
 * most 1. Then values are rounded and clamped, and NaN gives 0.
 */
AFAPI af_err af_save_image(const char *filename, af_array in);

/** Reads an image with the file's own type and 1, 3 or 4 channels, or all those of a TIFF file with more. */
AFAPI af_err af_load_image_native(af_array *out, const char *filename);

/**
 * As af_load_image_native(), with every page of a TIFF file, or frame of a GIF or WebP one, along the fourth
 * dimension. Pages that differ give AF_ERR_SIZE or AF_ERR_TYPE.
 */
AFAPI af_err afx_load_image_stack(af_array *out, const char *filename);

/** One of those pages or frames, counted from 0. One past the last gives AF_ERR_ARG. */
AFAPI af_err afx_load_image_page(af_array *out, const char *filename, unsigned page);

/** Writes u8, u16 (PNG, TIFF, PNM) or f32 (TIFF, PFM) values as they are, atomically. */
AFAPI af_err af_save_image_native(const char *filename, af_array in);

/** As af_load_image, with the image's own 1, 3 or 4 channels, from an image in memory. */
AFAPI af_err af_load_image_memory(af_array *out, const void *ptr);

/** As af_save_image, to a new image in memory. `*ptr` is a handle, not the bytes. */
AFAPI af_err af_save_image_memory(void **ptr, af_array in, af_image_format format);

/** Frees an image in memory. */
AFAPI af_err af_delete_image_memory(void *ptr);

/** Makes an image in memory from a copy of a file's bytes. */
AFAPI af_err afx_create_image_memory(void **ptr, const void *data, size_t bytes);

/** Lends the bytes of an image in memory, until it is deleted. */
AFAPI af_err afx_get_image_memory(const void **data, size_t *bytes, const void *ptr);

/** Whether the libraries for PNG, JPEG and TIFF can all be opened. BMP and PNM need none. */
AFAPI af_err af_is_image_io_available(bool *out);

#ifdef __cplusplus
}
#endif
