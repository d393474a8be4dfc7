// Floating point as MODE sets it up, for the scalar and the vector unit alike.
//
//   1:0, 3:2  rounding of f32, and of f16 and f64     8   clamp turns NaN into zero
//   4, 6      denormal inputs are kept                 9   IEEE: signalling NaNs are honoured
//   5, 7      denormal results are kept                23  f16 overflow saturates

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

  def require_nearest_even(x):
    if width(x) == 32: rounding = MODE[1:0]
    else: rounding = MODE[3:2]
    if rounding != 0: fail("only rounding to nearest even is modelled, and MODE asks for another")
    if width(x) == 16:
      if MODE[23]: fail("MODE's FP16_OVFL is not modelled")

  def clamp_float(x):
    if is_nan(x) and not MODE[8]: return x
    return min(x, like(x, 1)) if x > 0 else like(x, 0)

  def with_nans(result, a, b):
    if MODE[9] and (is_nan(a) or is_nan(b)):
      if is_signalling(a): return quieted(a)
      if is_signalling(b): return quieted(b)
    return result

  # Equal numbers differ at most in the sign of zero, and -0 is the smaller.
  def float_min(a, b):
    return with_nans(bits_like(a, bits(a) | bits(b)) if a == b else min(a, b), a, b)

  def float_max(a, b):
    return with_nans(bits_like(a, bits(a) & bits(b)) if a == b else max(a, b), a, b)
}]>;

// bfloat16, and gfx942's 8-bit floats: these have no infinity, and 0x80 is their only NaN.
def SmallFloats : Functions<[{
  def bf16_value(pattern):
    return as_f32(u32(pattern) << 16)

  def byte_float_value(pattern, fraction_width, bias):
    magnitude = u32(pattern) & 0x7f
    exponent = max(i32(magnitude >> fraction_width), 1)
    significand = i32(magnitude) - (exponent - 1 << fraction_width)
    value = ldexp(f32(significand), exponent - bias - fraction_width)
    if u32(pattern) & 0x80 == 0: return value
    return invalid(value) if magnitude == 0 else -value

  def fp8_value(pattern):
    return byte_float_value(pattern, 3, 8)

  def bf8_value(pattern):
    return byte_float_value(pattern, 2, 16)

  def half_toward_zero(x):
    nearest = f16(x)
    return as_f16(bits(nearest) - 1) if abs(f32(nearest)) > abs(x) else nearest
}]>;
