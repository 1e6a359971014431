// A convolution as a matrix product, for those whose narrow side (an image's three channels) would
// leave tensor cores idle. The narrow tensor is unfolded into patches [taps × narrow, pitch]: a row
// for each tap and channel, and a column for each pixel of the wide tensor.

// across maps a position and a tap to the convolution's other side, or to -1 if none matches.
DEVICE int across(int position, int tap, int stride, int pad, bool to_input, int extent) {
    int found = position * stride - pad + tap;
    if (!to_input) {
        found = position + pad - tap;
        if (stride > 1) found = found % stride == 0 ? found / stride : -1;
    }
    return found >= 0 && found < extent ? found : -1;
}

// unfold has a thread for each wide pixel and kernel row. The last row also zeroes the patches'
// rows up to depth.
KERNEL unfold(Output patches, const float *image, int pixels, int depth, int pitch, int narrow_is_input, int channels,
              int narrow_height, int narrow_width, int wide_height, int wide_width, int kernel_height,
              int kernel_width, int stride, int pad) {
    int pixel = thread_index(), tap_row = blockIdx.y;
    if (pixel >= pixels) return;
    int n = pixel / wide_width / wide_height, line = tap_row * kernel_width * channels;
    int row = across(pixel / wide_width % wide_height, tap_row, stride, pad, narrow_is_input, narrow_height);
    // Reading a few before writing any keeps those loads in flight together.
    const int batch = 4;
    for (int tap = 0; tap < kernel_width; tap++) {
        int column = across(pixel % wide_width, tap, stride, pad, narrow_is_input, narrow_width);
        bool inside = row >= 0 && column >= 0;
        int source = inside ? ((n * narrow_height + row) * narrow_width + column) * channels : 0;
        for (int channel = 0; channel < channels; channel += batch) {
            float values[batch];
#pragma unroll
            for (int j = 0; j < batch; j++) values[j] = inside && channel + j < channels ? image[source + channel + j] : 0;
#pragma unroll
            for (int j = 0; j < batch; j++) {
                if (channel + j < channels) patches.set((long long)(line + tap * channels + channel + j) * pitch + pixel, values[j]);
            }
        }
    }
    if (tap_row < kernel_height - 1) return;
    for (line += kernel_width * channels; line < depth; line++) patches.set((long long)line * pitch + pixel, 0);
}

// fold is unfold's adjoint, plus a bias. It has a thread for each narrow pixel and channel.
KERNEL fold(float *image, Input patches, const float *bias, int pixels, int pitch, int narrow_is_input, int channels,
            int narrow_height, int narrow_width, int wide_height, int wide_width, int kernel_height,
            int kernel_width, int stride, int pad) {
    int pixel = thread_index(), channel = blockIdx.y;
    if (pixel >= pixels) return;
    int n = pixel / narrow_width / narrow_height;
    float total = bias ? bias[channel] : 0;
    for (int tap_row = 0; tap_row < kernel_height; tap_row++) {
        int row = across(pixel / narrow_width % narrow_height, tap_row, stride, pad, !narrow_is_input, wide_height);
        if (row < 0) continue;
        // Taps that miss still read, so that the loads of a row are in flight together.
#pragma unroll 4
        for (int tap = 0; tap < kernel_width; tap++) {
            int column = across(pixel % narrow_width, tap, stride, pad, !narrow_is_input, wide_width);
            long long line = (tap_row * kernel_width + tap) * channels + channel;
            float term = patches.at(line * pitch + (n * wide_height + row) * wide_width + (column < 0 ? 0 : column));
            total += column < 0 ? 0 : term;
        }
    }
    image[pixel * channels + channel] = total;
}

// weight_index finds element i of the matrix [taps × narrow, wide] in weights [out, taps, in].
DEVICE int weight_index(int i, int narrow_is_input, int taps, int narrow, int wide) {
    int tap = i / wide / narrow, a = i / wide % narrow, b = i % wide;
    return narrow_is_input ? (b * taps + tap) * narrow + a : (a * taps + tap) * wide + b;
}

// pack_weights lays weights out to multiply the patches, with zeros up to count.
KERNEL pack_weights(Output matrix, Input weights, int count, int narrow_is_input, int taps, int narrow, int wide) {
    int i = thread_index();
    if (i >= count) return;
    matrix.set(i, i < taps * narrow * wide ? weights.at(weight_index(i, narrow_is_input, taps, narrow, wide)) : 0);
}

KERNEL unpack_weights(Output weights, Input matrix, int count, int narrow_is_input, int taps, int narrow, int wide) {
    int i = thread_index();
    if (i < count) weights.set(weight_index(i, narrow_is_input, taps, narrow, wide), matrix.at(i));
}
