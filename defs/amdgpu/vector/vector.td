// The vector unit: one operation in each active lane.
