// Packed math, dot products, matrix operations and dual issue.
