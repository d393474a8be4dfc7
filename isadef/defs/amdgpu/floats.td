// Floating point as MODE sets it up, for the scalar and the vector unit alike.
//
//   1:0, 3:2  rounding of f32, and of f16 and f64     8   clamp turns NaN into zero
//   4, 6      denormal inputs are kept                 9   IEEE: signalling NaNs are honoured
//   5, 7      denormal results are kept                23  f16 overflow saturates
//
// gfx12 lacks bits 8 and 9. It clamps NaN to zero, and a number wins against any NaN.

def FloatParts : Functions<[{
  def fraction_bits(x):
    if width(x) == 16: return 10
    elif width(x) == 32: return 23
    else: return 52

  def sign_bit(x):
    return like(bits(x), 1) << width(x) - 1

  def is_negative(x):
    return bits(x) & sign_bit(x) != 0

  def biased_exponent(x):
    return i32((bits(x) & ~sign_bit(x)) >> fraction_bits(x))

  def is_tiny(x):  # zero or denormal
    return biased_exponent(x) == 0

  def quiet_bit(x):
    return like(bits(x), 1) << fraction_bits(x) - 1

  def is_signalling(x):
    return is_nan(x) and bits(x) & quiet_bit(x) == 0

  def quieted(x):
    return bits_like(x, bits(x) | quiet_bit(x))

  def infinity(x):
    return bits_like(x, ~sign_bit(x) >> fraction_bits(x) << fraction_bits(x))

  def largest(x):
    return bits_like(x, bits(infinity(x)) - 1)

  def invalid(x):  # the NaN that an operation makes, rather than passes on
    return quieted(-infinity(x))
}]>;

def FloatModes : Functions<[{
  def keeps_denormal_inputs(x):
    if width(x) == 32: return MODE[4]
    else: return MODE[6]

  def keeps_denormal_results(x):
    if width(x) == 32: return MODE[5]
    else: return MODE[7]

  def without_denormals(x):
    return copysign(like(x, 0), x) if is_tiny(x) else x

  def flush(x):
    if keeps_denormal_inputs(x): return x
    return without_denormals(x)

  def flush_result(x):
    if keeps_denormal_results(x): return x
    return without_denormals(x)

  def clamp_float(x):
    if is_nan(x) and not (GFX12 or MODE[8]): return x
    return min(x, like(x, 1)) if x > 0 else like(x, 0)

  def unless_signalling(result, a, b):
    if GFX12: return quieted(a) if is_nan(a) and is_nan(b) else result
    if is_nan(a) or is_nan(b):
      if is_signalling(a): return quieted(a)
      if is_signalling(b): return quieted(b)
    return result

  # IEEE 754's minimum and maximum, in which any NaN wins.
  def float_minimum(a, b):
    return quieted(a) if is_nan(a) else quieted(b) if is_nan(b) else min(a, b)

  def float_maximum(a, b):
    return quieted(a) if is_nan(a) else quieted(b) if is_nan(b) else max(a, b)

  # Of two NaNs, the second is taken.
  def float_min(a, b):
    return unless_signalling(min(b, a), a, b) if GFX12 or MODE[9] else min(b, a)

  def float_max(a, b):
    return unless_signalling(max(b, a), a, b) if GFX12 or MODE[9] else max(b, a)
}]>;

// Each operation finds the nearest float, and in another mode steps from there to its neighbour.
def FloatRounding : Functions<[{
  def rounding(x):  # to nearest even, up, down, or toward zero
    if width(x) == 32: return MODE[1:0]
    else: return MODE[3:2]

  def is_usual_rounding(x):
    if width(x) == 16: return MODE & 0x80000c == 0
    else: return rounding(x) == 0

  def overflowed(x):
    if width(x) == 16:
      if MODE[23] and is_inf(x): return copysign(largest(x), x)
    return x

  # `side` is the sign of the exact result less the nearest.
  def stepped(nearest, side):
    if side == 0: return nearest
    is_outward = (side < 0) == is_negative(nearest)
    if [False, side > 0, side < 0, not is_outward][rounding(nearest)]:
      return overflowed(bits_like(nearest, bits(nearest) + 1 if is_outward else bits(nearest) - 1))
    return overflowed(nearest)

  def rounded_sum(nearest, a, b, c, power):  # of (a * b + c) * 2 ** power
    side = fma_side(a, b, c, power)
    # Terms that cancel give -0 only when rounding down.
    if nearest == 0 and side == 0 and rounding(a) == 2: return -fma(-a, b, -c)
    return stepped(nearest, side)

  def float_add(a, b):
    return a + b if is_usual_rounding(a) else rounded_sum(a + b, a, like(a, 1), b, 0)

  def float_sub(a, b):
    return a - b if is_usual_rounding(a) else rounded_sum(a - b, a, like(a, 1), -b, 0)

  def float_mul(a, b):
    return a * b if is_usual_rounding(a) else stepped(a * b, fma_side(a, b, 0, 0))

  def float_fma(a, b, c):
    return fma(a, b, c) if is_usual_rounding(a) else rounded_sum(fma(a, b, c), a, b, c, 0)

  def float_ldexp(a, power):
    nearest = ldexp(a, power)
    return nearest if is_usual_rounding(a) else stepped(nearest, fma_side(a, 1, 0, power))

  def float_like(model, x):
    nearest = like(model, x)
    if is_usual_rounding(nearest): return nearest
    return stepped(nearest, i32(f64(x) > f64(nearest)) - i32(f64(x) < f64(nearest)))

  def whole_number(x):
    return [rint(x), ceil(x), floor(x), trunc(x)][rounding(x)]
}]>;

def ShortFloats : Functions<[{
  def bf16_value(pattern):
    return as_f32(u32(pattern) << 16)

  def half_toward_zero(x):
    nearest = f16(x)
    return as_f16(bits(nearest) - 1) if abs(f32(nearest)) > abs(x) else nearest
}]>;
