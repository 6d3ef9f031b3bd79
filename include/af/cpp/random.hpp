/** @file Random numbers. */
#pragma once

#include <af/array.h>

namespace af {

/** A generator. Copies share its seed and counter. */
class AFAPI randomEngine {
    af_random_engine engine;

  public:
    explicit randomEngine(randomEngineType typeIn = AF_RANDOM_ENGINE_DEFAULT, unsigned long long seedIn = 0);
    randomEngine(const randomEngine &other);
    /** Takes over the handle. */
    randomEngine(af_random_engine handle);
    ~randomEngine();
    randomEngine &operator=(const randomEngine &other);

    void setType(randomEngineType type);
    randomEngineType getType();
    void setSeed(unsigned long long seed);
    unsigned long long getSeed() const;
    /** Lends the handle. */
    af_random_engine get() const;
};

/** As af_random_uniform(). */
AFAPI array randu(const dim4 &dims, dtype ty, randomEngine &r);

/** As af_random_normal(). */
AFAPI array randn(const dim4 &dims, dtype ty, randomEngine &r);

/** As af_randu(). */
AFAPI array randu(const dim4 &dims, dtype ty = f32);
AFAPI array randu(dim_t d0, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array randu(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

/** As af_randn(). */
AFAPI array randn(const dim4 &dims, dtype ty = f32);
AFAPI array randn(dim_t d0, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dim_t d2, dtype ty = f32);
AFAPI array randn(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty = f32);

/** As af_set_default_random_engine_type(). */
AFAPI void setDefaultRandomEngineType(randomEngineType rtype);

/** An engine that shares its state with this thread's default one. */
AFAPI randomEngine getDefaultRandomEngine();

/** As af_set_seed(). */
AFAPI void setSeed(unsigned long long seed);

/** As af_get_seed(). */
AFAPI unsigned long long getSeed();

} // namespace af
