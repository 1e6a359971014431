// Instance normalisation and resampling, forward and backward. They share kernels because padding
// follows a normalisation, and the padding's gradient comes just before the normalisation's.

struct alignas(8) Tap {
    int source;
    float weight;
};

// Resampled is an image seen through separable taps: depth of them for each row of the result and
// then for each column, where a zero weight ends a list. Without taps it is the image itself.
struct Resampled {
    Input source;
    const Tap *taps;
    int depth, source_height, source_width, height, width, channels;

    // at returns one pack of the result, passing what it reads from the source through map.
    template <class Map> DEVICE Pack at(int image, int pixel, int channel, Map map) const {
        int origin = image * source_height * source_width * channels + channel;
        if (!taps) return map(source.load(origin + pixel * channels));
        const Tap *rows = taps + pixel / width * depth, *columns = taps + (height + pixel % width) * depth;
        Pack total = {};
        for (int a = 0; a < depth; a++) {
            Tap row = rows[a];
            if (row.weight == 0) break;
            for (int b = 0; b < depth; b++) {
                Tap column = columns[b];
                if (column.weight == 0) break;
                Pack term = map(source.load(origin + (row.source * source_width + column.source) * channels));
                EACH(j) total[j] += row.weight * column.weight * term[j];
            }
        }
        return total;
    }

    DEVICE Pack at(int image, int pixel, int channel) const {
        return at(image, pixel, channel, [](const Pack &pack) { return pack; });
    }
};

// Norm is the normalisation of one pack of channels in one image. Without moments it does nothing.
struct Norm {
    Pack mean, rstd, scale, shift;
    float slope;

    DEVICE Norm(Input moments, Input scales, Input shifts, float slope, int image, int channel, int channels)
        : mean(moments ? moments.load(2 * image * channels + channel) : filled(0)),
          rstd(moments ? moments.load((2 * image + 1) * channels + channel) : filled(1)),
          scale(scales ? scales.load(channel) : filled(1)), shift(shifts ? shifts.load(channel) : filled(0)),
          slope(slope) {}

    DEVICE float standard(const Pack &x, int j) const { return (x[j] - mean[j]) * rstd[j]; }
    DEVICE float affine(const Pack &x, int j) const { return standard(x, j) * scale[j] + shift[j]; }
    DEVICE float gate(const Pack &x, int j) const { return leaky_slope(affine(x, j), slope); }

    DEVICE Pack operator()(const Pack &x) const {
        Pack y;
        EACH(j) y[j] = affine(x, j) * gate(x, j);
        return y;
    }
};

// The sums are taken about the middle pixel, so that a large mean does not cancel the variance.
SUM_KERNEL moments(float *partials, unsigned *counters, int lanes, int pixels, int channels, Output out, Input x,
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
        EACH(j) {
            float mean = sums.first[j] / pixels, variance = sums.second[j] / pixels - mean * mean;
            sums.first[j] = pivot[j] + mean;
            sums.second[j] = 1 / sqrtf((variance < 0 ? 0 : variance) + epsilon);
        }
        column.store_pair(out, sums);
    };
    column.sum(pixels, partials, counters, add, finish);
}

// resample is addend + taps(normalise(x)), where each of the three may be absent.
KERNEL resample(Output out, Input addend, int count, Input x, const Tap *taps, int depth, int source_height,
                int source_width, int height, int width, int channels, Input moments, Input scale, Input shift,
                float slope) {
    int i = thread_index() * V;
    if (i >= count) return;
    int channel = i % channels, pixel = i / channels % (height * width), image = i / channels / (height * width);
    Pack total = addend ? addend.load(i) : filled(0);
    Norm norm(moments, scale, shift, slope, image, channel, channels);
    Resampled view = {x, taps, depth, source_height, source_width, height, width, channels};
    Pack term = view.at(image, pixel, channel, norm);
    EACH(j) total[j] += term[j];
    out.store(i, total);
}

SUM_KERNEL norm_sums(float *partials, unsigned *counters, int lanes, int pixels, int channels, Output out, Input x,
                     Input dy, const Tap *taps, int depth, int source_height, int source_width, int height,
                     int width, Input moments, Input scale, Input shift, float slope) {
    Column column(lanes, channels);
    Norm norm(moments, scale, shift, slope, column.outer, column.exists() ? column.channel : 0, channels);
    Resampled view = {dy, taps, depth, source_height, source_width, height, width, channels};
    auto add = [&](int pixel, Sums &sums) {
        Pack input = x.load((column.outer * pixels + pixel) * channels + column.channel);
        Pack gradient = view.at(column.outer, pixel, column.channel);
        EACH(j) {
            float gated = gradient[j] * norm.gate(input, j);
            sums.first[j] += gated;
            sums.second[j] += gated * norm.standard(input, j);
        }
    };
    column.sum(pixels, partials, counters, add, [&](const Sums &sums) { column.store_pair(out, sums); });
}

KERNEL norm_grad(Output out, Input sums, int count, Input x, Input dy, const Tap *taps, int depth,
                 int source_height, int source_width, int height, int width, int channels, Input moments,
                 Input scale, Input shift, float slope) {
    int i = thread_index() * V, pixels = height * width;
    if (i >= count) return;
    int channel = i % channels, image = i / channels / pixels;
    Norm norm(moments, scale, shift, slope, image, channel, channels);
    Resampled view = {dy, taps, depth, source_height, source_width, height, width, channels};
    Pack input = x.load(i), sum = sums.load(2 * image * channels + channel);
    Pack dot = sums.load((2 * image + 1) * channels + channel);
    Pack gradient = view.at(image, i / channels % pixels, channel);
    float share = 1.0f / pixels;
    EACH(j) {
        float centred = gradient[j] * norm.gate(input, j) - (sum[j] + norm.standard(input, j) * dot[j]) * share;
        gradient[j] = norm.scale[j] * norm.rstd[j] * centred;
    }
    out.store(i, gradient);
}
