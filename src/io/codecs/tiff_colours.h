// From a TIFF page's samples to grey or RGB, followed by its alpha and other extra samples.
#pragma once

#include "io/codecs/tiff_library.h"

// Grey either way up, RGB, palettes, CMYK and Lab.
bool ga_knows_tiff_colours(const ga_tiff_file *file, int photometric);
// The picture holds the current directory's samples, each widened to an element.
bool ga_convert_tiff_colours(const ga_tiff_file *file, ga_picture *p, int photometric);
