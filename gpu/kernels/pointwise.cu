// Pointwise functions, and the copies behind Concat, Slice, Broadcast and changes of type.

// The order is engine.Func's.
enum Func { AFFINE, LEAKY, TANH, ABS, SQRT, ADD, SUB, MUL, DIV, LEAKY_GRAD, TANH_GRAD, ABS_GRAD };

DEVICE Pack evaluate(int func, const Pack &x, const Pack &y, float a, float b) {
    Pack r = x;
    switch (func) {
    case AFFINE: EACH(j) r[j] = a * x[j] + b; break;
    case TANH: EACH(j) r[j] = tanhf(x[j]); break;
    case ABS: EACH(j) r[j] = fabsf(x[j]); break;
    case SQRT: EACH(j) r[j] = sqrtf(x[j]); break;
    case ADD: EACH(j) r[j] = x[j] + y[j]; break;
    case SUB: EACH(j) r[j] = x[j] - y[j]; break;
    case MUL: EACH(j) r[j] = x[j] * y[j]; break;
    case DIV: EACH(j) r[j] = x[j] / y[j]; break;
    case LEAKY:
    case LEAKY_GRAD: EACH(j) r[j] = x[j] * leaky_slope(y[j], a); break;
    case TANH_GRAD: EACH(j) r[j] = x[j] * (1 - y[j] * y[j]); break;
    case ABS_GRAD: EACH(j) r[j] = x[j] * ((y[j] > 0) - (y[j] < 0)); break;
    }
    return r;
}

// y repeats every period elements, which makes it a bias; when absent it is x. out may be x.
KERNEL pointwise(Output out, Input x, Input y, int count, int period, int func, float a, float b) {
    int i = thread_index() * V;
    if (i >= count) return;
    Pack first = x.load(i);
    out.store(i, evaluate(func, first, y ? y.load(i % period) : first, a, b));
}

// copy_rows writes count elements in rows of length, repeating period elements of each source row.
KERNEL copy_rows(Output out, Input in, int count, int length, int period, int out_pitch, int out_start,
                 int in_pitch, int in_start) {
    int i = thread_index() * V;
    if (i >= count) return;
    int row = i / length, column = i % length;
    out.store(row * out_pitch + out_start + column, in.load(row * in_pitch + in_start + column % period));
}
