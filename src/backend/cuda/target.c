#include "backend/cuda/target.h"

ga_cuda_target ga_cuda_target_for(int gpu, const ga_cuda_architectures *known) {
    ga_cuda_target target = {0};
    for (int i = 0; i < known->count && known->at[i] <= gpu; i++)
        target = (ga_cuda_target){known->at[i], .ptx = known->at[i] != gpu};
    return target;
}
