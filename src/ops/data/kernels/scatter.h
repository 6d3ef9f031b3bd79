// out[places[i]] = values[i], for the places inside out. Of several values for one place, any may stay.
GA_FN void OP(scatter)(ga_s64 i, GA_GLOBAL T *out, GA_GLOBAL const T *values, GA_GLOBAL const ga_s64 *places,
                       ga_s64 length) {
    ga_s64 place = places[i];
    if (place >= 0 && place < length) out[place] = values[i];
}
