// Attention in one pass on tensor cores, for bf16 heads of 64 channels. A block takes 64 queries of
// one head, 16 to a warp, and goes through the keys 64 at a time with a running softmax, so that no
// score leaves the registers.

#define HEAD 64
#define TILE 64
#define ATTENTION_THREADS 128
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

// multiply_add is c [16, 8] += a [16, 16] b [16, 8] across a warp. Lane 4 g + t holds these pairs:
//
//   a: rows g and g + 8 at columns 2 t, then the same rows at columns 2 t + 8
//   b: column g at rows 2 t, then at rows 2 t + 8
//   c: row g at columns 2 t, then row g + 8
DEVICE void multiply_add(float (&c)[4], uint4 a, unsigned b_low, unsigned b_high) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b_low), "r"(b_high));
#else
    int lane = threadIdx.x % 32;
    auto from = [](int g, int t, unsigned pair) { return __shfl_sync(WHOLE_WARP, pair, 4 * g + t); };
    auto dot = [](unsigned p, unsigned q) { return bf16_of(p, 0) * bf16_of(q, 0) + bf16_of(p, 1) * bf16_of(q, 1); };
#pragma unroll 1
    for (int t = 0; t < 4; t++) {
        unsigned rows[] = {from(lane / 4, t, a.x), from(lane / 4, t, a.y), from(lane / 4, t, a.z), from(lane / 4, t, a.w)};
        UNROLLED(i, 2) {
            unsigned low = from(lane % 4 * 2 + i, t, b_low), high = from(lane % 4 * 2 + i, t, b_high);
            UNROLLED(half, 2) c[2 * half + i] += dot(rows[half], low) + dot(rows[2 + half], high);
        }
    }
#endif
}

// Head is one head of one image's tokens. A token past the last reads as the last.
struct Head {
    const unsigned short *first;
    int tokens, channels;

    DEVICE Head(Input x, int tokens, int channels)
        : first(x.halves() + blockIdx.z * tokens * channels + blockIdx.y * HEAD), tokens(tokens), channels(channels) {}

    // part returns eight channels.
    DEVICE uint4 part(int token, int index) const { return *(const uint4 *)(first + min(token, tokens - 1) * channels + 8 * index); }
};

// Tile is 64 keys and their values in shared memory. The values are pairs from two neighbouring
// keys, as multiply_add takes them. The padding spreads a quarter warp's loads over all the banks.
struct Tile {
    uint4 keys[TILE][HEAD / 8 + 1];
    uint4 values[TILE / 2][HEAD / 4 + 2];
};

DEVICE Tile &shared_tile() {
    __shared__ Tile tile;
    return tile;
}

// Staged is a thread's part of the next tile, on its way from global memory during the products.
struct Staged {
    uint4 keys[4], values[4];

    DEVICE void load(const Head &k, const Head &v, int first) {
        int row = threadIdx.x / 8, part = threadIdx.x % 8;
        UNROLLED(i, 4) {
            keys[i] = k.part(first + 16 * i + row, part);
            values[i] = v.part(first + 32 * (i / 2) + 2 * row + i % 2, part);
        }
    }

    DEVICE void store(Tile &tile) const {
        int row = threadIdx.x / 8, part = threadIdx.x % 8;
        auto low = [](unsigned p, unsigned q) { return (p & 0xffffu) | q << 16; };
        auto high = [](unsigned p, unsigned q) { return p >> 16 | (q & 0xffff0000u); };
        UNROLLED(i, 4) tile.keys[16 * i + row][part] = keys[i];
        UNROLLED(i, 2) {
            uint4 p = values[2 * i], q = values[2 * i + 1];
            tile.values[16 * i + row][2 * part] = make_uint4(low(p.x, q.x), high(p.x, q.x), low(p.y, q.y), high(p.y, q.y));
            tile.values[16 * i + row][2 * part + 1] = make_uint4(low(p.z, q.z), high(p.z, q.z), low(p.w, q.w), high(p.w, q.w));
        }
    }
};

// Attending is a lane's share of two queries, g and g + 8 of its warp's. The channels go through
// multiply_add in whichever order makes every load and store 16 bytes wide.
struct Attending {
    int g = threadIdx.x % 32 / 4, t = threadIdx.x % 4;
    uint4 queries[4];
    float scores[8][4]; // [i] is of keys 8 i + 2 t and the next
    float results[8][4] = {}, peaks[2] = {LOWEST, LOWEST}, totals[2] = {};

    DEVICE int query(int half) const { return blockIdx.x * TILE + threadIdx.x / 32 * 16 + g + 8 * half; }

    DEVICE explicit Attending(const Head &q) {
        UNROLLED(i, 2) {
            uint4 upper = q.part(query(0), 2 * t + i), lower = q.part(query(1), 2 * t + i);
            queries[2 * i] = make_uint4(upper.x, lower.x, upper.y, lower.y);
            queries[2 * i + 1] = make_uint4(upper.z, lower.z, upper.w, lower.w);
        }
    }

    DEVICE void score(const Tile &tile, int keys_left) {
        UNROLLED(i, 8) UNROLLED(j, 4) scores[i][j] = 0;
        UNROLLED(part, 2) UNROLLED(i, 8) {
            uint4 key = tile.keys[8 * i + g][2 * t + part];
            multiply_add(scores[i], queries[2 * part], key.x, key.y);
            multiply_add(scores[i], queries[2 * part + 1], key.z, key.w);
        }
        if (keys_left >= TILE) return;
        UNROLLED(i, 8) UNROLLED(j, 4) scores[i][j] = 8 * i + 2 * t + j % 2 < keys_left ? scores[i][j] : LOWEST;
    }

    // weigh turns the scores into weights relative to the highest so far, and rescales what came before.
    DEVICE void weigh(const Row &quad, float scale) {
        UNROLLED(half, 2) {
            float peak = peaks[half];
            UNROLLED(i, 8) peak = fmaxf(peak, fmaxf(scores[i][2 * half], scores[i][2 * half + 1]));
            peak = quad.largest(peak);
            float decay = __expf(scale * (peaks[half] - peak));
            peaks[half] = peak, totals[half] *= decay;
            UNROLLED(i, 8) UNROLLED(j, 2) {
                totals[half] += scores[i][2 * half + j] = __expf(scale * (scores[i][2 * half + j] - peak));
                results[i][2 * half + j] *= decay;
            }
        }
    }

    DEVICE void gather(const Tile &tile) {
        UNROLLED(step, 4) {
            auto pair = [&](int i, int j) { return to_bf16_pair(scores[2 * step + i][j], scores[2 * step + i][j + 1]); };
            uint4 weights = make_uint4(pair(0, 0), pair(0, 2), pair(1, 0), pair(1, 2));
            UNROLLED(part, 2) {
                uint4 low = tile.values[8 * step + t][8 * part + g], high = tile.values[8 * step + 4 + t][8 * part + g];
                multiply_add(results[4 * part], weights, low.x, high.x);
                multiply_add(results[4 * part + 1], weights, low.y, high.y);
                multiply_add(results[4 * part + 2], weights, low.z, high.z);
                multiply_add(results[4 * part + 3], weights, low.w, high.w);
            }
        }
    }

    DEVICE void store(const Row &quad, Output out, int tokens, int channels) const {
        UNROLLED(half, 2) {
            float share = 1 / quad.sum(totals[half]);
            if (query(half) < tokens) UNROLLED(part, 2) {
                Pack pack;
                EACH(j) pack[j] = share * results[4 * part + j % 4][2 * half + j / 4];
                out.store((blockIdx.z * tokens + query(half)) * channels + blockIdx.y * HEAD + 32 * part + 8 * t, pack);
            }
        }
    }
};

#define ATTENTION_KERNEL extern "C" __global__ __launch_bounds__(ATTENTION_THREADS, 3) void

// The grid is (tiles of queries, heads, images).
ATTENTION_KERNEL attention(Output out, Input q, Input k, Input v, int queries, int keys, int channels, float scale) {
#if ALL_BF16
    Tile &tile = shared_tile();
    const Head key_head(k, keys, channels), value_head(v, keys, channels);
    const Row quad(4, 0, 0); // the lanes that share a query
    Attending attending(Head(q, queries, channels));
    Staged next;
    next.load(key_head, value_head, 0);
    for (int first = 0; first < keys; first += TILE) {
        next.store(tile);
        __syncthreads();
        next.load(key_head, value_head, first + TILE);
        attending.score(tile, keys - first);
        attending.weigh(quad, scale);
        attending.gather(tile);
        __syncthreads();
    }
    attending.store(quad, out, queries, channels);
#endif
}
