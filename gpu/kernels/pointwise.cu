// Pointwise functions, and the copies behind Concat, Slice, Broadcast and changes of type.

// The order is engine.Func's.
enum Func {
    AFFINE, LEAKY, TANH, ABS, SQRT, EXP, SIGMOID, SOFTPLUS, SILU, GELU, CLAMP,
    ADD, SUB, MUL, DIV, LEAKY_GRAD, TANH_GRAD, ABS_GRAD, SILU_GRAD, GELU_GRAD, CLAMP_GRAD
};

DEVICE float normal_distribution(float x) { return 0.5f + 0.5f * erff(0.70710678f * x); }
DEVICE float normal_density(float x) { return 0.39894228f * __expf(-0.5f * x * x); }

DEVICE Pack evaluate(int func, const Pack &x, const Pack &y, float a, float b) {
    Pack r = x;
    switch (func) {
    case AFFINE: EACH(j) r[j] = a * x[j] + b; break;
    case TANH: EACH(j) r[j] = tanhf(x[j]); break;
    case ABS: EACH(j) r[j] = fabsf(x[j]); break;
    case SQRT: EACH(j) r[j] = sqrtf(x[j]); break;
    case EXP: EACH(j) r[j] = expf(x[j]); break;
    case SIGMOID: EACH(j) r[j] = sigmoid(x[j]); break;
    case SOFTPLUS: EACH(j) r[j] = fmaxf(x[j], 0) + log1pf(expf(-fabsf(x[j]))); break;
    case SILU: EACH(j) r[j] = x[j] * sigmoid(a * x[j]); break;
    case GELU: EACH(j) r[j] = x[j] * normal_distribution(x[j]); break;
    case CLAMP: EACH(j) r[j] = x[j] < a ? a : x[j] > b ? b : x[j]; break; // a NaN stays one
    case ADD: EACH(j) r[j] = x[j] + y[j]; break;
    case SUB: EACH(j) r[j] = x[j] - y[j]; break;
    case MUL: EACH(j) r[j] = x[j] * y[j]; break;
    case DIV: EACH(j) r[j] = x[j] / y[j]; break;
    case LEAKY:
    case LEAKY_GRAD: EACH(j) r[j] = x[j] * leaky_slope(y[j], a); break;
    case TANH_GRAD: EACH(j) r[j] = x[j] * (1 - y[j] * y[j]); break;
    case ABS_GRAD: EACH(j) r[j] = x[j] * ((y[j] > 0) - (y[j] < 0)); break;
    case SILU_GRAD: EACH(j) r[j] = x[j] * silu_slope(a * y[j]); break;
    case GELU_GRAD: EACH(j) r[j] = x[j] * (normal_distribution(y[j]) + y[j] * normal_density(y[j])); break;
    case CLAMP_GRAD: EACH(j) r[j] = x[j] * !(y[j] < a || y[j] > b); break;
    }
    return r;
}

// When y is absent it is x. out may be x.
KERNEL pointwise(Output out, Input x, Input y, int count, int func, float a, float b) {
    int i = thread_index() * V;
    if (i >= count) return;
    Pack first = x.load(i);
    out.store(i, evaluate(func, first, y ? y.load(i) : first, a, b));
}

// combine is scale * x + bias + addend, where the last two may be absent. out may be x.
KERNEL combine(Output out, Input x, float scale, const float *bias, Input addend, int count, int channels) {
    int i = thread_index() * V;
    if (i >= count) return;
    Pack total = x.load(i), shift = bias ? load_floats(bias + i % channels) : filled(0);
    Pack other = addend ? addend.load(i) : filled(0);
    EACH(j) total[j] = scale * total[j] + shift[j] + other[j];
    out.store(i, total);
}

// copy_rows writes count elements in rows of length, repeating period elements of each source row.
KERNEL copy_rows(Output out, Input in, int count, int length, int period, int out_pitch, int out_start,
                 int in_pitch, int in_start) {
    int i = thread_index() * V;
    if (i >= count) return;
    int row = i / length, column = i % length;
    out.store(row * out_pitch + out_start + column, in.load(row * in_pitch + in_start + column % period));
}
