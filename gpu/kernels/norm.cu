// Instance normalisation and resampling, forward and backward. They share kernels because padding
// follows a normalisation, and the padding's gradient comes just before the normalisation's.

struct alignas(8) Tap {
    int source;
    float weight;
};

// Place is one pack of an image [n, height, width, channels].
struct Place {
    int image, row, column, channel;
};

// Eight blocks to a multiprocessor let a large GPU take a residual block's map in one wave.
#define IMAGE_KERNEL extern "C" __global__ __launch_bounds__(128, 8) void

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
    const float *scales, *shifts; // seldom present, so they are not held in registers
    int channel;
    float slope;

    DEVICE Norm(const float *moments, const float *scales, const float *shifts, float slope, int image, int channel,
                int channels)
        : scales(scales), shifts(shifts), channel(channel), slope(slope) {
        if (!moments) return;
        mean = load_floats(moments + 2 * image * channels + channel);
        rstd = load_floats(moments + (2 * image + 1) * channels + channel);
    }

    DEVICE Pack standardise(Pack x) const {
        EACH(j) x[j] = (x[j] - mean[j]) * rstd[j];
        return x;
    }

    DEVICE Pack affine(Pack standard) const {
        if (scales) EACH(j) standard[j] = standard[j] * scales[channel + j] + shifts[channel + j];
        return standard;
    }

    // gated multiplies by the activation's slope at the given input.
    DEVICE Pack gated(Pack values, const Pack &input) const {
        EACH(j) values[j] *= leaky_slope(input[j], slope);
        return values;
    }

    DEVICE Pack operator()(const Pack &x) const {
        Pack y = affine(standardise(x));
        return gated(y, y);
    }
};

// The sums are taken about the middle pixel, so that a large mean does not cancel the variance.
SUM_KERNEL moments(float *partials, unsigned *counters, int lanes, int pixels, int channels, float *out, Input x,
                   int middle, float epsilon) {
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
            sums.second[j] = rsqrtf((variance < 0 ? 0 : variance) + epsilon);
        }
        column.store_pair(out, sums);
    };
    column.sum(pixels, partials, counters, add, finish);
}

// resample is addend + taps(normalise(x)), where each of the three may be absent.
IMAGE_KERNEL resample(int channels, Output out, Input addend, Input x, const Tap *taps, int depth, int source_height,
                      int source_width, int height, int width, const float *moments, const float *scale,
                      const float *shift, float slope) {
    Place p = thread_place(channels);
    if (p.column >= width) return;
    int i = index_of(p, height, width, channels);
    Norm norm(moments, scale, shift, slope, p.image, p.channel, channels);
    Pack total = addend ? addend.load(i) : filled(0);
    Pack term = Resampled{x, taps, depth, source_height, source_width, height, channels}.at(p, norm);
    EACH(j) total[j] += term[j];
    out.store(i, total);
}

SUM_KERNEL norm_sums(float *partials, unsigned *counters, int lanes, int pixels, int channels, float *out, Input x,
                     Input dy, const Tap *taps, int depth, int source_height, int source_width, int height, int width,
                     const float *moments, const float *scale, const float *shift, float slope) {
    Column column(lanes, channels);
    Norm norm(moments, scale, shift, slope, column.outer, column.exists() ? column.channel : 0, channels);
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

// share is one over the pixels of an image.
IMAGE_KERNEL norm_grad(int channels, Output out, const float *sums, float share, Input x, Input dy, const Tap *taps,
                       int depth, int source_height, int source_width, int height, int width, const float *moments,
                       const float *scale, const float *shift, float slope) {
    Place p = thread_place(channels);
    if (p.column >= width) return;
    int i = index_of(p, height, width, channels);
    Norm norm(moments, scale, shift, slope, p.image, p.channel, channels);
    Pack input = x.load(i), gradient = Resampled{dy, taps, depth, source_height, source_width, height, channels}.at(p);
    Pack sum = load_floats(sums + 2 * p.image * channels + p.channel);
    Pack dot = load_floats(sums + (2 * p.image + 1) * channels + p.channel);
    Pack standard = norm.standardise(input), dx = norm.gated(gradient, norm.affine(standard));
    EACH(j) dx[j] = norm.rstd[j] * (dx[j] - (sum[j] + standard[j] * dot[j]) * share);
    if (scale) EACH(j) dx[j] *= scale[p.channel + j];
    out.store(i, dx);
}
