// Floating point under the MODE register: what scalar, vector and atomic operations share.
