// The ops that change variables: assignment, the image pool, and Adam over many weights in one launch.
// Each keeps the variable's bf16 copy, rounded, up to date if it has one.

KERNEL assign(float *variable, Output rounded, Input x, const float *share, int count) {
    int i = thread_index() * V;
    if (i >= count) return;
    Pack pack = x.load(i);
    if (share) {
        Pack before = load_floats(variable + i);
        EACH(j) pack[j] = before[j] + *share * (pack[j] - before[j]);
    }
    store_floats(variable + i, pack);
    if (rounded) rounded.store(i, pack);
}

// A thread follows one pack of every image in turn, since an image may take what the last stored.
KERNEL exchange(Output out, Output pool, Output rounded, Input images, const float *choices, int size, int count, int slots) {
    int i = thread_index() * V;
    if (i >= size) return;
    for (int n = 0; n < count; n++) {
        int take = (int)choices[2 * n], put = (int)choices[2 * n + 1];
        Pack image = images.load(n * size + i);
        out.store(n * size + i, take >= 0 && take < slots ? pool.load(take * size + i) : image);
        if (put < 0 || put >= slots) continue;
        pool.store(put * size + i, image);
        if (rounded) rounded.store(put * size + i, image);
    }
}

// Chunk is one block's part of one weight.
struct Chunk {
    Input gradient;
    float *weight, *first, *second;
    Output rounded;
    int begin, end;
};

SUM_KERNEL gradient_squares(const Chunk *chunks, float *squares, int offset) {
    Chunk chunk = chunks[blockIdx.x];
    Sums sums = {};
    for (int i = chunk.begin + threadIdx.x * V; i < chunk.end; i += SUM_THREADS * V) {
        Pack gradient = chunk.gradient.load(i);
        EACH(j) sums.first[0] += gradient[j] * gradient[j];
    }
    sums = block_sum(sums, 1);
    if (threadIdx.x == 0) squares[offset + blockIdx.x] = sums.first[0];
}

// rest1 and rest2 are 1 - beta, rounded from double precision.
KERNEL adam(const Chunk *chunks, const float *norm, const float *rates, float beta1, float rest1, float beta2,
            float rest2, float epsilon, float max_norm, float clip_epsilon) {
    if (!isfinite(*norm)) return;
    Chunk chunk = chunks[blockIdx.x];
    float rate = rates[0], correction = rates[1], kept = rates[2];
    Pack clip = filled(max_norm == 0 ? 1 : fminf(1, max_norm / (*norm + clip_epsilon)));
    for (int i = chunk.begin + threadIdx.x * V; i < chunk.end; i += blockDim.x * V) {
        Pack gradient = chunk.gradient.load(i) * clip, weight = load_floats(chunk.weight + i);
        Pack first = load_floats(chunk.first + i), second = load_floats(chunk.second + i);
        EACH(j) {
            first[j] = beta1 * first[j] + rest1 * gradient[j];
            second[j] = beta2 * second[j] + rest2 * gradient[j] * gradient[j];
            weight[j] = kept * weight[j] - rate * first[j] / (correction * sqrtf(second[j]) + epsilon);
        }
        store_floats(chunk.first + i, first);
        store_floats(chunk.second + i, second);
        store_floats(chunk.weight + i, weight);
        if (chunk.rounded) chunk.rounded.store(i, weight);
    }
}
