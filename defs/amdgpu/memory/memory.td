// Vector memory: LDS, flat, global, scratch and buffer.
