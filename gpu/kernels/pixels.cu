// Max pooling, and moving each image by its own offsets.

// Pool is square windows over one pack of channels of an image.
struct Pool {
    Input x;
    int height, width, channels, size, stride, pad;

    // each visits the pixels of the window at p, row by row, with each one's index in x.
    template <class Visit> DEVICE void each(Place p, Visit visit) const {
        int top = p.row * stride - pad, left = p.column * stride - pad;
        for (int row = max(top, 0); row < min(top + size, height); row++) {
            for (int column = max(left, 0); column < min(left + size, width); column++) {
                int i = index_of({p.image, row, column, p.channel}, height, width, channels);
                visit(x.load(i), i);
            }
        }
    }

    DEVICE int first_over(int position) const { return max(position + pad - size + stride, 0) / stride; }
    DEVICE int last_over(int position, int windows) const { return min((position + pad) / stride, windows - 1); }
};

IMAGE_KERNEL max_pool(int channels, Output out, Input x, int height, int width, int pooled_height, int pooled_width,
                      int size, int stride, int pad) {
    Place p = thread_place(channels);
    if (p.column >= pooled_width) return;
    Pack largest = filled(-__uint_as_float(0x7f800000));
    Pool{x, height, width, channels, size, stride, pad}.each(p, [&](const Pack &pack, int) {
        EACH(j) largest[j] = pack[j] > largest[j] || pack[j] != pack[j] ? pack[j] : largest[j];
    });
    out.store(index_of(p, pooled_height, pooled_width, channels), largest);
}

// Each element gathers from the windows that it wins, so that no two threads add to one place.
IMAGE_KERNEL max_pool_grad(int channels, Output out, Input dy, Input x, int height, int width, int pooled_height,
                           int pooled_width, int size, int stride, int pad) {
    Place p = thread_place(channels), window = p;
    if (p.column >= width) return;
    Pool pool = {x, height, width, channels, size, stride, pad};
    int own = index_of(p, height, width, channels);
    Pack value = x.load(own), total = {};
    for (window.row = pool.first_over(p.row); window.row <= pool.last_over(p.row, pooled_height); window.row++) {
        for (window.column = pool.first_over(p.column); window.column <= pool.last_over(p.column, pooled_width); window.column++) {
            Pack share = dy.load(index_of(window, pooled_height, pooled_width, channels));
            pool.each(window, [&](const Pack &rival, int i) {
                EACH(j) share[j] = rival[j] > value[j] || (rival[j] == value[j] && i < own) ? 0 : share[j];
            });
            EACH(j) total[j] += share[j];
        }
    }
    out.store(own, total);
}

IMAGE_KERNEL shift(int channels, Output out, Input x, const float *offsets, int height, int width) {
    Place p = thread_place(channels), source = p;
    if (p.column >= width) return;
    source.row += (int)offsets[2 * p.image], source.column += (int)offsets[2 * p.image + 1];
    bool inside = source.row >= 0 && source.row < height && source.column >= 0 && source.column < width;
    out.store(index_of(p, height, width, channels), inside ? x.load(index_of(source, height, width, channels)) : filled(0));
}
