// Instance and group normalisation and resampling, forward and backward. They share kernels because
// padding follows a normalisation, and the padding's gradient comes just before the normalisation's.

struct alignas(8) Tap {
    int source;
    float weight;
};

// Place is one pack of an image [n, height, width, channels].
struct Place {
    int image, row, column, channel;
};

// Six blocks to a multiprocessor leave the largest of these kernels the registers that it needs.
#define IMAGE_KERNEL extern "C" __global__ __launch_bounds__(128, 6) void

// thread_place reads a grid of (packs in a row, rows, images). The column may be past the last.
DEVICE Place thread_place(int channels) {
    unsigned along = thread_index() * V;
    return {(int)blockIdx.z, (int)blockIdx.y, (int)(along / channels), (int)(along % channels)};
}

DEVICE int index_of(Place p, int height, int width, int channels) {
    return ((p.image * height + p.row) * width + p.column) * channels + p.channel;
}

// Resampled is an image seen through separable taps: depth entries for each row of the result and
// then for each column, each list ended by a zero weight. Without taps it is the image itself.
struct Resampled {
    Input source;
    const Tap *taps;
    int depth, source_height, source_width, height, channels;

    // at returns one pack of the result, passing what it reads from the source through map.
    template <class Map> DEVICE Pack at(Place p, Map map) const {
        auto read = [&](int row, int column) {
            return map(source.load(index_of({p.image, row, column, p.channel}, source_height, source_width, channels)));
        };
        if (!taps) return read(p.row, p.column);
        const Tap *rows = taps + p.row * depth, *columns = taps + (height + p.column) * depth;
        Tap first_column = *columns; // fetched along with the first row, not after it
        Pack total = {};
        for (Tap row = *rows; row.weight != 0; row = *++rows) {
            const Tap *next = columns;
            for (Tap column = first_column; column.weight != 0; column = *++next) {
                Pack term = read(row.source, column.source);
                EACH(j) total[j] += row.weight * column.weight * term[j];
            }
        }
        return total;
    }

    DEVICE Pack at(Place p) const {
        return at(p, [](const Pack &pack) { return pack; });
    }
};

// Norm is the normalisation of one pack of channels in one image. Without moments it does nothing.
struct Norm {
    Pack mean = filled(0), rstd = filled(1);
    const float *scales, *shifts; // read when needed, to spare registers
    int channel;
    float slope;
    bool silu;

    DEVICE Norm(const float *moments, const float *scales, const float *shifts, float slope, bool silu, int image,
                int channel, int channels)
        : scales(scales), shifts(shifts), channel(channel), slope(slope), silu(silu) {
        if (!moments) return;
        mean = load_floats(moments + 2 * image * channels + channel);
        rstd = load_floats(moments + (2 * image + 1) * channels + channel);
    }

    DEVICE Pack standardise(Pack x) const {
        EACH(j) x[j] = (x[j] - mean[j]) * rstd[j];
        return x;
    }

    DEVICE Pack scaled(const Pack &pack) const { return scales ? pack * load_floats(scales + channel) : pack; }

    DEVICE Pack affine(const Pack &standard) const {
        Pack y = scaled(standard), shift = shifts ? load_floats(shifts + channel) : filled(0);
        EACH(j) y[j] += shift[j];
        return y;
    }

    // gated multiplies by the activation's slope at the given input.
    DEVICE Pack gated(Pack values, const Pack &input) const {
        if (silu) {
            EACH(j) values[j] *= silu_slope(input[j]);
        } else {
            EACH(j) values[j] *= leaky_slope(input[j], slope);
        }
        return values;
    }

    DEVICE Pack operator()(const Pack &x) const {
        Pack y = affine(standardise(x));
        if (!silu) return gated(y, y);
        EACH(j) y[j] *= sigmoid(y[j]);
        return y;
    }
};

// The sums are taken about the middle pixel, so that a large mean does not cancel the variance.
// With groups, it leaves each channel's variance for pool_moments.
SUM_KERNEL moments(float *partials, unsigned *counters, int lanes, int pixels, int channels, float *out, Input x,
                   int middle, int group, float epsilon) {
    Column column(lanes, channels);
    int origin = column.outer * pixels * channels + column.channel;
    Pack pivot = column.exists() ? x.load(origin + middle * channels) : filled(0);
    auto add = [&](int pixel, Sums &sums) {
        Pack term = x.load(origin + pixel * channels);
        EACH(j) {
            float offset = term[j] - pivot[j];
            sums.first[j] += offset;
            sums.second[j] += offset * offset;
        }
    };
    auto finish = [&](Sums sums) {
        float share = 1.0f / pixels;
        EACH(j) {
            float mean = sums.first[j] * share, variance = sums.second[j] * share - mean * mean;
            sums.first[j] = pivot[j] + mean;
            variance = variance < 0 ? 0 : variance;
            sums.second[j] = group > 1 ? variance : rsqrtf(variance + epsilon);
        }
        column.store_pair(out, sums);
    };
    column.sum(pixels, partials, counters, add, finish);
}

// Group is a row of neighbouring channels in a table [images, 2, channels].
struct Group : Row {
    int channel, first, second;

    DEVICE Group(int lanes, int groups, int size, int channels)
        : Row(lanes, groups, size), channel(start % channels), first(2 * start - channel), second(first + channels) {}

    DEVICE void fill(float *table, float a, float b) const {
        each([&](int i) { store_floats(table + first + i, filled(a)), store_floats(table + second + i, filled(b)); });
    }
};

KERNEL pool_moments(int lanes, int groups, int size, float *out, const float *own, int channels, float epsilon) {
    Group group(lanes, groups, size, channels);
    float mean = group.sum_of([&](int i) { return load_floats(own + group.first + i); }) / size;
    float squares = group.sum_of([&](int i) {
        Pack means = load_floats(own + group.first + i), variances = load_floats(own + group.second + i);
        EACH(j) variances[j] += (means[j] - mean) * (means[j] - mean);
        return variances;
    });
    group.fill(out, mean, rsqrtf(squares / size + epsilon));
}

// pool_sums gives each channel its group's mean of norm_sums' results, weighted by the scales.
KERNEL pool_sums(int lanes, int groups, int size, float *out, const float *own, int channels, const float *scales) {
    Group group(lanes, groups, size, channels);
    auto mean = [&](int origin) {
        auto term = [&](int i) { return load_floats(own + origin + i) * (scales ? load_floats(scales + group.channel + i) : filled(1)); };
        return group.sum_of(term) / size;
    };
    float sum = mean(group.first), dot = mean(group.second);
    group.fill(out, sum, dot);
}

// normalize is resample with neither addend nor taps. It needs fewer registers, so more of a large
// map is in flight at once.
IMAGE_KERNEL normalize(int channels, Output out, Input x, int height, int width, const float *moments, const float *scale,
                       const float *shift, float slope, int silu) {
    Place p = thread_place(channels);
    if (p.column >= width) return;
    int i = index_of(p, height, width, channels);
    Pack input = x.load(i);
    out.store(i, Norm(moments, scale, shift, slope, silu, p.image, p.channel, channels)(input));
}

// resample is addend + taps(normalise(x)), where each of the three may be absent.
IMAGE_KERNEL resample(int channels, Output out, Input addend, Input x, const Tap *taps, int depth, int source_height,
                      int source_width, int height, int width, const float *moments, const float *scale,
                      const float *shift, float slope, int silu) {
    Place p = thread_place(channels);
    if (p.column >= width) return;
    int i = index_of(p, height, width, channels);
    Norm norm(moments, scale, shift, slope, silu, p.image, p.channel, channels);
    Pack term = Resampled{x, taps, depth, source_height, source_width, height, channels}.at(p, norm);
    Pack total = addend ? addend.load(i) : filled(0);
    EACH(j) total[j] += term[j];
    out.store(i, total);
}

SUM_KERNEL norm_sums(float *partials, unsigned *counters, int lanes, int pixels, int channels, float *out, Input x,
                     Input dy, const Tap *taps, int depth, int source_height, int source_width, int height, int width,
                     const float *moments, const float *scale, const float *shift, float slope, int silu) {
    Column column(lanes, channels);
    Norm norm(moments, scale, shift, slope, silu, column.outer, column.exists() ? column.channel : 0, channels);
    Resampled view = {dy, taps, depth, source_height, source_width, height, channels};
    auto add = [&](int pixel, Sums &sums) {
        Pack input = x.load((column.outer * pixels + pixel) * channels + column.channel);
        Pack gradient = view.at({column.outer, pixel / width, pixel % width, column.channel});
        Pack standard = norm.standardise(input), gated = norm.gated(gradient, norm.affine(standard));
        EACH(j) {
            sums.first[j] += gated[j];
            sums.second[j] += gated[j] * standard[j];
        }
    };
    column.sum(pixels, partials, counters, add, [&](const Sums &sums) { column.store_pair(out, sums); });
}

// share is one over the pixels of an image. Sums that are pooled already include the scales.
IMAGE_KERNEL norm_grad(int channels, Output out, const float *sums, int pooled, float share, Input x, Input dy,
                       const Tap *taps, int depth, int source_height, int source_width, int height, int width,
                       const float *moments, const float *scale, const float *shift, float slope, int silu) {
    Place p = thread_place(channels);
    if (p.column >= width) return;
    int i = index_of(p, height, width, channels);
    Pack input = x.load(i), gradient = Resampled{dy, taps, depth, source_height, source_width, height, channels}.at(p);
    Norm norm(moments, scale, shift, slope, silu, p.image, p.channel, channels);
    Pack standard = norm.standardise(input), dx = norm.scaled(norm.gated(gradient, norm.affine(standard)));
    Pack common = load_floats(sums + 2 * p.image * channels + p.channel);
    Pack dot = load_floats(sums + (2 * p.image + 1) * channels + p.channel);
    EACH(j) common[j] = (common[j] + standard[j] * dot[j]) * share;
    if (!pooled) common = norm.scaled(common);
    EACH(j) dx[j] = norm.rstd[j] * (dx[j] - common[j]);
    out.store(i, dx);
}
