// Kernels that sum along the last axis: its plain sum, layer normalisation, and attention's softmax.

#define WHOLE_WARP 0xffffffffu

// Row is a thread's share of one row, which a power of two of neighbouring lanes work on. A thread
// past the last row has nothing to visit, but takes part in the shuffles.
struct Row {
    int lanes, index, start, length;

    DEVICE Row(int lanes, int rows, int pitch)
        : lanes(lanes), index(thread_index() / lanes), start(index < rows ? index * pitch : 0), length(index < rows ? pitch : 0) {}

    DEVICE bool leads() const { return length > 0 && threadIdx.x % lanes == 0; }

    // each visits the first column of each of this thread's packs.
    template <class Visit> DEVICE void each(Visit visit) const {
        for (int column = threadIdx.x % lanes * V; column < length; column += lanes * V) visit(column);
    }

    DEVICE float sum(float value) const {
        for (int step = lanes / 2; step > 0; step /= 2) value += __shfl_xor_sync(WHOLE_WARP, value, step);
        return value;
    }

    DEVICE float largest(float value) const {
        for (int step = lanes / 2; step > 0; step /= 2) value = fmaxf(value, __shfl_xor_sync(WHOLE_WARP, value, step));
        return value;
    }

    // sum_of adds up the elements of term(column) over the row.
    template <class Term> DEVICE float sum_of(Term term) const {
        float total = 0;
        each([&](int column) {
            Pack pack = term(column);
            EACH(j) total += pack[j];
        });
        return sum(total);
    }
};

KERNEL sum_rows(int lanes, int rows, int length, float *out, Input x) {
    Row row(lanes, rows, length);
    float total = row.sum_of([&](int column) { return x.load(row.start + column); });
    if (row.leads()) out[row.index] = total;
}

// Standardised is a row of x with zero mean and unit variance. Its later passes hit the cache.
struct Standardised {
    Input x;
    int start;
    float mean = 0, rstd = 1;

    DEVICE Standardised(const Row &row, Input x, float share, float epsilon) : x(x), start(row.start) {
        mean = share * row.sum_of(*this);
        rstd = rsqrtf(share * row.sum_of([&](int column) { return (*this)(column) * (*this)(column); }) + epsilon);
    }

    DEVICE Pack operator()(int column) const {
        Pack pack = x.load(start + column);
        EACH(j) pack[j] = (pack[j] - mean) * rstd;
        return pack;
    }
};

KERNEL layer_norm(int lanes, int rows, int length, Output out, Input x, const float *scales, const float *shifts,
                  float epsilon) {
    Row row(lanes, rows, length);
    Standardised standard(row, x, 1.0f / length, epsilon);
    row.each([&](int column) {
        Pack y = standard(column) * load_floats(scales + column), shift = load_floats(shifts + column);
        EACH(j) y[j] += shift[j];
        out.store(row.start + column, y);
    });
}

KERNEL layer_norm_grad(int lanes, int rows, int length, Output out, Input dy, Input x, const float *scales, float epsilon) {
    Row row(lanes, rows, length);
    float share = 1.0f / length;
    Standardised standard(row, x, share, epsilon);
    auto scaled = [&](int column) { return dy.load(row.start + column) * load_floats(scales + column); };
    float mean = share * row.sum_of(scaled);
    float dot = share * row.sum_of([&](int column) { return scaled(column) * standard(column); });
    row.each([&](int column) {
        Pack dx = scaled(column), along = standard(column);
        EACH(j) dx[j] = standard.rstd * (dx[j] - mean - along[j] * dot);
        out.store(row.start + column, dx);
    });
}

// LOWEST stands for the score of a key that is not seen. Infinity less infinity would be NaN.
#define LOWEST -1e37f

// Softmax is that of the first keys of a row of scores, and zero after them.
struct Softmax {
    const float *scores;
    int keys;
    float peak = LOWEST, share = 1;

    // The rows are [heads, queries]. A query's keys end after its own place plus lookahead.
    DEVICE Softmax(const Row &row, const float *scores, int queries, int all_keys, int lookahead)
        : scores(scores + row.start), keys(min(all_keys, row.index % queries + lookahead + 1)) {
        float total = 0;
        row.each([&](int column) {
            Pack pack = seen(column);
            float before = peak;
            EACH(j) peak = fmaxf(peak, pack[j]);
            total *= __expf(before - peak);
            EACH(j) total += __expf(pack[j] - peak);
        });
        float own = peak;
        peak = row.largest(own);
        share = 1 / row.sum(total * __expf(own - peak));
    }

    // masked replaces what lies past the keys, where nothing may have been written.
    DEVICE Pack masked(Pack pack, int column, float otherwise) const {
        EACH(j) pack[j] = column + j < keys ? pack[j] : otherwise;
        return pack;
    }

    DEVICE Pack seen(int column) const { return masked(load_floats(scores + column), column, LOWEST); }

    DEVICE Pack operator()(int column) const {
        Pack pack = seen(column);
        EACH(j) pack[j] = __expf(pack[j] - peak) * share;
        return pack;
    }
};

KERNEL softmax(int lanes, int rows, int pitch, Output weights, const float *scores, int queries, int keys, int lookahead) {
    Row row(lanes, rows, pitch);
    Softmax weight(row, scores, queries, keys, lookahead);
    row.each([&](int column) { weights.store(row.start + column, weight(column)); });
}

// softmax_grad gives the weights again, and the scores' gradient from the weights'.
KERNEL softmax_grad(int lanes, int rows, int pitch, Output weights, Output d_scores, const float *scores,
                    const float *d_weights, int queries, int keys, int lookahead) {
    Row row(lanes, rows, pitch);
    Softmax weight(row, scores, queries, keys, lookahead);
    auto gradient = [&](int column) { return weight.masked(load_floats(d_weights + row.start + column), column, 0); };
    float mean = row.sum_of([&](int column) { return weight(column) * gradient(column); });
    row.each([&](int column) {
        Pack share = weight(column), excess = gradient(column);
        EACH(j) excess[j] -= mean;
        weights.store(row.start + column, share);
        d_scores.store(row.start + column, share * excess);
    });
}
