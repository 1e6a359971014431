// The ops that change variables: the image pool, and Adam over many weights in one launch.

// A thread follows one pack of every image in turn, since an image may take what the last stored.
KERNEL exchange(Output out, Output pool, Input images, const float *choices, int size, int count, int slots) {
    int i = thread_index() * V;
    if (i >= size) return;
    for (int n = 0; n < count; n++) {
        int take = (int)choices[2 * n], put = (int)choices[2 * n + 1];
        Pack image = images.load(n * size + i);
        out.store(n * size + i, take >= 0 && take < slots ? pool.load(take * size + i) : image);
        if (put >= 0 && put < slots) pool.store(put * size + i, image);
    }
}

// Chunk is one block's part of one weight. rounded is the weight's bf16 copy, if it has one.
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
            float rest2, float epsilon) {
    if (!isfinite(*norm)) return;
    Chunk chunk = chunks[blockIdx.x];
    float rate = rates[0], correction = rates[1];
    for (int i = chunk.begin + threadIdx.x * V; i < chunk.end; i += blockDim.x * V) {
        Pack gradient = chunk.gradient.load(i), weight = load_floats(chunk.weight + i);
        Pack first = load_floats(chunk.first + i), second = load_floats(chunk.second + i);
        EACH(j) {
            first[j] = beta1 * first[j] + rest1 * gradient[j];
            second[j] = beta2 * second[j] + rest2 * gradient[j] * gradient[j];
            weight[j] -= rate * first[j] / (correction * sqrtf(second[j]) + epsilon);
        }
        store_floats(chunk.first + i, first);
        store_floats(chunk.second + i, second);
        store_floats(chunk.weight + i, weight);
        if (chunk.rounded) chunk.rounded.store(i, weight);
    }
}
