// Sums over the middle axis of [outer, rows, channels]. The order of additions depends on the
// shape alone.

#define SUM_THREADS 512
#define SUM_KERNEL extern "C" __global__ __launch_bounds__(SUM_THREADS, 1) void

// Sums is two running totals for each of V channels.
struct Sums {
    Pack first, second;
};

// block_sum adds the sums of threads that are a multiple of lanes apart. The first lanes threads
// get the totals. lanes is a power of two, at most SUM_THREADS / (2 V).
DEVICE Sums block_sum(Sums sums, int lanes) {
    const int span = SUM_THREADS / (2 * V); // threads that share one of the 2 V totals
    __shared__ float terms[2 * V * SUM_THREADS];
    __shared__ float totals[SUM_THREADS];
    int thread = threadIdx.x, place = thread % span;
    EACH(j) {
        terms[j * SUM_THREADS + thread] = sums.first[j];
        terms[(V + j) * SUM_THREADS + thread] = sums.second[j];
    }
    __syncthreads();
    float total = 0;
    for (int i = place; i < SUM_THREADS; i += span) total += terms[thread / span * SUM_THREADS + i];
    totals[thread] = total;
    __syncthreads();
    for (int half = span / 2; half >= lanes; half /= 2) {
        if (place < half) totals[thread] += totals[thread + half];
        __syncthreads();
    }
    if (thread < lanes) EACH(j) {
        sums.first[j] = totals[j * span + thread];
        sums.second[j] = totals[(V + j) * span + thread];
    }
    return sums;
}

// arrives_last is true in the last of a group's blocks to call it, which then sees what all of
// them wrote. The counter wraps to zero, ready for the next launch.
DEVICE bool arrives_last(unsigned *counter, unsigned blocks) {
    __shared__ bool last;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) {
        last = atomicInc(counter, blocks - 1) == blocks - 1;
        __threadfence();
    }
    __syncthreads();
    return last;
}

// Column is a thread's share of a sum. The grid is (splits of the rows, tiles of lanes packs, outer).
struct Column {
    int lanes, channels, outer, channel;

    DEVICE Column(int lanes, int channels)
        : lanes(lanes), channels(channels), outer(blockIdx.z),
          channel((blockIdx.y * lanes + threadIdx.x % lanes) * V) {}

    DEVICE bool exists() const { return channel < channels; }

    // sum calls add(row, sums) for every row, and then finish(sums) in one thread for each pack.
    template <class Add, class Finish>
    DEVICE void sum(int rows, float *partials, unsigned *counters, Add add, Finish finish) const {
        int height = SUM_THREADS / lanes, first = threadIdx.x / lanes, splits = gridDim.x;
        Sums sums = {};
        if (exists()) {
#pragma unroll 2
            for (int row = blockIdx.x * height + first; row < rows; row += splits * height) add(row, sums);
        }
        sums = block_sum(sums, lanes);
        if (splits > 1) {
            // A block's share is [2 V, lanes], so that neighbouring threads touch neighbouring floats.
            int group = outer * gridDim.y + blockIdx.y, share = 2 * V * lanes;
            float *shares = partials + (long long)group * splits * share + threadIdx.x % lanes;
            if (first == 0) EACH(j) {
                shares[blockIdx.x * share + j * lanes] = sums.first[j];
                shares[blockIdx.x * share + (V + j) * lanes] = sums.second[j];
            }
            if (!arrives_last(counters + group, splits)) return;
            sums = {};
            for (int split = first; split < splits; split += height) EACH(j) {
                sums.first[j] += __ldcg(shares + split * share + j * lanes);
                sums.second[j] += __ldcg(shares + split * share + (V + j) * lanes);
            }
            sums = block_sum(sums, lanes);
        }
        if (first == 0 && exists()) finish(sums);
    }

    // store_pair writes this thread's channels of an [outer, 2, channels] table.
    DEVICE void store_pair(float *table, const Sums &sums) const {
        store_floats(table + 2 * outer * channels + channel, sums.first);
        store_floats(table + (2 * outer + 1) * channels + channel, sums.second);
    }
};

SUM_KERNEL sum_long(float *partials, unsigned *counters, int lanes, int rows, int channels, float *out, Input x) {
    Column column(lanes, channels);
    auto add = [&](int row, Sums &sums) {
        Pack term = x.load((column.outer * rows + row) * channels + column.channel);
        EACH(j) sums.first[j] += term[j];
    };
    auto finish = [&](const Sums &sums) { store_floats(out + column.outer * channels + column.channel, sums.first); };
    column.sum(rows, partials, counters, add, finish);
}

// sum_short gives each pack of the result one thread.
KERNEL sum_short(float *out, Input x, int count, int rows, int channels) {
    int i = thread_index() * V;
    if (i >= count) return;
    Pack total = {};
    for (int row = 0; row < rows; row++) {
        Pack term = x.load((i / channels * rows + row) * channels + i % channels);
        EACH(j) total[j] += term[j];
    }
    store_floats(out + i, total);
}
